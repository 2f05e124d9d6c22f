"""Takes comments and directives out of a text, and keeps what they said. No offset moves."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_SPACES = bytes(c if c == 10 else 32 for c in range(256))
_COMMENT_OR_LITERAL = re.compile(
    rb"""//[^\n]*+(?:(?<=\\)\n[^\n]*+)*+(?:\n[ \t]*//[^\n]*+)*+
    |/\*(?s:.*?)(?:\*/|\Z)
    |"(?<=R")([^\s()\\"]{0,16})\((?s:.*?)\)\1"
    |"(?:[^"\\\n]++|\\\r?(?s:.))*+"
    |'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.){1,10}'
    |'(?<=u8')(?:[^'\\\n]|\\.){1,10}'""",
    re.VERBOSE,
)
_DIRECTIVE = re.compile(rb"\n[ \t]*+#[ \t]*+(\w*+)((?:[^\n\\]++|\\\r?\n|\\)*+)")
_MODULE = re.compile(rb'\n[ \t]*+(?:(?:export )?import|module) ++(?:[\w.:]+|<.*>|"") *;')
_HEADER = re.compile(rb'\s*(<[^>\n]+|"[^"\n]+)[>"]')
_MACRO = re.compile(rb"\s*(\w+)(\([^)]*\))?")
_NEGATED = re.compile(rb"\s*(?:!\s*defined[\s(]*)?(\w+)")
_WORD = re.compile(rb"\b[A-Za-z_]\w*")
_ENDS_AN_ITEM = re.compile(rb"(?:[;}]|\w:|^)\Z")


class Include(NamedTuple):
    header: str
    """With its opening quote or bracket; empty if a macro names it, or it is a module."""
    offset: int
    line: int
    is_conditional: bool


class Macro(NamedTuple):
    name: str
    parameters: str
    words: tuple[str, ...]
    pastes: bool
    line: int
    end_line: int


@dataclass
class _Conditional:
    line: int
    start: int
    """Of the current branch."""
    is_dead: bool
    is_include_guard: bool
    branches: list[tuple[int, int]] = field(default_factory=list)


def blank(text: bytes | bytearray) -> bytes:
    return bytes(text.translate(_SPACES))


def words_of(text: bytes | bytearray) -> tuple[str, ...]:
    return tuple(word.decode() for word in dict.fromkeys(_WORD.findall(text)))


class Preprocessed:
    """All branches of a conditional stay, unless they only parse one at a time."""

    def __init__(self, source: bytes) -> None:
        self.readable = bytearray(source)
        """Without comments."""
        self.code = bytearray(source)
        """Also without directives and the contents of literals."""
        self.includes: list[Include] = []
        self.macros: list[Macro] = []
        self.conditional_lines: list[tuple[int, int]] = []
        self.lost_words: set[str] = set()
        """Those of the branches that were dropped."""
        self._open: list[_Conditional] = []
        self._mask(source)
        self._read_directives()
        self._read_modules()

    def _mask(self, source: bytes) -> None:
        if source.startswith(b"\xef\xbb\xbf"):
            self.code[:3] = b"   "
        for match in _COMMENT_OR_LITERAL.finditer(source):
            start, end = match.span()
            spaces = match[0].translate(_SPACES)
            if source[start] == ord("/"):
                self.readable[start:end] = self.code[start:end] = spaces
            elif source[start] == ord("'"):
                self.code[start:end] = b"0" + spaces[1:]
                self._drop_prefix(start)
            else:
                self.code[start:end] = b'""' + spaces[2:] if spaces[1] != 10 else spaces
                self._drop_prefix(start)
                self._drop_suffix(end)

    def _drop_prefix(self, start: int) -> None:
        before = self.code[max(start - 4, 0) : start]
        if before[-1:].isalnum() and (prefix := re.search(rb"\b(?:u8|[uUL])?R?\Z", before)):
            self.code[start - len(prefix[0]) : start] = blank(prefix[0])

    def _drop_suffix(self, end: int) -> None:
        if suffix := re.match(rb"[a-z_]\w*", self.code[end : end + 40]):
            self.code[end : end + suffix.end()] = blank(suffix[0])

    def _read_directives(self) -> None:
        text = b"\n" + self.code
        line = position = 0
        for match in _DIRECTIVE.finditer(text):
            start, end = match.start(), match.end() - 1
            line += text.count(b"\n", position, start + 1)
            position = start + 1
            self.code[start:end] = match[0][1:].translate(_SPACES)
            name, rest = match.groups()
            if name in (b"include", b"include_next", b"import"):
                self._include(match.start(2) - 1, end, line)
            elif name == b"define":
                self._define(rest, line)
            elif name in (b"if", b"ifdef", b"ifndef"):
                is_guard = name != b"ifdef" and self._is_guard(rest, text, match.end())
                self._open.append(_Conditional(line, end, rest.strip() == b"0", is_guard))
            elif self._open and (name.startswith(b"el") or name == b"endif"):
                self._end_branch(start, end)
                if name == b"endif":
                    self._close(self._open.pop(), line)

    def _read_modules(self) -> None:
        for match in _MODULE.finditer(b"\n" + self.code):
            start, end = match.start(), match.end() - 1
            self.includes.append(Include("", start, self.code.count(b"\n", 0, start) + 1, False))
            self.code[start:end] = blank(self.code[start:end])

    def _include(self, start: int, end: int, line: int) -> None:
        if not any(each.is_dead for each in self._open):
            header = _HEADER.match(self.readable, start, end)
            is_conditional = not all(each.is_include_guard for each in self._open)
            name = header[1].decode(errors="replace") if header else ""
            self.includes.append(Include(name, start, line, is_conditional))

    def _define(self, text: bytes, line: int) -> None:
        if head := _MACRO.match(text):
            parameters, body = head[2] or b"", text[head.end() :]
            own = words_of(parameters)
            words = tuple(word for word in words_of(body) if word not in own)
            shown = " ".join(parameters.decode(errors="replace").replace("\\", " ").split())
            last = line + text.count(b"\n")
            self.macros.append(Macro(head[1].decode(), shown, words, b"##" in body, line, last))

    def _is_guard(self, condition: bytes, text: bytes, end: int) -> bool:
        name = _NEGATED.match(condition)
        following = text[end : end + 400].split(None, 3)
        if self._open or not name:
            return False
        return following[:2] == [b"#define", name[1]] or following[:3] == [b"#", b"define", name[1]]

    def _end_branch(self, start: int, end: int) -> None:
        conditional = self._open[-1]
        if conditional.is_dead:
            self._drop(conditional.start, start)
        else:
            conditional.branches.append((conditional.start, start))
        conditional.start, conditional.is_dead = end, False

    def _close(self, conditional: _Conditional, line: int) -> None:
        if not conditional.is_include_guard:
            self.conditional_lines.append((conditional.line, line))
        branches = [x for x in conditional.branches if self.code[x[0] : x[1]].strip()]
        if len(branches) < 2:
            return
        if self._follows_type(branches[0][0]) or not all(self._is_whole(*x) for x in branches):
            for branch in branches[1:]:
                self._drop(*branch)

    def _follows_type(self, start: int) -> bool:
        """Whether the branches share the type of what they declare."""
        before = self.code[max(start - 200, 0) : start].split()
        last = before[-1] if before else b""
        return last[-1:].islower() and last != b"else"

    def _is_whole(self, start: int, end: int) -> bool:
        text = self.code[start:end].strip()
        if text.count(b"{") != text.count(b"}") or text.count(b"(") != text.count(b")"):
            return False
        if text.startswith((b":", b"{", b"=", b"else")):
            return False
        last_line = text[text.rfind(b"\n") + 1 :].strip()
        is_macro = last_line.partition(b"(")[0].isupper() and b";" in text
        return is_macro or bool(_ENDS_AN_ITEM.search(text[-2:]))

    def _drop(self, start: int, end: int) -> None:
        self.lost_words.update(words_of(self.code[start:end]))
        self.code[start:end] = blank(self.code[start:end])
