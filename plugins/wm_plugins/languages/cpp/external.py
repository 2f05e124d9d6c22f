"""Headers from outside the project. One can include hundreds more, so they are only skimmed for
their words, and a file is outlined when a type that it defines is needed."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import wm
from wm_plugins.languages.cpp.includes import SearchPath
from wm_plugins.languages.cpp.outliner import CppOutliner
from wm_plugins.languages.cpp.tables import full_name, table_of

_SEPARATE = bytes(c if chr(c).isalnum() or chr(c) == "_" else 32 for c in range(256))
_COMMENT = re.compile(rb"/\*(?s:.*?)\*/|//[^\n]*")
_INCLUDE = re.compile(rb'#[ \t]*include(_next)?[ \t]*([<"])([^>"\n]+)')
_DEFINE = re.compile(rb"#[ \t]*define\b(?:[^\n\\]++|\\\r?\n|\\)*+")
_MACRO_NAME = re.compile(rb"#[ \t]*define[ \t]+(\w+)")
_DEFINES_TYPE = re.compile(rb"\b(?:template|class|struct)\b")
_NAMESPACE = re.compile(rb"namespace\s+(\w+)")
_TYPES = (
    re.compile(
        rb"(?:class|struct|union|enum)\s+(?:[\w()]+\s+|\w+::){0,3}?(\w+)\s*(?:final\s*)?(?:[{<]|:[^:])"
    ),
    re.compile(rb"using\s+(\w+)\s*="),
    re.compile(rb"typedef\b[^;{]*\b(\w+)\s*;"),
    re.compile(rb"\}\s*(\w+)\s*;"),
)
_MAX_FILES_PER_NAME = 8


class Skimmed(NamedTuple):
    """A header with all that it includes. Words have a space on either side."""

    stamps: dict[str, str]
    words: bytes
    macro_words: bytes
    """Those in macros' names and bodies."""
    macros: bytes
    template_words: bytes
    """Those of the macros that define a class or a template."""
    namespaces: bytes
    types: dict[str, list[str]]
    """The files that may define each."""


class _File(NamedTuple):
    includes: list[tuple[bytes, bytes, bytes]]
    words: set[bytes]
    macro_words: set[bytes]
    macros: set[bytes]
    template_words: set[bytes]
    namespaces: set[bytes]
    types: set[bytes]


