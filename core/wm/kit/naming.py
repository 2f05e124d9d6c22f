"""Finds the real names that a mistaken one was probably meant to be."""

from __future__ import annotations

from collections.abc import Iterable

from wm.code.packing import words_in

_SHORTLIST = 60
_ALIKE = 50


def nearest(name: str, candidates: Iterable[str], limit: int = 3) -> list[str]:
    """Typos, abbreviations, another case style and names that share words, the closest first."""
    from rapidfuzz import fuzz, process

    def squeezed(text: str) -> str:
        return text.replace("_", "").lower()

    def closeness(candidate: str) -> float:
        ours, theirs = words_in(name), words_in(candidate)
        shared = sum(any(a.startswith(b) or b.startswith(a) for b in theirs) for a in ours)
        spelling = fuzz.ratio(squeezed(name), squeezed(candidate))
        by_words = 100 * shared / max(len(ours), len(theirs), 1)
        return max(spelling, (spelling + by_words) / 2) + by_words / 10

    private = name.startswith("__")
    pool = sorted({x for x in candidates if x != name and (private or not x.startswith("__"))})
    shortlist = process.extract(name, pool, scorer=fuzz.ratio, processor=squeezed, limit=_SHORTLIST)
    ranked = sorted(((closeness(match[0]), match[0]) for match in shortlist), key=lambda x: -x[0])
    return [candidate for score, candidate in ranked[:limit] if score >= _ALIKE]
