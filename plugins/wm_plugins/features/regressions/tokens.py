"""Code as the tokens that no formatter changes.

A local is marked, so that it can be told from a name that must stay. A literal is replaced by a
checksum too short to give away a secret.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Set
from typing import TYPE_CHECKING
from zlib import crc32

from wm.kit import text_of
from wm_plugins.features.regressions.guard import LITERAL, LOCAL

if TYPE_CHECKING:
    from tree_sitter import Node

_MEMBER_SIGNS = frozenset({".", "?.", "->", "::"})

_PLAIN = re.compile(r"[^\W\d][\w$]{0,59}|[$#@][\w$]{1,59}|\d[\w.]{0,11}|[^\"'`]{1,4}|not in|is not")
_STRING = re.compile(r"(?:^|_)(?:string|char|rune|character)(?:_literal)?$")
_OPENING = re.compile(rb"""[A-Za-z\d]{0,3}#*(\"\"\"|'''|["'`])""")
_ESCAPED_QUOTE = re.compile(rb"""\\(?=["'])""")
_INTERPOLATIONS = ("interpolation", "template_substitution")
_RANKS = {
    operator: rank
    for rank, operators in enumerate(
        ("if ? = := =>", "or || ??", "and &&", "not await as", "== != === !== < > <= >= in is")
    )
    for operator in operators.split()
} | {"|": 5, "^": 5, "&": 5, "<<": 5, ">>": 5, "+": 6, "-": 6, "*": 7, "/": 7, "%": 7, "//": 7}
_TIGHTEST = 9
_OPERATION = re.compile(r"binary|operator|conditional_expression|ternary|await|as_expression")


def canonical_tokens(
    root: Node, is_wanted: Callable[[int, int], bool], locals_at: Callable[[int], Set[str]]
) -> Iterator[tuple[str, int]]:
    """Tokens with their lines, from the nodes whose first and last line are wanted."""
    pending: list[tuple[Node | str, str, int]] = [(root, "", 1)]
    previous = ""
    while pending:
        node, parent, line = pending.pop()
        if isinstance(node, str):
            yield (previous := node), line
            continue
        line, last_line = node.start_point[0] + 1, node.end_point[0] + 1
        if (node.is_extra and not node.is_error) or not is_wanted(line, last_line):
            continue
        kind = node.type
        if node.is_named and (kind == "concatenated_string" or _is_string(node)):
            pending += [(x, "", at) for x, at in _string_parts(node, parent)][::-1]
        elif node.child_count:
            # Where indentation ends a block, moving a line out of it must show.
            if kind == "block" and parent != "class_definition" and node.children[0].type != "{":
                pending.append(("}", "", last_line))
            if kind == "parenthesized_expression" and _changes_order(node):
                kind = "arguments"
            pending += [(child, kind, 0) for child in reversed(node.children)]
        else:
            for token in _leaf(node, parent, previous, locals_at(line)):
                yield (previous := token), line


def _leaf(node: Node, parent: str, previous: str, local_names: Set[str]) -> tuple[str, ...]:
    text = " ".join(text_of(node).split())
    if text in ("", ",", ";") or (text == "|" and previous in ("=", ":")):
        return ()
    if text in ("(", ")"):
        return (text,) if "argument" in parent or "call" in parent else ()
    if not _PLAIN.fullmatch(text):
        return (_checksum(text.encode()),)
    token = text.lower() if text[0].isdigit() else text
    if text in local_names and previous not in _MEMBER_SIGNS and _is_variable(node, parent):
        token = LOCAL + text
    is_shorthand = node.type.startswith("shorthand") or parent.startswith("shorthand")
    return (text, ":", token) if is_shorthand else (token,)


def _is_variable(node: Node, parent: str) -> bool:
    """False for a key or a keyword that is spelled like a local."""
    if parent == "keyword_argument":
        return node.prev_sibling is not None
    if parent == "literal_element" and node.parent and (after := node.parent.next_sibling):
        return after.type != ":"
    return node.type == "identifier" or node.type.startswith("shorthand")


def _is_string(node: Node) -> bool:
    return bool(_STRING.search(node.type) and _OPENING.match(node.text or b""))


def _string_parts(node: Node, parent: str) -> Iterator[tuple[Node | str, int]]:
    """A checksum for each line of text, and the code between. Nothing for a docstring."""
    is_statement = parent in ("block", "module", "expression_statement")
    if is_statement and node.child_count and node.children[0].type == "string_start":
        return
    pieces = node.named_children if node.type == "concatenated_string" else [node]
    text, line = b"", node.start_point[0] + 1
    for part in (x for piece in pieces if not piece.is_extra for x in _contents(piece)):
        if isinstance(part, bytes):
            text += part
        else:
            yield from _text_lines(text, line)
            text, line = b"", part.end_point[0] + 1
            yield part, line
    yield from _text_lines(text, line)


def _contents(string: Node) -> Iterator[bytes | Node]:
    source = string.text or b""
    opening = _OPENING.match(source)
    if opening is None:  # a macro among C's strings
        yield string
        return
    start = opening.end()
    for child in string.named_children:
        if child.type in _INTERPOLATIONS:
            yield source[start : child.start_byte - string.start_byte]
            yield child
            start = child.end_byte - string.start_byte
    yield source[start : -len(opening[1])]


def _text_lines(text: bytes, line: int) -> Iterator[tuple[str, int]]:
    for number, part in enumerate(_ESCAPED_QUOTE.sub(b"", text).split(b"\n"), line):
        yield _checksum(part), number


def _checksum(text: bytes) -> str:
    return f"{LITERAL}{crc32(text) & 0xFFFF:04x}"


def _changes_order(parentheses: Node) -> bool:
    """Formatters add and drop parentheses, but never those that precedence needs."""
    outer = parentheses.parent
    while outer is not None and outer.type == "expression":
        outer = outer.parent
    inner = next((x for x in parentheses.named_children if not x.is_extra), None)
    while inner is not None and inner.type == "expression":
        inner = inner.named_child(0)
    if outer is None or inner is None:
        return False
    is_receiver = re.search(r"unary|member|attribute|subscript|selector|field_", outer.type)
    outer_rank = _TIGHTEST if is_receiver else _rank(outer, -1)
    return _rank(inner, _TIGHTEST) < outer_rank


def _rank(node: Node, otherwise: int) -> int:
    if not _OPERATION.search(node.type):
        return otherwise
    return next((_RANKS[x.type] for x in node.children if x.type in _RANKS), otherwise)
