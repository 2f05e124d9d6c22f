"""Checks what a plugin yields, so that a mistake is laid at its door and not where it surfaces."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from wm.errors import WmError

# By annotation, as written. Other fields are left to the code that uses them.
_FIELD_TESTS: dict[str, Callable[[Any], bool]] = {
    "str": lambda value: isinstance(value, str),
    "str | None": lambda value: isinstance(value, str | None),
    "int": lambda value: isinstance(value, int),
    "float": lambda value: isinstance(value, int | float),
    "Json": lambda value: hasattr(value, "items"),
    "Json | None": lambda value: value is None or hasattr(value, "items"),
    "tuple[str, ...]": lambda value: (
        isinstance(value, tuple) and all(isinstance(item, str) for item in value)
    ),
    "Callable": callable,
}
_CLIENT_MEMBERS = ("name", "folder_variable", "install", "decode", "encode")


def vetted(spec: Callable[..., Any], item: Any) -> Any:
    """The item, if it is what the hook must yield. A learner's rules are checked as they come."""
    expected = spec.__annotations__["return"].removeprefix("Iterable[").removesuffix("]")
    _require(item, expected, spec.__name__)
    if expected != "Learner":
        return item
    return item._replace(
        learn=lambda *given: [_require(x, "Rule", "learn") for x in item.learn(*given)]
    )


def _require(item: Any, expected: str, giver: str) -> Any:
    if not _is_a(item, expected):
        raise WmError(f"{giver} must yield {expected}, not {type(item).__name__}")
    for field, annotation, test in _tested_fields(item.__class__) if expected != "object" else ():
        if not test(value := getattr(item, field)):
            raise WmError(
                f"{giver}: {expected}.{field} must be {annotation}, not {type(value).__name__}"
            )
    return item


def name_of(item: Any) -> str:
    """What a declared thing is known by."""
    name: str = item.function.__name__ if hasattr(item, "function") else item.name
    return name


def _is_a(item: object, expected: str) -> bool:
    if expected == "Client":
        return all(hasattr(item, member) for member in _CLIENT_MEMBERS)
    if expected == "tuple[str, int]":
        return isinstance(item, tuple) and [type(part) for part in item] == [str, int]
    # By name, since importing every such class would slow the hook.
    return expected.removeprefix("click.") in [base.__name__ for base in type(item).__mro__]


@cache
def _tested_fields(record: type) -> list[tuple[str, str, Callable[[Any], bool]]]:
    fields = []
    for field, annotation in getattr(record, "__annotations__", {}).items():
        text = getattr(annotation, "__forward_arg__", "")
        if text.startswith("Callable[") and not text.endswith("| None"):
            text = "Callable"
        if text in _FIELD_TESTS:
            fields.append((field, text, _FIELD_TESTS[text]))
    return fields
