"""Outlines a C++ or C file: namespaces, types, aliases and what the preprocessor does."""

from __future__ import annotations

from typing import TYPE_CHECKING

import wm
from wm import Op
from wm.kit import grammar, handles
from wm_plugins.languages.cpp import FRAGMENTS, HEADERS, SOURCES
from wm_plugins.languages.cpp.declarators import DeclaratorOutliner
from wm_plugins.languages.cpp.decorations import Decorations
from wm_plugins.languages.cpp.forms import EXPANSION, FRIEND, INCLUDE, PASTE, SCOPED
from wm_plugins.languages.cpp.preprocessor import Include, Preprocessed, words_of
from wm_plugins.languages.cpp.repairs import repair

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_OUTLINED = (*SOURCES, *HEADERS, *FRAGMENTS)
_WIDEST_FIRST = ((), ("protected",), ("private",))
_CLASSES = ("class_specifier", "struct_specifier", "union_specifier")


class CppOutliner(DeclaratorOutliner):
    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self._text = Preprocessed(self.source)
        repair(self._text.code)
        self._expansions = Decorations(self._text.code, is_c=suffix == ".c").expansions
        self.source = bytes(self._text.readable)

    def choose_grammar(self) -> Language:
        return grammar("c" if self.suffix == ".c" else "cpp")

    def repaired(self) -> bytes:
        return bytes(self._text.code)

    def outline(self) -> wm.Outline:
        declarations, usage = super().outline()
        loose_words = declarations.loose_words | self._text.lost_words
        return wm.Outline(declarations._replace(loose_words=loose_words), usage)

    # The preprocessor

    def finish(self) -> None:
        for macro in self._text.macros:
            kind: wm.Kind = "function" if macro.parameters else "variable"
            self.definitions.append(
                wm.Definition(
                    *(macro.name, kind, 0, macro.line, macro.end_line),
                    signature=f"#define {macro.name}{macro.parameters}",
                    traits=("macro",),
                    keywords=(*macro.words, PASTE) if macro.pastes else macro.words,
                )
            )
        for include in self._text.includes:
            self._include(include)
        for name, words, offset in self._expansions:
            for scope in self._scopes_at(offset):
                row = wm.Definition(EXPANSION, "wildcard", scope, 0, 0, name, keywords=words)
                self.definitions.append(row)
        self.guards += [wm.Guard(*lines, False) for lines in self._text.conditional_lines]

    def _include(self, include: Include) -> None:
        header, line = include.header, include.line
        traits = ("conditional",) if include.is_conditional else ()
        row = wm.Definition(INCLUDE, "wildcard", 0, line, line, header, traits=traits)
        self.definitions.append(row)
        file = header[1:].rpartition("/")[2]
        stem = file.partition(".")[0]
        self.references.append(wm.Reference(stem, "import", 0, line, (Op.IMPORT, header)))
        scopes = self._scopes_at(include.offset)
        self.open_scopes.update(filter(None, scopes))
        # A list for a macro to go through can declare anything, as an unknown namespace can.
        is_list = header.startswith('"') and "." in file and not file.endswith(_OUTLINED)
        if is_list or len(scopes) > 1:
            self.definitions.append(wm.Definition("*", "wildcard", scopes[-1], line, line))

    def _scopes_at(self, offset: int) -> list[int]:
        """Where a declaration at this offset is seen: two places within a plain enum."""
        around = (scope for start, end, scope in reversed(self.bodies) if start <= offset < end)
        scope = next(around, 0)
        owner = self.owner_of(scope)
        return [scope, owner.scope] if owner and "unscoped" in owner.traits else [scope]

    def on_expression_statement(self, node: Node, scope: int) -> None:
        name = self.text(node).partition("(")[0].strip(" ;") if scope in self.namespaces else ""
        if name.isidentifier():
            self.expansion(name, node, scope)  # no statement can stand here, so it is a macro
        else:
            self.visit_children(node, scope)

    # Namespaces

    def on_namespace_definition(self, node: Node, scope: int) -> None:
        name, block = node.child_by_field_name("name"), node.child_by_field_name("body")
        for step in filter(None, self.steps(name) if name else ()):
            head = self.source[node.start_byte : step.start_byte].rstrip()
            is_inline = head.startswith(b"inline") or head.endswith(b"inline")
            body = self.open_scope(node, scope)
            title = self.text(step)
            traits = ("inline",) if is_inline else ()
            self.define(
                title, "namespace", node, scope, None, f"namespace {title}", traits, body=body
            )
            self.namespaces.add(body)
            scope = body
        if block:
            self.visit_body(block, scope)

    def on_namespace_alias_definition(self, node: Node, scope: int) -> None:
        name, *_, target = self.parts(node)
        value = self.path(target, scope, "type")
        self.define(self.text(name), "type", node, scope, value, self.signature(node))

    def on_using_declaration(self, node: Node, scope: int) -> None:
        is_directive = any(child.type in ("namespace", "enum") for child in node.children)
        for target in self.parts(node):
            if is_directive:
                self.define("*", "wildcard", node, scope, self.path(target, scope, "type"))
                continue
            *qualifiers, last = self.steps(target)
            name = self.name_of(last)
            if qualifiers and self.name_of(qualifiers[-1]) == name and scope in self.access:
                continue  # inherits constructors
            value = self.path(target, scope, "import")
            self.define(name, "export", node, scope, value, "", self.access.get(scope, ()))

    # Templates and aliases

    def on_template_declaration(self, node: Node, scope: int) -> None:
        header = self.open_scope(node, scope)
        self.templates[header] = self.home(scope)
        for part in self.parts(node):
            if part.type == "template_parameter_list":
                self.template_parameters(part, header)
            else:
                self.visit(part, header)

    def on_template_instantiation(self, node: Node, scope: int) -> None:
        """Declares nothing new."""

    def on_alias_declaration(self, node: Node, scope: int) -> None:
        home, name = self.home(scope), self.text(node.child_by_field_name("name"))
        value, signature = self.field(node, "type", scope), self.signature(node)
        body = scope if scope != home else 0
        self.define(
            name, "type", node, home, value, signature, self.access.get(home, ()), body=body
        )

    def on_concept_definition(self, node: Node, scope: int) -> None:
        name = self.text(node.child_by_field_name("name"))
        self.define(name, "type", node, self.home(scope), None, self.signature(node))
        self.on_decltype(node, scope)

    def on_type_definition(self, node: Node, scope: int) -> None:
        type_node = node.child_by_field_name("type")
        type = self.visit(type_node, scope)
        for each in node.children_by_field_name("declarator"):
            declarator = self.unwrap(each)
            name = self.text(declarator.name)
            value = None if declarator.function else declarator.around(type)
            if isinstance(value, tuple) and value[0] == Op.DEFINITION:
                defined = self.definitions[value[1]]
                if not defined.name:
                    self.amend(value[1], name=name, signature=f"typedef {defined.signature} {name}")
                if defined.name in ("", name):
                    continue
            if value == name:
                self.define(name, "type", node, scope, None, self.signature(node), ("forward",))
            else:
                traits = self.access.get(scope, ())
                self.define(name, "type", node, scope, value, self.signature(node), traits)

    # Classes and enums

    def declare_type_alone(self, node: Node | None, scope: int) -> None:
        if node is None:
            return
        block = node.child_by_field_name("body")
        if node.type in _CLASSES and block and not node.child_by_field_name("name"):
            self.visit_children(block, scope)  # its members belong to the class around it
        else:
            self.visit(node, scope)

    @handles(*_CLASSES, "enum_specifier")
    def on_class(self, node: Node, scope: int) -> wm.Expr:
        name, block = node.child_by_field_name("name"), node.child_by_field_name("body")
        if block is None:
            return self._mention(node, name, scope)
        if name is not None:
            name, scope = self.enter_owner(name, node, scope)
        home, body = self.home(scope), self.open_scope(node, scope)
        is_enum = node.type == "enum_specifier"
        traits: tuple[str, ...] = ()
        if name and name.type == "template_type":
            traits = ("specialisation",)
        elif self.name_of(name) in self.types_used:
            traits = ("late",)  # further up, the name may have meant an outer type
        clause = next((x for x in node.named_children if x.type == "base_class_clause"), None)
        bases = [x for x in self.parts(clause) if x.type not in ("access_specifier", "virtual")]
        number = self.define(
            *(self.name_of(name), "enum" if is_enum else "class", node, home),
            signature=self.signature(node, block),
            traits=traits,
            body=body,
            bases=tuple(self.visit(base, scope) for base in bases),
        )
        self.bodies.append((*block.byte_range, body))
        self.access[body] = ("private",) if node.type == "class_specifier" else ()
        if is_enum:
            self._enumerators(node, block, number)
        else:
            self.visit_children(block, body)
        return (Op.DEFINITION, number)

    def _mention(self, node: Node, name: Node | None, scope: int) -> wm.Expr:
        """`struct A` names a type, and declares it if nothing else does."""
        if name is None or name.type != "type_identifier":
            return None
        home, title = self.home(scope), self.text(name)
        if self.source[node.end_byte : node.end_byte + 20].lstrip().startswith((b";", b":")):
            self.define(title, "import", node, home, None, self.signature(node), ("forward",))
        else:
            self.refer(title, title, "store", name, scope)
        return title

    def _enumerators(self, node: Node, block: Node, number: int) -> None:
        enum = self.definitions[number]
        is_scoped = any(child.type in ("class", "struct") for child in node.children)
        if not is_scoped:
            self.amend(number, traits=(*enum.traits, "unscoped"))
        for each in self.parts(block):
            if name := self.text(each.child_by_field_name("name")):
                self.field(each, "value", enum.body)
                self.define(name, "field", each, enum.body, None, self.signature(each))
                if not is_scoped:
                    value = (Op.MEMBER, (Op.DEFINITION, number), name, SCOPED)
                    self.define(name, "export", each, enum.scope, value)

    def on_access_specifier(self, node: Node, scope: int) -> None:
        owner = self.owner_of(scope)
        if owner is None or scope not in self.access:
            return
        access, line = self.text(node), node.start_point[0] + 1
        traits: tuple[str, ...] = () if access == "public" else (access,)
        if any(owner.line < first < line < last for first, last in self._text.conditional_lines):
            # Some builds skip it, as those for tests often do.
            traits = min(traits, self.access[scope], key=_WIDEST_FIRST.index)
        self.access[scope] = traits

    def on_friend_declaration(self, node: Node, scope: int) -> None:
        head = self.source[node.start_byte : node.end_byte].partition(b"{")[0]
        self.define(FRIEND, "wildcard", node, self.home(scope), keywords=words_of(head))
        # A friend belongs to the namespace, though it sees the class's names.
        inner = self.open_scope(node, scope)
        self.templates[inner] = next(x for x in self.scopes_around(scope) if x in self.namespaces)
        for part in self.parts(node):
            name = self.unwrap(part.child_by_field_name("declarator")).name
            if name is not None and name.type != "qualified_identifier":
                self.visit(part, inner)
