"""Where a ban holds, from its own clause, its headings and any exception that follows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from wm_plugins.learners.words import stance
from wm_plugins.learners.words.frames import FILLER, Ban, take_exception
from wm_plugins.learners.words.leads import Setting, under
from wm_plugins.learners.words.phrases import Place, take_places
from wm_plugins.learners.words.sentences import BREAK, Cursor, Sentence, Word, plain, says
from wm_plugins.learners.words.surroundings import Surroundings


class Limits(NamedTuple):
    scope: tuple[str, ...]
    language: str | None
    is_in_sentence: bool
    """Whether the sentence itself, and not only a heading, names a place."""
    is_topical: bool


def limits_of(
    ban: Ban, sentence: Sentence, later: Sequence[Sentence], setting: Setting, around: Surroundings
) -> Limits | None:
    """None if there is a condition that no scope can express."""
    before, after = sentence.words[: ban.start], sentence.words[ban.end :]
    opening = _opening_places(before, around)
    if setting.is_conditional or stance.is_conditional(plain(after)):
        return None
    if not opening and (stance.is_conditional(plain(before)) or says("otherwise", plain(before))):
        return None
    if before and before[-1].plain == ":" and not opening and setting.is_in_file:
        setting = under(before[:-1], setting, around)
    places = [*opening, *ban.places]
    for words in (after, *(each.words for each in later)):
        exceptions = _exceptions(words, ban, around)
        if exceptions is None:
            return None
        places += exceptions
    is_in_sentence = any(place.patterns for place in places)
    is_topical = setting.is_topical and not places
    if not ban.places and not opening:
        places += setting.places
    language = next(
        (place.language for place in (*places, *setting.places) if place.language), None
    )
    return Limits(_scope(places), language, is_in_sentence, is_topical)


def _opening_places(before: Sequence[Word], around: Surroundings) -> list[Place]:
    """Of "In tests/, never ..." and "tests/: no ..."."""
    cursor = Cursor(before)
    cursor.skip(f"{BREAK}|{FILLER}")
    has_preposition = cursor.take("in|inside|under|within|for")
    places = take_places(cursor, around)
    return places if has_preposition or cursor.sees(":") else []


def _exceptions(words: Sequence[Word], ban: Ban, around: Surroundings) -> list[Place] | None:
    """The places that these words exempt; None if they exempt something else."""
    text = plain(words)
    if not stance.makes_an_exception(text) and not says(stance.ALLOWED, text):
        return []
    cursor = Cursor(words)
    cursor.skip(f"{BREAK}|{FILLER}")
    start = cursor.position
    places = take_exception(cursor, around)
    if not places:
        cursor.position = start
        cursor.take(f"(?:(?:it|that|they) {stance.ALLOWED}|fine|ok|okay|allowed) (?:in|under)")
        places = [x._replace(is_excluded=True) for x in take_places(cursor, around) if x.patterns]
        cursor.take(stance.ALLOWED)
    cursor.skip(f"though|{BREAK}")
    if places and cursor.is_at_end:
        return places
    banned = {term.text.lower() for term in ban.terms}
    spoken = " ".join(word.text.lower() for word in words)
    is_about_it = any(f" {each} " in f" {spoken} " for each in banned)
    return None if places or is_about_it or stance.makes_an_exception(text) else []


def _scope(places: Sequence[Place]) -> tuple[str, ...]:
    inside = [x for place in places if not place.is_excluded for x in place.patterns]
    outside = [f"!{x}" for place in places if place.is_excluded for x in place.patterns]
    return (*(inside or (["**"] if outside else [])), *outside)
