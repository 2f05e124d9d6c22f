"""Outlines variables, parameters and functions: all that has a declarator."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import wm
from wm import Op
from wm.kit import handles
from wm_plugins.languages.cpp.expressions import NAMES, TEMPLATES, ExpressionOutliner
from wm_plugins.languages.cpp.forms import EXPANSION, POINTER
from wm_plugins.languages.cpp.preprocessor import words_of

if TYPE_CHECKING:
    from tree_sitter import Node

_POINTERS = ("pointer_declarator", "array_declarator", "pointer_type_declarator")
_WRAPPERS = (
    *("reference_declarator", "parenthesized_declarator", "attributed_declarator"),
    *("variadic_declarator", "init_declarator", "function_declarator", *_POINTERS),
)


class Declarator(NamedTuple):
    name: Node | None
    pointers: int = 0
    function: Node | None = None
    """The part with the parameters, if it declares a function."""
    is_callback: bool = False
    value: Node | None = None

    def around(self, type: wm.Expr) -> wm.Expr:
        if self.is_callback or type is None:
            return None
        for _ in range(self.pointers):
            type = (POINTER, type)
        return type


class DeclaratorOutliner(ExpressionOutliner):
    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self.access: dict[int, tuple[str, ...]] = {}
        """For the body of each class, the traits of its next member."""
        self.namespaces = {0}
        self.bodies: list[tuple[int, int, int]] = []
        """The span and the scope of each namespace, type and function, outer ones first."""
        self.templates: dict[int, int] = {}
        """For each scope of template parameters, the scope that the template is declared in."""

    def home(self, scope: int) -> int:
        """Where a declaration puts its name."""
        return self.templates.get(scope, scope)

    def visit_body(self, block: Node, scope: int) -> None:
        self.bodies.append((*block.byte_range, scope))
        self.visit_children(block, scope)

    def is_local(self, scope: int) -> bool:
        return scope not in self.namespaces and scope not in self.access

    def unwrap(self, node: Node | None) -> Declarator:
        pointers, function, is_callback, value = 0, None, False, None
        while node is not None and (kind := node.type) in _WRAPPERS:
            if kind in _POINTERS:
                pointers += 1
                is_callback, function = is_callback or function is not None, None
            elif kind == "function_declarator":
                function = node
            elif kind == "init_declarator":
                value = node.child_by_field_name("value")
            inner = node.child_by_field_name("declarator")
            node = inner or next((x for x in self.parts(node) if x.type[:3] != "ms_"), None)
        return Declarator(node, pointers, function, is_callback, value)

    def name_of(self, node: Node | None) -> str:
        if node is not None and node.type in TEMPLATES:
            node = node.child_by_field_name("name")
        if node is None or node.type in NAMES:
            return self.text(node)
        if node.type == "operator_cast":
            return " ".join(self.text(node).partition("(")[0].split())
        return "".join(self.text(node).split())

    def enter_owner(self, name: Node, node: Node, scope: int) -> tuple[Node | None, int]:
        """For `A::b`, gives `b` and the body of an extension of `A`."""
        *qualifiers, last = self.steps(name)
        if not qualifiers:
            return last, scope
        owner = self.chain(qualifiers, scope, "type")
        body = self.open_scope(node, scope)
        written = tuple(self.name_of(each) for each in qualifiers if each)
        label = ".".join(written)
        self.define(label, "extension", node, self.home(scope), owner, body=body, keywords=written)
        self.access[body] = ()
        return last, body

    def expansion(self, macro: str, node: Node, scope: int) -> None:
        words = words_of(self.source[node.start_byte : node.end_byte])[1:]
        self.define(EXPANSION, "wildcard", node, scope, macro, keywords=words)

    @handles("field_declaration", "function_definition")
    def on_declaration(self, node: Node, scope: int) -> None:
        type_node = node.child_by_field_name("type")
        declarators = node.children_by_field_name("declarator")
        if not declarators:
            self.declare_type_alone(type_node, scope)
            return
        type: wm.Expr = None
        for index, each in enumerate(declarators):
            declarator = self.unwrap(each)
            if declarator.name is None:
                continue
            is_call = each.type == "parenthesized_declarator" and not declarator.pointers
            if is_call and type_node and type_node.type == "type_identifier":
                self.expansion(self.text(type_node), node, self.home(scope))
            name, inner = self.enter_owner(declarator.name, node, scope)
            if not index:
                type = self.visit(type_node, scope)
            is_cast = name is not None and name.type == "operator_cast"
            # In a body, `Lock lock(mutex)` looks like the declaration of a function.
            is_variable = self.is_local(self.home(scope)) and node.type != "function_definition"
            if (declarator.function or is_cast) and not is_variable:
                self._function(node, declarator._replace(name=name), type, inner)
            else:
                self._variable(node, declarator._replace(name=name), type, inner)

    def declare_type_alone(self, node: Node | None, scope: int) -> None:
        self.visit(node, scope)

    def _variable(self, node: Node, declarator: Declarator, type: wm.Expr, scope: int) -> None:
        initial = declarator.value or node.child_by_field_name("default_value")
        value = self.visit(initial or node.child_by_field_name("value"), scope)
        self.bind(node, declarator, type, value, scope)

    def bind(
        self, node: Node, declarator: Declarator, type: wm.Expr, initial: wm.Expr, scope: int
    ) -> None:
        home, name = self.home(scope), declarator.name
        if name is None:
            return
        if name.type == "structured_binding_declarator":
            for index, part in enumerate(self.parts(name)):
                self.local(self.text(part), part, home, (Op.ITEM, initial, index))
            return
        type_node = node.child_by_field_name("type")
        is_deduced = type_node is not None and type_node.type == "placeholder_type_specifier"
        value = initial if is_deduced else type and (Op.INSTANCE, declarator.around(type))
        self.designators(declarator.value, value, scope)
        if self.is_local(home):
            self.local(self.text(name), node, home, value)
            return
        if home != scope:
            value = (Op.IN, scope, value)
        kind: wm.Kind = "field" if home in self.access else "variable"
        until = declarator.value or node.child_by_field_name("default_value")
        signature = self.signature(node, until)
        self.define(
            self.name_of(name), kind, node, home, value, signature, self.access.get(home, ())
        )

    def local(
        self, name: str, node: Node, scope: int, value: wm.Expr, kind: wm.Kind = "variable"
    ) -> None:
        if self.local_names.get(name, 0) < scope <= self.last_used_in.get(name, 0):
            value = None  # earlier in this block, the name meant something else
        self.local_names[name] = scope
        self.define(name, kind, node, scope, value)

    def _function(self, node: Node, declarator: Declarator, type: wm.Expr, scope: int) -> None:
        home, name = self.home(scope), self.name_of(declarator.name)
        owner = self.owner_of(home)
        traits = self.access.get(home, ())
        block = node.child_by_field_name("body")
        if node.child_by_field_name("type") is None and not name.startswith(("~", "operator")):
            if owner and owner.name.rpartition(".")[2] == name:
                traits += ("constructor",)
            else:
                self._macro_with_body(name, declarator.function or node, block, home)
                return
        body = self.open_scope(node, scope)
        result = declarator.around(type)
        if result:
            result = (Op.IN, scope, result)  # where the parameters cannot hide it
        for part in self.parts(declarator.function)[1:]:
            if part.type == "trailing_return_type":
                result = self.inner(part, body)
            else:
                self.visit(part, body)
        rest = [
            x for x in node.named_children if x.type in ("field_initializer_list", "try_statement")
        ]
        signature = self.signature(node, rest[0] if rest else block)
        kind: wm.Kind = "method" if home in self.access else "function"
        value = result and (Op.INSTANCE, result)
        self.define(name, kind, node, home, value, signature, traits, body=body)
        if owner and owner.kind == "extension" and declarator.name and name.isidentifier():
            self._refer_to_declaration(name, owner, declarator.name, home, traits)
        for part in rest:
            self.visit(part, body)
        if block:
            self.visit_body(block, body)

    def _refer_to_declaration(
        self, name: str, extension: wm.Definition, node: Node, body: int, traits: tuple[str, ...]
    ) -> None:
        if "constructor" not in traits:
            member = (Op.MEMBER, (Op.IN, self.scopes[body].parent, extension.value), name, "::")
            self.refer(member, name, "value", node, body)

    def _macro_with_body(self, name: str, head: Node, block: Node | None, scope: int) -> None:
        """Only a constructor has no type, so this is a macro. Its body may be of any class."""
        self.expansion(name, head, scope)
        if block:
            body = self.open_scope(block, scope)
            arguments = words_of(self.source[head.start_byte : head.end_byte])[1:2]
            self.define(
                "", "function", block, scope, None, "", ("expanded",), body=body, keywords=arguments
            )
            self.visit_body(block, body)

    @handles("optional_parameter_declaration", "variadic_parameter_declaration")
    def on_parameter_declaration(self, node: Node, scope: int) -> None:
        type = self.field(node, "type", scope)
        self.field(node, "default_value", scope)
        declarator = self.unwrap(node.child_by_field_name("declarator"))
        if declarator.name and declarator.name.type == "identifier":
            value = type and (Op.INSTANCE, declarator.around(type))
            self.local(self.text(declarator.name), node, scope, value, "parameter")

    def on_for_range_loop(self, node: Node, scope: int) -> None:
        outer = self.open_scope(node, scope)
        self.field(node, "initializer", outer)
        item = (Op.ITEM, (Op.IN, outer, self.field(node, "right", outer)), "each")
        inner = self.open_scope(node, outer)
        declarator = self.unwrap(node.child_by_field_name("declarator"))
        self.bind(node, declarator, self.field(node, "type", outer), item, inner)
        self.field(node, "body", inner)

    def on_lambda_expression(self, node: Node, scope: int) -> None:
        inner = self.open_scope(node, scope)
        for capture in self.parts(node.child_by_field_name("captures")):
            if name := capture.child_by_field_name("left"):
                value = self.field(capture, "right", scope)
                self.local(self.text(name), capture, inner, (Op.IN, scope, value))
        if parameters := node.child_by_field_name("template_parameters"):
            self.template_parameters(parameters, inner)
        self.field(node, "declarator", inner)
        self.field(node, "body", inner)

    def template_parameters(self, node: Node, scope: int) -> None:
        for each in self.parts(node):
            if each.type == "template_template_parameter_declaration":
                each = each.named_children[-1]
            name = self.unwrap(each.child_by_field_name("declarator")).name
            if "type_parameter" in each.type:
                first = next(iter(self.parts(each)), None)
                name = first if first != each.child_by_field_name("default_type") else None
            traits = ("pack",) if "variadic" in each.type else ()
            self.local_names[self.text(name)] = scope
            self.define(self.text(name), "type_parameter", each, scope, traits=traits)
