"""Outlines expressions and patterns. Each `let` opens a scope, so that it shadows in order."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wm import Expr, Op, Use
from wm.kit import handles
from wm_plugins.languages.rust.forms import CLOSURE_INPUT, FIRST, INVOKE, PAYLOAD, PRIMITIVE, future
from wm_plugins.languages.rust.types import SELF_TYPE, TypeOutliner

if TYPE_CHECKING:
    from tree_sitter import Node

_ARGUMENTS_KEPT = 2
_TRANSPARENT_PATTERNS = ("ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern")


class ExpressionOutliner(TypeOutliner):
    # Names and members

    def on_identifier(self, node: Node, scope: int) -> Expr:
        name = self.text(node)
        return self.path(node, scope, "value") if name[:1].isupper() else name

    def on_self(self, node: Node, scope: int) -> Expr:
        return "self"

    def on_scoped_identifier(self, node: Node, scope: int) -> Expr:
        return self.path(node, scope, "value")

    def on_field_expression(self, node: Node, scope: int, use: Use = "value") -> Expr:
        owner, name = self.field(node, "value", scope), node.child_by_field_name("field")
        if name is not None and name.type == "integer_literal":
            return (Op.MEMBER, owner, self.text(name))
        return self.refer_to_member(owner, name, use, scope)

    def on_generic_function(self, node: Node, scope: int) -> Expr:
        return self.applied(self.field(node, "function", scope), node, scope)

    # Calls

    def on_call_expression(self, node: Node, scope: int) -> Expr:
        function = node.child_by_field_name("function")
        callee = self._callee(function, scope)
        arguments = [
            self.on_closure_expression(argument, scope, (CLOSURE_INPUT, callee, position))
            if argument.type == "closure_expression"
            else self.visit(argument, scope)
            for position, argument in enumerate(self.parts(node.child_by_field_name("arguments")))
        ]
        # Arguments tell what `Arc::new(x)` holds. Those of methods seldom matter, and chain up.
        if function is None or function.type == "field_expression":
            return (INVOKE, callee)
        return (INVOKE, callee, *arguments[:_ARGUMENTS_KEPT])

    def _callee(self, node: Node | None, scope: int) -> Expr:
        if node is None:
            return None
        if node.type == "field_expression":
            return self.on_field_expression(node, scope, "call")
        if node.type == "generic_function":
            function = self._callee(node.child_by_field_name("function"), scope)
            return self.applied(function, node, scope)
        if node.type in ("identifier", "scoped_identifier"):
            return self.path(node, scope, "call")
        return (FIRST, self.visit(node, scope))

    def on_closure_expression(
        self, node: Node, scope: int, passed_as: tuple[str, Expr, int] | None = None
    ) -> Expr:
        body = self.open_scope(node, scope)
        parameters = node.child_by_field_name("parameters")
        inputs = [
            x
            for x in (parameters.children if parameters else ())
            if x.type not in ("|", ",") and not x.is_extra
        ]
        for position, parameter in enumerate(inputs):
            if parameter.type == "parameter":
                declared = (Op.INSTANCE, self.field(parameter, "type", scope))
                self.bind(parameter.child_by_field_name("pattern"), declared, body)
            else:
                self.bind(parameter, passed_as and (*passed_as, position), body)
        self.field(node, "return_type", scope)
        self.field(node, "body", body)
        return None

    def on_struct_expression(self, node: Node, scope: int) -> Expr:
        type = self.path(node.child_by_field_name("name"), scope, "type")
        for part in self.parts(node.child_by_field_name("body")):
            if part.type == "field_initializer":
                name = part.child_by_field_name("field")
                self.field(part, "value", scope)
            elif part.type == "shorthand_field_initializer":
                name = part.named_children[-1]
            else:
                self.visit_children(part, scope)
                continue
            self.refer_to_member((Op.INSTANCE, type), name, "value", scope)
        return (INVOKE, (Op.INSTANCE, type))

    # Operators

    def on_parenthesized_expression(self, node: Node, scope: int) -> Expr:
        return self.inner(node, scope)

    def on_reference_expression(self, node: Node, scope: int) -> Expr:
        value = self.field(node, "value", scope)
        return (Op.WRAP, "pointer", value) if node.children[1].type == "raw" else value

    def on_unary_expression(self, node: Node, scope: int) -> Expr:
        operand = self.inner(node, scope)
        return (Op.ITEM, operand, "deref") if node.children[0].type == "*" else None

    def on_try_expression(self, node: Node, scope: int) -> Expr:
        return (Op.ITEM, self.inner(node, scope), "try")

    def on_await_expression(self, node: Node, scope: int) -> Expr:
        return (Op.ITEM, self.inner(node, scope), "await")

    def on_index_expression(self, node: Node, scope: int) -> Expr:
        parts = self.parts(node)
        container, *_ = [self.visit(part, scope) for part in parts]
        hows = {"range_expression": "range", "integer_literal": "element"}
        return (Op.ITEM, container, hows.get(parts[-1].type, "index"))

    def on_type_cast_expression(self, node: Node, scope: int) -> Expr:
        self.field(node, "value", scope)
        return (Op.INSTANCE, self.field(node, "type", scope))

    def on_tuple_expression(self, node: Node, scope: int) -> Expr:
        return (Op.WRAP, "tuple", *(self.visit(part, scope) for part in self.parts(node)))

    def on_string_literal(self, node: Node, scope: int) -> Expr:
        return (PRIMITIVE, "str") if self.source[node.start_byte] == ord('"') else None

    # Control flow

    @handles("else_clause", "const_block")
    def on_unsafe_block(self, node: Node, scope: int) -> Expr:
        return self.inner(node, scope)

    def on_async_block(self, node: Node, scope: int) -> Expr:
        return future(self.inner(node, scope))

    def let(self, node: Node, scope: int) -> int:
        """Returns the scope in which the new names are visible."""
        value = self.field(node, "value", scope)
        if declared := node.child_by_field_name("type"):
            value = (Op.INSTANCE, self.visit(declared, scope))
        self.field(node, "alternative", scope)
        after = self.open_scope(node, scope)
        self.bind(node.child_by_field_name("pattern"), None if node.has_error else value, after)
        return after

    def _condition(self, node: Node | None, scope: int) -> int:
        if node is not None and node.type == "let_condition":
            return self.let(node, scope)
        if node is not None and node.type == "let_chain":
            for part in self.parts(node):
                scope = self._condition(part, scope)
        else:
            self.visit(node, scope)
        return scope

    def on_if_expression(self, node: Node, scope: int) -> Expr:
        inside = self._condition(node.child_by_field_name("condition"), scope)
        then = within(inside, self.field(node, "consequence", inside))
        return (FIRST, then, self.field(node, "alternative", scope))

    def on_while_expression(self, node: Node, scope: int) -> Expr:
        self.field(node, "body", self._condition(node.child_by_field_name("condition"), scope))
        return None

    def on_for_expression(self, node: Node, scope: int) -> Expr:
        element = (Op.ITEM, self.field(node, "value", scope), "each")
        inside = self.open_scope(node, scope)
        self.bind(node.child_by_field_name("pattern"), element, inside)
        self.field(node, "body", inside)
        return None

    def on_match_expression(self, node: Node, scope: int) -> Expr:
        subject = self.field(node, "value", scope)
        results = []
        for arm in self.parts(node.child_by_field_name("body")):
            pattern = arm.child_by_field_name("pattern")
            if pattern is None or not pattern.child_count:
                continue
            inside = self.open_scope(arm, scope)
            self.bind(pattern.children[0], subject, inside)
            inside = self._condition(pattern.child_by_field_name("condition"), inside)
            results.append(within(inside, self.field(arm, "value", inside)))
        return (FIRST, *[result for result in results if result][:3])

    # Patterns

    def bind(self, pattern: Node | None, value: Expr, scope: int) -> None:
        """Define a pattern's names in `scope`. The value is evaluated in the scope around it."""
        if pattern is None:
            return
        kind = pattern.type
        if kind in ("identifier", "shorthand_field_identifier"):
            name = self.text(pattern)
            # A capital means a constant or a variant, but could be a binding all the same.
            if not name[:1].isupper():
                self.define(name, "variable", pattern, scope, value)
            elif name != "None":
                self.define(name, "variable", pattern, scope, traits=("maybe",))
        elif kind in _TRANSPARENT_PATTERNS or kind == "or_pattern":
            for part in self.parts(pattern):
                self.bind(part, value, scope)
        elif kind == "tuple_pattern":
            self._bind_tuple(pattern, None, value, scope)
        elif kind == "tuple_struct_pattern":
            type = self.path(pattern.child_by_field_name("type"), scope, "value")
            self._bind_tuple(pattern, type or SELF_TYPE, value, scope)
        elif kind == "struct_pattern":
            self._bind_fields(pattern, value, scope)
        elif kind == "slice_pattern":
            for part in self.parts(pattern):
                self.bind(part, None, scope)
        elif kind == "macro_invocation":
            self.open_scopes.add(scope)
        else:
            self.visit(pattern, scope)

    def _bind_tuple(self, pattern: Node, type: Expr, value: Expr, scope: int) -> None:
        children = pattern.children[1 if type else 0 :]
        parts = [x for x in children if x.type not in ("(", ")", ",") and not x.is_extra]
        is_counted = True
        for position, part in enumerate(parts):
            is_counted = is_counted and part.type != "remaining_field_pattern"
            item: Expr = (Op.MEMBER, value, str(position))
            if type:
                item = (PAYLOAD, type, value, str(position))
            self.bind(part, item if is_counted else None, scope)

    def _bind_fields(self, pattern: Node, value: Expr, scope: int) -> None:
        type = (Op.INSTANCE, self.path(pattern.child_by_field_name("type"), scope, "type"))
        for part in self.parts(pattern):
            if part.type == "field_pattern":
                name = part.child_by_field_name("name")
                self.refer_to_member(type, name, "value", scope)
                item = (PAYLOAD, type, value, self.text(name))
                self.bind(part.child_by_field_name("pattern") or name, item, scope)


def within(scope: int, value: Expr) -> Expr:
    return (Op.IN, scope, value) if value else None
