"""Finds the files that Solidity imports name, and the names that they bring."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import wm
from wm import UNKNOWN, Answer, Expr, Missing, Module, Op, Place, Source, Use, Value
from wm.kit import join
from wm_plugins.languages.solidity.remappings import Package

_SETTINGS = {
    *("foundry.toml", "remappings.txt", "truffle-config.js"),
    *(f"hardhat.config.{suffix}" for suffix in ("js", "cjs", "mjs", "ts", "cts", "mts")),
}
_HOLD_PACKAGES = {"lib", "node_modules", "dependencies"}
_LIBRARY_HOME = re.compile(r".*/(?:lib|node_modules(?:/@[^/]+)?|dependencies)/[^/]+(?=/)")
_IMPORTS = ("wildcard", "import")


class ModuleResolver(wm.Resolver):
    def __init__(self, code: wm.Snapshot, language: wm.Language) -> None:
        super().__init__(code, language)
        self._package = cache(partial(Package, code))

    def find_module(self, specifier: str, source: Source) -> Answer:
        if specifier.startswith(("./", "../")):
            return self._among([join(source.folder, specifier)], specifier)
        if not specifier.endswith(".sol") or specifier.startswith("/") or ":" in specifier:
            return UNKNOWN
        packages = self._packages_around(source)
        for package in packages:
            if files := package.remapped(specifier, source.file):
                return self._among(files, specifier)
        # Which of these is built with depends on the tool, so a name in any of them counts.
        files = [*self._in_node_modules(specifier, source)]
        for package in packages:
            top = f"{package.folder}/{specifier.partition('/')[0]}"
            if self.code.is_folder(top) or self.code.is_file(top):
                files.append(join(package.folder, specifier))
            detected = [*package.detected(specifier)]
            files += [x for x in detected if self.code.is_file(x)][:1] or detected
        return self._among(files, specifier)

    def _packages_around(self, source: Source) -> list[Package]:
        """The project that builds a file, then the libraries that the file is in."""
        folders: list[str] = []
        for folder in self.code.folders_above(source.file):
            if folder == self.code.root or not _SETTINGS.isdisjoint(self.code.entries(folder)):
                folders.insert(0, folder)
                if not self._is_in_library(folder):
                    break
        return [self._package(folder) for folder in folders]

    def _is_in_library(self, file: str) -> bool:
        return not _HOLD_PACKAGES.isdisjoint(file.removeprefix(self.code.root).split("/"))

    def _in_node_modules(self, specifier: str, source: Source) -> Iterator[str]:
        *package, rest = specifier.split("/", 2 if specifier.startswith("@") else 1)
        for folder in self.code.folders_above(source.file) if package else ():
            home = "/".join([folder, "node_modules", *package])
            if self.code.entries(home) and self.code.project.may_follow(home):
                # A link leads to a workspace, or to where pnpm keeps a package with its own.
                file = join(Path(os.path.realpath(home)).as_posix(), rest)
                if self.code.is_file(file) or not self._has_exports(home):
                    yield file
                return

    def _has_exports(self, home: str) -> bool:
        """Such a package can offer a file under any path."""
        return '"exports"' in (self.code.manifest(f"{home}/package.json", str) or "")

    def _among(self, files: list[str], specifier: str) -> Answer:
        sources = (self.code.source(x) for x in dict.fromkeys(files) if self.code.is_file(x))
        if modules := tuple(Module(self.module_name(x), (x,)) for x in sources if x):
            return modules
        absences = [self._absence(file) for file in files]
        missing = absences[0] if absences and all(absences) else None
        return missing or UNKNOWN

    def _absence(self, file: str) -> Missing | None:
        """None if it is a whole package that is absent, or something that a build writes."""
        folder = file.rpartition("/")[0]
        while folder and not self.code.is_folder(folder):
            folder = folder.rpartition("/")[0]
        parent, _, name = folder.rpartition("/")
        first = file[len(folder) + 1 :].partition("/")[0]
        is_beside_settings = (
            parent == self.code.root or _SETTINGS & self.code.entries(parent).keys()
        )
        holds_packages = name == "node_modules" or (name in _HOLD_PACKAGES and is_beside_settings)
        if holds_packages or name.startswith("@") or first in _HOLD_PACKAGES:
            return None
        if self.code.is_file(file) or not self.code.entries(folder):
            return None
        if self.code.project.index.is_dependency(file):
            if not self._is_in_library(folder):
                return None
        elif not self._is_in_library(file) and self.code.is_ignored(file):
            return None
        owner = Module(self._shown(folder), folders=(folder,))
        return Missing(file[len(folder) + 1 :].removesuffix(".sol"), (owner,), "module")

    def _shown(self, file: str) -> str:
        return file.removeprefix(self.code.root).rpartition("/node_modules/")[2].lstrip("/")

    def module_name(self, source: Source) -> str:
        return self._shown(source.file).removesuffix(".sol")

    def modules_named(self, name: str) -> Answer:
        """A contract of a library stands for its module, whether or not it is imported yet."""
        own = (self.code.source(x) for x in self.code.paths() if x.endswith(".sol"))
        reached = {x for source in own if source for x in self._reached(source, _IMPORTS) if x}
        foreign = {x for x in reached if self._is_in_library(x.file)}
        for home in {match[0] for x in foreign if (match := _LIBRARY_HOME.match(x.file))}:
            files = wm.Library(home, "", (f"{name}.sol",)).files()
            foreign.update(filter(None, map(self.code.source, files)))
        sources = sorted(foreign, key=lambda source: source.file)
        return tuple(Value(symbol) for source in sources for symbol in source.symbols(name))

    def through_wildcards(self, at: Place, name: str, use: Use) -> Answer:
        # Imports often form cycles, so the files are gathered first and searched afterwards.
        sources = self._reached(at.source, ("wildcard",))
        symbols = (x for source in sources if source for x in source.declared(0, name))
        things = tuple(Value(symbol) for symbol in symbols if self.fits(symbol, use))
        is_unsure = any(source is None or source.may_hide(0, name) for source in sources)
        return things if things or is_unsure else Missing(name)

    def _reached(self, start: Source, kinds: tuple[str, ...]) -> list[Source | None]:
        """A file and all that it imports, directly or not. None stands for what is absent."""

        def gather() -> list[Source | None]:
            reached: list[Source | None] = [start]
            for source in filter(None, reached):
                wm.current_operation().check_time()
                for symbol in source.declared(0):
                    if symbol.kind in kinds:
                        modules = self.evaluate(_file_of(symbol.definition.value), Place(source))
                        imported = [x for module in modules for x in wm.sources_of(module)]
                        reached += [x for x in imported if x not in reached] if imported else [None]
            return reached

        return self.once(("reached", start, kinds), gather, [None]) or [None]

    def libraries(self, source: Source) -> Sequence[wm.Library] | None:
        sources = self._reached(source, _IMPORTS)
        if None in sources:
            return None
        foreign = (x for x in sources if x and (x.is_dependency or self._is_in_library(x.file)))
        return [
            wm.Library(x.file, wm.stamp(x.file) or "", (".sol",)) for x in foreign if x != source
        ]


def _file_of(imported: Expr) -> Expr:
    return imported[1] if isinstance(imported, tuple) and imported[0] == Op.MEMBER else imported