class Externals:
    """The outside headers of one translation unit."""

    def __init__(self, code: wm.Snapshot, language: wm.Language, search: SearchPath) -> None:
        self._code, self._language, self._search = code, language, search
        self._folders = (*search.configured, *search.system)
        self._skimmed: dict[str, Skimmed | None] = {}

    def add(self, file: str) -> None:
        self._skimmed.setdefault(file, None)

    def has_word(self, word: str) -> bool:
        return any(_holds(each.words, word) for each in self._all())

    def has_macro_word(self, word: str) -> bool:
        return any(_holds(each.macro_words, word) for each in self._all())

    def has_macro(self, name: str) -> bool:
        return any(_holds(each.macros, name) for each in self._all())

    def may_specialise(self, name: str) -> bool:
        return any(_holds(each.template_words, name) for each in self._all())

    def has_namespace(self, name: str) -> bool:
        return any(_holds(each.namespaces, name) for each in self._all())

    def has_type(self, name: str) -> bool:
        """Whether one is defined outside any namespace."""
        return any(name in each.types for each in self._all()) and bool(self.types(name))

    def has_gained(self, word: str) -> bool:
        """Whether a file has the word now and has changed since it was skimmed."""
        changed = (file for file, stamp in self._stamps().items() if wm.stamp(file) != stamp)
        return any(word.encode() in _read(file, wm.stamp(file)).words for file in changed)

    def types(self, path: str) -> list[wm.Symbol]:
        """The classes, enums and aliases that have this full name."""
        name = path.rpartition("::")[2]
        files = {file for each in self._all() for file in each.types.get(name, ())}
        if len(files) > _MAX_FILES_PER_NAME:
            return []
        if any(name in table_of(self._source(file)).outlying for file in files):
            return []  # a variant of it is written outside its namespace
        symbols = self._named(path, sorted(files))
        return [each for each in symbols if each.kind in wm.TYPE_KINDS or each.kind == "type"]

    def definitions(self, path: str) -> list[wm.Symbol]:
        """Anything with this full name. Slower, and meant for questions."""
        word = path.rpartition("::")[2]
        if not self.has_word(word):
            return []
        if types := self.types(path):
            return types
        declaration = re.compile(rf"(?m)^(?![ \t]*[/*])[^.(=\n]*\b{re.escape(word)}\b\s*[(;=]")
        texts = ((file, _text(file)) for file in self._stamps())
        files = [file for file, text in texts if word in text and declaration.search(text)]
        for file in files[: _MAX_FILES_PER_NAME * 2]:
            if symbols := self._named(path, [file]):
                return symbols
        return []

    def libraries(self) -> list[wm.Library]:
        """The standard library, and each other file that is reached."""
        standard = [x for x in self._search.system[:1] if "/c++/" in x]
        whole = [wm.Library(x, str(os.stat(x).st_mtime_ns), ("",)) for x in standard]
        files = (file for file in self._stamps() if not file.startswith(tuple(standard)))
        return whole + [wm.Library(file, wm.stamp(file) or "", ("",)) for file in files]

    def _named(self, path: str, files: Sequence[str]) -> list[wm.Symbol]:
        name, symbols = path.rpartition("::")[2], []
        for source in map(self._source, files):
            for _, number in table_of(source).names.get(name, ()):
                symbol = wm.Symbol(source, number)
                around = source.enclosing(symbol.definition.scope)
                hidden = [f"{x.name}::" for x in around if "inline" in x.definition.traits]
                spelled = full_name(symbol)
                for each in hidden:
                    spelled = spelled.replace(each, "", 1)
                if path in (spelled, full_name(symbol)) and symbol.kind != "import":
                    symbols.append(symbol)
        return symbols

    def _source(self, file: str) -> wm.Source:
        wm.current_operation().check_time()
        source = self._code.source(file)
        return source or _outlined(self._code.project, self._language, file, wm.stamp(file))

    def _stamps(self) -> dict[str, str]:
        return {file: stamp for each in self._all() for file, stamp in each.stamps.items()}

    def _all(self) -> Iterator[Skimmed]:
        for file, skimmed in self._skimmed.items():
            if skimmed is None:
                skimmed = self._skimmed[file] = self._remembered(file)
            yield skimmed

    def _remembered(self, file: str) -> Skimmed:
        index = self._code.project.index
        folders = [folder for folder in self._folders if index.is_dependency(f"{folder}/")]
        key, version = f"skimmed {file} {folders}", f"{wm.stamp(file)} {self._language.fingerprint}"
        fields: Any = index.remember(key, version, lambda: tuple(self._skim(file, folders)))
        return Skimmed(*fields)

    def _skim(self, header: str, folders: Sequence[str]) -> Skimmed:
        wm.current_operation().check_time()
        files, read, stamps = [header], [], {header: wm.stamp(header) or ""}
        types: dict[str, list[str]] = {}
        for file in files:
            read.append(_read(file, stamps[file]))
            for name in read[-1].types:
                types.setdefault(name.decode(), []).append(file)
            for included in self._included(file, read[-1], folders):
                if included not in stamps:
                    stamps[included] = wm.stamp(included) or ""
                    files.append(included)
        return Skimmed(
            stamps,
            _spaced([each.words for each in read]),
            _spaced([each.macro_words for each in read]),
            _spaced([each.macros for each in read]),
            _spaced([each.template_words for each in read]),
            _spaced([each.namespaces for each in read]),
            types,
        )

    def _included(self, file: str, read: _File, folders: Sequence[str]) -> Iterator[str]:
        for is_next, opening, name in read.includes:
            places = [posixpath.dirname(file), *folders] if opening == b'"' else folders
            paths = (posixpath.normpath(f"{x}/{os.fsdecode(name)}") for x in places)
            existing = [path for path in paths if self._code.is_file(path)]
            yield from existing if is_next else existing[:1]


def _words(text: bytes) -> set[bytes]:
    return set(text.translate(_SEPARATE).split())


def _spaced(groups: Sequence[set[bytes]]) -> bytes:
    return b" " + b" ".join(set().union(*groups)) + b" "


@lru_cache(65536)
def _holds(words: bytes, word: str) -> bool:
    return f" {word} ".encode() in words


def _text(file: str) -> str:
    try:
        return wm.read_text(file)
    except wm.Unreadable:
        return ""


@lru_cache(2048)
def _read(file: str, stamp: str | None) -> _File:
    text = _COMMENT.sub(b" ", _text(file).encode(errors="replace"))
    macros = _DEFINE.findall(text)
    return _File(
        _INCLUDE.findall(text),
        _words(text),
        _words(b" ".join(macros)),
        set(_MACRO_NAME.findall(text)),
        _words(b" ".join(filter(_DEFINES_TYPE.search, macros))),
        set(_NAMESPACE.findall(text)),
        {name for pattern in _TYPES for name in pattern.findall(text)},
    )


@lru_cache(256)
def _outlined(project: wm.Project, language: wm.Language, file: str, stamp: str) -> wm.Source:
    """For a header without a suffix, such as <optional>, which the index does not know."""

    def plain() -> tuple[Any, ...]:
        try:
            definitions, scopes, *rest = CppOutliner(_text(file), ".h").outline().declarations
        except RecursionError:
            return [], [(-1, -1)], frozenset({0})
        return [*map(tuple, definitions)], [*map(tuple, scopes)], *rest

    rows, scopes, *rest = project.index.remember(file, f"{stamp} {language.fingerprint}", plain)
    definitions = [wm.Definition(*row) for row in rows]
    declarations = wm.Declarations(definitions, [wm.Scope(*row) for row in scopes], *rest)
    usage = CppOutliner("", ".h").outline().usage
    return wm.Source(file, file, language, declarations, lambda: usage, is_dependency=True)
