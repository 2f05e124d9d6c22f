"""What one Lua file defines and uses. It reads no other file."""

from itertools import zip_longest

from tree_sitter import Node

import wm
from wm.kit import Outliner, handles

RETURNED = "return"
"""The name given to what a file returns, which is what `require` gives."""
_MEMBERS = ("dot_index_expression", "method_index_expression")


class LuaOutliner(Outliner):
    """`on_X` handles tree-sitter's nodes of type X, and returns what the node stands for."""

    grammar_name = "lua"
    leaves = ("comment", "string")

    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self._tables: dict[str, int] = {}
        """The scope that holds the fields of each table at the top of the file."""
        self._imports: set[str] = set()

    # Uses

    def on_identifier(self, node: Node, scope: int) -> wm.Expr:
        """A value that is passed on or replaced could gain any field, so none is missing."""
        name = self.text(node)
        if name in self._tables:
            self.open_scopes.add(self._tables[name])
        elif name in self._imports:
            self.refer((wm.Op.MEMBER, name, wm.ANY_NAME), wm.ANY_NAME, "store", node, scope)
        return None

    @handles(*_MEMBERS)
    def member(self, node: Node, scope: int, use: wm.Use = "value") -> wm.Expr:
        table, name = self.parts(node)[0], self.parts(node)[-1]
        owner = self.text(table) if table.type == "identifier" else self.visit(table, scope)
        # Reading an absent field gives nil, and is how Lua tests for one. Only a call fails.
        return self.refer_to_member(owner, name, "call" if use == "call" else "store", scope)

    def on_function_call(self, node: Node, scope: int) -> wm.Expr:
        callee = self.parts(node)[0]
        arguments = self.parts(node.child_by_field_name("arguments"))
        for argument in arguments:
            self.visit(argument, scope)
        name = self.text(callee)
        if name == "require" and [each.type for each in arguments] == ["string"]:
            module = self.text(arguments[0].child_by_field_name("content"))
            return self.refer((wm.Op.IMPORT, module), module, "import", node, scope)
        if callee.type == "identifier":
            self.refer(name, name, "call", callee, scope)
        elif callee.type in _MEMBERS:
            self.member(callee, scope, "call")
        else:
            self.visit(callee, scope)
        return None

    def on_return_statement(self, node: Node, scope: int) -> wm.Expr:
        returned = [value for values in self.parts(node) for value in self.parts(values)]
        if scope == 0 and returned:
            name = self.text(returned[0])
            self.define(RETURNED, "export", node, 0, name if name in self._tables else None)
            returned = returned[name in self._tables :]
        for value in returned:
            self.visit(value, scope)
        return None

    # Definitions

    def on_variable_declaration(self, node: Node, scope: int) -> wm.Expr:
        for part in self.parts(node):
            if part.type != "assignment_statement":
                self.declare(part, scope)
                continue
            names, values = self.parts(part)[0], self.parts(part)[-1]
            for name, value in zip_longest(
                names.children_by_field_name("name"), self.parts(values)
            ):
                self._define_local(self.text(name), value, node, scope)
        return None

    @handles("for_generic_clause", "for_numeric_clause", "parameters")
    def declare(self, node: Node, scope: int) -> wm.Expr:
        """Names whose values are not known."""
        names = node.children_by_field_name("name")
        for part in self.parts(node):
            if part in names:
                kind: wm.Kind = "parameter" if node.type == "parameters" else "variable"
                self.define(self.text(part), kind, part, scope)
            elif part.type == "variable_list":
                self.declare(part, scope)
            else:
                self.visit(part, scope)
        return None

    def on_assignment_statement(self, node: Node, scope: int) -> wm.Expr:
        for target in self.parts(self.parts(node)[0]):
            if (home := self._table_of(target)) is not None:
                name = self.text(self.parts(target)[-1])
                self.define(name, "field", target, home, signature=self.text(target))
        self.visit_children(node, scope)
        return None

    @handles("function_declaration", "function_definition")
    def function(self, node: Node, scope: int) -> wm.Expr:
        target, block = node.child_by_field_name("name"), node.child_by_field_name("body")
        name, home = self.text(target), scope
        if target and target.type in _MEMBERS:
            self.member(target, scope)
            table = self._table_of(target)
            name = self.text(self.parts(target)[-1])
            # On any other table it is still indexed, in a scope that no name leads to.
            home = self.open_scope(target, scope) if table is None else table
        body = self.open_scope(node, scope)
        signature = self.signature(node, block) if target else ""
        self.define(name, "function", node, home, signature=signature, body=body)
        self.field(node, "parameters", body)
        self.visit(block, body)
        return None

    def _define_local(self, name: str, value: Node | None, node: Node, scope: int) -> None:
        if scope == 0 and value and value.type == "table_constructor" and not self.parts(value):
            self._tables[name] = body = self.open_scope(value, scope)
            self.define(name, "namespace", node, scope, body=body)
            return
        expr = self.visit(value, scope)
        if isinstance(expr, tuple) and expr[0] == wm.Op.IMPORT:
            self._imports.add(name)
            self.define(name, "import", node, scope, expr)
        else:
            self.define(name, "variable", node, scope)

    def _table_of(self, target: Node) -> int | None:
        is_member = target.type in _MEMBERS
        return self._tables.get(self.text(self.parts(target)[0])) if is_member else None
