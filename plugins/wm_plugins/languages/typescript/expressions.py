"""Outlines the expressions of TypeScript and JavaScript."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wm import ANY_NAME, Expr, Op, Use, dotted, last_name, mask_text
from wm.kit import Outliner, handles
from wm_plugins.languages.typescript.types import TypeOutliner, instance, primitive

if TYPE_CHECKING:
    from tree_sitter import Node

NEW = "new"
"""(NEW, constructor)"""
_ASSERTION = re.compile(r"(?i)assert|ensure|invariant|check|expect|require|validate")
_EXTENDERS = {"assign", "defineProperty", "defineProperties", "setPrototypeOf", "extend", "mixin"}
_PASS_THROUGH = {"parenthesized_expression", "unary_expression", "binary_expression"}


class ExpressionOutliner(TypeOutliner):
    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self.reassigned: list[tuple[str, Node, int, Expr]] = []
        self._arguments: dict[int, list[Expr]] = {}
        """Of the calls seen so far, by node id."""

    def on_this(self, node: Node, scope: int) -> Expr:
        meanings = (self.this[each] for each in self.scopes_around(scope) if each in self.this)
        return next(meanings) or "this"  # as a name that nothing binds, it can still be spelled

    def on_super(self, node: Node, scope: int) -> Expr:
        return None if self.on_this(node, scope) == "this" else (Op.SUPER,)

    on_parenthesized_expression = on_non_null_expression = Outliner.inner

    def on_member_expression(self, node: Node, scope: int, use: Use = "value") -> Expr:
        # By position: within `typeof a.b.c`, the grammar's fields point at the inner parts.
        written, name = node.child(0), node.child(node.child_count - 1)
        owner = self.visit(written, scope)
        if written and written.type in ("as_expression", "satisfies_expression"):
            return None  # the grammar cut a dotted type short
        return self.refer_to_member(owner, name, use, scope)

    def on_subscript_expression(self, node: Node, scope: int) -> Expr:
        container = self.field(node, "object", scope)
        self.field(node, "index", scope)
        return container and (Op.ITEM, container, "index")

    def callee(self, node: Node | None, scope: int) -> Expr:
        if node is not None and node.type == "member_expression":
            return self.on_member_expression(node, scope, "call")
        expr = self.visit(node, scope)
        if node is not None and isinstance(expr, str):
            self.refer(expr, expr, "call", node, scope)
        return expr

    def on_call_expression(self, node: Node, scope: int) -> Expr:
        function, argument_list = node.child(0), node.child_by_field_name("arguments")
        parts = self.parts(argument_list)
        if (
            function
            and parts
            and parts[0].type == "string"
            and self.text(function) in ("require", "import")
        ):
            module = self.module(parts[0], scope)
            return module if function.type != "import" else (Op.WRAP, "Promise", module)
        callee = self.callee(function, scope)
        self.field(node, "type_arguments", scope)
        for position, part in enumerate(parts if callee else ()):
            if part.type == "spread_element":
                break
            if part.type == "arrow_function":
                self.passed_as[part.id] = (callee, position)
        self._arguments[node.id] = arguments = [self.visit(part, scope) for part in parts]
        if arguments and arguments[0]:
            name = last_name(callee)
            if name == "every" and isinstance(callee, tuple):
                self.narrowed.add((scope, callee[1]))
            elif name in _EXTENDERS:
                self._store_anything(arguments[0], node, scope)
            elif _ASSERTION.match(name) or _ASSERTION.match(dotted(callee) or ""):
                self._narrow(node, scope)
        return callee and (Op.CALL, callee)

    def module(self, specifier: Node | None, scope: int) -> Expr:
        if specifier is None:
            return None
        text = mask_text(self.key(specifier))  # a URL can hold a token
        name = re.sub(r"\.[cm]?[jt]sx?$", "", text.rstrip("/").rpartition("/")[2])
        return self.refer((Op.IMPORT, text), name, "import", specifier, scope)

    def on_new_expression(self, node: Node, scope: int) -> Expr:
        constructor = self.callee(node.child_by_field_name("constructor"), scope)
        types = [
            self.visit(each, scope)
            for each in self.parts(node.child_by_field_name("type_arguments"))
        ]
        self.field(node, "arguments", scope)
        return constructor and (NEW, constructor, *types)

    @handles("jsx_self_closing_element")
    def on_jsx_opening_element(self, node: Node, scope: int) -> Expr:
        name = node.child_by_field_name("name")
        for part in node.named_children:
            if part != name:
                self.visit(part, scope)
            elif self.text(name)[:1].isupper() or part.type == "member_expression":
                self.callee(part, scope)
        return None

    def on_jsx_closing_element(self, node: Node, scope: int) -> Expr:
        return None

    def on_await_expression(self, node: Node, scope: int) -> Expr:
        awaited = self.inner(node, scope)
        return awaited and (Op.ITEM, awaited, "await")

    def on_as_expression(self, node: Node, scope: int) -> Expr:
        values = [self.visit(part, scope) for part in self.parts(node)]
        return instance(values[1]) if len(values) > 1 else values[0]  # `as const` has no type

    def on_satisfies_expression(self, node: Node, scope: int) -> Expr:
        return next(iter([self.visit(part, scope) for part in self.parts(node)]))

    def on_template_string(self, node: Node, scope: int) -> Expr:
        self.visit_children(node, scope)
        return primitive("String")

    def on_array(self, node: Node, scope: int) -> Expr:
        self.visit_children(node, scope)
        return (Op.WRAP, "Array", None)

    def on_method_definition(self, node: Node, scope: int) -> Expr:
        """In an object literal that nothing names."""
        inner = self.open_scope(node, scope)
        self.function(
            node, inner, self.key(node.child_by_field_name("name")), "method", self.modifiers(node)
        )
        return None

    def on_return_statement(self, node: Node, scope: int) -> Expr:
        value = self.inner(node, scope) if node.named_child_count else (Op.NOTHING,)
        function = next((each for each in self.scopes_around(scope) if each in self.returns), None)
        if function is not None:
            self.returns[function].append(
                value if scope == function else value and (Op.IN, scope, value)
            )
        return None

    # Tests of a value's type

    def on_ternary_expression(self, node: Node, scope: int) -> Expr:
        self.condition(node.child_by_field_name("condition"), scope)
        return (
            Op.EITHER,
            self.field(node, "consequence", scope),
            self.field(node, "alternative", scope),
        )

    def on_binary_expression(self, node: Node, scope: int) -> Expr:
        self.condition(node, scope)
        return None

    @handles("while_statement", "do_statement")
    def on_if_statement(self, node: Node, scope: int) -> Expr:
        condition = node.child_by_field_name("condition")
        for part in node.named_children:
            if part == condition:
                self.condition(part, scope)
            else:
                self.visit(part, scope)
        if re.search(r"(?i)version|platform|\btypeof \w+\.", self.text(condition)):
            self.guard(node, expects_absence=False)
        return None

    def condition(self, node: Node | None, scope: int) -> None:
        """Any call here may be a type guard, and any bare member may be a probe for a feature."""
        pending = [(node, True)] if node else []
        while pending:
            part, is_tested = pending.pop()
            if part.type not in _PASS_THROUGH:
                if part.type == "member_expression" and is_tested and self.is_javascript:
                    self.on_member_expression(part, scope, "store")
                else:
                    self.visit(part, scope)
                    if is_tested:
                        self._narrow(part, scope)
                continue
            operator = self.text(part.child_by_field_name("operator"))
            operands = self.parts(part)
            if operator in ("instanceof", "in") and len(operands) == 2:
                values = [self.visit(each, scope) for each in operands]
                self.narrowed.add((scope, values[operator == "in"]))
                continue
            tests = operator in ("&&", "||", "??", "!", "typeof") or (is_tested and not operator)
            pending += [(each, tests) for each in reversed(operands)]

    def _narrow(self, call: Node, scope: int) -> None:
        for argument in self._arguments.get(call.id, ()):
            if dotted(argument):
                self.narrowed.add((scope, argument))

    # Assignments

    @handles("augmented_assignment_expression")
    def on_assignment_expression(self, node: Node, scope: int) -> Expr:
        target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target is None or self.export_by_assignment(target, right, node, scope):
            return None
        value = (
            self.visit(right, scope)
            if node.type == "assignment_expression"
            else self.visit(right, scope) and None
        )
        if target.type == "identifier":
            self.reassigned.append((self.text(target), target, scope, value))
        elif target.type == "member_expression":
            owner = self.field(target, "object", scope)
            self._store(owner, target.child_by_field_name("property"), value, scope)
        elif target.type == "subscript_expression":
            self._store_anything(self.field(target, "object", scope), target, scope)
            self.field(target, "index", scope)
        else:
            for name in set(re.findall(r"[\w$]+", self.text(target))):
                self.reassigned.append((name, target, scope, None))
                self.refer((Op.MEMBER, None, name), name, "store", target, scope)
        return value

    def export_by_assignment(
        self, target: Node, right: Node | None, node: Node, scope: int
    ) -> bool:
        return False

    def _store(self, owner: Expr, name: Node | None, value: Expr, scope: int) -> None:
        if name and self.is_javascript and (body := self._class_of(owner, scope)):
            self.define(self.text(name), "field", name, body, value and (Op.IN, scope, value))
            return
        if isinstance(owner, tuple) and owner[0] == Op.MEMBER and owner[2] == "prototype":
            owner = owner[1]
        member = self.refer_to_member(owner, name, "store", scope)
        if self.is_javascript:
            self.narrowed.add((scope, member))

    def _store_anything(self, owner: Expr, node: Node, scope: int) -> None:
        if not self.is_javascript or not owner:
            return
        if isinstance(owner, tuple) and owner[0] == Op.MEMBER and owner[2] == "prototype":
            owner = owner[1]
        if body := self._class_of(owner, scope):
            self.open_scopes.add(body)
        else:
            self.refer((Op.MEMBER, owner, ANY_NAME), ANY_NAME, "store", node, scope)

    def _class_of(self, owner: Expr, scope: int) -> int:
        if owner not in ((Op.SELF,), (Op.SELF_TYPE,)):
            return 0
        bodies = (
            x
            for x in self.scopes_around(scope)
            if (type := self.owner_of(x)) and type.kind == "class"
        )
        return next(bodies, 0)
