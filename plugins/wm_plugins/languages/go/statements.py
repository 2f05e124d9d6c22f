"""Go's local names. Each is visible only after its declaration, which so opens a scope."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from wm import Expr, Op
from wm.kit import handles
from wm_plugins.languages.go.expressions import ExpressionOutliner, instance

if TYPE_CHECKING:
    from tree_sitter import Node

_CALLS = ("call_expression", "type_conversion_expression")
_STRINGS = ("interpreted_string_literal", "raw_string_literal")


class StatementOutliner(ExpressionOutliner):
    @handles("if_statement", "for_statement", "expression_switch_statement", "communication_case")
    def on_statement_list(self, node: Node, scope: int) -> Expr:
        self.blocks.append(set())
        self.statements(node, scope)
        self.blocks.pop()
        return None

    def statements(self, node: Node, scope: int) -> int:
        """Visits the children in the current block. Returns the scope after the last."""
        for child in node.named_children:
            scope = self.statement(child, scope)
        return scope

    def statement(self, node: Node, scope: int) -> int:
        match node.type:
            case "short_var_declaration" | "range_clause" | "receive_statement":
                return self._short_declaration(node, scope)
            case "var_declaration" | "const_declaration" | "var_spec_list":
                return self._variables(node, scope)
            case "type_declaration" | "for_clause" | "labeled_statement":
                return self.statements(node, scope)
            case "type_spec" | "type_alias":
                return self.declare_type(node, scope)
        self.visit(node, scope)
        return scope

    def declare_type(self, node: Node, scope: int) -> int:
        raise NotImplementedError

    def on_type_switch_statement(self, node: Node, scope: int) -> Expr:
        self.blocks.append(set())
        if initializer := node.child_by_field_name("initializer"):
            scope = self.statement(initializer, scope)
        subject = self.field(node, "value", scope)
        aliases = self.parts(node.child_by_field_name("alias"))
        for case in node.named_children:
            if case.type not in ("type_case", "default_case"):
                continue
            types = [x for x in case.children_by_field_name("type") if x.is_named]
            values = [self.visit(x, scope) for x in types if self.text(x) != "nil"]
            value = instance(values[0]) if len(types) == len(values) == 1 else subject
            self.blocks.append(set())
            inner = self._declare(aliases, [value], case, scope)
            for body in case.named_children:
                if body.type == "statement_list":
                    self.statements(body, inner)
            self.blocks.pop()
        self.blocks.pop()
        return None

    def _short_declaration(self, node: Node, scope: int) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None or all(x.type != ":=" for x in node.children):
            self.visit_children(node, scope)
            return scope
        values: Sequence[Expr]
        if node.type == "range_clause":
            collection = self.visit(right, scope)
            values = [collection and (Op.ITEM, collection, role) for role in ("key", "value")]
        elif node.type == "receive_statement":
            values = [self.visit(right, scope)]
        else:
            values = self._values(right, left.named_child_count, scope)
        return self._declare(self.parts(left), values, node, scope)

    def _variables(self, node: Node, scope: int) -> int:
        values: Sequence[Expr] = ()
        is_constant = node.type == "const_declaration"
        for spec in self.parts(node):
            if spec.type == "var_spec_list":
                scope = self._variables(spec, scope)
                continue
            names = self.names_in(spec)
            type, given = spec.child_by_field_name("type"), spec.child_by_field_name("value")
            # A constant with neither repeats the one before it.
            if given:
                values = self._values(given, len(names), scope, is_constant=is_constant)
            if type:
                values = [instance(self.visit(type, scope))] * len(names)
            if scope:
                scope = self._declare(names, values, spec, scope)
                continue
            signature = f"{'const' if is_constant else 'var'} {self._first_line(spec)}"
            for name, value in _paired(names, values):
                if self.text(name) != "_":
                    self.define(self.text(name), "variable", spec, 0, value, signature)
        return scope

    def _first_line(self, spec: Node) -> str:
        given = spec.child_by_field_name("value")
        is_long = given is not None and given.end_byte - given.start_byte > 60
        return self.signature(spec, given if is_long else None)

    def _values(
        self, node: Node, count: int, scope: int, *, is_constant: bool = False
    ) -> Sequence[Expr]:
        parts = self.parts(node)
        values = [
            instance("string") if x.type in _STRINGS and not is_constant else self.visit(x, scope)
            for x in parts
        ]
        if count > 1 and len(parts) == 1 and parts[0].type in _CALLS and values[0]:
            return [(Op.ITEM, values[0], position) for position in range(count)]
        return values

    def _declare(
        self, names: Sequence[Node], values: Sequence[Expr], node: Node, scope: int
    ) -> int:
        inner, block = self.open_scope(node, scope), self.blocks[-1]
        for name, value in _paired(names, values):
            text = self.text(name)
            # `:=` only assigns to a name that the same block has already.
            if text != "_" and text not in block:
                block.add(text)
                self.define(text, "variable", name, inner, value and (Op.IN, scope, value))
        return inner


def _paired(names: Sequence[Node], values: Sequence[Expr]) -> list[tuple[Node, Expr]]:
    """A name without a value, such as the `ok` of a lookup, is unknown."""
    return list(zip(names, [*values, *[None] * len(names)], strict=False))
