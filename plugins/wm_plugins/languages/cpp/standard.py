"""What the standard library's containers hold, which is known here without their source."""

from __future__ import annotations

import wm
from wm_plugins.languages.cpp.forms import POINTER, word_set

RESULT = "()"
"""The kind of a container that stands for a function, and holds its result."""


def _standard(names: str) -> frozenset[str]:
    return frozenset(f"std::{name}" for name in names.split())


ITERATOR = "an iterator"
_PAIR = "std::pair"
_POINTERS = _standard("unique_ptr shared_ptr optional expected") | {POINTER, ITERATOR}
_SEQUENCES = _standard(
    "vector array deque list forward_list span initializer_list set multiset unordered_set "
    "unordered_multiset queue stack priority_queue"
)
_MAPS = _standard("map multimap unordered_map unordered_multimap")
_MAKERS = {"std::make_unique": "std::unique_ptr", "std::make_shared": "std::shared_ptr"}
_CASTS = _standard("static_pointer_cast dynamic_pointer_cast const_pointer_cast")
_ITERATING = word_set("begin end cbegin cend rbegin rend find lower_bound upper_bound")
KNOWN = _POINTERS | _SEQUENCES | _MAPS | _CASTS | {*_MAKERS, *_standard("pair string weak_ptr")}


def holding(kind: str, *items: wm.Values) -> wm.Values:
    return (wm.Container(kind, items),)


def item(container: wm.Container, how: int | str) -> wm.Values:
    """`how` is `*`, `[]`, `each`, or the position in a structured binding."""
    kind, items = container
    if not items:
        return wm.UNKNOWN
    if isinstance(how, int):
        is_tuple = kind in (_PAIR, "std::tuple") and how < len(items)
        return items[how] if is_tuple else wm.UNKNOWN
    if kind == POINTER or kind in (_POINTERS if how == "*" else _SEQUENCES):
        return items[0]
    if kind in _MAPS and len(items) > 1 and how != "*":
        return items[1] if how == "[]" else holding(_PAIR, *items[:2])
    return wm.UNKNOWN


def member(container: wm.Container, name: str) -> wm.Values:
    """A member that gives access to the contents."""
    kind, items = container
    if not items:
        return wm.UNKNOWN
    if kind == _PAIR and name in ("first", "second"):
        return item(container, int(name == "second"))
    result = wm.UNKNOWN
    if kind in _SEQUENCES or kind in _MAPS:
        if name in _ITERATING:
            result = holding(ITERATOR, item(container, "each"))
        elif name in ("at", "front", "back", "top"):
            result = item(container, "[]")
    elif kind in _MAKERS.values() and name in ("get", "release"):
        result = holding(POINTER, items[0])
    elif kind in ("std::optional", "std::expected") and name in ("value", "value_or"):
        result = items[0]
    elif kind == "std::weak_ptr" and name == "lock":
        result = holding("std::shared_ptr", items[0])
    elif kind in ("std::atomic", "std::reference_wrapper") and name in ("load", "get"):
        result = items[0]
    return holding(RESULT, result) if result else wm.UNKNOWN


def call(container: wm.Container) -> wm.Values:
    kind, items = container
    if kind == RESULT:
        return items[0]
    if kind in _MAKERS or kind in _CASTS:
        return holding(_MAKERS.get(kind, "std::shared_ptr"), *items[:1])
    return (container,) if kind in KNOWN and kind != POINTER else wm.UNKNOWN
