"""What headings, and the line above a list, mean for the text under them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from wm_plugins.learners.words import cues, vocabulary
from wm_plugins.learners.words.phrases import Place, take_places
from wm_plugins.learners.words.sentences import (
    CODE,
    Cursor,
    Word,
    one_of,
    plain,
    says,
    sentences_in,
)
from wm_plugins.learners.words.surroundings import Surroundings

_NEGATION = "(?:never|do not|must not|should not|avoid|not to)"
_OPENS_A_BAN = (
    rf"(?:^| )(?P<negation>{_NEGATION})(?: ever)?(?: do)?(?P<verb> {vocabulary.ANY_VERB})??"
    r"(?: (?:any of )?(?:this|these|the following)(?: \S+)?)?$"
)
_LISTS_BANS = "don'?ts|do nots|nevers|banned|forbidden|prohibited|disallowed|not allowed|off limits"
_MIXED = r"do'?s|(?:do|allowed|always) (?:and|/|vs\.?)|\S*/\S*don'?t"
_GENERAL = one_of(rf"""
    rules? | conventions? | style | standards? | guide(?:lines?)? | guidance | instructions?
    important | critical | general | principles | practices | constraints | requirements | notes?
    gotchas | pitfalls | boundaries | code | coding | quality | logging | imports? | types? | typing
    safety | security | errors? | git | dependencies | packages? | libraries | tooling | tools
    stack | commands | development | anti-?patterns | things | preferences | project | dos
    (?:agents|claude)\.md | {_NEGATION} | {_LISTS_BANS}
""")
_A_PART = "frontend|backend|server|client|components?|ui|database|migrations?"
_PROCEDURE = "steps?|phase|stage|mode|releas(?:e|es|ing)|review(?:s|ing)?|debugging|troubleshooting"
_NOT_RULES = "examples?|samples?|templates?|changelog|history|faq|obsolete|superseded|todo|roadmap"
_LONGEST_TITLE = 6


class Setting(NamedTuple):
    is_in_file: bool
    text: str = ""
    """All of the leads, as plain text."""
    prefix: str = ""
    """Words that each item continues, such as "never use"."""
    places: tuple[Place, ...] = ()
    is_void: bool = False
    is_conditional: bool = False
    is_topical: bool = False
    """Whether it names a subject, to which a rule about code may be limited."""


def setting_of(leads: Sequence[str], around: Surroundings, *, is_in_file: bool) -> Setting:
    setting = Setting(is_in_file)
    for lead in leads:
        if sentences := list(sentences_in(lead[-400:])):
            setting = under([x for x in sentences[-1].words if x.plain != ":"], setting, around)
    return setting


def under(lead: Sequence[Word], outer: Setting, around: Surroundings) -> Setting:
    text = plain(lead)
    places = _places(lead, around)
    is_void = says(cues.REPORTED, text) or says(_NOT_RULES, text)
    if not outer.is_in_file:
        voids = (cues.INTRODUCES_A_QUOTE, cues.ASKS_FOR_TEXT, cues.TEMPORARY)
        is_void |= any(says(each, text) for each in voids) or not heads_rules(text)
    is_conditional = says(_PROCEDURE, text) or (says(cues.CONDITIONAL, text) and not places)
    is_general = says(_GENERAL, text) and not says(_A_PART, text)
    return Setting(
        outer.is_in_file,
        f"{outer.text} {text}",
        _prefix(text),
        (*outer.places, *places),
        outer.is_void or is_void,
        outer.is_conditional or is_conditional,
        outer.is_topical or (outer.is_in_file and not is_general and not places),
    )


def heads_rules(label: str) -> bool:
    """Whether what a prompt has after this label and a colon can be the user's own rule."""
    return says(rf"{cues.INTRODUCES_A_RULE}|\S+/|tests", label)


def _places(lead: Sequence[Word], around: Surroundings) -> list[Place]:
    if len(lead) > _LONGEST_TITLE:
        return []
    if says("tests?|testing", plain(lead)):
        return [Place(vocabulary.TEST_FILES)]
    marked = rf"{CODE}|\S+/|python|typescript|javascript|go|rust|java|solidity|c\+\+"
    named = (word for word in lead if says(marked, word.plain))
    return [place for word in named for place in take_places(Cursor([word]), around)]


def _prefix(text: str) -> str:
    if says(_MIXED, text):
        return ""
    if opener := re.search(_OPENS_A_BAN, text):
        return ("avoid" if opener["negation"] == "avoid" else "never") + (opener["verb"] or "")
    if not says(_LISTS_BANS, text):
        return ""
    if says("commands?", text):
        return "never run"
    if says("files|paths|folders|directories", text):
        return "never edit"
    return (
        "never use" if says("packages|libraries|modules|imports|apis|functions", text) else "never"
    )
