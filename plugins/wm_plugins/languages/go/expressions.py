"""What Go's expressions and types denote.

The grammar cannot tell `list[i](x)` from `List[T](x)`, so types and values share their handlers.
A pointer denotes what it points to, since selectors see through it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from wm import Expr, Op, Use
from wm.kit import Outliner, handles

if TYPE_CHECKING:
    from tree_sitter import Node

BUILT_IN: Final = "built-in"
"""(BUILT_IN, name, result): a call of `new` or the like, unless the package has its own."""
STRUCT: Final = "struct"
"""(STRUCT, value): the value if it is a struct, so that the keys of its literal are fields."""

_TAKE_THEIR_TYPE = ("new", "make", "append")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "&&", "||")
_SHIFTS = ("<<", ">>")


def instance(type: Expr) -> Expr:
    return type and (Op.INSTANCE, type)


class ExpressionOutliner(Outliner):
    grammar_name = "go"
    names = ()
    leaves = ("comment", "interpreted_string_literal", "raw_string_literal", "int_literal")

    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self.blocks: list[set[str]] = []
        """The local names of each block around the node being visited."""

    # Names

    def _name(self, node: Node, use: Use, scope: int) -> Expr:
        name = self.text(node)
        for block in self.blocks:
            if name in block:
                return name
        return None if name in ("_", "") else self.refer(name, name, use, node, scope)

    @handles("package_identifier")
    def on_identifier(self, node: Node, scope: int) -> Expr:
        return self._name(node, "value", scope)

    def on_type_identifier(self, node: Node, scope: int) -> Expr:
        return self._name(node, "type", scope)

    def on_selector_expression(self, node: Node, scope: int, use: Use = "value") -> Expr:
        owner = self.field(node, "operand", scope)
        return self.refer_to_member(owner, node.child_by_field_name("field"), use, scope)

    def on_qualified_type(self, node: Node, scope: int, use: Use = "type") -> Expr:
        owner = self.field(node, "package", scope)
        return self.refer_to_member(owner, node.child_by_field_name("name"), use, scope)

    # Calls

    def on_call_expression(self, node: Node, scope: int) -> Expr:
        callee = self._callee(node.child_by_field_name("function"), scope)
        callee = self._applied(callee, node.child_by_field_name("type_arguments"), scope)
        arguments = node.child_by_field_name("arguments")
        if callee in _TAKE_THEIR_TYPE:
            values = [self.visit(argument, scope) for argument in self.parts(arguments)]
            return (BUILT_IN, callee, instance(values[0]) if values else None)
        if arguments:
            self.visit_children(arguments, scope)
        return callee and (Op.CALL, callee)

    def on_type_conversion_expression(self, node: Node, scope: int) -> Expr:
        type = node.child_by_field_name("type")
        self.field(node, "operand", scope)
        if type and type.type == "generic_type":
            callee = self._callee(type, scope)
            return callee and (Op.CALL, callee)
        return instance(self.visit(type, scope))

    def _callee(self, node: Node | None, scope: int) -> Expr:
        if node is None:
            return None
        match node.type:
            case "identifier" | "type_identifier":
                return self._name(node, "call", scope)
            case "selector_expression":
                return self.on_selector_expression(node, scope, "call")
            case "qualified_type":
                return self.on_qualified_type(node, scope, "call")
            case "generic_type":
                generic = self._callee(node.child_by_field_name("type"), scope)
                return self._applied(generic, node.child_by_field_name("type_arguments"), scope)
            case "index_expression":
                generic = self._callee(node.child_by_field_name("operand"), scope)
                index = self.field(node, "index", scope)
                return generic and (Op.APPLY, generic, index)
        return self.visit(node, scope)

    def _applied(self, generic: Expr, arguments: Node | None, scope: int) -> Expr:
        if arguments is None:
            return generic
        types = [self.visit(argument, scope) for argument in self.parts(arguments)]
        return generic and (Op.APPLY, generic, *types)

    # Operators

    def on_index_expression(self, node: Node, scope: int) -> Expr:
        operand, index = self.field(node, "operand", scope), self.field(node, "index", scope)
        return operand and (Op.APPLY, operand, index)

    def on_slice_expression(self, node: Node, scope: int) -> Expr:
        operand, *_ = [self.visit(part, scope) for part in self.parts(node)]
        return operand

    def on_type_assertion_expression(self, node: Node, scope: int) -> Expr:
        self.field(node, "operand", scope)
        return instance(self.field(node, "type", scope))

    def on_unary_expression(self, node: Node, scope: int) -> Expr:
        operand = self.field(node, "operand", scope)
        is_receive = self.source.startswith(b"<-", node.start_byte)
        return (Op.ITEM, operand, "value") if operand and is_receive else operand

    def on_binary_expression(self, node: Node, scope: int) -> Expr:
        # A loop, since recursion would overflow on a long `a + b + ...`.
        chain = [node]
        while (left := chain[-1].child_by_field_name("left")) and left.kind_id == node.kind_id:
            chain.append(left)
        value = self.visit(left, scope)
        for link in reversed(chain):
            right = self.field(link, "right", scope)
            operator = self.text(link.child_by_field_name("operator"))
            if operator in _COMPARISONS:
                value = None
            elif operator not in _SHIFTS:
                value = value or right
        return value

    @handles("parenthesized_type", "pointer_type", "negated_type", "type_elem", "type_constraint")
    def on_parenthesized_expression(self, node: Node, scope: int) -> Expr:
        return self.inner(node, scope)

    # Composite literals

    def on_composite_literal(self, node: Node, scope: int) -> Expr:
        value = instance(self.field(node, "type", scope))
        self._elements(node.child_by_field_name("body"), value, scope)
        return value

    def _elements(self, body: Node | None, whole: Expr, scope: int) -> None:
        for element in self.parts(body):
            if element.type != "keyed_element":
                self._element(element, whole, "value", scope)
                continue
            key = element.child_by_field_name("key")
            name = key.named_child(0) if key and key.named_child_count else None
            if name and name.type == "identifier" and not _is_collection(whole):
                self.refer_to_member((STRUCT, whole), name, "value", scope)
            else:
                self._element(key, whole, "key", scope)
            self._element(element.child_by_field_name("value"), whole, "value", scope)

    def _element(self, element: Node | None, whole: Expr, role: str, scope: int) -> None:
        for part in element.named_children if element else ():
            if part.type == "literal_value":
                self._elements(part, whole and (Op.ITEM, whole, role), scope)
            else:
                self.visit(part, scope)

    # Types

    @handles("array_type", "implicit_length_array_type")
    def on_slice_type(self, node: Node, scope: int) -> Expr:
        self.field(node, "length", scope)
        return (Op.WRAP, "slice", instance(self.field(node, "element", scope)))

    def on_map_type(self, node: Node, scope: int) -> Expr:
        key, value = self.field(node, "key", scope), self.field(node, "value", scope)
        return (Op.WRAP, "map", instance(key), instance(value))

    def on_channel_type(self, node: Node, scope: int) -> Expr:
        return (Op.WRAP, "chan", instance(self.field(node, "value", scope)))

    def on_generic_type(self, node: Node, scope: int) -> Expr:
        generic = self.field(node, "type", scope)
        return self._applied(generic, node.child_by_field_name("type_arguments"), scope)

    def on_type_instantiation_expression(self, node: Node, scope: int) -> Expr:
        generic, *arguments = [self.visit(part, scope) for part in self.parts(node)]
        return generic and (Op.APPLY, generic, *arguments)

    def on_function_type(self, node: Node, scope: int) -> Expr:
        parameters = self.parameters(node.child_by_field_name("parameters"), scope)
        result, _ = self.results(node, scope)
        return (Op.WRAP, "func", result, *(value for _, value in parameters))

    def parameters(self, node: Node | None, scope: int) -> list[tuple[Node | None, Expr]]:
        """The name and value of each."""
        parameters: list[tuple[Node | None, Expr]] = []
        declarations = [(each, self.names_in(each)) for each in self.parts(node)]
        are_named = any(names for _, names in declarations)
        waiting: list[Node] = []
        for declaration, names in declarations:
            if are_named and not names:
                # In a long `a, b, c int`, the grammar takes the first names for types.
                waiting.append(declaration)
                continue
            value = instance(self.field(declaration, "type", scope))
            if declaration.type == "variadic_parameter_declaration":
                value = (Op.WRAP, "slice", value)
            parameters += [(name, value) for name in waiting + names] or [(None, value)]
            waiting = []
        return parameters

    def results(self, function: Node, scope: int) -> tuple[Expr, list[tuple[Node | None, Expr]]]:
        """What a call gives, and the results as parameters."""
        node = function.child_by_field_name("result")
        if node is None or node.type != "parameter_list":
            return instance(self.visit(node, scope)), []
        results = self.parameters(node, scope)
        values = [value for _, value in results]
        return values[0] if len(values) == 1 else (Op.WRAP, "tuple", *values), results

    def names_in(self, declaration: Node) -> list[Node]:
        return [name for name in declaration.children_by_field_name("name") if name.is_named]


def _is_collection(value: Expr) -> bool:
    """Whether a literal is written as a slice or a map, whose keys are expressions."""
    return isinstance(value, tuple) and value[0] == Op.INSTANCE and value[1][0] == Op.WRAP
