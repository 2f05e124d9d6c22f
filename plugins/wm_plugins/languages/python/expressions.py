"""Outlines Python's expressions: names, members, calls, annotations and assignment targets."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wm import ANY_NAME, Expr, Op, Use, dotted, last_name
from wm.kit import Outliner, handles

if TYPE_CHECKING:
    from tree_sitter import Node

NOTHING = (Op.NOTHING,)
SUBSCRIPT = "subscript"
"""(SUBSCRIPT, value, *indexes): a generic type's arguments or an item, whichever `value` takes."""
_TYPING_ALIASES = {"List", "Dict", "Set", "FrozenSet", "Tuple"}
_WRAPPERS = {"Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar"}
_LITERALS = {"list": "list", "dictionary": "dict", "set": "set", "tuple": "tuple"}
_TYPE_TEST = re.compile(r"_?is_?[a-zA-Z]|assertIs|type$|callable$")
_COPIERS = {"__setstate__", "__copy__", "__deepcopy__", "__getstate__", "__reduce__", "copy"}
_OWN_NAMESPACES = ((Op.CALL, "globals"), (Op.CALL, "locals"))
_PATTERNS = {"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"}


def builtin(name: str) -> Expr:
    return (Op.MEMBER, (Op.IMPORT, "builtins"), name)


def result(owner: Expr, method: str) -> Expr:
    return owner and (Op.CALL, (Op.MEMBER, owner, method))


_STRING, _BYTES = (Op.CALL, builtin("str")), (Op.CALL, builtin("bytes"))


