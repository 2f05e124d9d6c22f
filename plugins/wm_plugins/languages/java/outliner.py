"""Outlines the declarations and imports of a Java file."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wm import TYPE_KINDS, Expr, Kind, Op, Reference
from wm.kit import handles
from wm_plugins.languages.java import forms
from wm_plugins.languages.java.forms import NOTHING, array_of, instance, java_lang
from wm_plugins.languages.java.lombok import Annotations, Lombok
from wm_plugins.languages.java.statements import StatementOutliner

if TYPE_CHECKING:
    from tree_sitter import Node

_KINDS: dict[str, Kind] = {
    "class_declaration": "class",
    "record_declaration": "class",
    "enum_declaration": "enum",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
}
_BASE_LISTS = ("super_interfaces", "extends_interfaces")
_MODIFIERS = {"public", "protected", "private", "static", "abstract", "final"}
_PUBLIC = ("public",)
_CONSTANT = ("public", "static")
_MODULE_IMPORT = re.compile(rb"^import\s+module\s+[\w.]+ *;", re.MULTILINE)


class JavaOutliner(StatementOutliner):
    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self._package = ""
        self._lombok = Lombok(self)
        self._annotations: dict[int, Annotations] = {}

    def repaired(self) -> bytes:
        source, imports = _MODULE_IMPORT.subn(lambda x: re.sub(rb".", b" ", x[0]), self.source)
        if imports:
            self.open_scopes.add(0)
        return source

    def finish(self) -> None:
        top = [each for each in self.definitions if not each.scope]
        # A compact source file, with methods outside any class, imports all of java.base.
        if any(each.kind in ("method", "variable") for each in top):
            self.open_scopes.add(0)
        self._lombok.generate(self._annotations)
        # Recorded as a store, which is never checked, so that the index finds the file by these.
        names = ["", *(each.name for each in top if each.kind in TYPE_KINDS)]
        terms = [forms.search_term(self._package, name) for name in names]
        parts = self._package.split(".")
        terms += [forms.search_term(".".join(parts[:n]), "$") for n in range(1, len(parts) + 1)]
        self.references += [Reference(term, "store", 0, 1, term) for term in terms]

    # Imports

    def on_package_declaration(self, node: Node, scope: int) -> Expr:
        self._package = ".".join(self._segments(node))
        self.define(forms.PACKAGE, "wildcard", node, 0, None, self._package)
        return None

    def on_import_declaration(self, node: Node, scope: int) -> Expr:
        names = self._segments(node)
        kinds = [child.type for child in node.children]
        traits = ("static",) if "static" in kinds else ()
        if not names:
            return None
        is_package = "asterisk" in kinds and not any(name[:1].isupper() for name in names)
        target = (Op.IMPORT, ".".join(names)) if is_package else forms.qualified(names)
        member = target
        while isinstance(member, tuple) and member[0] == Op.MEMBER:
            is_static_member = member is target and traits and "asterisk" not in kinds
            self.refer(member, member[2], "import" if is_static_member else "type", node, 0)
            member = member[1]
        if "asterisk" in kinds:
            self.define(forms.ON_DEMAND, "wildcard", node, 0, target, "", traits)
        else:
            self.define(names[-1], "import", node, 0, target, "", traits)
        self._lombok.note_import(names, is_on_demand="asterisk" in kinds)
        return None

    def _segments(self, node: Node) -> list[str]:
        """The dotted name in a declaration."""
        names: list[str] = []
        part = next((x for x in node.named_children if x.type.endswith("identifier")), None)
        while part is not None:
            names.append(self.text(part.child_by_field_name("name") or part))
            part = part.child_by_field_name("scope")
        return names[::-1]

    # Types

    @handles(*_KINDS)
    def on_class_declaration(self, node: Node, scope: int) -> Expr:
        name, members = (
            self.text(node.child_by_field_name("name")),
            node.child_by_field_name("body"),
        )
        header = self.open_scope(node, scope)
        body = self.open_scope(members or node, header)
        traits, annotations = self._modifiers(node, scope)
        number = self.define(
            name,
            _KINDS[node.type],
            node,
            scope,
            signature=self._signature(node, members),
            traits=(*traits, *(f"@{each}" for each in annotations)),
            body=body,
        )
        self._annotations[number] = annotations
        self.field(node, "type_parameters", header)
        self.amend(number, bases=self._bases(node, number, header))
        if members is not None:
            self.visit_children(members, body)
        if node.type == "record_declaration":
            self._components(node.child_by_field_name("parameters"), body)
        elif node.type == "enum_declaration":
            own = (Op.DEFINITION, number)
            values, value_of = f"static {name}[] values()", f"static {name} valueOf(String name)"
            self.define("values", "method", node, body, array_of(own), values, _CONSTANT)
            self.define("valueOf", "method", node, body, instance(own), value_of, _CONSTANT)
        return None

    def _bases(self, node: Node, number: int, header: int) -> tuple[Expr, ...]:
        bases: list[Expr] = []
        for part in node.named_children:
            if part.type == "superclass":
                bases.append(self.inner(part, header))
            elif part.type in _BASE_LISTS:
                bases += [self.visit(x, header) for y in self.parts(part) for x in self.parts(y)]
            elif part.type in ("permits", "ERROR"):
                self.visit(part, header)
                bases += [None] * part.is_error
        if node.type == "enum_declaration":
            bases.append((Op.APPLY, java_lang("Enum"), (Op.DEFINITION, number)))
        elif node.type == "annotation_type_declaration":
            bases.append(forms.qualified(["java", "lang", "annotation", "Annotation"]))
        return tuple(bases)

    def anonymous_class(self, body: Node, base: Expr, scope: int) -> Expr:
        inner = self.open_scope(body, scope)
        number = self.define("", "class", body, scope, body=inner, bases=(base,))
        self.visit_children(body, inner)
        return (Op.DEFINITION, number)

    def on_type_parameter(self, node: Node, scope: int) -> Expr:
        parts = [x for x in self.parts(node) if x.type in ("type_identifier", "type_bound")]
        bounds = [self.visit(x, scope) for part in parts[1:] for x in self.parts(part)]
        bound = (Op.EITHER, *bounds) if bounds else java_lang("Object")
        self.define(self.text(parts[0] if parts else None), "type_parameter", node, scope, bound)
        return None

    def _components(self, node: Node | None, body: int) -> None:
        """Each component of a record is a private field and, unless written out, an accessor."""
        written = {x.name for x in self.definitions if x.scope == body and x.keywords == ()}
        for number in self.parameters(node, body):
            field = self.definitions[number]
            self.amend(number, kind="field", traits=("private", "final"))
            if field.name not in written:
                accessor = field._replace(signature=f"{field.signature}()", keywords=())
                self.definitions.append(accessor._replace(kind="method", traits=_PUBLIC))

    # Members

    @handles("constant_declaration")
    def on_field_declaration(self, node: Node, scope: int) -> Expr:
        traits, annotations = self._modifiers(node, scope)
        type = self.field(node, "type", scope)
        declarators = node.children_by_field_name("declarator")
        prefix = self._signature(node, declarators[0]) if declarators else ""
        for declarator in declarators:
            name = self.text(declarator.child_by_field_name("name"))
            value = instance(self.with_dimensions(type, declarator))
            number = self.define(name, "field", node, scope, value, f"{prefix} {name}", traits)
            self._annotations[number] = annotations
            self.initial_value(declarator, value, scope)
        return None

    def on_enum_constant(self, node: Node, scope: int) -> Expr:
        name = self.text(node.child_by_field_name("name"))
        owner = self.scopes[scope].owner
        enum = (Op.DEFINITION, owner) if owner >= 0 else None
        self._modifiers(node, scope)
        self.define(name, "field", node, scope, instance(enum), name, _CONSTANT)
        self.field(node, "arguments", scope)
        if body := node.child_by_field_name("body"):
            self.anonymous_class(body, enum, scope)
        return None

    @handles(
        "constructor_declaration",
        "compact_constructor_declaration",
        "annotation_type_element_declaration",
    )
    def on_method_declaration(self, node: Node, scope: int) -> Expr:
        inner = self.open_scope(node, scope)
        returned, block = node.child_by_field_name("type"), node.child_by_field_name("body")
        traits, annotations = self._modifiers(node, scope)
        self.field(node, "type_parameters", inner)
        parameters = self.parameters(node.child_by_field_name("parameters"), inner)
        if returned is None or returned.type == "void_type":
            result: Expr = NOTHING
        else:
            result = instance(self.with_dimensions(self.visit(returned, inner), node))
        if block is None and "native" not in self.text(node.children[0]):
            traits += ("abstract",)
        if parameters:
            traits += self.definitions[parameters[-1]].traits
        number = self.define(
            self.text(node.child_by_field_name("name")),
            "method",
            node,
            scope,
            result,
            self._signature(node, block),
            traits,
            body=inner,
            keywords=tuple(self.definitions[each].name for each in parameters),
        )
        self._annotations[number] = annotations
        for part in node.named_children:
            if part.type == "throws":
                self.visit_children(part, inner)
        self.visit(block or node.child_by_field_name("value"), inner)
        return None

    def parameters(self, node: Node | None, scope: int) -> list[int]:
        numbers = []
        for each in self.parts(node):
            parts = [part for part in self.parts(each) if not part.type.endswith("annotation")]
            if each.type not in ("formal_parameter", "spread_parameter") or len(parts) < 2:
                continue
            annotations = self._modifiers(each, scope)[1]
            parts = parts[parts[0].type == "modifiers" :]
            type = self.with_dimensions(self.visit(parts[0], scope), each)
            is_spread = each.type == "spread_parameter"
            name = self.text((parts[-1] if is_spread else each).child_by_field_name("name"))
            self.locals.add(name)
            value = instance(array_of(type) if is_spread else type)
            signature = f"{self.text(parts[0])} {name}" if self.owner_of(scope) else ""
            traits = ("varargs",) if is_spread else ()
            numbers.append(self.define(name, "parameter", each, scope, value, signature, traits))
            self._annotations[numbers[-1]] = annotations
        return numbers

    def _modifiers(self, node: Node, scope: int) -> tuple[tuple[str, ...], Annotations]:
        traits: list[str] = []
        annotations: Annotations = {}
        first = node.children[0]
        for modifier in first.children if first.type == "modifiers" else ():
            if modifier.type in _MODIFIERS:
                traits.append(modifier.type)
            elif modifier.type.endswith("annotation"):
                name = self.text(modifier.child_by_field_name("name"))
                annotations[name] = self.text(modifier.child_by_field_name("arguments"))
                if "@__" not in annotations[name]:  # Lombok's placeholder is no type
                    self.on_annotation(modifier, scope)
        owner = self.owner_of(scope)
        if owner and owner.kind == "interface" and "private" not in traits:
            traits.append("public")
        return tuple(traits), annotations

    def _signature(self, node: Node, until: Node | None) -> str:
        """Without the annotations in front, which can be far longer than the rest."""
        first = node.children[0]
        if first.type != "modifiers" or b"@" not in self.source[first.start_byte : first.end_byte]:
            return self.signature(node, until)
        words = [self.text(each) for each in first.children if not each.is_named]
        rest = first.next_sibling
        if rest is None or rest == until:
            return " ".join(words)
        # `signature` runs from where a node starts to where the next one does.
        return " ".join([*words, self.signature(rest, until or node.children[-1])])
