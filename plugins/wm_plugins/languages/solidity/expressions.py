"""What Solidity's expressions and types denote.

The grammar reads `a + b.f()` as `(a + b).f()`. So an operator denotes its last operand, which is
what a member, an index or a call after it belongs to, and only parentheses denote its result.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from wm import Expr, Op, Use
from wm.kit import Outliner, handles
from wm_plugins.languages.solidity.builtins import NUMBER, elementary

if TYPE_CHECKING:
    from tree_sitter import Node

BASES: Final = "bases"
"""(BASES,): what the enclosing contract inherits from."""
COMPUTED: Final = "computed"
"""(COMPUTED, operand): the result of arithmetic on it."""

_OPERATORS = (
    *("binary_expression", "unary_expression", "update_expression", "ternary_expression"),
    *("assignment_expression", "augmented_assignment_expression"),
)
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "&&", "||")
_KEYWORDS: dict[str, Expr] = {"this": (Op.SELF,), "super": (BASES,), "_": None}


def instance(type: Expr) -> Expr:
    return type and (Op.INSTANCE, type)


class ExpressionOutliner(Outliner):
    grammar_name = "solidity"
    names = ()
    leaves = ("comment", "assembly_statement", "pragma_directive")

    # Names

    def on_identifier(
        self, node: Node, scope: int, use: Use = "value", keywords: tuple[str, ...] = ()
    ) -> Expr:
        name = self.text(node)
        if name in _KEYWORDS:
            return _KEYWORDS[name]
        return self.refer(name, name, use, node, scope, keywords)

    def on_member_expression(
        self, node: Node, scope: int, use: Use = "value", keywords: tuple[str, ...] = ()
    ) -> Expr:
        owner = self.field(node, "object", scope)
        name = node.child_by_field_name("property")
        match owner:
            case (Op.WRAP, "function", (Op.INSTANCE, type)):
                # The grammar reads `new A.B` as `(new A).B`.
                return (
                    Op.WRAP,
                    "function",
                    instance(self.refer_to_member(type, name, "type", scope)),
                )
        return self.refer_to_member(owner, name, use, scope, keywords)

    def path(self, node: Node, scope: int, use: Use) -> Expr:
        """The dotted name that a node's own identifiers spell."""
        names = [x for x in node.named_children if x.type == "identifier"]
        expr: Expr = None
        for name in names:
            meaning: Use = use if name is names[-1] else "type"
            if expr is None:
                expr = self.on_identifier(name, scope, meaning)
            else:
                expr = self.refer_to_member(expr, name, meaning, scope)
        return expr

    # Calls

    def on_call_expression(self, node: Node, scope: int) -> Expr:
        arguments = [x for x in node.named_children if x.type == "call_argument"]
        callee = self.call(node.child_by_field_name("function"), arguments, scope)
        values = [self.visit(argument, scope) for argument in arguments]
        if callee == (Op.MEMBER, "abi", "decode") and len(values) == 2:
            return instance(values[1])
        return callee and (Op.CALL, callee)

    @handles("revert_statement")
    def on_emit_statement(self, node: Node, scope: int) -> Expr:
        callee = node.child_by_field_name("name") or node.child_by_field_name("error")
        arguments = [
            argument
            for part in self.parts(node)
            for argument in (self.parts(part) if part.type == "revert_arguments" else [part])
            if argument.type == "call_argument"
        ]
        self.call(callee, arguments, scope)
        for argument in arguments:
            self.visit(argument, scope)
        return None

    def call(self, node: Node | None, arguments: list[Node], scope: int) -> Expr:
        """Records the call of a callee, and returns the callee."""
        named = (x for argument in arguments[:1] for x in argument.named_children)
        keywords = tuple(
            self.text(x.child_by_field_name("name"))
            for x in named
            if x.type == "call_struct_argument"
        )
        while node is not None:
            if node.type == "identifier":
                return self.on_identifier(node, scope, "call", keywords)
            if node.type == "member_expression":
                return self.on_member_expression(node, scope, "call", keywords)
            if node.type == "struct_expression":
                node = self._without_options(node, scope)
            elif node.type in _OPERATORS or node.type == "expression":
                node = self._last_operand(node, scope)
            else:
                break
        return self.visit(node, scope)

    def on_struct_expression(self, node: Node, scope: int) -> Expr:
        return self.visit(self._without_options(node, scope), scope)

    def _without_options(self, node: Node, scope: int) -> Node | None:
        """`f` for `f{value: 1}`."""
        for option in self.parts(node)[1:]:
            self.field(option, "value", scope)
        return node.child_by_field_name("type")

    @handles("struct_field_assignment")
    def on_call_struct_argument(self, node: Node, scope: int) -> Expr:
        return self.field(node, "value", scope)

    def on_new_expression(self, node: Node, scope: int) -> Expr:
        type, *_ = [self.visit(part, scope) for part in self.parts(node)] or [None]
        return (Op.WRAP, "function", instance(type))

    def on_type_cast_expression(self, node: Node, scope: int) -> Expr:
        type, *_ = [self.visit(part, scope) for part in self.parts(node)] or [None]
        return type

    def on_payable_conversion_expression(self, node: Node, scope: int) -> Expr:
        self.visit_children(node, scope)
        return (Op.WRAP, "address")

    def on_meta_type_expression(self, node: Node, scope: int) -> Expr:
        self.visit_children(node, scope)
        return (Op.WRAP, "type")

    # Operators

    @handles("call_argument")
    def on_expression(self, node: Node, scope: int) -> Expr:
        if node.child_count == 1:
            return self.visit(node.child(0), scope)
        return self.inner(node, scope)

    @handles(*_OPERATORS)
    def _operator(self, node: Node, scope: int) -> Expr:
        return self.visit(self._last_operand(node, scope), scope)

    def _last_operand(self, node: Node, scope: int) -> Node | None:
        """Visits the others, in a loop, since recursion would overflow on a long `a + b + ...`."""
        others = self.parts(node)
        last = others.pop() if others else None
        while others:
            other = others.pop()
            if other.type in ("expression", "binary_expression"):
                others += self.parts(other)
            else:
                self.visit(other, scope)
        return last

    def on_parenthesized_expression(self, node: Node, scope: int) -> Expr:
        value = self.inner(node, scope)
        operators = self._operators_in(node)
        if not operators:
            return value
        if "?" in operators or "=" in operators:
            return None
        is_test = "!" in operators or not operators.isdisjoint(_COMPARISONS)
        return (Op.WRAP, "bool") if is_test else (COMPUTED, value)

    def _operators_in(self, parentheses: Node) -> set[str]:
        """Those outside any inner brackets, wherever the grammar has put them."""
        operators: set[str] = set()
        pending = self.parts(parentheses)
        while pending:
            node = pending.pop()
            if node.type in _OPERATORS:
                operators.update(x.type for x in node.children if not x.is_named)
                pending += self.parts(node)
            elif node.type != "parenthesized_expression":
                pending += [x for x in self.parts(node)[:1] if x.start_byte == node.start_byte]
        return operators

    def on_array_access(self, node: Node, scope: int) -> Expr:
        base = self.field(node, "base", scope)
        self.field(node, "index", scope)
        return base and (Op.ITEM, base, "index")

    def on_slice_access(self, node: Node, scope: int) -> Expr:
        base, *_ = [self.visit(part, scope) for part in self.parts(node)] or [None]
        return base

    def on_number_literal(self, node: Node, scope: int) -> Expr:
        is_address = node.end_byte - node.start_byte == len("0x") + 40
        return None if is_address else (Op.WRAP, NUMBER)

    # Types

    def on_primitive_type(self, node: Node, scope: int) -> Expr:
        name = elementary(self.text(node).removesuffix("payable").strip())
        return name and (Op.WRAP, name)

    def on_user_defined_type(self, node: Node, scope: int) -> Expr:
        return self.path(node, scope, "type")

    def on_type_name(self, node: Node, scope: int) -> Expr:
        if value := node.child_by_field_name("value_type"):
            self.field(node, "key_type", scope)
            return (Op.WRAP, "mapping", instance(self.visit(value, scope)))
        parts = self.parts(node)
        if node.child_count and node.children[0].type == "function":
            types = {x: self.field(x, "type", scope) for x in parts}
            results = [instance(types[x]) for x in parts if x.type == "return_parameter"]
            return (Op.WRAP, "function", results[0] if len(results) == 1 else None)
        first, *_ = [self.visit(part, scope) for part in parts] or [None]
        is_array = bool(parts) and parts[0].type == "type_name"
        return (Op.WRAP, "array", instance(first)) if is_array else first