class ExpressionOutliner(Outliner):
    grammar_name = "python"
    leaves = ("comment", "integer", "float", "true", "false", "none", "pass_statement")

    def __init__(self, text: str, suffix: str) -> None:
        super().__init__(text, suffix)
        self.receivers: dict[int, tuple[str, int]] = {}
        """By a method's scope: what it calls its instance or class, and the class's scope."""
        self.function_names: dict[int, str] = {}
        self.class_scopes: set[int] = set()
        self.patching: dict[int, set[str]] = {}
        """Scopes that, at any depth, set computed names on what they are given; see `_patch`."""
        self.redirected: dict[tuple[int, str], bool] = {}
        """Names declared `global` (True) or `nonlocal`."""
        self._fetched: set[tuple[int, Expr, str]] = set()
        """Computed names that `getattr` read without a default, so that they must exist."""
        self.version_traits: tuple[str, ...] = ()

    # Values

    def on_attribute(
        self, node: Node, scope: int, use: Use = "value", keywords: tuple[str, ...] = ()
    ) -> Expr:
        owner = self.visit(node.child(0), scope)
        return self.refer_to_member(
            owner, node.child_by_field_name("attribute"), use, scope, keywords
        )

    def on_call(self, node: Node, scope: int) -> Expr:
        function, argument_list = node.child(0), node.child_by_field_name("arguments")
        if function is None or argument_list is None:
            return None
        keywords: tuple[str, ...] = ()
        arguments: list[tuple[Node, Expr]] = []
        if argument_list.type != "argument_list":
            self.visit(argument_list, scope)
        else:
            for argument in argument_list.named_children:
                if argument.type == "keyword_argument":
                    keywords += (self.text(argument.child(0)),)
                    self.field(argument, "value", scope)
                elif not argument.is_extra:
                    arguments.append((argument, self.visit(argument, scope)))
        if function.type == "attribute":
            callee = self.on_attribute(function, scope, "call", keywords)
        else:
            callee = self.visit(function, scope)
            if not isinstance(callee, str):
                return callee and (Op.CALL, callee)
            self.refer(callee, callee, "call", function, scope, keywords)
        return self._called(callee, arguments, node, scope)

    def _called(
        self, callee: Expr, arguments: list[tuple[Node, Expr]], node: Node, scope: int
    ) -> Expr:
        name = last_name(callee)
        if callee == "super":
            return None if arguments else (Op.SUPER,)
        if name in ("update", "setdefault") and isinstance(callee, tuple):
            self._write_to_namespace(callee[1], node, scope)
        if not arguments:
            return (Op.CALL, callee)
        subject = arguments[0][1]
        if callee == "getattr" and len(arguments) == 2:
            self._fetched.add((scope, subject, self.text(arguments[1][0])))
        if name in ("setattr", "hasattr", "getattr", "__setattr__", "add_to_class"):
            if name != "add_to_class" and len(arguments) > 1:
                self._named_by(arguments[1][0], subject, node, scope, sets="set" in name)
            elif isinstance(callee, tuple):
                self._named_by(arguments[0][0], callee[1], node, scope, sets=True)
        elif callee == "exec" and (len(arguments) == 1 or arguments[1][1] in _OWN_NAMESPACES):
            self.open_scopes.update(self.scopes_around(scope))
        elif name.lower() == "namedtuple":
            return self._record(arguments[-1][0], node, scope)
        elif name == "cast":
            return subject and (Op.INSTANCE, subject)
        elif callee == "vars":
            return (Op.MEMBER, subject, "__dict__")
        elif callee == "type" and len(arguments) > 1:
            self._patch(scope)
        elif subject and _TYPE_TEST.match(name):
            self.narrowed.add((scope, subject))
        return (Op.CALL, callee)

    def _record(self, listing: Node, node: Node, scope: int) -> Expr:
        """The class that `namedtuple("Point", "x y")` makes."""
        items = [listing] if listing.type == "string" else self.parts(listing)
        texts = [self.literal(item) for item in items]
        if listing.type not in ("string", "list", "tuple") or not all(texts):
            return None
        body = self.open_scope(node, scope)
        for name in re.findall(r"\w+", " ".join(filter(None, texts))):
            self.define(name, "field", listing, body, traits=("instance",))
        base = (Op.MEMBER, (Op.IMPORT, "typing"), "NamedTuple")
        return (Op.DEFINITION, self.define("", "class", node, scope, body=body, bases=(base,)))

    def _named_by(self, name: Node, owner: Expr, node: Node, scope: int, *, sets: bool) -> None:
        literal = self.literal(name)
        if literal is not None:
            self.refer((Op.MEMBER, owner, literal), literal, "store", node, scope)
            if sets and (class_scope := self.class_of(owner, scope)):
                self.define(literal, "field", node, class_scope, traits=("instance",))
        elif sets and not self._is_existing_name(name, owner, node, scope):
            self._store_anything(owner, node, scope)

    def _is_existing_name(self, name: Node, owner: Expr, call: Node, scope: int) -> bool:
        """As in `for name in vars(cls): setattr(cls, name, ...)`, which adds nothing."""
        if (scope, owner, self.text(name)) in self._fetched:
            return True
        loop = call.parent
        while loop and loop.type != "for_statement":
            loop = loop.parent
        if loop is None or not isinstance(owner, str):
            return False
        names, items = (self.text(loop.child_by_field_name(side)) for side in ("left", "right"))
        is_own = re.search(rf"\b(?:{owner}\.__dict__|(?:vars|dir)\({owner}\))", items)
        return bool(is_own) and names.partition(",")[0] == self.text(name)

    def _store_anything(self, owner: Expr, node: Node, scope: int) -> None:
        if self.function_names.get(scope) in _COPIERS:
            return
        if isinstance(owner, str) and owner.endswith("self"):
            self._patch(scope, "patches instances")
        elif self.function_names.get(scope) == "__new__" or not self._is_local_object(owner, scope):
            self._patch(scope)
        if isinstance(owner, tuple) and owner[0] == Op.MEMBER and owner[2] == "__class__":
            owner = owner[1]
        if class_scope := self.class_of(owner, scope):
            self.open_scopes.add(class_scope)
        elif owner:
            self.refer((Op.MEMBER, owner, ANY_NAME), ANY_NAME, "store", node, scope)

    def _patch(self, scope: int, trait: str = "patches") -> None:
        """Used as a decorator or a metaclass, what has this trait can add to a class."""
        for outer in self.scopes_around(scope):
            self.patching.setdefault(outer, set()).add(trait)

    def _is_local_object(self, expr: Expr, scope: int) -> bool:
        """Whether it is a variable for a new object of some named class."""
        values = (
            x.value for x in reversed(self.definitions) if x.scope == scope and x.name == expr
        )
        value = next(values, None)
        return isinstance(value, tuple) and value[0] == Op.CALL and last_name(value)[:1].isupper()

    def _write_to_namespace(self, namespace: Expr, node: Node, scope: int) -> None:
        """`namespace[key] = ...` or `namespace.update(...)`."""
        if namespace == (Op.CALL, "globals"):
            self.open_scopes.add(0)
        elif namespace in ((Op.CALL, "locals"), (Op.CALL, "vars")):
            self.open_scopes.add(scope)
        elif isinstance(namespace, tuple) and last_name(namespace) == "__dict__":
            self._store_anything(namespace[1], node, scope)
        elif self.function_names.get(scope) in ("__new__", "__prepare__"):
            self._patch(scope)

    def class_of(self, expr: Expr, scope: int) -> int:
        """The class's scope if the expression is a method's `self` or `cls`; otherwise 0."""
        for outer in self.scopes_around(scope) if isinstance(expr, str) else ():
            if (receiver := self.receivers.get(outer)) and receiver[0] == expr:
                return receiver[1]
        return 0

    def literal(self, node: Node) -> str | None:
        """The content of a plain string."""
        if node.type != "string" or node.child_count != 3:
            return None
        content = node.child(1)
        return self.text(content) if content and content.type == "string_content" else None

    def on_string(self, node: Node, scope: int) -> Expr:
        first = self.source[node.start_byte]
        if first in b"\"'":
            return _STRING
        prefix = self.text(node.child(0)).lower()
        if "f" in prefix or "t" in prefix:
            self.visit_children(node, scope)
        return None if "t" in prefix else _BYTES if "b" in prefix else _STRING

    def on_none(self, node: Node, scope: int) -> Expr:
        return NOTHING

    @handles(*_LITERALS)
    def collection(self, node: Node, scope: int) -> Expr:
        self.visit_children(node, scope)
        return (Op.CALL, builtin(_LITERALS[node.type]))

    on_parenthesized_expression = Outliner.inner

    def on_binary_operator(self, node: Node, scope: int) -> Expr:
        """Only `/` is followed, for paths. A loop, since a chain can be thousands long."""
        operators = set()
        while node.type == "binary_operator":
            left, *_, right = node.named_children
            operators.add(self.text(node.child_by_field_name("operator")))
            self.visit(right, scope)
            node = left
        first = self.visit(node, scope)
        return result(first, "__truediv__") if operators == {"/"} else None

    def on_await(self, node: Node, scope: int) -> Expr:
        awaited = self.inner(node, scope)
        return awaited and (Op.ITEM, awaited, "await")

    def on_conditional_expression(self, node: Node, scope: int) -> Expr:
        values = [self.visit(part, scope) for part in self.parts(node)]
        self.guard_if_conditional(node, node)
        return (Op.EITHER, values[0], values[-1])

    def on_subscript(self, node: Node, scope: int) -> Expr:
        value, *indexes = (self.visit(part, scope) for part in self.parts(node))
        if dotted(value) == "sys.modules" and indexes == ["__name__"]:
            self.open_scopes.add(0)
        return _subscripted(value, indexes)

    def on_named_expression(self, node: Node, scope: int) -> Expr:
        value = self.field(node, "value", scope)
        target = next(s for s in self.scopes_around(scope) if not s or s in self.function_names)
        self.bind(node.child_by_field_name("name"), value and (Op.IN, scope, value), target)
        return value

    @handles("set_comprehension", "dictionary_comprehension", "generator_expression")
    def on_list_comprehension(self, node: Node, scope: int) -> Expr:
        inner = self.open_scope(node, scope)
        self.visit_children(node, inner)
        kind = _LITERALS.get(node.type.removesuffix("_comprehension"))
        return (Op.CALL, builtin(kind)) if kind else None

    @handles("for_in_clause")
    def on_for_statement(self, node: Node, scope: int) -> Expr:
        target, iterable = node.child_by_field_name("left"), node.child_by_field_name("right")
        element = result(result(self.visit(iterable, scope), "__iter__"), "__next__")
        self.bind(target, element, scope)
        for part in node.named_children:
            if part != target and part != iterable:
                self.visit(part, scope)
        return None

    def guard_if_conditional(self, condition: Node, node: Node) -> bool:
        """Guard `node` if the condition asks about the version, the platform or a feature."""
        if not _ENVIRONMENT_TEST.search(self.text(condition)):
            return False
        self.guard(node, expects_absence=True)
        return True

    # Annotations

    def annotation(self, node: Node | None, scope: int) -> Expr:
        """The type that an annotation names."""
        if node is None:
            return None
        parts = self.parts(node)
        match node.type:
            case "type" | "parenthesized_expression" if len(parts) == 1:
                return self.annotation(parts[0], scope)
            case "union_type" | "binary_operator":
                return (Op.EITHER, *(self.annotation(part, scope) for part in parts))
            case "generic_type" | "subscript":
                arguments = self.parts(parts[1]) if node.type == "generic_type" else parts[1:]
                generic = self.annotation(parts[0], scope)
                return _subscripted(generic, [self.annotation(each, scope) for each in arguments])
            case "string":
                return _quoted_type(self.literal(node) or "")
        expr = self.visit(node, scope)
        name = last_name(expr)
        if name in _TYPING_ALIASES and dotted(expr) in (name, f"typing.{name}", f"t.{name}"):
            return builtin(name.lower())
        if name == "LiteralString":
            return builtin("str")
        return (Op.SELF_TYPE,) if name == "Self" else expr

    # Targets

    def bind(
        self,
        target: Node | None,
        value: Expr,
        scope: int,
        signature: str = "",
        *,
        typed: bool = False,
    ) -> None:
        if target is None:
            return
        kind = target.type
        traits = (*self.version_traits, "typed") if typed else self.version_traits
        if kind == "identifier":
            self.bind_name(self.text(target), target, value, scope, signature, traits)
        elif kind == "attribute":
            self._bind_attribute(target, value, scope, signature, traits)
        elif kind == "subscript":
            namespace, *keys = self.parts(target)
            key = self.literal(keys[0]) if keys else None
            owner = self.visit(namespace, scope)
            for each in keys:
                self.visit(each, scope)
            if key and (
                last_name(owner) == "__dict__" or self.function_names.get(scope) == "__new__"
            ):
                self.refer((Op.MEMBER, None, key), key, "store", target, scope)
                if isinstance(owner, tuple) and (class_scope := self.class_of(owner[1], scope)):
                    self.define(key, "field", target, class_scope, traits=("instance",))
            else:
                self._write_to_namespace(owner, target, scope)
        else:
            parts = self.parts(target)
            is_same = len(parts) == 1 and kind in ("as_pattern_target", "parenthesized_expression")
            is_plain = kind in _PATTERNS and not any("splat" in part.type for part in parts)
            for position, part in enumerate(parts):
                item = (Op.ITEM, value, position) if value and is_plain else None
                self.bind(part, value if is_same else item, scope)

    def bind_name(
        self,
        name: str,
        node: Node,
        value: Expr,
        scope: int,
        signature: str,
        traits: tuple[str, ...],
    ) -> None:
        is_global = self.redirected.get((scope, name)) if self.redirected else None
        if is_global is None:
            kind = "field" if scope in self.class_scopes else "variable"
            self.define(name, kind, node, scope, value, signature, traits)  # type: ignore[arg-type]
        elif is_global:
            self.define(name, "variable", node, 0, value and (Op.IN, scope, value))
        else:
            for outer in self.scopes_around(scope):
                if outer in self.function_names:
                    self.define(name, "variable", node, outer)

    def _bind_attribute(
        self, target: Node, value: Expr, scope: int, signature: str, traits: tuple[str, ...]
    ) -> None:
        owner = self.visit(target.child(0), scope)
        name = self.text(target.child_by_field_name("attribute"))
        if name == "__dict__":
            self._store_anything(owner, target, scope)
        elif class_scope := self.class_of(owner, scope):
            value = value and (Op.IN, scope, value)
            self.define(name, "field", target, class_scope, value, signature, (*traits, "instance"))
        else:
            self.narrowed.add(
                (scope, self.refer((Op.MEMBER, owner, name), name, "store", target, scope))
            )


