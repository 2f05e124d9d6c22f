"""Words, sentences, and a cursor that matches patterns against whole words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

CODE, QUOTE = "§", "¶"
"""What patterns see in place of a code span and of quoted prose."""
BREAK = r"[,;:()—]"
MAX_WORDS = 120
_LOOKAHEAD = 14

_TOKEN = re.compile(
    r"""
    ``(?P<code2>[^`]{1,200})`` | `(?P<code>[^`]{1,200})`
    | ["“](?P<quote>[^"“”]{1,2000})["”]
    | (?<!\w)['\u2018](?P<quote2>(?:[^'\u2019]|(?<=\w)['\u2019](?=\w)){1,200})['\u2019](?!\w)
    | [,;()—]
    | (?:[^\s`"“”,;()—]|(?<=[\w!])\([^()]{0,80}\)|(?<==)"[^"]{0,40}")+
    """,
    re.VERBOSE,
)
_EMPHASIS = re.compile(r"^\*{2,3}(?![/.*])|(?<![/*])\*{2,3}(?=[.:!?]*$)|^([*_])([A-Za-z]+)\1$")
_MACRO = re.compile(r"(?:e?print(?:ln)?|dbg|panic|todo|unimplemented|unreachable|\w+::\w+)!")
_CONTRACTION = re.compile(r"(do|does|did|should|must|is|are|was|were|would|have|has)n'?t")
_SPELLED_OUT = {
    **dict.fromkeys(("can't", "cant", "cannot"), "can not"),
    **dict.fromkeys(("pls", "plz"), "please"),
    **dict.fromkeys(("-", "--", "\u2013", "->", "→", "=>"), "—"),
    **{"won't": "will not", "let's": "let us", "lets": "let us", "u": "you", "&": "and"},
    **{"it's": "it is", "its": "it is", "that's": "that is", "there's": "there is"},
    **{"we're": "we are", "you're": "you are", "they're": "they are", "i'm": "i am"},
    **{"i'd": "i would", "we'd": "we would", "i'll": "i will", "i've": "i have"},
    **{"we've": "we have", "w/": "with", "w/o": "without", "off-limits": "off limits"},
}
_ABBREVIATIONS = {"e.g.", "i.e.", "etc.", "vs.", "."}


class Word(NamedTuple):
    text: str
    plain: str
    """What patterns see: in lower case, or CODE or QUOTE."""


class Sentence(NamedTuple):
    text: str
    words: list[Word]
    """With any parentheses moved to the end, so that they split no clause."""
    is_question: bool


def sentences_in(text: str) -> Iterator[Sentence]:
    words: list[Word] = []
    asides: list[Word] = []
    start = depth = 0
    for token in _TOKEN.finditer(text):
        new, ending = _words_of(token)
        depth += token[0] == "("
        (asides if depth else words).extend(new)
        depth -= bool(depth) and token[0] == ")"
        if ending and not depth:
            if words:
                yield Sentence(text[start : token.end()].strip(), words + asides, "?" in ending)
            words, asides, start = [], [], token.end()
    if words or asides:
        yield Sentence(text[start:].strip(), words + asides, False)


def _words_of(token: re.Match[str]) -> tuple[list[Word], str]:
    """The words in a token, and the punctuation with which it ends a sentence."""
    if code := token["code"] or token["code2"]:
        return [Word(code.strip() or code, CODE)], ""
    if quote := token["quote"] or token["quote2"]:
        is_a_name = 0 < len(quote.split()) <= 4 and not re.match(r"[A-Z]|no |never |do[n ]", quote)
        return [Word(quote.strip(), CODE if is_a_name else QUOTE)], ""
    text = _EMPHASIS.sub(r"\2", token[0][:300])
    stands_alone = token.string[token.start() - 1 : token.start()] == " "
    if text.lower() in _ABBREVIATIONS and (text != "." or stands_alone):
        return [Word(text, text.lower())], ""
    stem = text if _MACRO.fullmatch(text) else text.rstrip(".:!?")
    if stem and stem.rstrip("=") in ("", "!"):
        stem = text.rstrip(".:?")
    ending = text[len(stem) :]
    words = _spelled_out(stem)
    return ([*words, Word(":", ":")], "") if ending == ":" else (words, ending)


def _spelled_out(text: str) -> list[Word]:
    plain = text.lower().replace("\u2019", "'")
    if contraction := _CONTRACTION.fullmatch(plain):
        return [Word(each, each) for each in (contraction[1], "not")]
    if plain in _SPELLED_OUT:
        return [Word(each, each) for each in _SPELLED_OUT[plain].split()]
    is_decoration = not any(x.isascii() or x.isalnum() or x == "—" for x in plain)
    return [] if is_decoration else [Word(text, "_".join(plain.split()))]


def plain(words: Sequence[Word]) -> str:
    return " ".join(word.plain for word in words)


def says(pattern: str, text: str) -> bool:
    """Whether some whole words of a plain text match."""
    return bool(_compiled(rf"(?<!\S)(?:{pattern})(?!\S)").search(text))


def is_all(pattern: str, text: str) -> bool:
    return bool(_compiled(pattern).fullmatch(text))


class Cursor:
    def __init__(self, words: Sequence[Word], position: int = 0) -> None:
        self.words = words
        self.position = position
        self._plain = [word.plain for word in words]

    @property
    def is_at_end(self) -> bool:
        return self.position >= len(self.words)

    def ahead(self) -> str:
        return " ".join(self._plain[self.position : self.position + _LOOKAHEAD])

    def sees(self, pattern: str) -> str:
        """The next words if they match, else nothing."""
        match = _compiled(rf"(?:{pattern})(?!\S)").match(self.ahead())
        return match[0] if match else ""

    def take(self, pattern: str) -> str:
        seen = self.sees(pattern)
        self.position += len(seen.split())
        return seen

    def skip(self, pattern: str) -> str:
        """Takes it as often as it matches."""
        return " ".join(iter(lambda: self.take(pattern), ""))

    def next(self) -> Word:
        self.position += 1
        return self.words[self.position - 1]


_compiled = cache(re.compile)
