"""Outlines TypeScript's types, and the functions and members that types and values share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wm import Expr, Kind, Op, last_name
from wm.kit import Outliner, grammar, handles
from wm_plugins.languages.typescript.repairs import repair

if TYPE_CHECKING:
    from tree_sitter import Language, Node

NOTHING = (Op.NOTHING,)
GLOBAL = "global"
"""(GLOBAL, name): a type of the standard library, whatever this file calls that name."""
NAMESPACE = "namespace"
"""(NAMESPACE, name): the start of a dotted type, which no type of that name shadows."""
CALLBACK = "callback"
"""(CALLBACK, callee, argument, parameter): a parameter of a function that is passed to another."""
CALL_SIGNATURE, CONSTRUCT_SIGNATURE = "()", "new()"
JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")

_PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean", "bigint": "BigInt"}
# Their members are among their argument's.
_SAME_MEMBERS = {"Partial", "Required", "Readonly", "NonNullable", "Pick", "Omit", "NoInfer"}
_MODIFIERS = {"static", "get", "set", "async", "*", "readonly", "abstract", "override_modifier"}


def primitive(name: str) -> Expr:
    return (Op.INSTANCE, (GLOBAL, name))


def instance(type: Expr) -> Expr:
    return type if type is None or type == NOTHING else (Op.INSTANCE, type)


class TypeOutliner(Outliner):
    names = ("identifier", "shorthand_property_identifier")
    leaves = (
        "comment",
        "string",
        "number",
        "regex",
        "jsx_text",
        "true",
        "false",
        "property_identifier",
    )

    def __init__(self, text: str, suffix: str) -> None:
        self.is_javascript = suffix in JAVASCRIPT
        super().__init__(text, suffix)
        self.this: dict[int, Expr] = {0: None}
        """By scope, where `this` changes its meaning."""
        self.returns: dict[int, list[Expr]] = {}
        """By a function's scope."""
        self.passed_as: dict[int, tuple[Expr, int]] = {}
        """By node id: the callee that an argument goes to, and its position."""

    def choose_grammar(self) -> Language:
        return grammar(
            "javascript" if self.is_javascript else "tsx" if self.suffix == ".tsx" else "typescript"
        )

    def repaired(self) -> bytes:
        return (
            self.source
            if self.is_javascript
            else repair(self.source, has_jsx=self.suffix == ".tsx")
        )

    def bind(
        self,
        pattern: Node | None,
        value: Expr,
        scope: int,
        kind: Kind,
        traits: tuple[str, ...] = (),
        signature: str = "",
    ) -> None:
        """Define every name in a pattern."""
        if pattern is None:
            return
        match pattern.type:
            case "identifier" | "shorthand_property_identifier_pattern":
                self.define(self.text(pattern), kind, pattern, scope, value, signature, traits)
            case "object_pattern":
                for part in self.parts(pattern):
                    self._bind_property(part, value, scope, kind, traits)
            case "array_pattern" | "rest_pattern":
                for part in self.parts(pattern):
                    self.bind(part, None, scope, kind, traits)
            case "assignment_pattern" | "object_assignment_pattern":
                self.field(pattern, "right", scope)
                self.bind(pattern.child_by_field_name("left"), None, scope, kind, traits)

    def _bind_property(
        self, part: Node, owner: Expr, scope: int, kind: Kind, traits: tuple[str, ...]
    ) -> None:
        key, target = part, part
        if part.type == "pair_pattern":
            key, target = part.named_children[0], part.named_children[-1]
        value = None
        if key.type in ("property_identifier", "shorthand_property_identifier_pattern"):
            is_import = isinstance(owner, tuple) and owner[0] == Op.IMPORT
            kind = "import" if is_import and target.child_count == 0 else kind
            value = self.refer_to_member(owner, key, "import" if is_import else "value", scope)
        self.bind(target, value, scope, kind, traits)

    def key(self, node: Node | None) -> str:
        """A member's or module's name, without quotes; empty if computed."""
        if node is None:
            return ""
        if node.type == "computed_property_name":
            inner = node.named_children[0]
            return self.key(inner) if inner.type == "string" else ""
        return self.text(node)[1:-1] if node.type == "string" else self.text(node)

    # Types

    def on_type_identifier(self, node: Node, scope: int) -> Expr:
        return self.text(node)

    @handles("nested_identifier")
    def on_nested_type_identifier(self, node: Node, scope: int) -> Expr:
        owner, name = node.named_children[0], node.named_children[-1]
        start = self.visit(owner, scope)
        start = (
            (NAMESPACE, start)
            if isinstance(start, str) and node.type != "nested_identifier"
            else start
        )
        return self.refer_to_member(start, name, "type", scope)

    on_type_annotation = on_parenthesized_type = on_readonly_type = Outliner.inner
    on_constraint = on_default_type = Outliner.inner

    def on_type_query(self, node: Node, scope: int) -> Expr:
        value = self.inner(node, scope)
        return value and ("typeof", value)

    def on_predefined_type(self, node: Node, scope: int) -> Expr:
        name = self.text(node)
        return (
            NOTHING
            if name == "void"
            else primitive(_PRIMITIVES[name])
            if name in _PRIMITIVES
            else None
        )

    on_literal_type = Outliner.inner

    @handles("undefined")
    def on_null(self, node: Node, scope: int) -> Expr:
        return NOTHING

    def on_string(self, node: Node, scope: int) -> Expr:
        return primitive("String")

    def on_this_type(self, node: Node, scope: int) -> Expr:
        return (Op.SELF,)

    def on_array_type(self, node: Node, scope: int) -> Expr:
        return (Op.WRAP, "Array", instance(self.inner(node, scope)))

    @handles("intersection_type")
    def on_union_type(self, node: Node, scope: int) -> Expr:
        options, pending = [], [node]
        while pending:  # a union of thousands nests as deep
            part = pending.pop()
            if part.type == node.type:
                pending += self.parts(part)
            else:
                options.append(self.visit(part, scope))
        return (Op.EITHER, *dict.fromkeys(options))

    def on_generic_type(self, node: Node, scope: int) -> Expr:
        generic = self.field(node, "name", scope)
        return self.applied(generic, node.child_by_field_name("type_arguments"), scope)

    def applied(self, generic: Expr, arguments: Node | None, scope: int) -> Expr:
        types = [self.visit(each, scope) for each in self.parts(arguments)]
        if not generic or not types:
            return generic
        if generic in _SAME_MEMBERS:
            return types[0]
        if generic in ("Promise", "Array", "ReadonlyArray"):
            return (Op.WRAP, last_name(generic).removeprefix("Readonly"), instance(types[0]))
        return (Op.APPLY, generic, *types)

    def on_infer_type(self, node: Node, scope: int) -> Expr:
        self.define(self.text(node.named_children[0]), "type_parameter", node, scope)
        return None

    def on_conditional_type(self, node: Node, scope: int) -> Expr:
        self.visit_children(node, self.open_scope(node, scope))
        return None

    def on_object_type(self, node: Node, scope: int) -> Expr:
        body = self.open_scope(node, scope)
        number = self.define("", "interface", node, scope, body=body)
        self.members(node, body)
        if not node.named_child_count:
            self.open_scopes.add(body)
        return (Op.DEFINITION, number)

    def type_parameters(self, node: Node, scope: int) -> None:
        for parameter in self.parts(node.child_by_field_name("type_parameters")):
            bound = self.field(parameter, "constraint", scope)
            self.field(parameter, "value", scope)
            self.define(
                self.text(parameter.child_by_field_name("name")),
                "type_parameter",
                parameter,
                scope,
                bound,
            )

    def header(self, node: Node, scope: int) -> int:
        if node.child_by_field_name("type_parameters") is None:
            return scope
        header = self.open_scope(node, scope)
        self.type_parameters(node, header)
        return header

    # Functions

    @handles("function_type", "arrow_function", "generator_function")
    def on_function_expression(self, node: Node, scope: int) -> Expr:
        return (Op.DEFINITION, self.function(node, scope, ""))

    def on_constructor_type(self, node: Node, scope: int) -> Expr:
        self.function(node, scope, "")
        return None

    def function(
        self,
        node: Node,
        scope: int,
        name: str,
        kind: Kind = "function",
        traits: tuple[str, ...] = (),
        *,
        this: Expr = None,
        whole: Node | None = None,
        home: int | None = None,
    ) -> int:
        """`whole` is the declaration that names a function expression, `home` the name's scope."""
        body = self.open_scope(node, scope)
        self.returns[body] = returns = []
        if node.type != "arrow_function" or this:
            self.this[body] = this
        if node.type in ("function_expression", "generator_function"):
            self.bind(node.child_by_field_name("name"), None, body, "parameter")
        self.type_parameters(node, body)
        self._parameters(node, body, scope)
        declared = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        value = instance(self.visit(declared, body))
        block = node.child_by_field_name("body")
        if block and block.type == "statement_block":
            self.visit_children(block, body)
        elif block:
            returns.append(self.visit(block, body))
        if declared is None:
            value = (Op.EITHER, *dict.fromkeys(returns)) if returns else None
            if "async" in traits or self.source.startswith(b"async", node.start_byte):
                value = (Op.WRAP, "Promise", value and (Op.ITEM, value, "await"))
            if "generator" in node.type or "*" in traits:
                value = None
        elif "predicate" in declared.type or "asserts" in declared.type:
            traits += ("predicate",)
        is_listed = name or kind == "method"
        signature = self.signature(whole or node, block).removesuffix(" =>") if is_listed else ""
        return self.define(
            name,
            kind,
            whole or node,
            scope if home is None else home,
            value,
            signature,
            traits,
            body=body,
        )

    def _parameters(self, function: Node, body: int, outer: int) -> None:
        only = function.child_by_field_name("parameter")
        listed = [only] if only else self.parts(function.child_by_field_name("parameters"))
        passed, position = self.passed_as.get(function.id), 0
        for parameter in listed:
            given = (Op.IN, outer, (CALLBACK, *passed, position)) if passed else None
            if not parameter.type.endswith("_parameter"):
                self.bind(parameter, given, body, "parameter")
            elif (pattern := parameter.child_by_field_name("pattern")) and pattern.type == "this":
                type = instance(self.field(parameter, "type", body))
                self.this[body] = type and (Op.IN, body, type)
                continue
            elif pattern:
                self._parameter(parameter, pattern, given, position, (body, outer))
            position += 1

    def _parameter(
        self, parameter: Node, pattern: Node, given: Expr, position: int, scopes: tuple[int, int]
    ) -> None:
        body, outer = scopes
        annotation = parameter.child_by_field_name("type")
        value = instance(self.visit(annotation, body)) if annotation else given
        self.field(parameter, "value", body)
        self.bind(
            pattern,
            value,
            body,
            "parameter",
            (str(position),) if pattern.type == "identifier" else (),
        )
        if parameter.start_byte != pattern.start_byte and (traits := self.modifiers(parameter)):
            signature = self.signature(parameter, parameter.child_by_field_name("value"))
            self.bind(pattern, value and (Op.IN, body, value), outer, "field", traits, signature)

    def modifiers(self, node: Node) -> tuple[str, ...]:
        traits = []
        for child in node.children:
            if child.type == "accessibility_modifier":
                traits.append(self.text(child))
            elif child.type in _MODIFIERS:
                traits.append(child.type)
        return tuple(traits)

    # Members

    def members(self, container: Node | None, body: int, *, is_class: bool = False) -> None:
        for member in self.parts(container):
            kind = member.type
            if kind in ("call_signature", "construct_signature"):
                number = self.function(member, body, "", "method")
                name = CALL_SIGNATURE if kind == "call_signature" else CONSTRUCT_SIGNATURE
                self.define(name, "export", member, body, (Op.DEFINITION, number))
            elif kind == "index_signature":
                if self.text(member.child_by_field_name("index_type")) not in ("number", "symbol"):
                    self.open_scopes.add(body)
                self.visit_children(member, self.open_scope(member, body))
            elif "method" in kind or kind.endswith(("field_definition", "property_signature")):
                self._member(member, body, is_class)
            else:
                inner = self.open_scope(member, body)
                self.this[inner] = None
                self.visit(member, inner)

    def _member(self, member: Node, body: int, is_class: bool) -> None:
        key = member.child_by_field_name("name") or member.child_by_field_name("property")
        name, traits = self.key(key), self.modifiers(member)
        if key and not name:
            # A symbol adds no name, but a constant that holds a string does.
            self.visit_children(key, body)
            if self.is_javascript and not self.text(key).startswith("[Symbol."):
                self.open_scopes.add(body)
        this: Expr = None
        if is_class:
            this = (Op.SELF_TYPE,) if "static" in traits else (Op.SELF,)
        if "method" in member.type:
            if "get" in traits or "set" in traits:
                traits += ("property",)
            self.function(member, body, name, "method", traits, this=this)
            return
        declared, initial = member.child_by_field_name("type"), member.child_by_field_name("value")
        if initial and initial.type == "arrow_function" and declared is None:
            self.function(initial, body, name, "method", traits, this=this, whole=member)
            return
        value = instance(self.visit(declared, body))
        if initial:
            inner = self.open_scope(initial, body)
            self.this[inner] = this
            assigned = self.visit(initial, inner)
            value = value if declared else assigned and (Op.IN, inner, assigned)
        self.define(name, "field", member, body, value, self.signature(member, initial), traits)

    def on_mapped_type_clause(self, node: Node, scope: int) -> Expr:
        self.define(self.text(node.child_by_field_name("name")), "type_parameter", node, scope)
        self.field(node, "type", scope)
        return None
