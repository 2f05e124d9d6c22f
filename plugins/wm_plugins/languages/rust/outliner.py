"""Outlines Rust's items: modules, imports, types, traits, impls and functions."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from wm import Expr, Kind, Op, last_name
from wm.kit import handles
from wm_plugins.languages.rust.attributes import NO_ATTRIBUTES, Attributes, read_attributes
from wm_plugins.languages.rust.expressions import within
from wm_plugins.languages.rust.forms import FILE, GENERATOR, MODULE, USED, future, standard
from wm_plugins.languages.rust.macros import MacroOutliner
from wm_plugins.languages.rust.repairs import repair
from wm_plugins.languages.rust.types import SELF_TYPE

if TYPE_CHECKING:
    from tree_sitter import Node

_ITEM_ENDINGS = ("_item", "_declaration", "_definition")


class RustOutliner(MacroOutliner):
    _attributes = NO_ATTRIBUTES
    """Those of the item that is being visited."""

    def repaired(self) -> bytes:
        return repair(self.source)

    def finish(self) -> None:
        """Mark the imports that are used as types, for when their crate is not on disk."""
        used = {x.name for x in self.references if x.name == x.expr} - self.trait_names
        for number, definition in enumerate(self.definitions):
            name = definition.name
            if definition.kind == "import" and name in used and not name.endswith("Ext"):
                self.amend(number, traits=(*definition.traits, "concrete"))

    # Sequences

    @handles("source_file", "declaration_list")
    def on_items(self, node: Node, scope: int) -> Expr:
        self.items(node, scope)
        return None

    def items(self, node: Node, scope: int) -> None:
        for item, attributes in self._attributed(node):
            if item.type == "expression_statement":
                item = item.children[0]
            if item.type == "macro_invocation":
                self.item_macro(item, scope)
            else:
                self._item(item, attributes, scope)

    def on_block(self, node: Node, scope: int) -> Expr:
        block = scope = self.open_scope(node, scope)
        value: Expr = None
        for statement, attributes in self._attributed(node):
            kind, value, before = statement.type, None, scope
            has_value = self.source[statement.end_byte - 1 : statement.end_byte] != b";"
            if kind == "expression_statement":
                statement = statement.children[0]
                kind = statement.type
            if kind == "let_declaration":
                scope = self.let(statement, scope)
                if attributes.is_conditional:
                    self._forget_types(scope)
            elif kind == "macro_invocation":
                value, scope = self.statement_macro(statement, scope, block)
            elif kind.endswith(_ITEM_ENDINGS):
                self._item(statement, attributes, block)
            else:
                value = self.visit(statement, scope)
            value = within(before, value) if has_value and not attributes.is_conditional else None
        return value

    def _forget_types(self, scope: int) -> None:
        """A `let` under `cfg` usually has a twin of another type."""
        for number in reversed(range(len(self.definitions))):
            if self.definitions[number].scope != scope:
                break
            self.amend(number, value=None)

    def _attributed(self, node: Node | None) -> list[tuple[Node, Attributes]]:
        pairs: list[tuple[Node, Attributes]] = []
        texts: list[str] = []
        for child in self.parts(node):
            if child.type == "attribute_item":
                texts.append(self.text(child)[2:-1])
            elif child.type == "inner_attribute_item":
                if node and read_attributes([self.text(child)[3:-1]]).is_guarded:
                    self.guard(node, expects_absence=False)
            elif texts:
                attributes, texts = read_attributes(texts), []
                pairs.append((child, attributes))
                if attributes.is_guarded:
                    self.guard(child, expects_absence=False)
            else:
                pairs.append((child, NO_ATTRIBUTES))
        return pairs

    def _item(self, node: Node, attributes: Attributes, scope: int) -> None:
        self._attributes, first = attributes, len(self.definitions)
        self.visit(node, scope)
        self._attributes = NO_ATTRIBUTES
        for number in range(first, len(self.definitions)) if attributes.is_conditional else ():
            if (definition := self.definitions[number]).scope == scope:
                self.amend(number, traits=(*definition.traits, "conditional"))
        if attributes.is_rewritten:
            self.guard(node, expects_absence=True)
        if attributes.adds_items:
            name = self.text(node.child_by_field_name("name") or node.child_by_field_name("type"))
            self.define(GENERATOR, "wildcard", node, scope, name)

    def _visibility(self, node: Node, scope: int) -> str:
        return self._visibility_from(node.child(0), scope)

    def _visibility_from(self, first: Node | None, scope: int) -> str:
        """`pub`, `crate` for any restricted kind, or `private`."""
        if first is not None and first.type == "visibility_modifier":
            return "pub" if first.child_count == 1 else "crate"
        owner = self.owner_of(scope)
        is_implied = owner and (
            owner.kind in ("interface", "enum")
            or "variant" in owner.traits
            or (owner.kind == "extension" and owner.bases)
        )
        return "pub" if is_implied else "private"

    def _declare(
        self, node: Node, kind: Kind, scope: int, *traits: str, **fields: Any
    ) -> tuple[int, int]:
        """Define an item that has a body. Returns its number and that scope."""
        body = self.open_scope(node, scope)
        if self._attributes.adds_members and kind not in ("function", "method"):
            self.open_scopes.add(body)
        name, block = self.text(node.child_by_field_name("name")), node.child_by_field_name("body")
        is_tuple = block is not None and block.type == "ordered_field_declaration_list"
        signature = self.signature(node, None if is_tuple else block)
        traits = (self._visibility(node, scope), *traits, *self._attributes.names & {"async_trait"})
        number = self.define(name, kind, node, scope, None, signature, traits, body=body, **fields)
        self.generics(node, body)
        return number, body

    # Modules and imports

    def on_mod_item(self, node: Node, scope: int) -> Expr:
        paths = tuple(self._attributes.paths)
        if block := node.child_by_field_name("body"):
            self.items(block, self._declare(node, "namespace", scope, keywords=paths)[1])
            return None
        name, file = self.text(node.child_by_field_name("name")), (FILE, len(self.definitions))
        traits = (self._visibility(node, scope),)
        signature = self.signature(node)
        self.define(name, "namespace", node, scope, file, signature, traits, keywords=paths)
        if not self._attributes.is_conditional:
            self.refer(file, name, "import", node, scope)
        for each in filter(None, paths):
            self.mention_file(each, node, scope)
        return None

    def on_extern_crate_declaration(self, node: Node, scope: int) -> Expr:
        name = self.text(node.child_by_field_name("name"))
        alias = self.text(node.child_by_field_name("alias")) or name
        crate = (MODULE, "crate") if name == "self" else (Op.IMPORT, name)
        traits = (self._visibility(node, scope), "extern")
        if alias == "std":  # `core as std` is for another build configuration
            crate = (Op.IMPORT, alias)
        self.define(alias, "import", node, scope, crate, traits=traits)
        return None

    def on_use_declaration(self, node: Node, scope: int) -> Expr:
        self._use(node.child_by_field_name("argument"), None, scope, self._visibility(node, scope))
        return None

    def _use(self, node: Node | None, prefix: Expr, scope: int, visibility: str) -> None:
        if node is None:
            return
        if node.type == "use_list":
            for part in self.parts(node):
                self._use(part, prefix, scope, visibility)
        elif node.type == "scoped_use_list":
            prefix = self._used(node.child_by_field_name("path"), prefix, scope)
            self._use(node.child_by_field_name("list"), prefix, scope, visibility)
        elif node.type == "use_wildcard":
            target = self._used(next(iter(self.parts(node)), None), prefix, scope)
            self.define("*", "wildcard", node, scope, target, traits=(visibility,))
        else:
            alias = node.child_by_field_name("alias")
            last = node.child_by_field_name("path") if alias else node
            target = self._used(last, prefix, scope, is_last=True)
            if isinstance(target, tuple):
                name = self.text(alias) or target[2 if target[0] == Op.MEMBER else 1]
                kind: Kind = "import" if visibility == "private" else "export"
                traits = (visibility, "self") if self.text(last) == "self" else (visibility,)
                self.define(name, kind, node, scope, target, traits=traits)
                if alias and name[:1].isupper():
                    self.mention(last_name(target), node, scope)

    def _used(self, node: Node | None, prefix: Expr, scope: int, *, is_last: bool = False) -> Expr:
        if node is None or (node.type == "self" and prefix):
            return prefix
        if node.type == "scoped_identifier":
            start, node = node.child_by_field_name("path"), node.child_by_field_name("name")
            if start is None:
                return (Op.IMPORT, self.text(node))
            prefix = self._used(start, prefix, scope)
        if prefix:
            return self.segment(prefix, node, scope, "import" if is_last else "type")
        name = self.text(node)
        return (MODULE if name in ("self", "super", "crate") else USED, name)

    # Types

    @handles("union_item")
    def on_struct_item(self, node: Node, scope: int) -> Expr:
        block = node.child_by_field_name("body")
        is_braced = block is not None and block.type == "field_declaration_list"
        traits = ("braced",) if is_braced else ()
        derives = tuple(self._attributes.derives)
        self._fields(block, self._declare(node, "class", scope, *traits, keywords=derives)[1])
        return None

    def on_enum_item(self, node: Node, scope: int) -> Expr:
        _, body = self._declare(node, "enum", scope, keywords=tuple(self._attributes.derives))
        self._attributes = NO_ATTRIBUTES
        for variant, _attributes in self._attributed(node.child_by_field_name("body")):
            if variant.type == "enum_variant":
                _, fields = self._declare(variant, "field", body, "variant")
                self._fields(variant.child_by_field_name("body"), fields)
        return None

    def _fields(self, block: Node | None, scope: int) -> None:
        if block is not None and block.type == "ordered_field_declaration_list":
            attributed = self._attributed(block)
            parts = [part for part, _ in attributed]
            # A field under `cfg` shifts the positions of the others.
            is_counted = not any("cfg" in attributes.names for _, attributes in attributed)
            for position, node in enumerate(block.children_by_field_name("type")):
                value = (Op.INSTANCE, self.visit(node, scope))
                traits = (self._visibility_from(parts[max(parts.index(node) - 1, 0)], scope),)
                if is_counted:
                    self.define(str(position), "parameter", node, scope, value, traits=traits)
            return
        for node, attributes in self._attributed(block):
            if node.type == "field_declaration":
                self._typed(node, "field", scope, *attributes.names & {"pin"})

    def _typed(self, node: Node, kind: Kind, scope: int, *traits: str) -> None:
        name = self.text(node.child_by_field_name("name"))
        value = (Op.INSTANCE, self.field(node, "type", scope))
        signature = self.signature(node, node.child_by_field_name("value"))
        traits = (self._visibility(node, scope), *traits)
        self.define(name, kind, node, scope, value, signature, traits)

    @handles("static_item")
    def on_const_item(self, node: Node, scope: int) -> Expr:
        self._typed(node, "variable", scope, "item", node.type.removesuffix("_item"))
        self.field(node, "value", scope)
        return None

    @handles("associated_type")
    def on_type_item(self, node: Node, scope: int) -> Expr:
        number, body = self._declare(node, "type", scope)
        value = self.field(node, "type", body)
        self.amend(number, value=value)
        if last_name(value):
            self.mention(last_name(value), node, scope)
        return None

    def on_trait_item(self, node: Node, scope: int) -> Expr:
        number, body = self._declare(node, "interface", scope)
        bounds = self.bounds(node.child_by_field_name("bounds"), body)
        self.amend(number, bases=bounds + self.definitions[number].bases)
        self.field(node, "body", body)
        return None

    def on_impl_item(self, node: Node, scope: int) -> Expr:
        number, body = self._declare(node, "extension", scope)
        type, trait = node.child_by_field_name("type"), node.child_by_field_name("trait")
        value = self.visit(type, body)
        bases = (self.visit(trait, body),) if trait else ()
        self.trait_names.update(map(last_name, bases))
        # Named for its type, so that a method is `Type.method` wherever it is written.
        name = re.sub(r"^(?:&|'\w+|mut\b|dyn\b|\w*::|\s)*|<.*", "", self.text(type), flags=re.S)
        self.amend(number, name=name, value=value, bases=bases)
        self.field(node, "body", body)
        return None

    # Functions

    @handles("function_signature_item")
    def on_function_item(self, node: Node, scope: int) -> Expr:
        owner, is_rewritten = self.owner_of(scope), self._attributes.is_rewritten
        names = self._attributes.names
        is_member = owner is not None and owner.kind in ("interface", "extension")
        number, body = self._declare(node, "method" if is_member else "function", scope)
        if owner and owner.kind == "extension" and owner.bases:
            self.segment(owner.bases[0], node.child_by_field_name("name"), scope, "import")
        inside = self.open_scope(node, body)
        for parameter in self.parts(node.child_by_field_name("parameters")):
            self._parameter(parameter, body, inside)
        result: Expr = (Op.INSTANCE, self.field(node, "return_type", body))
        if "async " in self.definitions[number].signature.partition("fn ")[0]:
            result = future(result)
            if owner and "async_trait" in owner.traits:
                result = standard("pin::Pin", result)
            # `#[tokio::main]` and its like make the function an ordinary one.
            is_rewritten |= scope in self.open_scopes or not names.isdisjoint(("main", "test"))
        self.amend(number, value=None if is_rewritten else result)
        self.field(node, "body", inside)
        return None

    def _parameter(self, node: Node, scope: int, inside: int) -> None:
        if node.type == "self_parameter":
            self.define("self", "parameter", node, scope, SELF_TYPE)
        elif node.type == "parameter":
            value = (Op.INSTANCE, self.field(node, "type", scope))
            pattern = node.child_by_field_name("pattern")
            is_plain = pattern is not None and pattern.type in ("identifier", "self")
            self.define(self.text(pattern) if is_plain else "", "parameter", node, scope, value)
            if not is_plain:
                self.bind(pattern, value, inside)
