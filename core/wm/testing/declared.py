"""Finds what an installed plugin declares, as wm does."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from wm.operations import operation
from wm.plugins import Plugins

T = TypeVar("T", bound=tuple[Any, ...])


def declared(spec: Callable[[], Iterable[T]], name: str) -> T:
    """The language, linter or storage of that name."""
    with operation() as current:
        plugins = Plugins(lambda plugin: True)
        offered = {item[0]: item for item in plugins.collect(spec)}
    problems = [*plugins.problems, *current.problems]
    assert name in offered, f"{spec.__name__} gives no {name}. Is it installed? {problems}"
    return offered[name]
