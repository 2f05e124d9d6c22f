"""Outlines types and expressions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import wm
from wm import Op
from wm.kit import Outliner, handles
from wm_plugins.languages.cpp.forms import ADDRESS, ARROW, GLOBAL, IN_MACRO, POINTER, SCOPED

if TYPE_CHECKING:
    from tree_sitter import Node

NAMES = ("identifier", "type_identifier", "field_identifier", "namespace_identifier")
TEMPLATES = ("template_type", "template_function", "template_method")
_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")


class ExpressionOutliner(Outliner):
    grammar_name = "cpp"
    names = ()
    leaves = (
        *("comment", "string_literal", "concatenated_string", "number_literal", "primitive_type"),
        *("sized_type_specifier", "type_qualifier", "storage_class_specifier", "true", "false"),
        *("null", "field_designator", "gnu_asm_expression", "field_identifier"),
    )

    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self.local_names: dict[str, int] = {}
        """The latest scope of each parameter and variable. Their uses are not recorded."""
        self.last_used_in: dict[str, int] = {}
        self.types_used: set[str] = set()
        self._marks: tuple[str, ...] = ()
        self._is_probing = False

    def use(self, expr: wm.Expr, name: str, use: wm.Use, node: Node, scope: int) -> wm.Expr:
        if use == "type" and isinstance(expr, str):
            self.types_used.add(name)
        return self.refer(
            expr, name, "store" if self._is_probing else use, node, scope, self._marks
        )

    # Names

    def on_identifier(self, node: Node, scope: int) -> wm.Expr:
        name = self.text(node)
        self.last_used_in[name] = scope
        return name if name in self.local_names else self.use(name, name, "value", node, scope)

    def on_type_identifier(self, node: Node, scope: int) -> wm.Expr:
        name = self.text(node)
        return name if name in self.local_names else self.use(name, name, "type", node, scope)

    @handles("template_function")
    def on_qualified_identifier(self, node: Node, scope: int) -> wm.Expr:
        return self.path(node, scope, "value")

    @handles("nested_namespace_specifier")
    def on_template_type(self, node: Node, scope: int) -> wm.Expr:
        return self.path(node, scope, "type")

    def steps(self, node: Node) -> list[Node | None]:
        """The parts of `a::b<T>::c`. None stands before a leading `::`."""
        if node.type == "nested_namespace_specifier":
            return [step for part in self.parts(node) for step in self.steps(part)]
        steps: list[Node | None] = []
        while node.type == "qualified_identifier" and (name := node.child_by_field_name("name")):
            steps.append(node.child_by_field_name("scope"))
            node = name if name.is_named else node.named_children[-1]
        return [*steps, node]

    def path(self, node: Node, scope: int, use: wm.Use) -> wm.Expr:
        steps = self.steps(node)
        if steps[0] is None and self.source[node.start_byte - 1 : node.start_byte] == b">":
            # The arguments in `A<x && y>::b` were taken for comparisons.
            line = node.start_point[0] + 1
            self.guards.append(wm.Guard(line - 2, line, True))
        return self.chain(steps, scope, use)

    def chain(self, steps: list[Node | None], scope: int, use: wm.Use) -> wm.Expr:
        expr: wm.Expr = None
        for index, step in enumerate(steps):
            if step is None:
                expr = (GLOBAL,)
                continue
            step_use = use if index == len(steps) - 1 else "type"
            if step_use == "value" and step.type in ("type_identifier", "template_type"):
                step_use = "type"
            expr = self._step(step, scope, step_use, expr, SCOPED if index else "")
        return expr

    def _step(self, node: Node, scope: int, use: wm.Use, owner: wm.Expr, how: str) -> wm.Expr:
        """A name, perhaps with template arguments. `how` is empty if it has no owner."""
        kind = node.type
        if kind == "dependent_name" and node.named_child_count:
            return self._step(node.named_children[0], scope, use, owner, how)
        if kind in TEMPLATES and (inner := node.child_by_field_name("name")):
            generic = self._step(inner, scope, use, owner, how)
            arguments = self.parts(node.child_by_field_name("arguments"))
            return (Op.APPLY, generic, *(self.visit(argument, scope) for argument in arguments))
        if kind not in NAMES or node.is_missing:
            return self.visit(node, scope) if kind == "decltype" else None
        name = self.text(node)
        if not name.isidentifier() or name == "operator":
            return None
        if not how:
            is_local = use == "type" and name in self.local_names
            return name if is_local else self.use(name, name, use, node, scope)
        expr = (Op.MEMBER, owner, name) if how == "." else (Op.MEMBER, owner, name, how)
        return self.use(expr, name, use, node, scope)

    # Types

    def on_type_descriptor(self, node: Node, scope: int) -> wm.Expr:
        type = self.field(node, "type", scope)
        if declarator := node.child_by_field_name("declarator"):
            text = self.text(declarator)
            if "(" in text:
                self.visit_children(declarator, self.open_scope(declarator, scope))
                return None
            for _ in range(text.count("*") + text.count("[")):
                type = (POINTER, type)
        return type

    @handles("requires_clause", "noexcept")
    def on_decltype(self, node: Node, scope: int) -> wm.Expr:
        # Templates name what may not exist here, to find out whether it does.
        was_probing, self._is_probing = self._is_probing, True
        value = self.inner(node, scope)
        self._is_probing = was_probing
        return value

    def on_requires_expression(self, node: Node, scope: int) -> wm.Expr:
        return self.on_decltype(node, self.open_scope(node, scope))

    @handles("parenthesized_expression")
    def on_dependent_type(self, node: Node, scope: int) -> wm.Expr:
        return self.inner(node, scope)

    # Expressions

    def on_this(self, node: Node, scope: int) -> wm.Expr:
        return (POINTER, (Op.SELF,))

    def on_field_expression(self, node: Node, scope: int, use: wm.Use = "value") -> wm.Expr:
        owner = self.field(node, "argument", scope)
        name, operator = node.child_by_field_name("field"), node.child_by_field_name("operator")
        how = self.text(operator)
        if name is None or how not in (".", ARROW):
            return None
        return self._step(name, scope, use, owner, how)

    def on_call_expression(self, node: Node, scope: int) -> wm.Expr:
        function = node.child_by_field_name("function")
        if function is None:
            return None
        kind = function.type
        if kind == "field_expression":
            callee = self.on_field_expression(function, scope, "call")
        elif kind == "template_function" and self.text(function).startswith(_CASTS):
            types = self.parts(function.child_by_field_name("arguments"))
            self.field(node, "arguments", scope)
            return (Op.INSTANCE, self.visit(types[0], scope)) if types else None
        elif kind in ("identifier", "qualified_identifier", "template_function"):
            callee = self.path(function, scope, "call")
        else:
            callee = self.visit(function, scope)
        marks = self._marks
        if isinstance(callee, str) and callee.isupper():
            self._marks = IN_MACRO
        arguments = [
            self.visit(x, scope) for x in self.parts(node.child_by_field_name("arguments"))
        ]
        self._marks = marks
        if len(arguments) == 1 and wm.dotted(callee) == "std.move":
            return arguments[0]
        return callee and (Op.CALL, callee)

    def on_pointer_expression(self, node: Node, scope: int) -> wm.Expr:
        target = self.field(node, "argument", scope)
        if self.source[node.start_byte] == ord("&"):
            return (ADDRESS, target)
        return (Op.ITEM, target, "*")

    def on_subscript_expression(self, node: Node, scope: int) -> wm.Expr:
        values = [self.visit(part, scope) for part in self.parts(node)]
        return (Op.ITEM, values[0], "[]") if values else None

    @handles("compound_literal_expression")
    def on_cast_expression(self, node: Node, scope: int) -> wm.Expr:
        value = (Op.INSTANCE, self.field(node, "type", scope))
        self.field(node, "value", scope)
        self.designators(node.child_by_field_name("value"), value, scope)
        return value

    def designators(self, initial: Node | None, owner: wm.Expr, scope: int) -> None:
        """Records the fields that `{.a = 1}` names."""
        if initial is None or initial.type != "initializer_list":
            return
        for pair in self.parts(initial):
            designator = pair.child_by_field_name("designator")
            if designator and designator.type == "field_designator":
                for name in self.parts(designator):
                    self._step(name, scope, "value", owner, ".")

    def on_new_expression(self, node: Node, scope: int) -> wm.Expr:
        self.field(node, "placement", scope)
        self.field(node, "arguments", scope)
        return (POINTER, (Op.INSTANCE, self.field(node, "type", scope)))

    def on_conditional_expression(self, node: Node, scope: int) -> wm.Expr:
        self.field(node, "condition", scope)
        return (Op.EITHER, *(self.field(node, x, scope) for x in ("consequence", "alternative")))

    def on_field_initializer(self, node: Node, scope: int) -> None:
        for part in self.parts(node)[1:]:
            self.visit(part, scope)

    @handles("for_statement", "if_statement", "while_statement", "switch_statement", "catch_clause")
    def on_compound_statement(self, node: Node, scope: int) -> None:
        self.visit_children(node, self.open_scope(node, scope))
