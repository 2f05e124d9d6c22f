"""The unit that prompts and Markdown files are both cut into."""

from __future__ import annotations

import re
from typing import NamedTuple

_CUE = re.compile(
    r"\b(?:never|not?|none|nothing|nobody|cannot|dont|cant|shouldnt|mustnt|stop|quit|avoid|refrain"
    r"|always|only|every|must|instead|rather|prefer\w*|ban(?:ned)?|forbid\w*|prohibited|disallowed"
    r"|off|out of|over|away|clear|alone|rules?|now on|forward|future)\b|n['\u2019]t\b|❌|🚫",
    re.IGNORECASE,
)


class Passage(NamedTuple):
    """A paragraph, a list item or a table row."""

    text: str
    line: int
    leads: tuple[str, ...] = ()
    """What introduces it, outermost first: headings, or the line above its list."""


def may_state_a_rule(text: str) -> bool:
    """A quick test, which spares most text the grammar."""
    return bool(_CUE.search(text))
