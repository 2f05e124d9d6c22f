"""Walks a tree-sitter tree once and collects an outline. A language supplies the handlers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from wm.code.outline import (
    Declarations,
    Definition,
    Expr,
    Guard,
    Kind,
    Op,
    Outline,
    Reference,
    Scope,
    Usage,
    Use,
)
from wm.masking import mask_text

if TYPE_CHECKING:
    from tree_sitter import Language, Node

Handler = Callable[[Any, "Node", int], Expr]
H = TypeVar("H", bound=Handler)
_COMMENT_LINE = rb"(?m)^[ \t]*(?://|[*#] ).*"
_MAX_SIGNATURE = 400
_new = tuple.__new__  # skips NamedTuple's keyword handling, on the hottest path of indexing


def handles(*node_types: str) -> Callable[[H], H]:
    """Make a method the handler of these node types, besides the one that it is named for."""

    def mark(handler: H) -> H:
        vars(handler)["node_types"] = node_types
        return handler

    return mark


@cache
def grammar(name: Any) -> Language:
    from tree_sitter_language_pack import get_language

    return get_language(name)


class Outliner:
    """A method `on_NODE_TYPE(node, scope)` handles that kind of node.

    It records what the node defines and refers to, visits the children that matter, and returns
    what the node denotes. A node without a handler has its children visited and is unknown.
    """

    grammar_name: ClassVar[str]
    names: ClassVar[tuple[str, ...]] = ("identifier",)
    """Node types that are a name."""
    leaves: ClassVar[tuple[str, ...]] = ("comment",)
    """Node types with nothing of interest inside."""

    def __init__(self, text: str, suffix: str) -> None:
        self.suffix = suffix
        self.source = text.encode(errors="replace")
        self._ascii = text if text.isascii() else None
        self.definitions: list[Definition] = []
        self.references: list[Reference] = []
        self.scopes = [Scope(-1, -1)]
        self._scope_spans = [(0, len(self.source))]
        self.open_scopes: set[int] = set()
        self.narrowed: set[tuple[int, Expr]] = set()
        self.guards: list[Guard] = []
        self._grammar = self.choose_grammar()
        self._handlers, self._ignored = _dispatch(cast(Any, type(self)), self._grammar)

    def choose_grammar(self) -> Language:
        return grammar(self.grammar_name)

    def repaired(self) -> bytes:
        """The source with valid syntax that the grammar rejects blanked out, offsets unchanged."""
        return self.source

    def finish(self) -> None:
        """Runs after the walk."""

    def parse(self) -> Node:
        from tree_sitter import Parser

        return Parser(self._grammar).parse(self.repaired()).root_node

    def outline(self) -> Outline:
        self.root = root = self.parse()
        self.visit(root, 0)
        self.finish()
        loose_words = self._allow_for_errors(root) if root.has_error else frozenset()
        declarations = Declarations(
            self.definitions,
            self.scopes,
            frozenset(self.open_scopes),
            frozenset(self.narrowed),
            loose_words,
        )
        return Outline(declarations, Usage(self.references, self.guards))

    # Walking

    def visit(self, node: Node | None, scope: int) -> Expr:
        if node is None:
            return None
        if handler := self._handlers[node.kind_id]:
            return handler(self, node, scope)
        self.visit_children(node, scope)
        return None

    def visit_children(self, node: Node, scope: int) -> None:
        # A loop, since recursion would overflow on a long `a + b + ...`.
        handlers, ignored = self._handlers, self._ignored
        pending = node.named_children[::-1]
        while pending:
            child = pending.pop()
            kind = child.kind_id
            if kind in ignored:
                continue
            if handler := handlers[kind]:
                handler(self, child, scope)
            else:
                pending += child.named_children[::-1]

    def field(self, node: Node, name: str, scope: int) -> Expr:
        return self.visit(node.child_by_field_name(name), scope)

    def parts(self, node: Node | None) -> list[Node]:
        """The named children, without comments."""
        return [child for child in node.named_children if not child.is_extra] if node else []

    def inner(self, node: Node, scope: int) -> Expr:
        """A handler for a node that denotes the same as its only child, as parentheses do."""
        values = [self.visit(part, scope) for part in self.parts(node)]
        return values[0] if len(values) == 1 else None

    def text(self, node: Node | None, scope: int = 0) -> str:
        if node is None:
            return ""
        if self._ascii is not None:
            return self._ascii[node.start_byte : node.end_byte]
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def signature(self, node: Node, until: Node | None = None) -> str:
        """The node's text up to a child, such as its body, on one line."""
        end = min(until.start_byte if until else node.end_byte, node.start_byte + 4000)
        text = " ".join(self.source[node.start_byte : end].decode(errors="replace").split())
        if '"' in text or "'" in text or "`" in text:
            text = mask_text(text)
        text = text.replace("( ", "(").replace(", )", ")").replace(" )", ")").rstrip(" :={;,")
        return text if len(text) <= _MAX_SIGNATURE else f"{text[:_MAX_SIGNATURE]}…"

    # Recording

    def define(
        self,
        name: str,
        kind: Kind,
        node: Node,
        scope: int,
        value: Expr = None,
        signature: str = "",
        traits: tuple[str, ...] = (),
        *,
        body: int = 0,
        bases: tuple[Expr, ...] = (),
        keywords: tuple[str, ...] | None = None,
    ) -> int:
        """Returns the definition's number. `body` is a scope from `open_scope`."""
        number = len(self.definitions)
        lines = node.start_point[0] + 1, node.end_point[0] + 1
        row = (name, kind, scope, *lines, value, signature, body, traits, bases, keywords)
        self.definitions.append(_new(Definition, row))
        if body:
            self.scopes[body] = Scope(self.scopes[body].parent, number)
        return number

    def amend(self, number: int, **fields: Any) -> None:
        self.definitions[number] = self.definitions[number]._replace(**fields)

    def open_scope(self, node: Node, parent: int) -> int:
        self.scopes.append(_new(Scope, (parent, -1)))
        self._scope_spans.append(node.byte_range)
        return len(self.scopes) - 1

    def owner_of(self, scope: int) -> Definition | None:
        owner = self.scopes[scope].owner
        return self.definitions[owner] if owner >= 0 else None

    def scopes_around(self, scope: int) -> Iterator[int]:
        while scope >= 0:
            yield scope
            scope = self.scopes[scope].parent

    def refer(
        self,
        expr: Expr,
        name: str,
        use: Use,
        node: Node,
        scope: int,
        keywords: tuple[str, ...] = (),
    ) -> Expr:
        """Record a use of a name, a member or a module, and return `expr`."""
        row = (name, use, scope, node.start_point[0] + 1, expr, keywords)
        self.references.append(_new(Reference, row))
        return expr

    def refer_to_member(
        self, owner: Expr, name: Node | None, use: Use, scope: int, keywords: tuple[str, ...] = ()
    ) -> Expr:
        if name is None:
            return None
        text = self.text(name)
        return self.refer((Op.MEMBER, owner, text), text, use, name, scope, keywords)

    def guard(self, node: Node, *, expects_absence: bool, until: Node | None = None) -> None:
        last = (until or node).end_point[0] + 1
        self.guards.append(Guard(node.start_point[0] + 1, last, expects_absence))

    def guard_marked_lines(self, marker: bytes, following: int = 0) -> None:
        """Respect comments that silence a type checker, on their line and some after it."""
        line, position = 1, 0
        for match in re.finditer(marker, self.source):
            line += self.source.count(b"\n", position, match.start())
            position = match.start()
            self.guards.append(Guard(line, line + following, True))

    def _allow_for_errors(self, root: Node) -> frozenset[str]:
        """Valid code can fail to parse, so nothing near an error is ever called missing."""
        damaged_lines: set[int] = set()
        pending = [root]
        while pending:
            node = pending.pop()
            if not (node.is_error or node.is_missing):
                pending += [child for child in node.children if child.has_error]
                continue
            self.guard(node, expects_absence=True)
            damaged_lines.update(range(node.start_point[0] + 1, node.end_point[0] + 2))
            start, end = node.byte_range
            innermost = 0
            for scope, (first, last) in enumerate(self._scope_spans):
                if first <= start and end <= last:
                    innermost = scope
                elif start <= first and last <= end:
                    self.open_scopes.add(scope)
            self.open_scopes.add(innermost)
        code = re.sub(_COMMENT_LINE, b"", self.source).decode(errors="replace")
        code = re.sub(r"(?m)^[^\n\"'`]*+.+", lambda quoting: mask_text(quoting[0]), code)
        words = Counter(re.findall(r"[\w$]+", code))
        words.subtract(each.name for each in self.references if each.line not in damaged_lines)
        words.subtract(each.name for each in self.definitions)
        return frozenset(+words)


@cache
def _dispatch(
    outliner: type[Outliner], language: Language
) -> tuple[list[Handler | None], set[int]]:
    """Handlers by node kind, and the kinds that are not worth a visit as a statement."""
    by_type: dict[str, Handler] = dict.fromkeys(outliner.names, outliner.text)
    for name in dir(outliner):
        member = getattr(outliner, name)
        if name.startswith("on_"):
            by_type[name[3:]] = member
        by_type.update(dict.fromkeys(getattr(member, "node_types", ()), member))
    handlers: list[Handler | None] = [None] * 65536  # ERROR is the last kind
    ignored = set()
    for kind in range(language.node_kind_count):
        if language.node_kind_is_named(kind):
            node_type = language.node_kind_for_id(kind) or ""
            handlers[kind] = by_type.get(node_type)
            if node_type in outliner.leaves or handlers[kind] is outliner.text:
                ignored.add(kind)
    return handlers, ignored
