"""Outlines Python's statements: definitions, imports and assignments."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wm import Expr, Kind, Op, last_name
from wm.kit import handles
from wm_plugins.languages.python.expressions import NOTHING, SUBSCRIPT
from wm_plugins.languages.python.guards import GuardOutliner

if TYPE_CHECKING:
    from tree_sitter import Node

METACLASS, DECORATOR, PARAMETERS = "metaclass", "decorator", "parameters"
"""(OP, *exprs) among a class's bases: what shapes the class without being inherited from."""
DECLARED = "declared"
"""(DECLARED, declared, assigned): the declared type, and whatever is known to be assigned."""
FIXTURE = "fixture"
"""(FIXTURE, name): what pytest passes for a parameter."""

_PROPERTIES = {"property", "cached_property", "abstractproperty", "classproperty", "getter"}
# Decorators that leave a function's arguments and result as they are.
_TRANSPARENT = {
    *("staticmethod", "classmethod", "abstractmethod", "overload", "override", "final"),
    *("cache", "lru_cache", "deprecated", "type_check_only", "no_type_check"),
}
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


class PythonOutliner(GuardOutliner):
    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self._returns: dict[int, list[Expr]] = {}
        self._yields: dict[int, list[Expr]] = {}
        self._exported: list[tuple[str, Node]] = []

    def repaired(self) -> bytes:
        if b"lazy " not in self.source:
            return self.source
        return re.sub(rb"(?m)^([ \t]*)lazy (import|from) ", rb"\1\2      ", self.source)

    def finish(self) -> None:
        super().finish()
        defined = {each.name for each in self.definitions if not each.scope}
        if "*" not in defined:
            for name, node in self._exported:
                if name not in defined:  # a submodule, or something made lazily
                    self.define(name, "export", node, 0, (Op.MEMBER, (Op.IMPORT, "."), name))

    # Definitions

    def on_decorated_definition(self, node: Node, scope: int) -> Expr:
        *decorators, definition = self.parts(node)
        applied = tuple(self.inner(decorator, scope) for decorator in decorators)
        for decorator in decorators:
            if "skip" in (text := self.text(decorator)):
                self.guard_if_conditional(decorator, node)
            elif "patch" in text:
                self.guard(node, expects_absence=False)
        if definition.type == "class_definition":
            return self.on_class_definition(definition, scope, applied)
        return self.on_function_definition(definition, scope, applied)

    def on_class_definition(
        self, node: Node, scope: int, decorators: tuple[Expr, ...] = ()
    ) -> Expr:
        header = self._type_parameters(node.child_by_field_name("type_parameters"), node, scope)
        bases: list[Expr] = [(DECORATOR, decorator) for decorator in decorators]
        for base in self.parts(node.child_by_field_name("superclasses")):
            if base.type == "keyword_argument":
                value = self.field(base, "value", header)
                if self.text(base.child(0)) == "metaclass":
                    bases.append((METACLASS, value))
                continue
            expr = self.annotation(base, header)
            generic, *arguments = (
                expr[1:] if isinstance(expr, tuple) and expr[0] == SUBSCRIPT else (expr,)
            )
            if last_name(generic) in ("Generic", "Protocol"):
                bases.append((PARAMETERS, *arguments))
            else:
                bases.append((Op.APPLY, generic, *arguments) if arguments else expr)
        block = node.child_by_field_name("body")
        body = self.open_scope(node, header)
        self.class_scopes.add(body)
        name, signature = self.text(node.child_by_field_name("name")), self._header(node, block)
        number = self.define(
            name,
            "class",
            node,
            scope,
            None,
            signature,
            self.version_traits,
            body=body,
            bases=tuple(bases),
        )
        self.visit(block, body)
        if body in self.patching:
            self.amend(number, traits=(*self.version_traits, *self.patching[body]))
        return None

    def on_function_definition(
        self, node: Node, scope: int, decorators: tuple[Expr, ...] = ()
    ) -> Expr:
        name = self.text(node.child_by_field_name("name"))
        applied = {last_name(decorator) for decorator in decorators}
        header = self._type_parameters(node.child_by_field_name("type_parameters"), node, scope)
        body = self.open_scope(node, header)
        self.function_names[body] = name
        is_method = scope in self.class_scopes
        receiver: Expr = None
        if is_method and "staticmethod" not in applied:
            on_class = applied & {"classmethod", "classproperty"} or name in _IMPLICIT_CLASS_METHODS
            receiver = (Op.SELF_TYPE,) if on_class else (Op.SELF,)
        keywords = self._parameters(node.child_by_field_name("parameters"), header, body, receiver)
        if (name.startswith("test") or "fixture" in applied) and not applied & {"patch", "object"}:
            self._inject_fixtures(body, node.parent if decorators else None)
        declared = node.child_by_field_name("return_type")
        value = self._declared(declared, header)
        block = node.child_by_field_name("body")
        returns = self._returns.setdefault(body, [])
        self.visit(block, body)
        if declared is None and returns:
            value = (Op.EITHER, *dict.fromkeys(returns))
        if self.source.startswith(b"async", node.start_byte):
            value = (Op.WRAP, "awaitable", value)
        traits = self.version_traits
        if applied & {"setter", "deleter"}:
            value, traits = NOTHING, (*traits, "accessor")
        elif applied & _PROPERTIES:
            traits += ("property",)
        if "fixture" in applied:
            yielded = self._yields.get(body)
            value, traits = (Op.EITHER, *yielded) if yielded else value, (*traits, "fixture")
        elif applied - _TRANSPARENT - _PROPERTIES - {"setter", "deleter"}:
            value, keywords = None, None
        traits += tuple(self.patching.get(body, ()))
        if "abstractmethod" in applied:
            keywords = None  # implementations often take more
        if name == "__getattr__" and self._define_served_names(block, scope):
            traits += ("closed",)
        kind: Kind = "method" if is_method else "function"
        owner = 0 if self.redirected.get((scope, name)) else scope
        signature = self._header(node, block)
        self.define(name, kind, node, owner, value, signature, traits, body=body, keywords=keywords)
        return None

    def _inject_fixtures(self, body: int, decorated: Node | None) -> None:
        """pytest fills a test's untyped parameters, unless a decorator names them."""
        decorators = " ".join(map(self.text, self.parts(decorated)[:-1]))
        for number in reversed(range(len(self.definitions))):
            parameter = self.definitions[number]
            if parameter.scope != body:
                break
            if parameter.value is None and parameter.name not in decorators:
                self.amend(number, value=(FIXTURE, parameter.name))

    def _define_served_names(self, block: Node | None, scope: int) -> bool:
        """For a `__getattr__` that only keeps a few old names alive, and raises for the rest."""
        statements = self.parts(block)
        if not statements or not self.text(statements.pop()).startswith("raise AttributeError"):
            return False
        names = []
        for statement in statements:
            if statement.type == "string" or "import" in statement.type:
                continue
            branches = [statement, *statement.children_by_field_name("alternative")]
            tests = (self.text(branch.child_by_field_name("condition")) for branch in branches)
            for test in tests:
                if not re.fullmatch(
                    r"""\w+ (?:==|in) [\s({\[]*(?:["']\w+["'][\s,]*)+[)}\]]?""", test
                ):
                    return False
                names += [(name, statement) for name in re.findall(r"""["'](\w+)["']""", test)]
        for name, statement in names:
            self.define(name, "field" if scope else "variable", statement, scope)
        return True

    def on_lambda(self, node: Node, scope: int) -> Expr:
        body = self.open_scope(node, scope)
        self._parameters(node.child_by_field_name("parameters"), scope, body, None)
        self.field(node, "body", body)
        return None

    def _header(self, node: Node, block: Node | None) -> str:
        colon = next((child for child in node.children if child.type == ":"), block)
        return self.signature(node, colon)

    def _declared(self, annotation: Node | None, scope: int) -> Expr:
        type = self.annotation(annotation, scope)
        return type and (Op.IN, scope, (Op.INSTANCE, type))

    def _parameters(
        self, parameters: Node | None, outer: int, body: int, receiver: Expr
    ) -> tuple[str, ...] | None:
        """Defines the parameters and returns the keywords that they accept."""
        names: list[str] = []
        takes_any = False
        for position, parameter in enumerate(self.parts(parameters)):
            target, value = parameter, None
            if parameter.type.endswith("_parameter"):
                target = parameter.named_children[0]
                value = self._declared(parameter.child_by_field_name("type"), outer)
                self.field(parameter, "value", outer)
            if target.type != "identifier":
                takes_any |= target.type == "dictionary_splat_pattern"
                self.bind(target, None, body)
                continue
            name = self.text(target)
            if receiver and position == 0:
                if name in ("self", "cls", "mcs", "klass", "_self", "this"):
                    value = value or receiver
                class_scope = next(s for s in self.scopes_around(outer) if s in self.class_scopes)
                self.receivers[body] = (name, class_scope)
            names.append(name)
            self.define(name, "parameter", target, body, value)
        return None if takes_any else tuple(names)

    def _type_parameters(self, parameters: Node | None, node: Node, scope: int) -> int:
        if parameters is None:
            return scope
        header = self.open_scope(node, scope)
        for parameter in self.parts(parameters):
            name = re.match(r"\**(\w*)", self.text(parameter))
            self.define(name[1] if name else "", "type_parameter", parameter, header)
        return header

    def on_type_alias_statement(self, node: Node, scope: int) -> Expr:
        left = self.parts(node.child_by_field_name("left"))
        name, *parameters = self.parts(left[0]) if left and left[0].child_count else left or [node]
        body = self._type_parameters(parameters[0], node, scope) if parameters else 0
        value = self.annotation(node.child_by_field_name("right"), body or scope)
        self.define(self.text(name), "type", node, scope, value, self.signature(node), body=body)
        return None

    def on_return_statement(self, node: Node, scope: int) -> Expr:
        value = self.inner(node, scope) if node.named_child_count else NOTHING
        self._returns.get(scope, []).append(value)
        return None

    def on_yield(self, node: Node, scope: int) -> Expr:
        self._returns.get(scope, []).append(None)
        value = self.inner(node, scope)
        self._yields.setdefault(scope, []).append(None if node.child_count > 2 else value)
        return None

    # Assignments

    def on_assignment(self, node: Node, scope: int) -> Expr:
        target, right = node.child(0), node.child_by_field_name("right")
        value = self.visit(right, scope)
        annotation = node.child_by_field_name("type")
        if annotation is not None:
            type = self.annotation(annotation, scope)
            if last_name(type) == "TypeAlias":
                self.bind(target, self._aliased(right, value, scope), scope)
            elif last_name(type) in ("Final", "ClassVar"):
                self.bind(target, value, scope)
            else:
                declared = type and (Op.INSTANCE, type)
                if declared and value and value != NOTHING and scope not in self.class_scopes:
                    declared = (DECLARED, declared, value)
                signature = f"{self.text(target)}: {self.signature(annotation)}"
                self.bind(target, declared, scope, signature, typed=True)
        elif target and right and last_name(value) == "TypeVar":
            self.define(self.text(target), "type_parameter", node, scope)
        else:
            self.bind(target, value, scope)
        if target and right and self.source.startswith(b"__", target.start_byte):
            self._listed_names(self.text(target), right, scope)
        return value

    def _aliased(self, right: Node | None, value: Expr, scope: int) -> Expr:
        is_plain = right is None or right.type not in ("binary_operator", "string")
        return value if is_plain or self.suffix != ".pyi" else self.annotation(right, scope)

    def _listed_names(self, target: str, listing: Node, scope: int) -> None:
        items = self.parts(listing) if listing.type != "string" else [listing]
        names = [
            (self.literal(item.named_children[0] if item.type == "pair" else item), item)
            for item in items
        ]
        if target == "__slots__" and scope in self.class_scopes:
            for name, item in names:
                if name:
                    self.define(name, "field", item, scope, NOTHING, traits=("instance",))
                else:
                    self.open_scopes.add(scope)
        elif target == "__all__" and not scope and self.suffix == ".py":
            self._exported += [(name, item) for name, item in names if name]

    def on_augmented_assignment(self, node: Node, scope: int) -> Expr:
        self.field(node, "right", scope)
        target = node.child(0)
        if target and target.type != "identifier":
            self.visit(target, scope)
        return None

    @handles("nonlocal_statement")
    def on_global_statement(self, node: Node, scope: int) -> Expr:
        for name in self.parts(node) if scope else ():
            self.redirected[scope, self.text(name)] = node.type == "global_statement"
        return None

    def on_as_pattern(self, node: Node, scope: int) -> Expr:
        subject, *_, target = self.parts(node)
        value = self.visit(subject, scope)
        self.bind(target, None, scope)
        return value

    def on_match_statement(self, node: Node, scope: int) -> Expr:
        for subject in node.children_by_field_name("subject"):
            self.narrowed.add((scope, self.visit(subject, scope)))
        self.field(node, "body", scope)
        return None

    def on_case_pattern(self, node: Node, scope: int) -> Expr:
        pending = [node]
        while pending:
            part = pending.pop()
            children = self.parts(part)
            if part.type == "identifier":
                self.bind(part, None, scope)
            elif part.type == "dotted_name" and len(children) > 1:
                expr: Expr = self.text(children[0])
                for member in children[1:]:
                    expr = self.refer_to_member(expr, member, "value", scope)
            else:
                pending += (
                    children[1:] if part.type in ("class_pattern", "keyword_pattern") else children
                )
        return None

    # Imports

    def on_import_statement(self, node: Node, scope: int) -> Expr:
        for item in self.parts(node):
            module, alias = self._name_and_alias(item)
            self.refer((Op.IMPORT, module), module.rpartition(".")[2], "import", item, scope)
            bound = module if alias else module.partition(".")[0]
            self._define_import(alias or bound, item, scope, (Op.IMPORT, bound))
        return None

    def on_import_from_statement(self, node: Node, scope: int) -> Expr:
        source, *items = self.parts(node)
        specifier = "".join(self.text(source).split())
        module = self.refer(
            (Op.IMPORT, specifier), specifier.rpartition(".")[2], "import", source, scope
        )
        for item in items:
            if item.type == "wildcard_import":
                self.define("*", "wildcard", item, scope, module)
            else:
                name, alias = self._name_and_alias(item)
                member = self.refer((Op.MEMBER, module, name), name, "import", item, scope)
                self._define_import(alias or name, item, scope, member)
        return None

    def _name_and_alias(self, item: Node) -> tuple[str, str]:
        if item.type != "aliased_import":
            return self.text(item), ""
        return self.text(item.child(0)), self.text(item.child_by_field_name("alias"))

    def _define_import(self, name: str, node: Node, scope: int, value: Expr) -> None:
        scope = 0 if self.redirected.get((scope, name)) else scope
        self.define(name, "import", node, scope, value, traits=self.version_traits)
