"""Turns a text into an outline, and an outline into what the index stores."""

from __future__ import annotations

import marshal
import re
import sys
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from wm.code.language import Language, load
from wm.code.outline import (
    FUNCTION_KINDS,
    PLUMBING_KINDS,
    Declarations,
    Definition,
    Guard,
    Outline,
    Reference,
    Scope,
    Usage,
    last_name,
)
from wm.files import Unreadable

_MINIFIED_LINE_LENGTH = 2000
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")


class Terms(NamedTuple):
    """What a file is found by, each as names with spaces between."""

    defines: str
    uses: str
    stores: str
    extends: str
    words: str
    """The words that defined names are made of."""


class Packed(NamedTuple):
    symbols: int
    declarations: bytes
    usage: bytes
    terms: Terms
    references: int


def version_of(language: Language) -> str:
    return f"{language.fingerprint} {sys.version_info.minor}"  # marshal's format follows Python's


def outline_key(language: Language, path: str, text: str) -> str:
    from hashlib import sha1

    header = f"{version_of(language)} {language.suffix_of(path)}\n"
    return sha1((header + text).encode(errors="replace")).hexdigest()


def parse(language: Language, path: str, text: str) -> Outline:
    if len(text) > _MINIFIED_LINE_LENGTH * (text.count("\n") + 10):
        raise Unreadable("minified")
    try:
        outline: Outline = load(language.outliner)(text, language.suffix_of(path)).outline()
    except RecursionError:
        raise Unreadable("nested too deeply") from None
    return outline


def symbols_in(declarations: Declarations) -> Iterator[int]:
    """The definitions that a person would look up: no locals, parameters or imports."""
    definitions, scopes = declarations.definitions, declarations.scopes
    local = [False] * len(scopes)
    for number, (parent, owner) in enumerate(scopes):
        if number:
            local[number] = (
                definitions[owner].kind in FUNCTION_KINDS if owner >= 0 else local[parent]
            )
    for number, definition in enumerate(definitions):
        kind = definition.kind
        if kind in PLUMBING_KINDS or not definition.name:
            continue
        if kind != "variable" or not local[definition.scope]:
            yield number


def words_in(name: str) -> list[str]:
    """`findByEmail` and `find_by_email` both give find, by, email."""
    return [word.lower() for word in _WORD.findall(name)]


def pack(outline: Outline) -> Packed:
    declarations, usage = outline
    definitions = declarations.definitions
    symbols = [definitions[number].name for number in symbols_in(declarations)]
    named = " ".join(set(symbols))
    extends = {last_name(base) for each in definitions for base in each.bases}
    extends |= {last_name(x.value) for x in definitions if x.name in extends and x.kind == "import"}
    extends |= {last_name(each.value) for each in definitions if each.kind == "extension"}
    exports = (each.name for each in definitions if each.kind == "export")
    terms = Terms(
        defines=" ".join({named, *exports, *declarations.loose_words}),
        uses=" ".join({each.name for each in usage.references}),
        stores=" ".join({each.name for each in usage.references if each.use == "store"}),
        extends=" ".join(extends),
        words=" ".join(set(words_in(named))),
    )
    return Packed(
        len(symbols),
        freeze(plain(declarations)),
        freeze(plain(usage)),
        terms,
        len(usage.references),
    )


def plain(part: Declarations | Usage) -> tuple[Any, ...]:
    return (list(map(tuple, part[0])), list(map(tuple, part[1])), *part[2:])


def declarations_from(data: tuple[Any, ...]) -> Declarations:
    return Declarations(_named(Definition, data[0]), _named(Scope, data[1]), *data[2:])


def usage_from(data: tuple[Any, ...]) -> Usage:
    return Usage(_named(Reference, data[0]), _named(Guard, data[1]))


def _named(kind: type[Any], rows: list[tuple[Any, ...]]) -> list[Any]:
    new = tuple.__new__  # three times as fast as `_make`
    return [new(kind, row) for row in rows]


def freeze(value: Any) -> bytes:
    return zlib.compress(marshal.dumps(value), 1)


def thaw(data: bytes) -> Any:
    return marshal.loads(zlib.decompress(data))
