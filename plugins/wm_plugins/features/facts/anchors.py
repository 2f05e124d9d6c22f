"""Ties a fact to the files and symbols that it is about, and tells when they are gone."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import wm
from wm_plugins.features.facts.folding import topic_of

_MAX_PLACES = 5
_MAX_MENTIONS = 20
_QUOTED_OR_WORD = r"`([^`]{1,200})`|([\w$][\w$./\\:-]{2,200}[\w$])"
_LOOKS_LIKE_CODE = r"[a-z][A-Z]|\w[_./\\]\w|::"


class Anchor(NamedTuple):
    path: str
    symbol: str = ""
    """Qualified. Empty for the file or folder itself."""


class Anchors:
    """Lives for one question, like the snapshot that it reads."""

    def __init__(self, project: wm.Project) -> None:
        self._project = project
        self._code = project.code()

    def name(self, about: str) -> str:
        """A path as wm writes it; any other name as it is."""
        about = about.strip().removesuffix("()")
        is_path = "/" in about or "\\" in about or about.startswith(".")
        return self._project.relative(about) if is_path else about

    def of(self, about: str) -> list[Anchor]:
        """Where a path, a symbol or `path::symbol` is now."""
        if self._exists(about):
            return [Anchor(about)]
        path, _, symbol = about.replace("::", ":").partition(":")
        if not self._exists(path):
            return list(islice(self._definitions(about.replace("::", ".")), _MAX_PLACES))
        return list(self._defined_in(path, symbol.replace(":", ".")))[:1] or [Anchor(path)]

    def locations(self, about: str) -> Iterator[str]:
        """The same places, with a symbol's line."""
        for path, name in self.of(about):
            source = self._code.source(path) if name else None
            symbols = source.symbols(topic_of(name)) if source else ()
            yield next((x.location for x in symbols if x.qualified_name == name), path)

    def mentioned_in(self, text: str) -> list[str]:
        """Names in a text that can only be code, and are one thing in this project."""
        names = [
            quoted or word
            for quoted, word in re.findall(_QUOTED_OR_WORD, text)
            if quoted or re.search(_LOOKS_LIKE_CODE, word)
        ]
        found = []
        for name in list(dict.fromkeys(names))[:_MAX_MENTIONS]:
            with suppress(wm.WmError):  # a route such as /api/users is no path of this project
                if len(self.of(name := self.name(name))) == 1:
                    found.append(name)
        return found

    def gone(self, anchors: Sequence[Anchor]) -> list[str]:
        """The files that are no more, and the symbols that are nowhere now."""
        names = {x.symbol or x.path for x in anchors}
        names -= {x.symbol or x.path for x in anchors if self._is_in_place(x)}
        symbols = {x.symbol for x in anchors}
        return sorted(x for x in names if x not in symbols or not any(self._definitions(x)))

    def topics_of(self, path: str) -> list[str]:
        """What a fact about this file can be filed under."""
        parts, source = path.split("/"), self._code.source(path)
        folders = ["/".join(parts[: count + 1]) for count in range(len(parts))]
        return [*folders, *(x.name for x in (source.symbols() if source else ()))]

    def concern(self, path: str, about: Sequence[str], anchors: Sequence[Anchor]) -> bool:
        """Whether a fact is about this file. A symbol that has moved takes the fact along."""
        paths = [*about, *(x.path for x in anchors if not x.symbol)]
        if any(f"{path}/".startswith(f"{each}/") for each in paths):
            return True
        if any(self._is_in_place(x) or self.gone([x]) for x in anchors if x.path == path):
            return True
        settled = {topic_of(x.symbol) for x in anchors if x.symbol and self._is_in_place(x)}
        names = [x.symbol for x in anchors if x.symbol] or about
        return any(any(self._defined_in(path, x)) for x in names if topic_of(x) not in settled)

    def _is_in_place(self, anchor: Anchor) -> bool:
        if not self._exists(anchor.path):
            return False
        source = anchor.symbol and self._code.source(anchor.path)
        # What cannot be read is unknown, not gone.
        return not source or any(self._defined_in(anchor.path, anchor.symbol))

    def _exists(self, path: str) -> bool:
        file = self._project.root / path
        return bool(path) and os.path.exists(file) and self._project.contains(file)

    def _definitions(self, name: str) -> Iterator[Anchor]:
        if re.fullmatch(r"[\w$.]*[\w$]", name):
            for source in self._code.search(defines=topic_of(name)):
                yield from islice(self._defined_in(source.path, name), 1)

    def _defined_in(self, path: str, name: str) -> Iterator[Anchor]:
        source = self._code.source(path)
        module = re.sub(r"(/__init__)?\.\w+$", "", path).replace("/", ".")
        for symbol in source.symbols(topic_of(name)) if source else ():
            if f".{module}.{symbol.qualified_name}".endswith(f".{name}"):
                yield Anchor(path, symbol.qualified_name)
