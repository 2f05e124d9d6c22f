"""Finds the real names that a mistaken one was probably meant to be."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from wm.code.packing import words_in

_SHORTLIST = 60
_ALIKE = 50


def nearest(name: str, candidates: Iterable[str], limit: int = 3) -> list[str]:
    """Typos, abbreviations, another case style and names that share words, the closest first."""
    from rapidfuzz import fuzz, process

    def closeness(candidate: str) -> float:
        ours, theirs = words_in(name), words_in(candidate)
        shared = sum(any(a.startswith(b) or b.startswith(a) for b in theirs) for a in ours)
        spelling = fuzz.ratio(_squeezed(name), _squeezed(candidate))
        by_words = 100 * shared / max(len(ours), len(theirs), 1)
        return max(spelling, (spelling + by_words) / 2) + by_words / 10

    names, spellings = _pool(frozenset(candidates), name.startswith("__"))
    matches = process.extract(_squeezed(name), spellings, scorer=fuzz.ratio, limit=_SHORTLIST)
    shortlist = (names[number] for _, _, number in matches if names[number] != name)
    ranked = sorted(((closeness(x), x) for x in shortlist), key=lambda x: -x[0])
    return [candidate for score, candidate in ranked[:limit] if score >= _ALIKE]


@lru_cache(4)  # all the names of a project are asked about again and again
def _pool(candidates: frozenset[str], with_private: bool) -> tuple[list[str], list[str]]:
    names = sorted(x for x in candidates if with_private or not x.startswith("__"))
    return names, list(map(_squeezed, names))


def _squeezed(text: str) -> str:
    return text.replace("_", "").lower()
