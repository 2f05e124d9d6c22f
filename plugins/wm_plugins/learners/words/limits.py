"""Where a ban holds, from its own clause, its headings and any exception that follows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from wm_plugins.learners.words import cues
from wm_plugins.learners.words.bans import Ban, excluded, take_exception
from wm_plugins.learners.words.context import Context
from wm_plugins.learners.words.leads import under
from wm_plugins.learners.words.phrases import Place, take_places
from wm_plugins.learners.words.sentences import BREAK, Cursor, Word, plain, says
from wm_plugins.learners.words.surroundings import Surroundings


class Limits(NamedTuple):
    scope: tuple[str, ...]
    language: str | None
    is_in_sentence: bool
    """Whether the sentence itself, and not only a heading, names a place."""
    is_topical: bool


def limits_of(ban: Ban, context: Context, around: Surroundings) -> Limits | None:
    """None if there is a condition that no scope can express."""
    before, after, setting = context.words[: ban.start], context.words[ban.end :], context.setting
    opening = _opening_places(before, around)
    if not opening and says(f"{cues.CONDITIONAL}|otherwise", plain(before)):
        return None
    if not opening and setting.is_in_file and plain(before).endswith(":"):
        setting = under(before[:-1], setting, around)
    if setting.is_conditional or says(cues.CONDITIONAL, plain(after)):
        return None
    places = [*opening, *ban.places]
    remarks = (each.words for each in context.later if not _is_another_order(each.words))
    for words in (after, *remarks):
        exceptions = _exceptions(words, ban, around)
        if exceptions is None:
            return None
        places += exceptions
    is_in_sentence = any(place.patterns for place in places)
    is_topical = setting.is_topical and not places
    if not ban.places and not opening:
        places += setting.places
    language = next((x.language for x in (*places, *setting.places) if x.language), None)
    return Limits(_scope(places), language, is_in_sentence, is_topical)


def _is_another_order(words: Sequence[Word]) -> bool:
    return says(f"^(?:{cues.FILLER} ){{0,3}}(?:never|do not|no|always|avoid)", plain(words))


def _opening_places(before: Sequence[Word], around: Surroundings) -> list[Place]:
    """Of "In tests/, never ..." and "tests/: no ..."."""
    cursor = Cursor(before)
    cursor.skip(f"{BREAK}|{cues.FILLER}")
    has_preposition = cursor.take("in|inside|under|within|for")
    places = take_places(cursor, around)
    return places if has_preposition or cursor.sees(":") else []


def _exceptions(words: Sequence[Word], ban: Ban, around: Surroundings) -> list[Place] | None:
    """The places that these words exempt; None if they exempt something else."""
    is_an_exception = says(cues.EXCEPTION, plain(words))
    if not is_an_exception and not says(cues.ALLOWED, plain(words)):
        return []
    cursor = Cursor(words)
    cursor.skip(f"{BREAK}|{cues.FILLER}")
    start = cursor.position
    places = take_exception(cursor, around)
    if not places:
        cursor.position = start
        cursor.take(f"(?:(?:it|that|they) {cues.ALLOWED}|fine|ok|okay|allowed) (?:in|under)")
        places = excluded(take_places(cursor, around))
        cursor.take(cues.ALLOWED)
    cursor.skip(f"though|{BREAK}")
    if places and cursor.is_at_end:
        return places
    spoken = " ".join(word.text.lower() for word in words)
    is_about_it = any(f" {term.text.lower()} " in f" {spoken} " for term in ban.terms)
    return None if places or is_about_it or is_an_exception else []


def _scope(places: Sequence[Place]) -> tuple[str, ...]:
    inside = [x for place in places if not place.is_excluded for x in place.patterns]
    outside = [f"!{x}" for place in places if place.is_excluded for x in place.patterns]
    if outside and not inside:
        inside = ["**"]
    return tuple(dict.fromkeys(inside + outside))
