"""The terms under which the files of a dependency's crate are catalogued."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice

import wm
from wm.kit import FileCatalogue

_FORMAT = 1
_NOT_THE_LIBRARY = {"tests", "benches", "examples", "target", "tests.rs"}
_COMMENT = re.compile(r"//.*")
_DEFINED = re.compile(r"\b(?:fn|type|const(?! fn\b)|macro_rules!|macro) +(?:r#)?(\w+)")
_IMPL_HEADER = re.compile(r"^[ \t]*(?:(?:unsafe|const|default) )*impl\b[^{;]*", re.M)
# A macro's call or definition, with the lines that are indented under it.
_MACRO = re.compile(
    r"^([ \t]*)(?!assert|debug_assert|write|panic|format|matches)[\w:]+!.*(?:\n+\1[ \t].*)*", re.M
)
_TRAIT = re.compile(r"^([ \t]*)pub [\w ]*trait .*(?:\n+\1(?:[ \t{]|where).*)*", re.M)
_TYPE_NAME = re.compile(r"\b(?:[A-Z]\w+|str\b)")


def version_of(folder: str, *, is_published: bool) -> str:
    """Published source does not change in place, whereas a sibling checkout does."""
    files = islice(_files(folder), 1 if is_published else None)
    return " ".join(str(wm.stamp(file)) for file in files)


def read_catalogue(code: wm.Snapshot, folder: str, version: str) -> FileCatalogue:
    """Files by `defines NAME`, `impl TYPE`, `macro TYPE` and `trait METHOD`."""
    return FileCatalogue(code, f"rust {_FORMAT} {folder}", version, _files(folder), _terms)


def _files(folder: str) -> Iterator[str]:
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(set(subfolders) - _NOT_THE_LIBRARY)
        for name in sorted(set(names) - _NOT_THE_LIBRARY):
            if name.endswith(".rs"):
                yield f"{parent}/{name}".replace(os.sep, "/")


def _terms(text: str) -> list[str]:
    text = _COMMENT.sub("", text)
    headers = " ".join(_IMPL_HEADER.findall(text))
    macros = " ".join(match[0] for match in _MACRO.finditer(text))
    traits = " ".join(match[0] for match in _TRAIT.finditer(text))
    terms = {
        "defines": _DEFINED.findall(text),
        "impl": _TYPE_NAME.findall(headers) + ["slice"] * ("[" in headers),
        "macro": _TYPE_NAME.findall(macros),
        "trait": _DEFINED.findall(traits),
    }
    return [f"{term} {word}" for term, words in terms.items() for word in set(words)]
