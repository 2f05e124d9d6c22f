"""Solidity's declarations: imports, contracts, their members and local variables."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Final

from wm import Expr, Kind, Op
from wm.kit import handles
from wm_plugins.languages.solidity.expressions import BASES, ExpressionOutliner, instance

if TYPE_CHECKING:
    from tree_sitter import Node

USING: Final = "using"
"""The name of a definition for `using ... for`. Its value is (USING, type, *what it attaches)."""
ANY_TYPE: Final = "*"
LEGACY: Final = "pragma"
"""The name of a definition that marks a file as written for a compiler before 0.5."""

_LEGACY_PRAGMA = re.compile(rb"pragma\s+solidity[\s^~=>v]*0\.[1-4]\.[\d\s]*(?:;|<\s*0\.5)")
_DECLARES = re.compile(
    r"\b(?:pragma|import|contract|interface|library|function|struct|enum|error|event|constant)\b"
)
_PARAMETERS = ("parameter", "event_parameter", "error_parameter")


class SolidityOutliner(ExpressionOutliner):
    def __init__(self, text: str, suffix: str) -> None:
        # Statements on their own, as a correction quotes them, parse only in a function.
        is_fragment = "(" in text and not _DECLARES.search(text)
        body = text.rstrip().removesuffix(";")
        end = "" if body.endswith("}") else ";"
        super().__init__(f"function _() {{ {body}{end}\n}}" if is_fragment else text, suffix)
        if is_fragment:
            self.open_scopes.add(0)

    def finish(self) -> None:
        if _LEGACY_PRAGMA.search(self.source):
            self.define(LEGACY, "extension", self.root, 0)

    def _name(self, node: Node) -> str:
        return self.text(node.child_by_field_name("name"))

    def on_import_directive(self, node: Node, scope: int) -> Expr:
        path = self.text(node.child_by_field_name("source"))[1:-1]
        stem = path.rpartition("/")[2].partition(".")[0]
        module = self.refer((Op.IMPORT, path), stem, "import", node, 0)
        imported: list[tuple[str, Expr]] = []
        for position, child in enumerate(node.children):
            field = node.field_name_for_child(position)
            if field == "import_name":
                imported.append(
                    (self.text(child), self.refer_to_member(module, child, "import", 0))
                )
            elif field == "alias":
                imported[-1:] = [(self.text(child), imported[-1][1] if imported else module)]
        for name, value in imported:
            self.define(name, "import", node, 0, value)
        if not imported:
            self.define("*", "wildcard", node, 0, module)
        return None

    def on_using_directive(self, node: Node, scope: int) -> Expr:
        attached: list[Expr] = []
        for part in self.parts(node):
            if part.type == "type_alias":
                attached.append(self.path(part, scope, "type"))
            elif part.type == "using_alias":
                attached += [self.path(x, scope, "value") for x in self.parts(part)[:1]]
        target = node.child_by_field_name("source")
        type = ANY_TYPE if self.text(target) == ANY_TYPE else self.visit(target, scope)
        traits = ("global",) if any(x.type == "global" for x in node.children) else ()
        self.define(USING, "extension", node, scope, (USING, type, *attached), traits=traits)
        return None

    # Types

    @handles("interface_declaration", "library_declaration")
    def on_contract_declaration(self, node: Node, scope: int) -> Expr:
        bases = [x for x in node.named_children if x.type == "inheritance_specifier"]
        members, body = node.child_by_field_name("body"), self.open_scope(node, scope)
        self.define(
            self._name(node),
            "interface" if node.type == "interface_declaration" else "class",
            node,
            scope,
            signature=self.signature(node, members),
            traits=("contract",),
            body=body,
            bases=tuple(self.field(base, "ancestor", scope) for base in bases),
        )
        for argument in (x for base in bases for x in self.parts(base)[1:]):
            self.visit(argument, body)
        self.visit(members, body)
        return None

    def on_struct_declaration(self, node: Node, scope: int) -> Expr:
        fields, body = self.parts(node.child_by_field_name("body")), self.open_scope(node, scope)
        name, keywords = self._name(node), tuple(map(self._name, fields))
        number = self.define(name, "class", node, scope, None, f"struct {name}", body=body)
        self.amend(number, traits=("struct",), keywords=keywords)
        for field in fields:
            value = instance(self.field(field, "type", scope))
            self.define(self._name(field), "field", field, body, value, self.signature(field))
        return None

    def on_enum_declaration(self, node: Node, scope: int) -> Expr:
        name, body = self._name(node), self.open_scope(node, scope)
        number = self.define(name, "enum", node, scope, None, f"enum {name}", body=body)
        for value in self.parts(node.child_by_field_name("body")):
            self.define(self.text(value), "field", value, body, instance((Op.DEFINITION, number)))
        return None

    def on_user_defined_type_definition(self, node: Node, scope: int) -> Expr:
        name, body = self._name(node), self.open_scope(node, scope)
        number = self.define(name, "class", node, scope, None, self.signature(node), body=body)
        underlying = next((x for x in self.parts(node) if x.type == "primitive_type"), None)
        results = {"wrap": instance((Op.DEFINITION, number)), "unwrap": self.visit(underlying, 0)}
        for function, result in results.items():
            value = (Op.WRAP, "function", result)
            self.define(function, "field", node, body, value, f"{name}.{function}(value)")
        return None

    # Members

    @handles("constant_variable_declaration")
    def on_state_variable_declaration(self, node: Node, scope: int) -> Expr:
        value, given = instance(self.field(node, "type", scope)), node.child_by_field_name("value")
        self.visit(given, scope)
        visibility = self._qualifiers(node, scope, scope) or "internal"
        kind: Kind = "field" if scope else "variable"
        signature = self.signature(node, given)
        self.define(self._name(node), kind, node, scope, value, signature, (visibility,))
        return None

    @handles("modifier_definition", "constructor_definition", "fallback_receive_definition")
    def on_function_definition(self, node: Node, scope: int) -> Expr:
        body, block = self.open_scope(node, scope), node.child_by_field_name("body")
        parameters = self._parameters(node, body)
        results = [*self._parameters(node.child_by_field_name("return_type"), body).values()]
        visibility = self._qualifiers(node, scope, body) or "public"
        self.define(
            self._name(node) or self.text(node.child(0)),
            "method" if scope else "function",
            node,
            scope,
            results[0] if len(results) == 1 else None,
            self.signature(node, block),
            ("internal" if node.type == "modifier_definition" else visibility,),
            body=body,
            keywords=tuple(filter(None, map(self._name, parameters))),
        )
        self.visit(block, body)
        return None

    @handles("error_declaration")
    def on_event_definition(self, node: Node, scope: int) -> Expr:
        body = self.open_scope(node, scope)
        keywords = tuple(filter(None, map(self._name, self._parameters(node, body))))
        name, signature = self._name(node), self.signature(node)
        self.define(name, "function", node, scope, None, signature, body=body, keywords=keywords)
        return None

    def _parameters(self, node: Node | None, scope: int) -> dict[Node, Expr]:
        return {x: self._local(x, scope) for x in self.parts(node) if x.type in _PARAMETERS}

    def _qualifiers(self, node: Node, scope: int, body: int) -> str:
        """Visits a member's modifiers and `override`, and returns its visibility."""
        visibility = ""
        for part in node.named_children:
            if part.type == "visibility":
                visibility = self.text(part)
            elif part.type == "override_specifier":
                self.visit_children(part, scope)
                self.refer_to_member((BASES,), node.child_by_field_name("name"), "value", scope)
            elif part.type == "modifier_invocation" and self.text(part) != "constant":
                self.path(part, body, "call")
                for argument in part.named_children:
                    if argument.type == "call_argument":
                        self.visit(argument, body)
        return visibility

    # Statements

    @handles("function_body", "for_statement")
    def on_block_statement(self, node: Node, scope: int) -> Expr:
        for child in node.named_children:
            statement = child.named_child(0) if child.type == "statement" else child
            if statement and statement.type == "variable_declaration_statement":
                scope = self._declare(statement, scope)
            else:
                self.visit(child, scope)
        return None

    def on_variable_declaration_statement(self, node: Node, scope: int) -> Expr:
        self._declare(node, scope)
        return None

    def _declare(self, node: Node, scope: int) -> int:
        """A variable is visible only after its declaration, which so opens a scope."""
        self.field(node, "value", scope)
        inner = self.open_scope(node, scope)
        for part in self.parts(node)[:1]:
            for each in self.parts(part) if part.type == "variable_declaration_tuple" else [part]:
                if each.type == "identifier":
                    self.define(self.text(each), "variable", each, inner)
                else:
                    self._local(each, inner, "variable")
        return inner

    @handles("catch_clause")
    def on_try_statement(self, node: Node, scope: int) -> Expr:
        self.field(node, "attempt", scope)
        inner = self.open_scope(node, scope)
        self._parameters(node, inner)
        self.field(node, "body", inner)
        for clause in node.named_children:
            if clause.type == "catch_clause":
                self.visit(clause, scope)
        return None

    def _local(self, node: Node, scope: int, kind: Kind = "parameter") -> Expr:
        value = instance(self.field(node, "type", scope))
        if name := self._name(node):
            self.define(name, kind, node, scope, value)
        return value
