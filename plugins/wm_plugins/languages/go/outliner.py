"""Go's declarations: the package, imports, types, functions and methods."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Final

from wm import Expr, Kind, Op, last_name
from wm.kit import handles
from wm_plugins.languages.go.expressions import instance
from wm_plugins.languages.go.statements import StatementOutliner

if TYPE_CHECKING:
    from tree_sitter import Node

PACKAGE: Final = "package"
"""The name of a file's first definition, whose signature is the name of its package."""
TYPE_ARGUMENT: Final = "type argument"
"""(TYPE_ARGUMENT, type, position): what a method's receiver calls a parameter of its type."""

_DECLARATIONS = ("var_declaration", "const_declaration", "type_declaration")
_OTHERS_AT_THE_TOP = ("import_declaration", "function_declaration", "method_declaration")
_CONSTRAINT = re.compile(r"(?m)^//(?:go:build| \+build) (.*)")
# These have standard libraries of their own.
_OTHER_COMPILERS = {"gccgo", "gopherjs", "tamago", "tinygo", "zos"}
# The grammar takes only a type after `new(`, though any expression is valid there.
_NEW_OF_A_VALUE = re.compile(
    rb"\bnew\((?![\w.*]+\)|[*(<-]*(?:\[|(?:struct|map|func|chan|interface)\b))"
)


def likely_name(path: str) -> str:
    """What a package is called, by convention: `yaml` for both `go-yaml/v3` and `yaml.v3`."""
    last = re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2]
    return re.sub(r"^go-|[-.]go$|\W", "", last)


def _required_tags(header: str) -> set[str]:
    """The build tags that a file is surely never built without."""
    constraint = _CONSTRAINT.search(header)
    if constraint is None:
        return set()
    outside = re.sub(r"\([^()]*\)", "", constraint[1])
    return set() if "||" in outside else {term.strip() for term in outside.split("&&")}


