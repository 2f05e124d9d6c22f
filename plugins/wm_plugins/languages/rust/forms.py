"""Rust's own expression forms, shared by the outliner and the resolver.

References are erased (`&T` is `T`), and a type stands for its instances too: the syntax, `.` or
`::`, says which is meant.
"""

from __future__ import annotations

from typing import Final

from wm import Expr, Op

PATH: Final = "::"
"""The fourth item of a MEMBER that is written `owner::name`."""
MODULE: Final = "module"
"""(MODULE, "self" | "super" | "crate")"""
USED: Final = "use"
"""(USED, name): the start of a `use` path, whose meaning depends on the edition."""
FILE: Final = "file"
"""(FILE, definition): the file that a `mod name;` loads."""
INVOKE: Final = "invoke"
"""(INVOKE, callee, *leading arguments): the result of a call."""
CLOSURE_INPUT: Final = "input"
"""(CLOSURE_INPUT, callee, argument, position): a parameter of a closure passed to a function."""
PAYLOAD: Final = "payload"
"""(PAYLOAD, struct or variant, matched value, field): what a pattern takes out of a value."""
FIRST: Final = "first"
"""(FIRST, *branches): branches agree on their type, so any that is known will do."""
BINDING: Final = "="
"""(BINDING, name, type): the `Item = T` among type arguments."""
PRIMITIVE: Final = "primitive"
"""(PRIMITIVE, "str" | "slice" | "array")"""

EXPANSION: Final = "!"
"""Names the definition that stands for a macro call. Its value is the macro's name, and its
`keywords` are the words given to it. A macro's own definition keeps its words there too."""
TAKES_CALLS_APART: Final = ".$"
"""Among a macro's words if it matches `a.b` token by token, so that `b` need not be of `a`."""
GENERATOR: Final = "#"
"""Names the definition that stands for an unfamiliar derive or attribute on the item in `value`."""


def path(owner: Expr, *names: str) -> Expr:
    for name in names:
        owner = (Op.MEMBER, owner, name, PATH)
    return owner


def standard(name: str, *arguments: Expr) -> Expr:
    """A type of the standard library, such as `pin::Pin`, of the types of these values."""
    generic = path((Op.IMPORT, "std"), *name.split("::"))
    return (Op.INSTANCE, (Op.APPLY, generic, *arguments))


def future(output: Expr) -> Expr:
    return standard("future::Future", (BINDING, "Output", type_of(output)))


def type_of(value: Expr) -> Expr:
    """A value where a type is expected."""
    return (FIRST, value)
