"""The definitions in earlier versions of files. Each version is parsed once, when first needed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import wm
from wm.kit.repository import stored_texts
from wm_plugins.features.history.log import Log


class Defined(NamedTuple):
    path: str
    blob: str
    name: str
    """With its owners, as `User.save`."""
    kind: str
    line: int
    end_line: int
    signature: str
    bases: tuple[str, ...]
    """The names of the types that it takes members from."""

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def own_name(self) -> str:
        return self.name.rpartition(".")[2]


def is_meant(asked: str, name: str, path: str) -> bool:
    """`save`, `User.save` and `models.User.save` all mean `User.save` in models.py."""
    if f".{name}".endswith(f".{asked}"):
        return True
    modules = asked.removesuffix(f".{name}")
    return modules != asked and set(re.split(r"[./]", modules)) <= set(re.split(r"[./]", path))


def definitions(log: Log, path: str, blob: str | None) -> list[Defined]:
    language = log.project.languages.of(path)
    if blob is None or language is None:
        return []
    key, parse = f"symbols {blob} {language.suffix_of(path)}", partial(_parse, log, path, blob)
    try:
        rows = log.store.remember(key, language.fingerprint, parse)
    except wm.Unreadable:
        return []
    return [Defined(path, blob, *row) for row in rows]


def _parse(log: Log, path: str, blob: str) -> Sequence[tuple[Any, ...]]:
    wm.current_operation().check_time()
    (text,) = stored_texts(log.project, [(path, blob)])
    if text is None:
        raise wm.Unreadable("not in this clone, or not text")
    index = log.project.index
    symbols = index.source_from(f"{index.root}/{path}", text).symbols()
    return [
        (
            *(symbol.qualified_name, each.kind, each.line, each.end_line, symbol.signature),
            tuple(map(wm.last_name, each.bases)),
        )
        for symbol in sorted(symbols, key=lambda symbol: symbol.number)
        for each in [symbol.definition]
    ]
