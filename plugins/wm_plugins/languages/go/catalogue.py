"""Which files of a dependency's package could declare a name, so that few need an outline."""

from __future__ import annotations

import re
from collections.abc import Sequence
from zlib import crc32

import wm
from wm.kit import FileCatalogue

_COMMENT_LINE = re.compile(r"(?m)^[ \t]*//(?!.*\*/).*")
_FORMATTED_BODY = re.compile(r"(?m)^(func .*\{\n)(?:\t.*\n|\n)*+\}$")


class Catalogue(FileCatalogue):
    def __init__(self, code: wm.Snapshot, folder: str, files: Sequence[str]) -> None:
        stamps = " ".join(f"{file} {wm.stamp(file)}" for file in files)
        version = f"{crc32(stamps.encode(errors='replace')):x}"
        super().__init__(code, f"go {folder}", version, files, _words)


def _words(text: str) -> list[str]:
    """Those outside the bodies of functions."""
    outside = _FORMATTED_BODY.sub(r"\1", _COMMENT_LINE.sub("", text))
    return re.findall(r"\b[^\W\d]\w*", outside)
