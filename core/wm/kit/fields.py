"""Options that a call is given inside other options."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wm.kit.arguments import Arguments, is_object
from wm.kit.syntax import text_of

if TYPE_CHECKING:
    from tree_sitter import Node


def fields_in(given: Arguments) -> dict[str, Node]:
    """The named arguments, with the fields of any literal object among their values."""
    objects = filter(is_object, given.named.values())
    pairs = (x.children for each in objects for x in each.named_children if x.child_count == 3)
    inner = {text_of(key).strip("\"'"): value for key, sign, value in pairs if sign.type == ":"}
    return inner | given.named
