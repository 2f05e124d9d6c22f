"""What headings, and the line above a list, mean for the text under them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from wm_plugins.learners.words import stance, vocabulary
from wm_plugins.learners.words.phrases import Place, take_places
from wm_plugins.learners.words.sentences import (
    CODE,
    Cursor,
    Word,
    is_all,
    plain,
    says,
    sentences_in,
)
from wm_plugins.learners.words.surroundings import Surroundings

_NEGATION = "(?:never|do not|must not|should not|avoid)"
_OPENS_A_BAN = re.compile(
    rf"(?:.* )?(?P<negation>{_NEGATION})(?: ever)?(?P<verb> (?:{vocabulary.ANY_VERB}))??"
    r"(?: do)?(?: (?:any of )?(?:this|these|the following)(?P<noun> \S+)?)?"
)
_LISTS_BANS = "don'?ts|do nots|nevers|banned|forbidden|prohibited|disallowed|not allowed|off limits"
_MIXED = "do'?s|dos|do (?:and|/|vs\\.?)|allowed (?:and|/|vs\\.?)|always (?:and|/)"
_GENERAL = (
    "rules?|conventions?|style|standards?|guide(?:lines?)?|guidance|instructions?|important|critical"
    "|general|principles|practices|constraints|requirements|notes?|gotchas|pitfalls|boundaries"
    "|code|coding|quality|logging|imports?|types?|typing|safety|security|errors?|git"
    "|dependencies|packages?|libraries|tooling|tools|stack|commands|development"
    f"|anti-?patterns|things|preferences|(?:agents|claude)\\.md|project|{_NEGATION}|{_LISTS_BANS}"
)
_PROCEDURE = "steps?|phase|stage|mode|releas(?:e|es|ing)|review(?:s|ing)?|debugging|troubleshooting"
_NOT_RULES = "examples?|samples?|templates?|changelog|history|faq|obsolete|superseded|todo|roadmap"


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
            words = [word for word in sentences[-1].words if word.plain != ":"]
            setting = under(words, setting, around)
    return setting


def under(lead: Sequence[Word], outer: Setting, around: Surroundings) -> Setting:
    text = plain(lead)
    places = _places(Cursor(lead), around)
    is_void = stance.is_someone_elses(f"{text} :", "") or stance.is_temporary(text)
    is_conditional = says(_PROCEDURE, text) or (stance.is_conditional(text) and not places)
    is_general = bool(places) or _is_general(text) or not outer.is_in_file
    return Setting(
        outer.is_in_file,
        f"{outer.text} {text}",
        _prefix(text),
        (*outer.places, *places),
        outer.is_void or is_void or says(_NOT_RULES, text),
        outer.is_conditional or is_conditional,
        outer.is_topical or not is_general,
    )


def _places(cursor: Cursor, around: Surroundings) -> list[Place]:
    if len(cursor.words) > 6:
        return []
    if says("tests?|testing", plain(cursor.words)) and len(cursor.words) <= 3:
        return [Place(vocabulary.TEST_FILES)]
    while not cursor.is_at_end:
        start = cursor.position
        is_named = cursor.sees(rf"{CODE}|\S*/\S*|python|typescript|javascript|rust|java|solidity")
        if is_named and (places := take_places(Cursor(cursor.words[start : start + 1]), around)):
            return places
        cursor.next()
    return []


def _is_general(text: str) -> bool:
    return says(_GENERAL, text) and not says("frontend|backend|server|client|components?|ui", text)


def _prefix(text: str) -> str:
    if says(_MIXED, text):
        return ""
    if opener := _OPENS_A_BAN.fullmatch(text):
        verb = (opener["verb"] or "").replace(" do", "")
        return ("avoid" if opener["negation"] == "avoid" else "never") + verb
    if is_all(f".*{_NEGATION} to do|.*not to do", text):
        return "never"
    if not says(_LISTS_BANS, text):
        return ""
    if says("commands?", text):
        return "never run"
    return "never edit" if says("files|paths|folders|directories", text) else "never"