_ENVIRONMENT_TEST = re.compile(
    r"(?i:version|platform|windows|win32|darwin|macos|linux|posix|pypy|cpython|_available|\bpy\d)"
    r"|os\.name|\b_?(?:IS_)?(?:PY\d|WIN|MAC|HAS_|HAVE_|[A-Z\d]+_(?:GE|GTE?|LE|LTE?|V\d))"
)


def _subscripted(value: Expr, arguments: list[Expr]) -> Expr:
    name = last_name(value)
    if not value or not arguments or name in ("Literal", "Callable", "TypeGuard", "TypeIs"):
        return None
    if name in ("Optional", "Union"):
        return (Op.EITHER, *arguments)
    if name in _WRAPPERS:
        return arguments[0]
    if name in ("Type", "type"):
        return (Op.WRAP, "type", arguments[0])
    if name in ("Tuple", "tuple") and None not in arguments:
        return (Op.WRAP, "tuple", *((Op.INSTANCE, argument) for argument in arguments))
    return (SUBSCRIPT, value, *arguments)


def _quoted_type(text: str) -> Expr:
    """A forward reference that is a dotted name, perhaps optional."""
    simple = re.fullmatch(r"(?:Optional\[)?([\w.]+)\]?(?: ?\| ?None)?", text)
    if not simple:
        return None
    expr: Expr
    expr, *members = simple[1].split(".")
    for member in members:
        expr = (Op.MEMBER, expr, member)
    return expr
