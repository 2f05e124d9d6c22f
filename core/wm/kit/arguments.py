"""What a call or a struct literal is given, read from the syntax tree of any language."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from wm.code.outline import Reference, dotted
from wm.code.source import Source
from wm.kit.syntax import node_after, text_of, tokens, tokens_on_line

if TYPE_CHECKING:
    from tree_sitter import Node

_SPREADS = ("*", "**", "...", "..")
_BETWEEN_NAME_AND_ARGUMENTS = re.compile(r"!|\?\.|<.*>|::", re.DOTALL)


class Arguments(NamedTuple):
    positional: list[Node]
    named: dict[str, Node]
    """Keyword arguments, and the fields of a literal object among the arguments."""
    is_open: bool
    """Whether something is spread into them."""
    name: Node
    """The callee's last name."""
    end: Node
    """The closing bracket."""


def arguments_of(reference: Reference, source: Source, tree: Node) -> Arguments | None:
    """None if the reference is given nothing in brackets, or cannot be told from another."""
    written = dotted(reference.expr)
    alike = [
        each
        for each in source.references
        if each[:2] == reference[:2] and each.line == reference.line
    ]
    name, opener = reference.name.removesuffix("!"), "(" if reference.use == "call" else "{"
    places = [x for x in tokens_on_line(tree, reference.line) if text_of(x) == name]
    found = [given for place in places if (given := _arguments_after(place, opener))]
    if any(dotted(each.expr) != written for each in alike):
        found = [each for each in found if written and _chain(each.name) == written]
        alike = [each for each in alike if dotted(each.expr) == written]
    if len(found) != len(alike):
        return None
    return next((x for x, each in zip(found, alike, strict=True) if each is reference), None)


def is_object(node: Node) -> bool:
    return bool(node.children) and node.children[0].type == "{"


def _chain(name: Node) -> str:
    """The dotted name that ends at a token."""
    node = name.parent
    text = (node.text or b"")[: name.end_byte - node.start_byte] if node else b""
    return re.sub(r"\?\.|::|->", ".", "".join(text.decode(errors="replace").split()))


def _arguments_after(name: Node, opener: str) -> Arguments | None:
    following = node_after(name)
    while following and _BETWEEN_NAME_AND_ARGUMENTS.fullmatch(text_of(following)):
        following = node_after(following)
    if following is None or not text_of(following).startswith(opener):
        return None
    if "generator" in following.type:
        return Arguments([following], {}, False, name, following.children[-1])
    # Some grammars give the brackets a node, and some leave them in the call's.
    holder = following if following.children else following.parent
    assert holder
    parts = [x for x in holder.named_children if x.start_byte > following.start_byte]
    given = Arguments([], {}, False, name, holder.children[-1])
    return given._replace(is_open=_collect(parts, given, in_object=opener == "{"))


def _collect(parts: list[Node], given: Arguments, *, in_object: bool) -> bool:
    is_open = False
    for part in (_unwrapped(x) for x in parts if not x.is_extra):
        inner = part.children
        if len(inner) == 2 and (inner[0].type in _SPREADS or inner[1].type in _SPREADS):
            is_open = True
        elif len(inner) == 3 and inner[1].type in ("=", ":"):
            given.named[text_of(inner[0]).strip("\"'")] = inner[2]
        elif in_object:
            given.named[text_of(next(tokens(part), part))] = part
        else:
            given.positional.append(part)
            if is_object(part):
                is_open |= _collect(part.named_children, given, in_object=True)
    return is_open


def _unwrapped(node: Node) -> Node:
    while len(node.children) == 1 and node.children[0].is_named:
        node = node.children[0]
    return node
