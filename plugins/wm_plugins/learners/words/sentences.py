"""Words, sentences, and a cursor that matches patterns against whole words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

CODE, QUOTE = "§", "¶"
"""What patterns see in place of a code span and of quoted prose."""
BREAK = r"[,;:()—]"
_LOOKAHEAD = 14

_TOKEN = re.compile(
    r"""
    ``(?P<code2>[^`]{1,200})`` | `(?P<code>[^`]{1,200})`(?:s\b)?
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
_SHORT_FORMS = {
    "can not": "can't cant cannot",
    "will not": "won't",
    "please": "pls plz",
    "—": "- -- \u2013 -> → =>",
    "let us": "let's lets",
    "it is": "it's its",
    "you": "u",
    "and": "&",
    "with": "w/",
    "without": "w/o",
    "off limits": "off-limits",
}
_SPELLED_OUT = {short: full for full, shorts in _SHORT_FORMS.items() for short in shorts.split()}
_WITH_A_VERB = re.compile(r"(that|there|we|you|they|i)'(s|re|m|d|ll|ve)")
_VERBS = {"s": "is", "re": "are", "m": "am", "d": "would", "ll": "will", "ve": "have"}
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
        full = f"{contraction[1]} not"
    elif contraction := _WITH_A_VERB.fullmatch(plain):
        full = f"{contraction[1]} {_VERBS[contraction[2]]}"
    elif plain in _SPELLED_OUT:
        full = _SPELLED_OUT[plain]
    else:
        is_decoration = not any(x.isascii() or x.isalnum() or x == "—" for x in plain)
        return [] if is_decoration else [Word(text, "_".join(plain.split()))]
    return [Word(each, each) for each in full.split()]


def plain(words: Sequence[Word]) -> str:
    return " ".join(word.plain for word in words)


def one_of(phrases: str) -> str:
    """A pattern from a list of them, with ` | ` or a line break between."""
    return "(?:" + "|".join(re.split(r" \| |\n +", phrases.strip())) + ")"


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

    def skip(self, pattern: str) -> None:
        while self.take(pattern):
            pass

    def skip_to(self, pattern: str) -> None:
        while not self.is_at_end and not self.sees(pattern):
            self.position += 1


_compiled = cache(re.compile)
