"""A file as its functions and other top-level parts, each a list of tokens."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

import wm
from wm.kit import syntax_tree
from wm_plugins.features.regressions.guard import IMPORT_KINDS, IMPORTS, LOCAL, is_local
from wm_plugins.features.regressions.tokens import canonical_tokens

if TYPE_CHECKING:
    from tree_sitter import Node

START, END = "<start>", "<end>"


class Unit:
    """An absent unit has only its two ends."""

    def __init__(self, name: str, tokens: list[str], lines: list[int]) -> None:
        self.name = name
        self.tokens = [START, *tokens, END]
        self.lines = [*(lines[:1] or [1]), *lines, *(lines[-1:] or [1])]
        self.is_absent = not tokens

    @cached_property
    def names(self) -> set[str]:
        return set(self.tokens)

    @cached_property
    def shape(self) -> str:
        return shape_of(self.tokens)


def shape_of(tokens: Iterable[str]) -> str:
    """A character for each token, the same for every local, to search at the speed of `find`."""
    return "".join(map(_character, tokens))


@lru_cache(20_000)
def _character(token: str) -> str:
    return LOCAL if is_local(token) else chr(256 + hash(token) % 1_000_000)


def short_name(name: str) -> str:
    return name.rpartition(".")[2]


class File:
    """Units are tokenised when first asked for. Parts with one name make one unit."""

    def __init__(self, project: wm.Project, path: str, text: str | None) -> None:
        self.path = path
        self.lines = (text or "").split("\n")
        self.defined: set[str] = set()
        """The names that it defines, without locals."""
        self.imported: set[str] = set()
        self._owners = [""] * (len(self.lines) + 2)
        self._locals: dict[str, set[str]] = defaultdict(set)
        self._units: dict[str, Unit] = {}
        self._functions: list[tuple[str, int, int]] = []
        self._language = None
        if text and project.languages.of(path):
            source = project.index.source_from(f"{project.index.root}/{path}", text)
            if source.definitions or source.references:  # else it was refused, as when minified
                self._language = source.language
            self._assign_lines(source)

    @cached_property
    def texts(self) -> dict[str, str]:
        """Each unit's lines."""
        lines: dict[str, list[str]] = {}
        for owner, line in zip(self._owners[1:], self.lines, strict=False):
            if line:
                lines.setdefault(owner, []).append(line)
        return {name: "\n".join(each) for name, each in lines.items()}

    def names_on(self, lines: Iterable[int]) -> set[str]:
        return {self._owners[line] for line in lines}

    def unit(self, name: str) -> Unit:
        return self.units([name])[0]

    def units(self, names: Iterable[str]) -> list[Unit]:
        names = list(names)
        if wanted := set(names) - self._units.keys():
            self._tokenise(wanted)
        return [self._units[name] for name in names]

    def _tokenise(self, names: set[str]) -> None:
        wanted = [line for line, owner in enumerate(self._owners) if owner in names]
        found: dict[str, tuple[list[str], list[int]]] = {name: ([], []) for name in names}

        @cache  # most nodes are on one line, with many others
        def is_wanted(first: int, last: int) -> bool:
            index = bisect_left(wanted, first)
            return index < len(wanted) and wanted[index] <= last

        @cache
        def locals_at(line: int) -> set[str]:
            return self._locals[self._owners[line]]

        root = self._tree(names)
        for token, line in canonical_tokens(root, is_wanted, locals_at) if root else ():
            if lists := found.get(self._owners[line]):
                lists[0].append(token)
                lists[1].append(line)
        self._units.update({name: Unit(name, *lists) for name, lists in found.items()})

    def _tree(self, names: set[str]) -> Node | None:
        """Parsing takes most of a check's time, so the functions that are not wanted are blank."""
        if self._language is None:
            return None
        lines = self.lines.copy()
        for name, first, last in self._functions:
            if name not in names:
                lines[first - 1 : last] = [""] * len(lines[first - 1 : last])
        if 2 * sum(map(len, lines)) < sum(map(len, self.lines)):
            root = syntax_tree(self._language, self.path, "\n".join(lines))
            if root and not root.has_error:
                return root
        return syntax_tree(self._language, self.path, "\n".join(self.lines))

    def _assign_lines(self, source: wm.Source) -> None:
        symbols = sorted(source.symbols(), key=lambda symbol: symbol.definition.line)
        imports = [x for x in source.definitions if x.kind in IMPORT_KINDS]
        self.defined = {symbol.name for symbol in symbols}
        self.imported = {x.name for x in imports}
        names = {x.line: IMPORTS for x in imports}
        names.update({x.definition.line: x.qualified_name for x in reversed(symbols)})
        starts, end = sorted(names), 0
        for symbol in symbols:
            function = symbol.definition
            if function.kind in wm.FUNCTION_KINDS and function.line > end:
                first, end = self._with_decorators(function.line), function.end_line
                self._functions.append((symbol.qualified_name, first, end))
        for first, last in self._top_level():
            index = bisect_left(starts, first)
            if index < len(starts) and starts[index] <= last:
                self._own(names[starts[index]], self._with_decorators(first), last)
        outer = self._owners.copy()
        for function_lines in self._functions:
            self._own(*function_lines)
        self._find_locals(source, symbols, outer)

    def _find_locals(self, source: wm.Source, symbols: list[wm.Symbol], outer: list[str]) -> None:
        """`outer` has each line's top-level part. A closure also sees the locals of that."""
        public = {x.number for x in symbols if not _is_nested_function(x)}
        for number, each in enumerate(source.definitions):
            if number not in public and each.kind in ("variable", "parameter", "function"):
                self._locals[self._owners[each.line]].add(each.name)
        closures = {}
        for symbol in filter(_is_nested_function, symbols):
            line = symbol.definition.line
            if self._owners[line] == symbol.qualified_name:
                closures[symbol.qualified_name] = outer[line]
                self._locals[outer[line]].add(symbol.name)
        for name, around in closures.items():
            self._locals[name] |= self._locals[around]

    def _top_level(self) -> Iterator[tuple[int, int]]:
        root = self._tree(set())
        for node in root.named_children if root else ():
            if not node.is_extra:
                yield node.start_point[0] + 1, node.end_point[0] + bool(node.end_point[1])

    def _with_decorators(self, first: int) -> int:
        while first > 1 and self.lines[first - 2].lstrip().startswith(("@", "#[")):
            first -= 1
        return first

    def _own(self, name: str, first: int, last: int) -> None:
        self._owners[first : last + 1] = [name] * (last + 1 - first)


def _is_nested_function(symbol: wm.Symbol) -> bool:
    parent = symbol.parent
    is_inside = parent.kind in wm.FUNCTION_KINDS if parent else symbol.definition.scope > 0
    return symbol.kind == "function" and is_inside


file_of = lru_cache(32)(File)


def saved_text(project: wm.Project, path: str) -> str | None:
    with suppress(wm.WmError):  # binary, huge or a link out of the project
        return project.read(path)
    return None


def saved_file(project: wm.Project, path: str) -> File:
    return file_of(project, path, saved_text(project, path))
