"""The unit that prompts and Markdown files are both cut into."""

from __future__ import annotations

import re
from typing import NamedTuple

_CUE = re.compile(
    r"""
    \b(?:never|always|avoid|refrain|nobody|must\w*|prefer\w*|favou?r|instead|rather|untouchable
    |ban(?:ned|ning)?|forbid\w*|prohibited|disallowed|discouraged|outlawed|verboten|deprecated
    |allowed|permitted|frozen|untouched|alone|only|rules?|now\ on|going\ forward|future
    |(?<!\bi\ )do\s*n[o'\u2019]?t|want\ you|not\ used|\w*n[o'\u2019]?t\ want
    |(?:should|shall|may|can)\s*n?[o'\u2019]?t
    |(?:stop|quit)\ \w+ing|not\ (?:to|ok\w*|acceptable|welcome)|let.?s\ not|in\ place\ of
    |(?:stay|keep|steer)\b.{0,40}\b(?:out|away|clear)|off.limits|off\ the\ table|hands.off
    |(?:every|each|all|any)\b.{0,60}\b(?:needs?|requires?|should)|calls\ to|ha(?:s|ve)\ to
    |(?:use|run|call|with|on|it.?s)\b.{1,60}\b(?:not|over)|nothing\ (?:in|under|inside)
    |something\ we|ever\ want
    |you\ (?:please\ )?not|no\ (?:place|business)|read.only|uses?\ (?:p?npm|yarn|bun|uv|poetry|pdm)
    |(?:moved|migrated|switched)\ (?:off|away|from)|stopped\ using|ditched)\b
    |(?<!there\ is\ )(?<!with\ )(?<!has\ )(?<!have\ )\bno\b|,\ not\b|^\S+\ not\ \S+$|❌|🚫
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Passage(NamedTuple):
    """A paragraph, a list item or a table row."""

    text: str
    line: int
    leads: tuple[str, ...] = ()
    """What introduces it, outermost first: headings, or the line above its list."""


def plainly_spaced(text: str) -> str:
    """Pasted text brings no-break spaces, which look like any other."""
    return re.sub("[\u00a0\u2007\u202f]", " ", text)


def may_state_a_rule(text: str) -> bool:
    """A quick test, which spares most text the grammar."""
    return bool(_CUE.search(text))
