"""Blanks out the macros that would break the parse, telling them by where they stand.

Nothing is known about any macro here, since its definition is in another file. A candidate is a
word in capitals or a reserved one, and it goes if no type, name or call could stand there.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from wm_plugins.languages.cpp.preprocessor import blank, words_of

_ATTRIBUTES = {b"__attribute__", b"__attribute", b"__declspec", b"alignas", b"_Alignas"}
_ATTRIBUTES |= {b"_Pragma", b"__pragma", b"__extension__", b"__restrict", b"__restrict__"}
_ATTRIBUTES |= {b"_Nullable", b"_Nonnull", b"_Noreturn"}
_SPECIFIERS = frozenset(
    b"static inline extern virtual explicit constexpr consteval constinit friend typedef mutable "
    b"thread_local register const volatile typename".split()
)
_TYPES = frozenset(b"void bool char short int long float double signed unsigned auto".split())
_TAGS = frozenset(b"class struct union enum namespace".split())
_ACCESS = frozenset(b"public protected private".split())
_STATEMENTS = frozenset(b"if for while do switch return else case break goto try throw".split())
_OPERATORS = frozenset(b"new delete sizeof operator using and or not co_return co_await".split())
_STARTERS = (_SPECIFIERS | _TYPES | _TAGS | _ACCESS | _STATEMENTS) - {b"const", b"volatile"}
_STARTERS |= {b"template", b"using", b"static_assert", b"decltype", b"}", b"~", b""}
_QUALIFIERS = frozenset(b"const noexcept override final volatile".split())

_LONGEST_HEAD = 3000
# Every alternative starts with one set of characters, which makes the search several times as fast.
_EVENT = re.compile(
    rb"""[{}\[A-Z_ao] (?:
        (?<=[{}])
      | (?<=\[) \[ [^\[\]]* \]\]
      | (?<!\w\w) (?:
            (?<=[A-Z]) [A-Z0-9_]{2,}
          | (?<=_) (?: [A-Z][A-Z0-9_]{2,} | _\w+ | [ANP][a-z]+ )
          | (?<=a) lignas
          | (?<=o) perator
        ) \b
    )""",
    re.VERBOSE,
)
_TOKEN = re.compile(rb"\s*+(\w+|::|->|.?)")
_PREVIOUS = re.compile(rb"\s*+(\w+|::|>-|.?)")
_OPERATOR = re.compile(rb"(?:\(\)|\[\]|[-+*/%^&|~!=<>]+)(?=\()")
_WRAPPED_NAME = re.compile(rb"\(\s*(\w+)\s*\)(?=\s*\()")
_CALLBACK = re.compile(rb"\s*\*\s*\w*\s*\)\s*\(")
_BRACKET = re.compile(rb"[()]")
_OWN_TYPE = re.compile(
    rb"(?:class|struct|union|enum|typename|using)\s+(?:[A-Z_0-9]+\s+(?!final))?(\w+)\s*+"
    rb"(?:final\b|[{;,>=]|:(?!:))"
)
_OPENS_DECLARATIONS = re.compile(
    rb'\b(?:(?:namespace|class|struct|union|(enum))\b[^()=]*|extern\s*""\s*)\Z'
)
_NESTED = re.compile(rb"\([^()]*\)|<[^<>()]*>")
_TYPE_THEN_NAME = re.compile(
    rb"\s*+(?:const\s++)?(?:::)?\w++(?:\s*+(?:::\s*+\w++|<[^;{}]{0,400}>))*(?:[\s*&]|const\b)++"
    rb"(?![A-Z]+_[A-Z_]+\s*[(;=])(?:[A-Za-z_]|\(\s*\*)"
)
_CONSTRUCTOR = re.compile(rb"\s*+(?:\w++::)*(\w++)(?:<[^;{}()]*>)?::(?:~|\1\b|operator\b)")


class Expansion(NamedTuple):
    macro: str
    words: tuple[str, ...]
    offset: int


class Decorations:
    def __init__(self, code: bytearray, *, is_c: bool) -> None:
        self._is_c = is_c
        self.code = code
        self.expansions: list[Expansion] = []
        """The macros that stood where a declaration could."""
        self._own_types = set(_OWN_TYPE.findall(code))
        self._blocks = ["declarations"]
        position = 0
        for match in _EVENT.finditer(bytes(code)):
            if match.start() >= position:
                position = self._handle(match[0], *match.span())

    def _handle(self, word: bytes, start: int, end: int) -> int:
        """Returns the offset from which to go on."""
        if word == b"{":
            self._blocks.append(self._kind_of_block(start))
        elif word == b"}":
            del self._blocks[max(len(self._blocks) - 1, 1) :]
        elif word.startswith(b"[["):
            return self._cut(start, end)
        elif word == b"operator":
            # The grammar takes few calls of an operator by name, so it becomes a plain word.
            if self._blocks[-1] == "code" and (symbol := _OPERATOR.match(self.code, end)):
                self.code[start : symbol.end()] = b"_" * (symbol.end() - start)
        elif word in _ATTRIBUTES:
            return self._cut(start, self._after_arguments(end))
        elif word not in self._own_types:
            return self._candidate(word, start, end)
        return end

    def _kind_of_block(self, brace: int) -> str:
        if self.code.endswith((b") ", b") const ", b"else "), 0, brace):
            return "code"
        opener = _OPENS_DECLARATIONS.search(self._statement_before(brace))
        if not opener:
            return "code"
        return "enum" if opener[1] else "declarations"

    def _statement_before(self, offset: int) -> bytes:
        """Without what it has in brackets, but with a mark of the round ones."""
        earliest = max(offset - _LONGEST_HEAD, 0)
        start = max(self.code.rfind(mark, earliest, offset) for mark in b";{}") + 1
        text = bytes(self.code[max(start, earliest) : offset])
        count = 1
        while count:
            text, count = _NESTED.subn(lambda match: b"\0" if match[0][0] == 40 else b" ", text)
        return text.replace(b"decltype\0", b"").replace(b"\0", b")")

    def _candidate(self, word: bytes, start: int, end: int) -> int:
        previous, previous_start = self._previous(start)
        stop = self._after_arguments(end)
        following = self._next(stop)
        block = self._blocks[-1]
        if block == "enum":
            if previous in (b"{", b",") and (stop > end or _is_word(following)):
                return self._expand(word, start, end, stop)
            return self._cut(start, stop) if _is_word(previous) else end
        if previous in _TAGS:
            return self._cut(start, stop) if self._decorates_tag(previous, end, stop) else end
        is_label = previous == b":" and self._previous(previous_start)[0] in _ACCESS
        if previous in (b"", b";", b"{", b"}") or is_label:
            return self._at_start(word, start, end, stop)
        if previous in _STATEMENTS or previous in _OPERATORS:
            return end
        if self._is_trailing(previous, previous_start, following):
            return self._cut(start, stop)
        if previous == b"(" and _CALLBACK.match(self.code, end):
            return self._cut(start, end)  # a calling convention
        is_listed = previous in (b",", b"<") and following in (b",", b">")
        if is_listed and block != "code" and b"template" in self._statement_before(start):
            return self._cut(end, stop)
        if previous in _SPECIFIERS or previous in (b">", b"(", b",", b'"', b":"):
            if _is_word(following) and self._starts_declaration(stop):
                return self._cut(start, stop)
            if previous != b">" or self._statement_before(start).strip() == b"template":
                return self._as_type(end, stop) if block != "code" else end
        is_after_type = _is_word(previous) or previous in (b"*", b"&", b">")
        if is_after_type and block != "code" and (name := _WRAPPED_NAME.match(self.code, end)):
            self._cut(start, name.start(1))
            return self._cut(name.end(1), stop)
        if is_after_type and _is_word(following) and (stop == end or previous in (b"*", b"&")):
            is_name = following in _QUALIFIERS or (_is_macro(following) and not self._is_call(stop))
            return end if is_name else self._cut(start, stop)
        return end

    def _at_start(self, word: bytes, start: int, end: int, stop: int) -> int:
        following = self._next(stop)
        is_code = self._blocks[-1] == "code"
        if following == b"{" and not is_code and stop > end:
            # It heads a body, as a test does, and parses as a function once it has no arguments.
            self._record(word, start, end, stop)
            self._cut(*(start, stop) if self._is_c else (self.code.index(b"(", end) + 1, stop - 1))
            return stop
        if is_code and (following == b"}" or not (_is_word(following) or following == b"{")):
            is_in_list = self._previous(start)[0] == b"{" and following == b"}"
            is_statement = following == b"}" and not is_in_list
            return self._expand(word, start, end, stop) if is_statement else end
        is_alone = self._ends_line(stop)
        if following in (b";", b"{") or self._starts_declaration(stop):
            if stop > end or is_alone or following in _ACCESS or not _is_word(following):
                return self._expand(word, start, end, stop)
            return self._cut(start, stop)
        if is_alone and (stop > end or is_code or _is_macro(following)):
            if is_code or _is_macro(following) or not self._is_call(stop):
                return self._expand(word, start, end, stop)
            self._record(word, start, end, stop)
        return end if is_code else self._as_type(end, stop)

    def _as_type(self, end: int, stop: int) -> int:
        """`API(int) f()` reads as a function that returns an `API`."""
        following = self._next(stop)
        is_type = following == b"*" or (_is_word(following) and following not in _QUALIFIERS)
        return self._cut(end, stop) if is_type else end

    def _decorates_tag(self, tag: bytes, end: int, stop: int) -> bool:
        name = _TOKEN.match(self.code, stop)
        assert name
        if stop > end:
            return _is_word(name[1]) or name[1] == b"{"
        if not _is_word(name[1]) or name[1] == b"final":
            return False
        after = self._next(name.end())
        is_definition = after in (b"{", b":", b"<", b"::") or _is_word(after)
        return is_definition or tag == b"class" or _is_macro(name[1])

    def _is_trailing(self, previous: bytes, previous_start: int, following: bytes) -> bool:
        """Whether the word comes after a complete declarator."""
        ends = following in (b";", b"{", b"=", b":", b",", b")", b"->", b"[")
        if not (ends or following in _QUALIFIERS or _is_macro(following)):
            return False
        earlier, earlier_start = self._previous(previous_start)
        if previous in (b"&", b"const") and earlier in (b")", b"&", b"const"):
            return self._blocks[-1] != "code" and self._is_trailing(earlier, earlier_start, b";")
        if previous in (b")", b"]", b"noexcept", b"override", b"final"):
            if self._blocks[-1] == "code":
                return following == b"{"
            head = self._statement_before(previous_start + 1)
            return b"=" not in head or b"operator" in head
        if previous.isdigit():
            return earlier == b":"  # the width of a bit field
        if not _is_word(previous) or previous in _TYPES or previous in _SPECIFIERS:
            return False
        if earlier == b"const":
            return self._previous(earlier_start)[0] == b"*"
        if _is_word(earlier):
            return not (earlier in _SPECIFIERS or earlier in _TAGS or earlier in _ACCESS)
        if earlier == b">":
            return not self._statement_before(previous_start).strip().endswith(b"template")
        return earlier in (b"*", b"&") or self.code[earlier_start - 2 : earlier_start + 1] == b"..."

    def _starts_declaration(self, offset: int) -> bool:
        """Whether what follows needs no type before it."""
        following = self._next(offset)
        if following in _STARTERS or following == b"operator":
            return True
        if following in self._own_types and self._is_call(offset):
            return True
        return bool(
            _TYPE_THEN_NAME.match(self.code, offset) or _CONSTRUCTOR.match(self.code, offset)
        )

    def _is_call(self, offset: int) -> bool:
        name = _TOKEN.match(self.code, offset)
        return name is not None and self._next(name.end()) == b"("

    def _ends_line(self, offset: int) -> bool:
        return not self.code[offset : offset + 200].partition(b"\n")[0].strip()

    def _next(self, offset: int) -> bytes:
        token = _TOKEN.match(self.code, offset)
        return bytes(token[1]) if token else b""

    def _previous(self, offset: int) -> tuple[bytes, int]:
        """The token before an offset, and where it starts."""
        while offset > 0 and self.code[max(offset - 64, 0) : offset].isspace():
            offset = max(offset - 64, 0)
        token = _PREVIOUS.match(self.code[max(offset - 160, 0) : offset][::-1])
        assert token
        return bytes(token[1][::-1]), offset - token.end()

    def _after_arguments(self, end: int) -> int:
        if self._next(end) != b"(":
            return end
        depth = 0
        for bracket in _BRACKET.finditer(self.code, end, end + 20_000):
            depth += 1 if bracket[0] == b"(" else -1
            if not depth:
                return bracket.end()
        return end

    def _record(self, word: bytes, start: int, end: int, stop: int) -> None:
        self.expansions.append(Expansion(word.decode(), words_of(self.code[end:stop]), start))

    def _expand(self, word: bytes, start: int, end: int, stop: int) -> int:
        self._record(word, start, end, stop)
        ending = _TOKEN.match(self.code, stop)
        is_ended = ending and ending[1] == (b"," if self._blocks[-1] == "enum" else b";")
        return self._cut(start, ending.end() if ending and is_ended else stop)

    def _cut(self, start: int, end: int) -> int:
        self.code[start:end] = blank(self.code[start:end])
        return end


def _is_word(token: bytes) -> bool:
    return token[:1].isalpha() or token.startswith(b"_")


def _is_macro(token: bytes) -> bool:
    return token.startswith(b"__") or (token.isupper() and len(token) > 2)
