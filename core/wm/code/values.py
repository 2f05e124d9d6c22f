"""What the resolver answers with."""

from __future__ import annotations

from typing import Final, Literal, NamedTuple, TypeAlias

from wm.code.source import Source, Symbol


class Module(NamedTuple):
    """Something importable: one file, or a package of several or of none."""

    name: str
    sources: tuple[Source, ...] = ()
    folders: tuple[str, ...] = ()
    """Where its submodules are."""
    is_open: bool = False
    """Whether it may hold names that its sources do not show."""


class Value(NamedTuple):
    """A definition in use: a type, an instance of a type, a function or a variable."""

    symbol: Symbol
    is_instance: bool = False
    is_exact: bool = True
    """False when a subtype may stand in its place."""
    bindings: Bindings = ()
    """What type parameters stand for."""
    receiver: Value | None = None
    """For a member, what it was reached through."""


class Container(NamedTuple):
    """A built-in array, map, tuple or promise. Its items are known without its source."""

    kind: str
    items: tuple[Values, ...]


Thing: TypeAlias = Value | Module | Container
Values: TypeAlias = tuple[Thing, ...]
"""Everything that an expression may be."""
UNKNOWN: Final[Values] = ()
Bindings: TypeAlias = tuple[tuple[Symbol, Values], ...]


class Place(NamedTuple):
    """Where an expression is evaluated."""

    source: Source
    scope: int = 0
    bindings: Bindings = ()
    receiver: Value | None = None


class Missing(NamedTuple):
    """A name that is not there, after everything that could hold it was seen."""

    name: str
    owners: Values = ()
    """Where it was looked for; nothing for a bare name."""
    what: Literal["name", "module", "keyword", "access"] = "name"
    """`access`: it exists, in `owners`, but may not be used from here."""
    is_certain: bool = True
    """False when code that wm cannot see, such as a subclass, could still supply it."""


Answer: TypeAlias = Values | Missing
"""Yes (the definitions or modules found), no (`Missing`) or `UNKNOWN`."""


def found(answer: Answer) -> Values:
    return UNKNOWN if isinstance(answer, Missing) else answer


def sources_of(thing: Thing) -> tuple[Source, ...]:
    if isinstance(thing, Value):
        return (thing.symbol.source,)
    return thing.sources if isinstance(thing, Module) else ()
