"""Outlines blocks and the variables that they declare."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wm import Expr, Op, last_name
from wm.kit import handles
from wm_plugins.languages.java import forms
from wm_plugins.languages.java.expressions import ExpressionOutliner
from wm_plugins.languages.java.forms import instance

if TYPE_CHECKING:
    from tree_sitter import Node


class StatementOutliner(ExpressionOutliner):
    @handles("constructor_body", "for_statement", "catch_clause")
    def on_block(self, node: Node, scope: int) -> Expr:
        self._statements(node.named_children, node, self.open_scope(node, scope))
        return None

    def _statements(self, statements: list[Node], block: Node, scope: int) -> int:
        for statement in statements:
            if statement.type != "local_variable_declaration":
                self.visit(statement, scope)
                continue
            declarators = statement.children_by_field_name("declarator")
            names = (self.text(each.child_by_field_name("name")) for each in declarators)
            # Until it is declared, a variable's name means the field that it goes on to hide.
            if any(self.last_use.get(name, -1) > block.start_byte for name in names):
                scope = self.open_scope(block, scope)
            self.on_local_variable_declaration(statement, scope)
        return scope

    def on_local_variable_declaration(self, node: Node, scope: int) -> Expr:
        if node.children[0].type == "modifiers":
            self.visit_children(node.children[0], scope)
        type = self.field(node, "type", scope)
        for declarator in node.children_by_field_name("declarator"):
            self._variable(declarator, node, type, scope)
        return None

    def on_resource(self, node: Node, scope: int) -> Expr:
        if node.child_by_field_name("name"):
            self._variable(node, node, self.field(node, "type", scope), scope)
        else:
            self.visit_children(node, scope)
        return None

    def _variable(self, node: Node, declaration: Node, type: Expr, scope: int) -> None:
        declared = instance(self.with_dimensions(type, node))
        value = self.initial_value(node, declared, scope)
        is_inferred = self._is_inferred(declaration, type)
        self.local(node.child_by_field_name("name"), value if is_inferred else declared, scope)

    def initial_value(self, declarator: Node, declared: Expr, scope: int) -> Expr:
        value = declarator.child_by_field_name("value")
        if value is not None and value.type == "lambda_expression":
            return self.on_lambda_expression(value, scope, declared)
        return self.visit(value, scope)

    def _is_inferred(self, declaration: Node, type: Expr) -> bool:
        if type is None:
            return self.text(declaration.child_by_field_name("type")) == "var"
        return last_name(type) == "val"  # Lombok's

    def on_enhanced_for_statement(self, node: Node, scope: int) -> Expr:
        type, iterated = self.field(node, "type", scope), self.field(node, "value", scope)
        if self._is_inferred(node, type):
            value: Expr = iterated and (Op.ITEM, iterated, "element")
        else:
            value = instance(self.with_dimensions(type, node))
        inner = self.open_scope(node, scope)
        self.local(node.child_by_field_name("name"), value and (Op.IN, scope, value), inner)
        self.field(node, "body", inner)
        return None

    def on_try_with_resources_statement(self, node: Node, scope: int) -> Expr:
        inner = self.open_scope(node, scope)
        for part in self.parts(node):
            self.visit(part, scope if part.type in ("catch_clause", "finally_clause") else inner)
        return None

    def on_catch_formal_parameter(self, node: Node, scope: int) -> Expr:
        caught = [
            x for part in self.parts(node) if part.type == "catch_type" for x in self.parts(part)
        ]
        types = [self.visit(each, scope) for each in caught]
        self.local(node.child_by_field_name("name"), instance((Op.EITHER, *types)), scope)
        return None

    @handles("continue_statement")
    def on_break_statement(self, node: Node, scope: int) -> Expr:
        return None

    def on_labeled_statement(self, node: Node, scope: int) -> Expr:
        for part in self.parts(node)[1:]:
            self.visit(part, scope)
        return None

    def on_switch_expression(self, node: Node, scope: int) -> Expr:
        subject = self.field(node, "condition", scope)
        shared = self.open_scope(node, scope)
        for case in self.parts(node.child_by_field_name("body")):
            is_rule = case.type == "switch_rule"
            inner = self.open_scope(case, shared) if is_rule else shared
            parts = self.parts(case)
            for label in (part for part in parts if part.type == "switch_label"):
                self._label(label, case, subject, inner)
            inner = self._statements([x for x in parts if x.type != "switch_label"], node, inner)
            shared = shared if is_rule else inner
        return None

    def _label(self, label: Node, case: Node, subject: Expr, scope: int) -> None:
        # The grammar reads `case A -> x -> y` as a label that is the lambda `A -> x`.
        if "->" in self.text(label):
            self.guard(case, expects_absence=True)
        for part in self.parts(label):
            if part.type == "identifier":
                self.refer_to_member((forms.ENUM, subject), part, "value", scope)
            else:
                self.visit(part, scope)
