"""Outlines paths, types and generic parameters."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from wm import Expr, Op, Use, last_name
from wm.kit import Outliner, handles
from wm_plugins.languages.rust import known
from wm_plugins.languages.rust.forms import BINDING, MODULE, PATH, PRIMITIVE

if TYPE_CHECKING:
    from tree_sitter import Node

SELF_TYPE = (Op.SELF_TYPE,)
_NAMES = ("identifier", "type_identifier")
_PATHS = ("scoped_identifier", "scoped_type_identifier")
_AS_ITERATOR = re.compile(r"<([A-Z]) as Iterator>::Item")
_NOT_BOUNDS = ("lifetime", "removed_trait_bound", "use_bounds")


class TypeOutliner(Outliner):
    grammar_name = "rust"
    names = ()
    leaves = ("line_comment", "block_comment", "string_literal", "attribute_item", "lifetime")

    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self._type_parameters: dict[tuple[int, str], int] = {}
        self.trait_names: set[str] = set()

    def text(self, node: Node | None, scope: int = 0) -> str:
        return super().text(node).removeprefix("r#")

    # Paths

    def path(self, node: Node | None, scope: int, use: Use) -> Expr:
        if node is None:
            return None
        kind = node.type
        if kind in _NAMES:
            name = self.text(node)
            if name == "Self":
                return SELF_TYPE
            return None if name == "_" else self.refer(name, name, use, node, scope)
        if kind in _PATHS:
            prefix, last = node.child_by_field_name("path"), node.child_by_field_name("name")
            if prefix is None:
                return (Op.IMPORT, self.text(last))
            member = self.segment(self.path(prefix, scope, "type"), last, scope, use)
            # The standard adapters, such as `Enumerate`, spell their items this way.
            if use == "type" and (iterator := _AS_ITERATOR.fullmatch(self.text(node))):
                return (Op.MEMBER, iterator[1], "Item", PATH)
            return member
        if kind in ("self", "super", "crate"):
            return (MODULE, kind)
        return self.visit(node, scope)

    def segment(self, owner: Expr, node: Node | None, scope: int, use: Use) -> Expr:
        name = self.text(node)
        if node is None or not name:
            return None
        return self.refer((Op.MEMBER, owner, name, PATH), name, use, node, scope)

    # Types

    @handles("scoped_type_identifier")
    def on_type_identifier(self, node: Node, scope: int) -> Expr:
        return self.path(node, scope, "type")

    @handles("lifetime")
    def on_label(self, node: Node, scope: int) -> Expr:
        return None

    def on_primitive_type(self, node: Node, scope: int) -> Expr:
        return (PRIMITIVE, "str") if self.text(node) == "str" else None

    @handles("generic_type_with_turbofish")
    def on_generic_type(self, node: Node, scope: int) -> Expr:
        return self.applied(self.path(node.child_by_field_name("type"), scope, "type"), node, scope)

    def applied(self, generic: Expr, node: Node, scope: int) -> Expr:
        given = self.parts(node.child_by_field_name("type_arguments"))
        # The `Item` of `Item: Bound` is no argument, and not a name of this scope.
        bounded = [x for x, after in pairwise(given) if after.type == "trait_bounds"]
        given = [x for x in given if x.type != "lifetime" and x not in bounded]
        arguments = [self.visit(x, scope) for x in given]
        return (Op.APPLY, generic, *arguments) if arguments else generic

    def on_type_binding(self, node: Node, scope: int) -> Expr:
        name = self.text(node.child_by_field_name("name"))
        return (BINDING, name, self.field(node, "type", scope))

    @handles("higher_ranked_trait_bound")
    def on_reference_type(self, node: Node, scope: int) -> Expr:
        return self.field(node, "type", scope)

    def on_pointer_type(self, node: Node, scope: int) -> Expr:
        return (Op.WRAP, "pointer", (Op.INSTANCE, self.field(node, "type", scope)))

    def on_tuple_type(self, node: Node, scope: int) -> Expr:
        items = [(Op.INSTANCE, self.visit(part, scope)) for part in self.parts(node)]
        if len(items) == 1 and not self.text(node).endswith(",)"):
            return items[0][1]
        return (Op.WRAP, "tuple", *items)

    def on_array_type(self, node: Node, scope: int) -> Expr:
        kind = "array" if node.child_by_field_name("length") else "slice"
        return (Op.APPLY, (PRIMITIVE, kind), self.field(node, "element", scope))

    def on_function_type(self, node: Node, scope: int) -> Expr:
        """The items are the inputs, then the result."""
        inputs = [
            self.visit(
                part.child_by_field_name("type") if part.type == "parameter" else part, scope
            )
            for part in self.parts(node.child_by_field_name("parameters"))
        ]
        types = (*inputs, self.field(node, "return_type", scope))
        return (Op.WRAP, "function", *((Op.INSTANCE, each) for each in types))

    def on_bracketed_type(self, node: Node, scope: int) -> Expr:
        return self.inner(node, scope)

    def on_qualified_type(self, node: Node, scope: int) -> Expr:
        self.field(node, "type", scope)
        return self.field(node, "alias", scope)

    @handles("dynamic_type", "bounded_type")
    def on_abstract_type(self, node: Node, scope: int) -> Expr:
        """`impl A` is the trait itself, and `impl A + B` a parameter with both bounds."""
        bounds = self.bounds(node, scope)
        if len(bounds) < 2:
            return bounds[0] if bounds else None
        name = self.signature(node)
        number = self.define(name, "type_parameter", node, scope, traits=("opaque",), bases=bounds)
        return (Op.DEFINITION, number)

    # Generics

    def bounds(self, node: Node | None, scope: int) -> tuple[Expr, ...]:
        bounds: list[Expr] = []
        for part in self.parts(node):
            if part.type in ("abstract_type", "dynamic_type", "bounded_type"):
                bounds += self.bounds(part, scope)
            elif part.type not in (*_NOT_BOUNDS, "type_parameters"):
                bound = self.visit(part, scope)
                self.trait_names.add(last_name(bound))
                if last_name(bound) not in known.MARKER_TRAITS:
                    bounds.append(bound)
        return tuple(bounds)

    def generics(self, item: Node, scope: int) -> None:
        """Define an item's type parameters in its body."""
        for node in self.parts(item.child_by_field_name("type_parameters")):
            if node.type in ("type_parameter", "const_parameter"):
                name = self.text(node.child_by_field_name("name"))
                bounds = self.bounds(node.child_by_field_name("bounds"), scope)
                number = self.define(name, "type_parameter", node, scope, bases=bounds)
                self._type_parameters[scope, name] = number
        for clause in item.named_children:
            if clause.type == "where_clause":
                for predicate in self.parts(clause):
                    self._constrain(predicate, scope)

    def _constrain(self, predicate: Node, scope: int) -> None:
        """A method's `where` may bound a parameter of its impl; it then counts for all of it."""
        subject = self.field(predicate, "left", scope)
        bounds = self.bounds(predicate.child_by_field_name("bounds"), scope)
        for outer in self.scopes_around(scope):
            owner = self.owner_of(outer)
            number = self._type_parameters.get((outer, subject if isinstance(subject, str) else ""))
            if subject == SELF_TYPE and owner and owner.kind == "interface":
                number = self.scopes[outer].owner
            if number is not None:
                if outer != scope:
                    bounds = tuple((Op.IN, scope, bound) for bound in bounds)
                self.amend(number, bases=self.definitions[number].bases + bounds)
                return