class GoOutliner(StatementOutliner):
    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self._method_sets: dict[str, int] = {}

    def repaired(self) -> bytes:
        source = _NEW_OF_A_VALUE.sub(b"NEW(", self.source)
        return source if source.endswith(b"\n") else source + b"\n"

    def on_source_file(self, node: Node, scope: int) -> Expr:
        for child in self.parts(node):
            if child.type == "package_clause":
                self._package(child)
            elif child.type in _DECLARATIONS:
                self.statement(child, 0)
            elif child.type in _OTHERS_AT_THE_TOP:
                self.visit(child, 0)
            else:
                # The grammar allows statements here: a fragment, or a misplaced brace.
                self.open_scopes.add(0)
                self.visit(child, 0)
        return None

    def _package(self, node: Node) -> None:
        header = self.source[: node.start_byte].decode(errors="replace")
        tags = _required_tags(header)
        if not tags.isdisjoint(_OTHER_COMPILERS):
            self.guard(self.root, expects_absence=True)
        elif "ignore" in tags:
            self.guard(self.root, expects_absence=False)
        traits = {
            **{tag: tag.startswith("go1.") for tag in sorted(tags)},
            "ignored": "ignore" in tags,
            "generated": "DO NOT EDIT" in header,
            "generates": b"//go:generate " in self.source,
        }
        name = "".join(map(self.text, self.parts(node)))
        present = tuple(trait for trait, is_present in traits.items() if is_present)
        self.define(PACKAGE, "extension", node, 0, None, name, present)

    def on_import_spec(self, node: Node, scope: int) -> Expr:
        path = self.text(node.child_by_field_name("path"))[1:-1]
        alias = self.text(node.child_by_field_name("name"))
        name = alias or likely_name(path)
        module = self.refer((Op.IMPORT, path), name, "import", node, 0)
        if alias == ".":
            self.define("*", "wildcard", node, 0, module)
        elif alias != "_":
            traits = () if alias else ("unnamed",)
            self.define(name, "import", node, 0, module, f"import {self.signature(node)}", traits)
        return None

    # Types

    def declare_type(self, node: Node, scope: int) -> int:
        name, type = self.text(node.child_by_field_name("name")), node.child_by_field_name("type")
        if scope:
            scope = self.open_scope(node, scope)
            self.blocks[-1].add(name)
        self.blocks.append(set())
        header = scope
        if parameters := node.child_by_field_name("type_parameters"):
            header = self.open_scope(node, scope)
            self._type_parameters(parameters, header)
        if type and type.type in ("struct_type", "interface_type") and node.type == "type_spec":
            signature = f"type {self.signature(node, type)} {type.type.removesuffix('_type')}"
            self._structure(name, type, node, scope, header, signature)
        else:
            value, signature = self.visit(type, header), f"type {self.signature(node)}"
            kind: Kind = "type" if node.type == "type_alias" else "class"
            body = header if header != scope else 0
            self.define(name, kind, node, scope, value, signature, ("derived",), body=body)
            if kind == "type" and isinstance(value, str) and not scope:
                # Methods may be declared on the alias.
                self.define(value, "extension", node, 0, name)
        self.blocks.pop()
        return scope

    def _type_parameters(self, node: Node, scope: int) -> None:
        declarations = self.parts(node)
        self.blocks[-1].update(self.text(x) for each in declarations for x in self.names_in(each))
        for declaration in declarations:
            constraint = self.field(declaration, "type", scope)
            for name in self.names_in(declaration):
                self.define(self.text(name), "type_parameter", name, scope, constraint)

    @handles("interface_type")
    def on_struct_type(self, node: Node, scope: int) -> Expr:
        return (Op.DEFINITION, self._structure("", node, node, scope, scope, ""))

    def _structure(
        self, name: str, type: Node, node: Node, scope: int, header: int, signature: str
    ) -> int:
        body = self.open_scope(type, header)
        kind: Kind = "class" if type.type == "struct_type" else "interface"
        number = self.define(name, kind, node, scope, None, signature, body=body)
        if kind == "class":
            fields = (field for each in self.parts(type) for field in self.parts(each))
            bases = [base for field in fields for base in self._field(field, header, body)]
        else:
            bases = [base for each in self.parts(type) for base in self._demand(each, header, body)]
        if bases:
            self.amend(number, bases=tuple(bases))
        return number

    def _field(self, node: Node, header: int, body: int) -> list[Expr]:
        """Returns the type that it embeds, if any."""
        type = self.field(node, "type", header)
        names = [self.text(name) for name in self.names_in(node)]
        signature = self.signature(node, node.child_by_field_name("tag"))
        for name in names or [last_name(type)]:
            self.define(name, "field", node, body, instance(type), signature)
        return [] if names else [type]

    def _demand(self, node: Node, header: int, body: int) -> list[Expr]:
        """One element of an interface. Returns the type that it embeds, if any."""
        if node.type != "method_elem":
            type = self.visit(node, header)
            return [type] if len(self.parts(node)) == 1 else []
        self.parameters(node.child_by_field_name("parameters"), header)
        name = self.text(node.child_by_field_name("name"))
        self.define(name, "method", node, body, self.results(node, header)[0], self.signature(node))
        return []

    # Functions

    def on_function_declaration(self, node: Node, scope: int) -> Expr:
        self._function(node, "function", scope)
        return None

    def on_func_literal(self, node: Node, scope: int) -> Expr:
        return (Op.DEFINITION, self._function(node, "function", scope))

    def on_method_declaration(self, node: Node, scope: int) -> Expr:
        receivers = self.parts(node.child_by_field_name("receiver"))
        written = self.text(receivers[0].child_by_field_name("type")) if receivers else ""
        type, *arguments = re.findall(r"\w+", written) or [""]
        if type not in self._method_sets:
            body = self._method_sets[type] = self.open_scope(node, 0)
            self.define(type, "extension", node, 0, type, body=body)
        renamed: dict[str, Expr] = {
            name: (TYPE_ARGUMENT, type, position) for position, name in enumerate(arguments)
        }
        self._function(node, "method", self._method_sets[type], renamed)
        return None

    def _function(
        self, node: Node, kind: Kind, scope: int, type_arguments: dict[str, Expr] | None = None
    ) -> int:
        # Types are named in a scope of their own: `url *url.URL` does not hide the package there.
        header = self.open_scope(node, scope)
        self.blocks.append(set(type_arguments or ()))
        for name, value in (type_arguments or {}).items():
            self.define(name, "type_parameter", node, header, value)
        if type_parameters := node.child_by_field_name("type_parameters"):
            self._type_parameters(type_parameters, header)
        parameters = self.parameters(node.child_by_field_name("receiver"), header)
        parameters += self.parameters(node.child_by_field_name("parameters"), header)
        result, results = self.results(node, header)
        name, block = self.text(node.child_by_field_name("name")), node.child_by_field_name("body")
        signature = self.signature(node, block) if name else ""
        number = self.define(name, kind, node, scope, result, signature, body=header)
        if block:
            inner = self.open_scope(block, header)
            for parameter, value in (*parameters, *results):
                if parameter:
                    text = self.text(parameter)
                    self.blocks[-1].add(text)
                    self.define(text, "parameter", parameter, inner, (Op.IN, header, value))
            for statements in self.parts(block):
                self.statements(statements, inner)
        self.blocks.pop()
        return number
