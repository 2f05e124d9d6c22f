"""What the text around a ban adds to it: the thing that "it" stands for, and what to use."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from wm_plugins.learners.words import cues, vocabulary
from wm_plugins.learners.words.bans import Ban
from wm_plugins.learners.words.context import Context
from wm_plugins.learners.words.phrases import Term, take_term, take_terms
from wm_plugins.learners.words.sentences import BREAK, Cursor, Word, one_of, says

_BEFORE_AN_OBJECT = one_of("""
    we (?:have |just )?(?:dropped|removed|ditched|got rid of|(?:moved|migrated) (?:off|away from))
    we are done with | we (?:no longer|do not) (?:use|need) | i (?:hate|can not stand)(?! it)
    (?:i hate it when )?you (?:just |keep )?(?:use|used|using|ran|running|imported|added|called)
    you (?:just |keep )?(?:edited|editing|touched|changed|modified)
""")
_OFFER = "(?:we |always )?(?:use|prefer|run|call|have|are on|go through|stick (?:to|with))"


def resolved_terms(ban: Ban, context: Context) -> list[Term]:
    """For "gen/ is generated, never edit it" and "we dropped X, never use it"."""
    if len(ban.terms) != 1 or ban.terms[0].label != "that":
        return ban.terms
    clause = context.words[: ban.start]
    cursor = Cursor(clause or (context.earlier[-1].words if context.earlier else []))
    cursor.skip(f"{BREAK}|{cues.FILLER}")
    is_an_object = cursor.take(_BEFORE_AN_OBJECT)
    terms = take_terms(cursor, is_subject=not is_an_object)
    if is_an_object:
        is_named = cursor.is_at_end or cursor.sees(f"{BREAK}|again|so|last|for a reason|anymore")
    else:
        is_named = cursor.sees("is|are|gets?|comes? from|belongs?|—|:")
    return terms if terms and is_named else ban.terms


def alternative(ban: Ban, context: Context) -> Term | None:
    following = (each.words for each in context.later[:1])
    parts = (context.words[ban.end :], context.words[: ban.start], *following)
    return next((term for part in parts for term in _offers(part)), None)


def _offers(words: Sequence[Word]) -> Iterator[Term]:
    cursor = Cursor(words)
    while not cursor.is_at_end:
        cursor.skip(f"{BREAK}|{cues.FILLER}|instead")
        offer = cursor.take(_OFFER)
        term = take_term(cursor) if offer else None
        if term and term.label != "that":
            name = _name_within(term)
            if name or says("use|prefer|run|on", offer):
                yield name or term
        cursor.skip_to(BREAK)


def _name_within(term: Term) -> Term | None:
    """`ctx.log` in "the injected ctx.log"."""
    words = term.text.split()
    if term.is_code or words[0] in vocabulary.PROGRAMS:
        return term
    return next((Term(word) for word in words if re.search(r"\w[.(_\d]|[a-z][A-Z]", word)), None)
