"""What a plugin contributes to a model of some domain."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from wm.project import Project

Axis = Literal["Q", "O", "L", "T", "N", "K", "M"]
"""Who, what, where, when, how much, which, how."""


class Role(NamedTuple):
    name: str
    domain: Axis | None
    """None stands for any axis."""
    range: Axis | None
    single_valued: bool = True
    description: str = ""
    aliases: tuple[str, ...] = ()


class Verb(NamedTuple):
    name: str
    situation_type: str
    obligatory: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


class Example(NamedTuple):
    name: str
    steps: Callable[[], Sequence[tuple[str, Mapping[str, Any]]]]
    """The operations that build the example, each a name and its arguments: add_entity,
    define_verb, assert_situation and correct, with the arguments of those tools."""


class Entity(NamedTuple):
    id: str
    """On the T axis, an ISO 8601 time. On the L axis, a path: it holds the places below it."""
    axis: Axis
    label: str | None = None
    value: float | None = None
    unit: str | None = None
    kind: str | None = None
    """The category that it is an instance of."""


class Situation(NamedTuple):
    id: str
    type: str
    roles: Sequence[tuple[str, Entity]]
    label: str | None = None


class Records(NamedTuple):
    """Situations that are kept elsewhere. `ask` reads them when given the domain's name."""

    situations: Callable[[Project], Iterable[Situation]]
    """In the order that answers list them."""
    stamp: Callable[[Project], object]
    """Changes whenever the situations do."""
    limits: Callable[[Project], Sequence[str]] = lambda project: ()
    """Sentences on what the situations leave out, which go with every answer."""


class DomainModel(NamedTuple):
    name: str
    roles: tuple[Role, ...] = ()
    verbs: tuple[Verb, ...] = ()
    examples: tuple[Example, ...] = ()
    everywhere: bool = True
    """Whether the roles and verbs hold in every universe, or only in its examples and records."""
    records: Records | None = None
