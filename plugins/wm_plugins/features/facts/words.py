"""Splits text into the words that full-text search indexes and asks for."""

from __future__ import annotations

import re

from wm.kit import words_in

_MAX_QUERY_WORDS = 24
# Scripts without spaces are searched character by character.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+"
_FILLER = (
    "a about an and any are as at be by can did do does exist exists for from has have how i in "
    "is it its know me my of on or our s should that the there this to use used uses was we what "
    "when where which who why with"
)


def indexed(text: str) -> str:
    """`findByEmail` is found whole and under each of its parts."""
    words = re.findall(_WORD, text)
    return " ".join([*words, *(part for word in words for part in _parts(word))])


def asked(text: str) -> list[str]:
    """One FTS5 expression for each word that matters. Nothing in the text acts as an operator."""
    words = list(dict.fromkeys(re.findall(_WORD, text)))
    filler = _FILLER.split()
    wanted = [word for word in words if word.lower() not in filler] or words
    return [_either(word) for word in wanted[:_MAX_QUERY_WORDS]]


def _either(word: str) -> str:
    parts = _parts(word)
    return f'"{word}" OR "{" ".join(parts)}"' if parts else f'"{word}"'


def _parts(word: str) -> list[str]:
    parts = words_in(word) if word.isascii() else []
    return parts if len(parts) > 1 else []
