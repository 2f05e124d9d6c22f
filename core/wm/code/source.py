"""A file's outline, ready for lookups."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from wm.code.language import Language
from wm.code.outline import Declarations, Definition, Guard, Reference, Usage
from wm.code.packing import symbols_in


class Source:
    def __init__(
        self,
        file: str,
        path: str,
        language: Language,
        declarations: Declarations,
        usage: Callable[[], Usage],
        *,
        is_dependency: bool = False,
    ) -> None:
        self.file = file
        """Absolute, with forward slashes."""
        self.path = path
        """As shown: relative if within the project."""
        self.language = language
        self.is_dependency = is_dependency
        self.declarations = declarations
        self.definitions, self.scopes = declarations.definitions, declarations.scopes
        self._load_usage = usage

    def __repr__(self) -> str:
        return f"<Source {self.path}>"

    @property
    def folder(self) -> str:
        return self.file.rpartition("/")[0]

    @cached_property
    def _usage(self) -> Usage:
        return self._load_usage()

    @property
    def references(self) -> list[Reference]:
        """Empty for a dependency."""
        return self._usage.references

    def guards_at(self, line: int) -> list[Guard]:
        return [each for each in self._usage.guards if each.first_line <= line <= each.last_line]

    def expects_absence(self, line: int) -> bool:
        return any(guard.expects_absence for guard in self.guards_at(line))

    @cached_property
    def names(self) -> dict[int, dict[str, list[int]]]:
        """Numbers of definitions, by scope and name. Wildcards are under `*`."""
        scopes: dict[int, dict[str, list[int]]] = {}
        for number, definition in enumerate(self.definitions):
            scopes.setdefault(definition.scope, {}).setdefault(definition.name, []).append(number)
        return scopes

    def declared(self, scope: int, name: str | None = None) -> list[Symbol]:
        names = self.names.get(scope, {})
        groups = names.values() if name is None else (names.get(name, ()),)
        return [Symbol(self, number) for numbers in groups for number in numbers]

    @cached_property
    def _symbols(self) -> dict[str, list[int]]:
        by_name: dict[str, list[int]] = {}
        for number in symbols_in(self.declarations):
            by_name.setdefault(self.definitions[number].name, []).append(number)
        return by_name

    def symbols(self, name: str | None = None) -> list[Symbol]:
        """Definitions at any depth, without locals, parameters and imports."""
        groups = self._symbols.values() if name is None else (self._symbols.get(name, ()),)
        return [Symbol(self, number) for numbers in groups for number in numbers]

    def owner(self, scope: int) -> Symbol | None:
        """The definition whose body is this very scope."""
        number = self.scopes[scope].owner
        return Symbol(self, number) if number >= 0 else None

    def enclosing(self, scope: int) -> Iterator[Symbol]:
        """The definitions around a scope, innermost first."""
        while scope > 0:
            if owner := self.owner(scope):
                yield owner
            scope = self.scopes[scope].parent

    def name_of_scope(self, scope: int) -> str:
        """Such as `User.save`; empty at the top of the file."""
        return ".".join(reversed([each.name for each in self.enclosing(scope) if each.name]))

    def may_hide(self, scope: int, name: str) -> bool:
        """Whether the scope could hold this name although the outline does not show it."""
        return scope in self.declarations.open_scopes or name in self.declarations.loose_words


class Symbol(NamedTuple):
    """A definition in a file."""

    source: Source
    number: int

    @property
    def definition(self) -> Definition:
        return self.source.definitions[self.number]

    @property
    def name(self) -> str:
        return self.source.definitions[self.number].name

    @property
    def kind(self) -> str:
        return self.source.definitions[self.number].kind

    @property
    def parent(self) -> Symbol | None:
        return next(self.source.enclosing(self.definition.scope), None)

    @property
    def qualified_name(self) -> str:
        outer = self.source.name_of_scope(self.definition.scope)
        return ".".join(filter(None, (outer, self.name)))

    @property
    def signature(self) -> str:
        return self.definition.signature or self.name

    @property
    def location(self) -> str:
        return f"{self.source.path}:{self.definition.line}"
