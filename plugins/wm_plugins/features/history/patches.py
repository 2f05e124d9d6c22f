"""What is worth keeping of one file's patch. No source text is, but for the name of a test."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from wm.kit.cues import landmarks, lasting_marks, mark, marks_in
from wm.kit.services.history import Cue, Marks

_HUNK = re.compile(rb"\n@@ [^@\n]*@@")
_REMOVED, _ADDED = (
    re.compile(rb"\n%s(?![ \t]*(?:import |from |use |//|# |\* ))(.*)" % sign)
    for sign in (rb"-", rb"\+")
)
# A name after a dot is a use, unless it is assigned to.
_MAY_BE_DEFINED = re.compile(
    rb"(?<![\w$.\x80-\xff])[A-Za-z_$\x80-\xff][\w$\x80-\xff]*|(?<=\.)[\w$]++(?=[ ]?[=:,])"
)
_COMMENT = re.compile(
    rb'(?s:""".*?"""|/\*.*?\*/)|(?:^|(?<=\s))(?://|#(?![a-z\[])).*|^[ \t]*(?:/\*|\*[ /]|\*$).*',
    re.M,
)
_TEST_NAME = re.compile(
    rb"\b(?:def|func|fn|function|void) (_?[tT]est\w+)"
    rb"|\b(?:test|it|TEST\w*)\(\s*[\"'`](.{1,200}?)[\"'`][,)]"
    rb"|(?:@Test|#\[(?:\w+::)?test\])\s[^(]{0,80}?(\w+)\("
    rb"|\bTEST\w*\(\w+, (\w+)\)"
)
_BINARY = b"\nBinary files "  # all that git says of UTF-16
_ANYWHERE: Cue = (((),), (), ())
_LINES_PER_CUE = 8
_MAX_HUNKS = 200


def marks_changed(patch: bytes) -> tuple[bytes, bytes] | tuple[None, None]:
    """The packed marks of the words that may have lost, and gained, a definition."""
    if _BINARY in patch:
        return None, None
    lost: set[bytes] = set()
    gained: set[bytes] = set()
    for hunk in _HUNK.split(patch)[1:]:
        old, new = (
            _MAY_BE_DEFINED.findall(b"\n".join(x.findall(hunk))) for x in (_REMOVED, _ADDED)
        )
        if old and new:
            before, after = Counter(old), Counter(new)
            old = [word for word, count in before.items() if count > after.get(word, 0)]
            new = [word for word, count in after.items() if count > before.get(word, 0)]
        lost.update(old)
        gained.update(new)
    return b"".join(map(packed_mark, lost)), b"".join(map(packed_mark, gained))


def packed_mark(word: bytes) -> bytes:
    return mark(word).to_bytes(4)


def cues_in(patch: bytes) -> tuple[Cue, ...]:
    """Also for hunks that look like comments, which may be inside a string."""
    if _BINARY in patch:
        return (_ANYWHERE,)
    cues = []
    for heading, *lines in _hunks(patch):
        pieces = _pieces(_code(lines, b" +") or [heading])
        places = tuple(marks for piece in pieces for marks in landmarks(piece))
        cues.append((places, _marks_added(lines), _marks_of(lines, b"-")))
    return tuple(cues)


def changes_code(patch: bytes) -> bool:
    """Whether more than comments and layout changed, as far as shows without a parse."""
    return _BINARY in patch or any(
        _without_layout(_code(lines, b" -")) != _without_layout(_code(lines, b" +"))
        for _, *lines in _hunks(patch)
    )


def _hunks(patch: bytes) -> Iterator[list[bytes]]:
    return (hunk.rstrip(b"\n").split(b"\n") for hunk in _HUNK.split(patch)[1:_MAX_HUNKS])


def _code(lines: list[bytes], signs: bytes) -> list[bytes]:
    text = b"\n".join(line[1:] for line in lines if line[:1] in signs)
    return [line.rstrip() for line in _COMMENT.sub(b"", text).split(b"\n") if line.strip()]


def _marks_of(lines: list[bytes], sign: bytes) -> Marks | None:
    has_any = any(line.startswith(sign) for line in lines)
    return lasting_marks(b"\n".join(_code(lines, sign))) if has_any else None


def _marks_added(lines: list[bytes]) -> Marks | None:
    """A line with no lasting word goes by its locals, or the other lines would hide it."""
    marks = _marks_of(lines, b"+")
    plain = (x.decode(errors="replace") for x in _code(lines, b"+") if not lasting_marks(x))
    return marks and (*marks, *marks_in(" ".join(plain)))


def _without_layout(lines: list[bytes]) -> list[bytes]:
    """Indentation is layout, unless some line ends in a colon and so makes it count."""
    return lines if any(x.endswith(b":") for x in lines) else b" ".join(lines).split()


def _pieces(lines: list[bytes]) -> Iterator[bytes]:
    for start in range(0, len(lines), _LINES_PER_CUE):
        yield b"\n".join(lines[start : start + _LINES_PER_CUE])


def test_in(patch: bytes) -> str | None:
    """The first test that the patch adds, or else the first that it is in."""
    for text in (b"\n".join(_ADDED.findall(patch)), patch):
        if match := _TEST_NAME.search(text):
            return match[match.lastindex or 0].decode(errors="replace")
    return None
