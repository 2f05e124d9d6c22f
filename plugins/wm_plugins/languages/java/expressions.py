"""Outlines types and expressions."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wm import Expr, Op, Use, last_name
from wm.kit import Outliner, handles
from wm_plugins.languages.java import forms
from wm_plugins.languages.java.forms import NOTHING, array_of, inferred, instance, java_lang

if TYPE_CHECKING:
    from tree_sitter import Node

_QUALIFIED_TYPE = re.compile(r"((?:[a-z_][\w$]*\s*\.\s*)+)[A-Z][\w$]*")
_STRING = instance(java_lang("String"))
_MAX_INFERRED_ARGUMENTS = 4


class ExpressionOutliner(Outliner):
    grammar_name = "java"
    names = ()
    leaves = (
        *("line_comment", "block_comment"),
        *("decimal_integer_literal", "hex_integer_literal", "character_literal"),
        *("string_literal", "null_literal", "module_declaration", "receiver_parameter"),
    )

    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self.locals: set[str] = set()
        self.last_use: dict[str, int] = {}
        """The offset at which each name was last used as a value."""

    def anonymous_class(self, body: Node, base: Expr, scope: int) -> Expr:
        raise NotImplementedError

    def parameters(self, node: Node | None, scope: int) -> list[int]:
        raise NotImplementedError

    def local(self, name: Node | None, value: Expr, scope: int, *traits: str) -> None:
        if name is not None:
            text = self.text(name)
            self.locals.add(text)
            self.define(text, "variable", name, scope, value, "", traits)

    # Types

    def on_type_identifier(self, node: Node, scope: int, use: Use = "type") -> Expr:
        name = self.text(node)
        if name == "val" and b"lombok" in self.source:
            return name
        return None if name == "var" else self.refer(name, name, use, node, scope)

    @handles("scoped_identifier")
    def on_scoped_type_identifier(self, node: Node, scope: int, use: Use = "type") -> Expr:
        parts = self.parts(node)
        owner = self._qualifier(node) or self._type_name(parts[0], scope)
        return self.refer_to_member(owner, parts[-1], use, scope)

    def on_generic_type(self, node: Node, scope: int, use: Use = "type") -> Expr:
        parts = self.parts(node)
        generic = self._type_name(parts[0], scope, use)
        arguments = [self.visit(argument, scope) for argument in self.parts(parts[-1])]
        return generic and (Op.APPLY, generic, *arguments)

    def on_wildcard(self, node: Node, scope: int) -> Expr:
        words = [x.type for x in node.children if x.type in ("extends", "super")]
        if not words:
            return (forms.BOUNDED, "", None)
        return (forms.BOUNDED, words[0], self.visit(self.parts(node)[-1], scope))

    def on_array_type(self, node: Node, scope: int) -> Expr:
        return self.with_dimensions(self.field(node, "element", scope), node)

    def on_annotated_type(self, node: Node, scope: int) -> Expr:
        return [self.visit(part, scope) for part in self.parts(node)][-1]

    def with_dimensions(self, type: Expr, node: Node) -> Expr:
        dimensions = node.child_by_field_name("dimensions")
        return array_of(type, self.text(dimensions).count("[")) if dimensions else type

    def _type_name(self, node: Node | None, scope: int, use: Use = "type") -> Expr:
        if node is None:
            return None
        if node.type in ("identifier", "type_identifier"):
            return self.on_type_identifier(node, scope, use)
        if node.type in ("scoped_identifier", "scoped_type_identifier"):
            return self.on_scoped_type_identifier(node, scope, use)
        if node.type == "generic_type":
            return self.on_generic_type(node, scope, use)
        return self.visit(node, scope)

    def _qualifier(self, node: Node) -> Expr:
        match = _QUALIFIED_TYPE.fullmatch(self.text(node))
        if match is None or re.search(r"\b(?:this|super)\b", match[1]):
            return None
        return (forms.QUALIFIER, "".join(match[1].split())[:-1])

    @handles("marker_annotation")
    def on_annotation(self, node: Node, scope: int) -> Expr:
        type = self._type_name(node.child_by_field_name("name"), scope)
        for argument in self.parts(node.child_by_field_name("arguments")):
            if argument.type != "element_value_pair":
                self.visit(argument, scope)
                continue
            key = argument.child_by_field_name("key")
            if self.text(key).endswith("_"):  # Lombok's `onMethod_` is no element
                continue
            self.refer_to_member(instance(type), key, "call", scope)
            self.field(argument, "value", scope)
        return None

    # Names and members

    def on_identifier(self, node: Node, scope: int) -> Expr:
        name = self.text(node)
        self.last_use[name] = node.start_byte
        return name if name in self.locals else self.refer(name, name, "value", node, scope)

    def on_this(self, node: Node, scope: int) -> Expr:
        return (Op.SELF,)

    def on_super(self, node: Node, scope: int) -> Expr:
        return (Op.SUPER,)

    def on_field_access(self, node: Node, scope: int) -> Expr:
        name = node.child_by_field_name("field")
        owner = self._qualifier(node) or self._receiver(node, scope)
        if name is not None and name.type in ("this", "super"):
            return instance(owner if name.type == "this" else inferred(owner))
        return self.refer_to_member(owner, name, "value", scope)

    def _receiver(self, node: Node, scope: int) -> Expr:
        owner = self.field(node, "object", scope)
        after = node.named_child(1) if node.named_child_count > 2 else None
        return instance(inferred(owner)) if after and after.type == "super" else owner

    def on_array_access(self, node: Node, scope: int) -> Expr:
        array = self.field(node, "array", scope)
        self.field(node, "index", scope)
        return array and (Op.ITEM, array, "element")

    # Calls

    def on_method_invocation(self, node: Node, scope: int) -> Expr:
        name = node.child_by_field_name("name")
        if node.child_by_field_name("object"):
            callee = self.refer_to_member(self._receiver(node, scope), name, "call", scope)
        else:
            callee = self.refer(self.text(name), self.text(name), "call", name or node, scope)
        self.field(node, "type_arguments", scope)
        nodes = self.parts(node.child_by_field_name("arguments"))
        arguments = [
            self.on_lambda_expression(each, scope, (forms.ARGUMENT, callee, len(nodes), position))
            if each.type == "lambda_expression"
            else self.visit(each, scope)
            for position, each in enumerate(nodes)
        ]
        is_short = len(nodes) <= _MAX_INFERRED_ARGUMENTS
        return (forms.INVOKE, callee, tuple(arguments) if is_short else (None,) * len(nodes))

    def on_method_reference(self, node: Node, scope: int) -> Expr:
        parts = self.parts(node)
        owner = self.visit(parts[0], scope)
        if node.children[-1].type == "new":
            return (forms.LAMBDA, instance(inferred(owner)))
        # In `Entry::getKey`, `Entry` is not a raw type.
        if last_name(owner)[:1].isupper() and parts[0].type != "generic_type":
            result = (Op.MEMBER, inferred(owner), self.text(parts[-1]))
        else:
            result = (Op.MEMBER, owner, self.text(parts[-1]))
        self.refer_to_member(owner, parts[-1], "call", scope)
        return (forms.LAMBDA, (forms.INVOKE, result, None))

    def on_lambda_expression(self, node: Node, scope: int, target: Expr = None) -> Expr:
        inner = self.open_scope(node, scope)
        given = node.child_by_field_name("parameters")
        if given is not None and given.type == "formal_parameters":
            self.parameters(given, inner)
        elif given is not None:
            for position, name in enumerate(self.parts(given) or [given]):
                value = target and (Op.IN, scope, (forms.LAMBDA_PARAMETER, target, position))
                self.local(name, value, inner)
        result = self.field(node, "body", inner)
        return result and (forms.LAMBDA, (Op.IN, inner, result))

    def on_object_creation_expression(self, node: Node, scope: int) -> Expr:
        named, first = node.child_by_field_name("type"), node.children[0]
        if first.type != "new":
            # In `outer.new Inner()` the class is not in scope.
            self.visit(first, scope)
            type = None
        else:
            is_usual = self.text(named).partition("<")[0].rpartition(".")[2][:1].isupper()
            type = self._type_name(named, scope, "call" if is_usual else "type")
        self.field(node, "arguments", scope)
        last = node.children[-1]
        return instance(
            self.anonymous_class(last, type, scope) if last.type == "class_body" else type
        )

    def on_array_creation_expression(self, node: Node, scope: int) -> Expr:
        type = self.field(node, "type", scope)
        for each in node.children_by_field_name("dimensions"):
            self.visit(each, scope)
            type = array_of(type, self.text(each).count("[") if each.type == "dimensions" else 1)
        self.field(node, "value", scope)
        return type

    # Other values

    def on_parenthesized_expression(self, node: Node, scope: int) -> Expr:
        return self.inner(node, scope)

    def on_string_literal(self, node: Node, scope: int) -> Expr:
        return _STRING

    def on_null_literal(self, node: Node, scope: int) -> Expr:
        return NOTHING

    def on_class_literal(self, node: Node, scope: int) -> Expr:
        return instance((Op.APPLY, java_lang("Class"), self.inner(node, scope)))

    def on_cast_expression(self, node: Node, scope: int) -> Expr:
        types = [self.visit(each, scope) for each in node.children_by_field_name("type")]
        self.field(node, "value", scope)
        return instance(types[0] if len(types) == 1 else (Op.EITHER, *types))

    def on_ternary_expression(self, node: Node, scope: int) -> Expr:
        self.field(node, "condition", scope)
        options = self.field(node, "consequence", scope), self.field(node, "alternative", scope)
        return (Op.EITHER, *options) if all(options) else None

    def on_assignment_expression(self, node: Node, scope: int) -> Expr:
        target = self.field(node, "left", scope)
        self.field(node, "right", scope)
        return target

    # Patterns

    def on_instanceof_expression(self, node: Node, scope: int) -> Expr:
        self.field(node, "left", scope)
        type = self.field(node, "right", scope)
        self.local(node.child_by_field_name("name"), instance(type), scope, "pattern")
        self.field(node, "pattern", scope)
        return None

    @handles("record_pattern_component")
    def on_type_pattern(self, node: Node, scope: int) -> Expr:
        parts = self.parts(node)
        if len(parts) > 1:
            self.local(parts[-1], instance(self.visit(parts[-2], scope)), scope, "pattern")
        return None
