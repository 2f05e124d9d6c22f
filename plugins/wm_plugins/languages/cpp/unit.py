"""A translation unit: a file and all that it includes, which together decide what a name means."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

import wm
from wm_plugins.languages.cpp.external import Externals
from wm_plugins.languages.cpp.includes import SearchPath, is_standard
from wm_plugins.languages.cpp.tables import MACROS, Table, table_of


class Unit:
    def __init__(self, code: wm.Snapshot, language: wm.Language, file: str) -> None:
        self._code = code
        self.search = SearchPath(code, file)
        self.externals = Externals(code, language, self.search)
        self.tables: dict[wm.Source, Table] = {}
        self.absent: set[str] = set()
        """Headers that are needed and were not found, so that they may declare anything."""
        self.absent_elsewhere: set[str] = set()
        """Those that are included under a condition: most likely another platform's."""
        self.lacks_standard_library = False
        self.answers: dict[Hashable, Any] = {}
        self._needed: dict[str, bool] = {}
        self._names: dict[str, dict[str, list[wm.Symbol]]] = {}
        for header in self.search.flags.forced if self.search.flags else ():
            self.include(header, code.root)

    def include(self, header: str, folder: str) -> None:
        self._follow([*self._find(header, folder, True)])

    def add(self, source: wm.Source) -> None:
        if source not in self.tables and not source.is_dependency:
            self._follow([(source.file, True)])

    def named(self, name: str) -> dict[str, list[wm.Symbol]]:
        """The definitions of a name, by the namespace that holds them."""
        groups = self._names.get(name)
        if groups is None:
            groups = self._names[name] = {}
            for source, table in self.tables.items():
                if name in table.names:
                    for path, number in table.names[name]:
                        groups.setdefault(path, []).append(wm.Symbol(source, number))
        return groups

    def macros(self, name: str) -> list[wm.Symbol]:
        return self.named(name).get(MACROS, [])

    def outlying(self, name: str) -> Iterator[wm.Symbol]:
        for source, table in self.tables.items():
            yield from (wm.Symbol(source, number) for number in table.outlying.get(name, ()))

    def may_lack_part_of(self, namespace: str, *, is_external: bool) -> bool:
        """Whether a header that was not found could declare names in a namespace."""
        if namespace.partition("::")[0] == "std":
            return self.lacks_standard_library or not self.externals.has_namespace("std")
        return any(is_external or not self._is_foreign(x, namespace) for x in self.absent)

    def _is_foreign(self, header: str, namespace: str) -> bool:
        """Whether it is in the folder of some other library, and does not look generated."""
        folder, slash, _ = header[1:].partition("/")
        if not slash or header.count(".") > 1 or self.search.folders_of(f'"{folder}/', ""):
            return False
        hints = ("gen", "build", "proto", *namespace.lower().split("::"))
        return not any(hint in header.lower() for hint in hints)

    def _follow(self, pending: list[tuple[str, bool]]) -> None:
        self._names.clear()
        for file, is_needed in pending:
            if self._needed.get(file) in (True, is_needed):
                continue
            self._needed[file] = is_needed
            is_outside = self._code.project.index.is_dependency(file)
            source = None if is_outside else self._code.source(file)
            if source is None:
                self.externals.add(file)
                continue
            table = self.tables[source] = table_of(source)
            folder = source.folder
            for each in table.includes:
                pending += self._find(str(each.value), folder, is_needed and not each.traits)

    def _find(self, header: str, folder: str, is_needed: bool) -> list[tuple[str, bool]]:
        files = self.search.find(header, folder, is_needed=is_needed)
        if files:
            return [(file, is_needed) for file in files]
        if not is_needed:
            self.absent_elsewhere.add(header)
        elif is_standard(header):
            self.lacks_standard_library = True
        else:
            self.absent.add(header)
            self.lacks_standard_library |= not header  # it may bring any part of that too
        return []
