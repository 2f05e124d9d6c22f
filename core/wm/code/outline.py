"""What one file says, as plain data. Nothing here depends on any other file."""

from __future__ import annotations

from typing import Any, Final, Literal, NamedTuple

Expr = str | tuple[Any, ...] | None
"""What a piece of code denotes: a name, a tuple that starts with an `Op`, or None for unknown."""


class Op:
    """The forms of an `Expr`. A language may add its own; see `Resolver.special`."""

    MEMBER: Final = "."
    """(MEMBER, owner, name)"""
    CALL: Final = "()"
    """(CALL, callee): the result."""
    INSTANCE: Final = ":"
    """(INSTANCE, type): a value declared to be of that type, so possibly of a subtype."""
    APPLY: Final = "<>"
    """(APPLY, generic type, *type arguments)"""
    IMPORT: Final = "import"
    """(IMPORT, specifier): a module, as `Resolver.find_module` reads the specifier."""
    EITHER: Final = "|"
    """(EITHER, *alternatives): a union or an intersection."""
    NOTHING: Final = "null"
    """(NOTHING,): a null, which adds nothing to a union."""
    SELF: Final = "self"
    """(SELF,): the instance that the enclosing method works on."""
    SELF_TYPE: Final = "Self"
    """(SELF_TYPE,): its type."""
    SUPER: Final = "super"
    """(SUPER,): that instance, seen as the bases of the enclosing type."""
    IN: Final = "in"
    """(IN, scope, expr): evaluated in another scope of the file."""
    DEFINITION: Final = "def"
    """(DEFINITION, number): a definition of this file, such as an anonymous one."""
    WRAP: Final = "[]"
    """(WRAP, kind, *items): a built-in container, such as an array, a tuple or a promise."""
    ITEM: Final = "[i]"
    """(ITEM, container, how): an item, by position or by a word such as "await"."""


Kind = Literal[
    "class",
    "interface",
    "enum",
    "namespace",
    "type",
    "type_parameter",
    "extension",
    "function",
    "method",
    "variable",
    "field",
    "parameter",
    "import",
    "export",
    "wildcard",
]
TYPE_KINDS: Final = frozenset({"class", "interface", "enum"})
FUNCTION_KINDS: Final = frozenset({"function", "method"})
FORWARDING_KINDS: Final = frozenset({"import", "export"})
PLUMBING_KINDS: Final = FORWARDING_KINDS | {"wildcard", "parameter", "type_parameter", "extension"}

Use = Literal["value", "call", "type", "import", "store"]
"""How a name is used. `store` is a member that is assigned or probed for, which suggests that it
exists; one whose name is computed is stored as `ANY_NAME`."""
ANY_NAME: Final = "$any"


class Definition(NamedTuple):
    name: str
    """Empty for something anonymous."""
    kind: Kind
    scope: int
    line: int
    end_line: int
    value: Expr = None
    """A variable's value, a function's result, what an import, export or wildcard brings in, the
    type behind an alias, a type parameter's bound, or the type that an extension adds to."""
    signature: str = ""
    body: int = 0
    """The scope that it opens, or 0."""
    traits: tuple[str, ...] = ()
    """The core reads `property` (a method used as a field); the rest are the language's own."""
    bases: tuple[Expr, ...] = ()
    keywords: tuple[str, ...] | None = None
    """The keyword arguments that it accepts; None for any."""


class Reference(NamedTuple):
    name: str
    use: Use
    scope: int
    line: int
    expr: Expr
    """A name, a MEMBER or an IMPORT."""
    keywords: tuple[str, ...] = ()


class Scope(NamedTuple):
    """Scope 0 is the file. A generic type's parameters have a scope just outside its body."""

    parent: int
    owner: int
    """The definition whose body this is, or -1."""


class Guard(NamedTuple):
    """Lines where a name may be absent on purpose: under a `try`, a version or a platform test."""

    first_line: int
    last_line: int
    expects_absence: bool
    """If so nothing is reported there; otherwise nothing is denied."""


class Declarations(NamedTuple):
    """The part of an outline that other files need."""

    definitions: list[Definition]
    scopes: list[Scope]
    open_scopes: frozenset[int] = frozenset()
    """Those that may hold names which the file does not show."""
    narrowed: frozenset[tuple[int, Expr]] = frozenset()
    """Expressions whose type is tested within a scope, so that their declared type says little."""
    loose_words: frozenset[str] = frozenset()
    """In a file that did not parse cleanly, the words that may be lost definitions."""


class Usage(NamedTuple):
    references: list[Reference]
    guards: list[Guard]


class Outline(NamedTuple):
    declarations: Declarations
    usage: Usage


UNREAD: Final = Outline(Declarations([], [Scope(-1, -1)], frozenset({0})), Usage([], []))
"""Stands for a file that exists but was not read: nothing can be missing from it."""


def last_name(expr: Expr) -> str:
    """`c` for `a.b.c`, `c<T>`, `c()` and a value of type `c`; otherwise empty."""
    while isinstance(expr, tuple):
        if expr[0] == Op.MEMBER:
            return str(expr[2])
        if expr[0] not in (Op.APPLY, Op.CALL, Op.INSTANCE, Op.IN):
            return ""
        expr = expr[2 if expr[0] == Op.IN else 1]
    return expr or ""


def dotted(expr: Expr) -> str | None:
    """`a.b.c` as text; None for anything but a chain of names."""
    if not isinstance(expr, tuple):
        return expr
    if expr[0] == Op.MEMBER:
        owner = dotted(expr[1])
        return owner and f"{owner}.{expr[2]}"
    return "this" if expr[0] == Op.SELF else None
