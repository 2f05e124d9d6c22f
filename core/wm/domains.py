"""What a plugin contributes to a model of some domain."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

Axis = Literal["Q", "O", "L", "T", "N", "K", "M"]
"""Who, what, where, when, how much, which, how."""


class Role(NamedTuple):
    name: str
    domain: Axis | None
    """None stands for any axis."""
    range: Axis | None
    single_valued: bool = True
    description: str = ""


class Verb(NamedTuple):
    name: str
    situation_type: str
    obligatory: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


class Example(NamedTuple):
    name: str
    steps: Callable[[], Sequence[tuple[str, Mapping[str, Any]]]]
    """The operations that build the example, each a name and its arguments."""


class DomainModel(NamedTuple):
    name: str
    roles: tuple[Role, ...] = ()
    verbs: tuple[Verb, ...] = ()
    examples: tuple[Example, ...] = ()
