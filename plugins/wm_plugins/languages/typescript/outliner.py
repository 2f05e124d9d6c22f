"""Outlines the declarations, imports and exports of TypeScript and JavaScript."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wm import Expr, Kind, Op
from wm.kit import handles
from wm_plugins.languages.typescript.expressions import ExpressionOutliner
from wm_plugins.languages.typescript.types import NOTHING, instance

if TYPE_CHECKING:
    from tree_sitter import Node

EXPORT_ALL, EXPORT_WHOLE = "**", "export="
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")


class TypeScriptOutliner(ExpressionOutliner):
    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self._is_module = False
        self._commonjs_exports = 0
        self._ambient = {0} if suffix.startswith(".d.") else set()
        self._namespaces: set[int] = set()

    def finish(self) -> None:
        self._add_reassignments()
        for number, definition in enumerate(self.definitions if self._ambient else ()):
            if definition.scope in self._ambient and definition.kind not in ("import", "export"):
                self.amend(number, traits=(*definition.traits, "exported"))
        if not self._is_module and self._commonjs_exports != max(self.source.count(b"exports"), 1):
            self.define(EXPORT_WHOLE, "export", self.root, 0)
        self.guard_marked_lines(rb"@ts-(?:ignore|expect-error)", following=1)
        self.guard_marked_lines(rb"@ts-nocheck", following=len(self.source))

    def _add_reassignments(self) -> None:
        """An untyped variable may be anything that is ever assigned to it."""
        declared = (
            {(each.scope, each.name): each for each in self.definitions} if self.reassigned else {}
        )
        for name, node, scope, value in self.reassigned:
            home = next((x for x in self.scopes_around(scope) if (x, name) in declared), None)
            if home is not None and "typed" not in declared[home, name].traits:
                self.define(name, "parameter", node, home, value and (Op.IN, scope, value))

    def _home(self, scope: int) -> int:
        """Where `var` and function declarations are hoisted to."""
        return next(
            x
            for x in self.scopes_around(scope)
            if not x or x in self.returns or x in self._namespaces
        )

    # Blocks

    @handles("for_statement", "switch_body")
    def on_statement_block(self, node: Node, scope: int) -> Expr:
        self.visit_children(node, self.open_scope(node, scope))
        return None

    def on_for_in_statement(self, node: Node, scope: int) -> Expr:
        iterated = self.field(node, "right", scope)
        is_of = self.text(node.child_by_field_name("operator")) == "of"
        element = (Op.IN, scope, (Op.ITEM, iterated, "element")) if iterated and is_of else None
        inner = self.open_scope(node, scope)
        home = self._home(scope) if self.text(node.child_by_field_name("kind")) == "var" else inner
        self.bind(node.child_by_field_name("left"), element, home, "parameter")
        self.field(node, "body", inner)
        return None

    def on_catch_clause(self, node: Node, scope: int) -> Expr:
        inner = self.open_scope(node, scope)
        self.bind(node.child_by_field_name("parameter"), None, inner, "parameter")
        self.field(node, "body", inner)
        return None

    def on_try_statement(self, node: Node, scope: int) -> Expr:
        if node.child_by_field_name("handler") and (body := node.child_by_field_name("body")):
            is_optional = re.search(r"\b(?:require|import)\(", self.text(body))
            self.guard(body, expects_absence=bool(is_optional))
        self.visit_children(node, scope)
        return None

    def on_with_statement(self, node: Node, scope: int) -> Expr:
        self.guard(node, expects_absence=True)
        self.visit_children(node, scope)
        return None

    # Declarations

    @handles("variable_declaration", "using_declaration")
    def on_lexical_declaration(self, node: Node, scope: int) -> Expr:
        home = self._home(scope) if node.type == "variable_declaration" else scope
        for declarator in self.parts(node):
            self._declarator(declarator, scope, home)
        return None

    def _declarator(self, node: Node, scope: int, home: int) -> None:
        pattern, initial = node.child_by_field_name("name"), node.child_by_field_name("value")
        annotation = node.child_by_field_name("type")
        is_plain = pattern is not None and pattern.type == "identifier"
        if is_plain and initial and initial.type in _FUNCTIONS and annotation is None:
            self.function(initial, scope, self.text(pattern), whole=node, home=home)
            return
        if is_plain and initial and initial.type == "class":
            self.type_with_members(initial, scope, "class", self.text(pattern))
            return
        declared = instance(self.visit(annotation, scope))
        if initial and initial.type == "object" and not scope and is_plain and annotation is None:
            value = self._object(initial, scope, self.text(pattern))
        else:
            value = self.visit(initial, scope) if initial else NOTHING
        is_import = is_plain and isinstance(value, tuple) and value[0] == Op.IMPORT
        value = declared if annotation else value
        if home != scope:
            value = value and (Op.IN, scope, value)
        signature = self.signature(node, initial) if annotation and not scope else ""
        traits = ("typed",) if annotation else ()
        self.bind(pattern, value, home, "import" if is_import else "variable", traits, signature)

    def _object(self, node: Node, scope: int, name: str) -> Expr:
        """An object at the top of a file is often an API, so its properties are definitions."""
        body = self.open_scope(node, scope)
        number = self.define(
            name, "interface", node, self.open_scope(node, scope), traits=("object",), body=body
        )
        for part in self.parts(node):
            key = self.key(part.child_by_field_name("key") or part.child_by_field_name("name"))
            value = part.child_by_field_name("value")
            if part.type == "shorthand_property_identifier":
                self.define(self.text(part), "export", part, body, (Op.IN, scope, self.text(part)))
            elif key and part.type == "method_definition":
                traits = self.modifiers(part)
                self.function(
                    part,
                    body,
                    key,
                    "method",
                    (*traits, "property") if {"get", "set"} & {*traits} else traits,
                )
            elif key and value and value.type in _FUNCTIONS:
                self.function(value, body, key, "method", whole=part)
            elif key and key != "__proto__":
                self.define(key, "field", part, body, self.visit(value, body))
            else:
                self.open_scopes.add(body)
                self.visit(part, body)
        if not node.named_child_count:
            self.open_scopes.add(body)
        return (Op.INSTANCE, (Op.DEFINITION, number))

    @handles("generator_function_declaration", "function_signature")
    def on_function_declaration(self, node: Node, scope: int) -> Expr:
        name = self.text(node.child_by_field_name("name"))
        return (
            Op.DEFINITION,
            self.function(
                node, scope, name, home=self._home(scope) if self.is_javascript else scope
            ),
        )

    @handles("abstract_class_declaration")
    def on_class_declaration(self, node: Node, scope: int) -> Expr:
        return self.type_with_members(node, scope, "class")

    def on_class(self, node: Node, scope: int) -> Expr:
        return self.type_with_members(node, self.open_scope(node, scope), "class")

    def on_interface_declaration(self, node: Node, scope: int) -> Expr:
        return self.type_with_members(node, scope, "interface")

    def type_with_members(self, node: Node, scope: int, kind: Kind, name: str = "") -> Expr:
        header = self.header(node, scope)
        bases: list[Expr] = []
        for part in node.named_children:
            if part.type == "extends_type_clause":
                bases += [self.visit(base, header) for base in self.parts(part)]
            elif part.type == "class_heritage":
                bases += self._heritage(part, header)
            elif part.type == "decorator":
                self.visit_children(part, scope)
                bases += [None] if self.is_javascript else []
        block = node.child_by_field_name("body")
        body = self.open_scope(node, header)
        name = name or self.text(node.child_by_field_name("name"))
        signature = self.signature(node, block)
        number = self.define(
            name, kind, node, scope, None, signature, body=body, bases=tuple(bases)
        )
        self.members(block, body, is_class=kind == "class")
        return (Op.DEFINITION, number)

    def _heritage(self, heritage: Node, scope: int) -> list[Expr]:
        bases = []
        for clause in self.parts(heritage):
            if clause.type == "implements_clause":
                self.visit_children(clause, scope)
                continue
            written = (
                clause.child_by_field_name("value") if clause.type == "extends_clause" else clause
            )
            base = self.applied(
                self.visit(written, scope), clause.child_by_field_name("type_arguments"), scope
            )
            is_named = written is not None and written.type in ("identifier", "member_expression")
            bases.append(base if is_named else None)  # a mixin's result is more than it declares
        return bases

    def on_enum_declaration(self, node: Node, scope: int) -> Expr:
        block, body = node.child_by_field_name("body"), self.open_scope(node, scope)
        name = self.text(node.child_by_field_name("name"))
        self.define(name, "enum", node, scope, None, self.signature(node, block), body=body)
        for member in self.parts(block):
            self.define(
                self.key(member.child_by_field_name("name") or member), "field", member, body
            )
            self.field(member, "value", body)
        return None

    def on_type_alias_declaration(self, node: Node, scope: int) -> Expr:
        body = self.open_scope(node, scope)
        name, written = (
            self.text(node.child_by_field_name("name")),
            node.child_by_field_name("value"),
        )
        number = self.define(name, "type", node, scope, None, self.signature(node), body=body)
        self.type_parameters(node, body)
        self.amend(number, value=self.visit(written, body))
        return None

    @handles("module")
    def on_internal_module(self, node: Node, scope: int) -> Expr:
        written, block = node.child_by_field_name("name"), node.child_by_field_name("body")
        is_quoted = written is not None and written.type == "string"
        names = [f'"{self.key(written)}"'] if is_quoted else self.text(written).split(".")
        if self.source.startswith(b"  global {", node.start_byte):
            names, is_quoted = ['"global"'], True
        self._namespace(names, node, block, scope, is_ambient=is_quoted or scope in self._ambient)
        return None

    def on_ambient_declaration(self, node: Node, scope: int) -> Expr:
        first = len(self.scopes)
        for part in self.parts(node):
            if part.type == "statement_block":
                self._namespace(['"global"'], node, part, scope, is_ambient=True)
            else:
                self.visit(part, scope)
        self._ambient.update(x for x in range(first, len(self.scopes)) if x in self._namespaces)
        return None

    def _namespace(
        self, names: list[str], node: Node, block: Node | None, scope: int, *, is_ambient: bool
    ) -> None:
        for depth, name in enumerate(names):
            body = self.open_scope(node, scope)
            traits = ("exported",) if depth else ()
            self.define(
                name, "namespace", node, scope, None, self.signature(node, block), traits, body=body
            )
            self._namespaces.add(body)
            self.this[body] = None
            self._ambient.update([body] if is_ambient else [])
            scope = body
        if block is None:
            self.open_scopes.add(scope)
        else:
            self.visit_children(block, scope)

    # Imports and exports

    def on_import_statement(self, node: Node, scope: int) -> Expr:
        self._is_module = self._is_module or not (self.is_javascript and b"exports" in self.source)
        module = self.module(node.child_by_field_name("source"), scope)
        clauses = [part for part in node.named_children if part.type.startswith("import_")]
        for part in (
            x for clause in clauses if clause.type != "import_attribute" for x in self.parts(clause)
        ):
            if part.type == "named_imports":
                self._specifiers(part, module, "import", scope)
            elif part.type == "namespace_import":
                self.define(self.text(part.named_children[0]), "import", part, scope, module)
            elif part.type == "identifier" and module:
                default = self.refer(
                    (Op.MEMBER, module, "default"), "default", "import", part, scope
                )
                self.define(self.text(part), "import", part, scope, default)
            elif part.type == "identifier":
                required = self.module(clauses[0].child_by_field_name("source"), scope)
                self.define(self.text(part), "import", part, scope, required)
        return None

    def on_import_alias(self, node: Node, scope: int) -> Expr:
        name, *_, target = self.parts(node)
        self.define(self.text(name), "import", node, scope, self.visit(target, scope))
        return None

    def _specifiers(self, clause: Node, module: Expr, kind: Kind, scope: int) -> None:
        for specifier in self.parts(clause):
            name = self.key(specifier.child_by_field_name("name"))
            value = (Op.MEMBER, module, name) if module else name
            if module:
                self.refer(value, name, "import", specifier, scope)
            self.define(
                self.key(specifier.child_by_field_name("alias")) or name,
                kind,
                specifier,
                scope,
                value,
            )

    def on_export_statement(self, node: Node, scope: int) -> Expr:
        self._is_module = True
        words = {child.type for child in node.children}
        module = self.module(node.child_by_field_name("source"), scope)
        parts = [part for part in self.parts(node) if part.type != "decorator"]
        if declaration := node.child_by_field_name("declaration"):
            self._export_declaration(declaration, scope, is_default="default" in words)
        elif "default" in words or "=" in words:
            self._export_value(
                "default" if "default" in words else EXPORT_WHOLE, parts[-1], node, scope
            )
        elif "export_clause" in words:
            self._specifiers(parts[0], module, "export", scope)
        elif "namespace_export" in words:
            self.define(self.key(parts[0].named_children[0]), "export", node, scope, module)
        elif module:
            self.define(EXPORT_ALL, "wildcard", node, scope, module)
        return None

    def _export_declaration(self, declaration: Node, scope: int, *, is_default: bool) -> None:
        first = len(self.definitions)
        self.visit(declaration, scope)
        for number in range(first, len(self.definitions)):
            definition = self.definitions[number]
            if definition.scope != scope or not definition.name:
                continue
            if is_default:
                self.define("default", "export", declaration, scope, definition.name)
            else:
                self.amend(number, traits=(*definition.traits, "exported"))

    def _export_value(self, name: str, value: Node | None, node: Node, scope: int) -> None:
        if value is not None and value.type in _FUNCTIONS and name not in ("default", EXPORT_WHOLE):
            self.function(value, scope, name, traits=("exported",), whole=node, home=0)
            return
        is_object = value is not None and value.type == "object" and not scope
        exported = (
            self._object(value, scope, "") if value and is_object else self.visit(value, scope)
        )
        home = scope if scope in self._namespaces else 0
        self.define(
            name,
            "export",
            node,
            home,
            exported if home == scope else exported and (Op.IN, scope, exported),
        )

    def export_by_assignment(
        self, target: Node, right: Node | None, node: Node, scope: int
    ) -> bool:
        if not self.source.startswith((b"module.exports", b"exports."), target.start_byte):
            return False
        written = re.fullmatch(r"(?:module\.)?exports(?:\.([\w$]+))?", self.text(target))
        if written:
            self._commonjs_exports += 1
            self._export_value(written[1] or EXPORT_WHOLE, right, node, scope)
        return bool(written)
