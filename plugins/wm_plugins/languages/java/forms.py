"""What the outliner and the resolver agree on, beyond the core's own forms."""

from __future__ import annotations

from typing import Final

from wm import Expr, Op, Source

INVOKE: Final = "invoke"
"""(INVOKE, callee, arguments): the result. The arguments are None for a method reference."""
ARGUMENT: Final = "argument"
"""(ARGUMENT, callee, number of arguments, position): what a call expects there."""
LAMBDA: Final = "lambda"
"""(LAMBDA, result)"""
LAMBDA_PARAMETER: Final = "lambda parameter"
"""(LAMBDA_PARAMETER, the functional interface, position)"""
BOUNDED: Final = "?"
"""(BOUNDED, "extends", "super" or "", type): a wildcard type argument."""
QUALIFIER: Final = "qualifier"
"""(QUALIFIER, "a.b"): a package, unless `a` is a variable."""
ENUM: Final = "enum"
"""(ENUM, subject): the subject of a switch, if it is of an enum type."""
NOTHING: Final = (Op.NOTHING,)

# Names of definitions that no code can spell.
PACKAGE: Final = "package"
ON_DEMAND: Final = ".*"
"""Not the core's `*`, since a class of the file's own package comes before these imports."""


def instance(type: Expr) -> Expr:
    return type and (Op.INSTANCE, type)


def array_of(type: Expr, dimensions: int = 1) -> Expr:
    for _ in range(dimensions):
        type = (Op.WRAP, "array", instance(type))
    return type


def inferred(type: Expr) -> Expr:
    """The type with arguments that the compiler works out and wm does not, as in `Box<>`."""
    return type and (Op.APPLY, type)


def java_lang(name: str) -> Expr:
    return (Op.MEMBER, (Op.IMPORT, "java.lang"), name)


def qualified(names: list[str]) -> Expr:
    """`a.b.C.D` as members of the package `a.b`."""
    start = next((n for n, name in enumerate(names) if name[:1].isupper()), len(names) - 1)
    expr: Expr = (Op.IMPORT, ".".join(names[:start]))
    for name in names[start:]:
        expr = (Op.MEMBER, expr, name)
    return expr


def search_term(package: str, name: str = "") -> str:
    """One word that the index finds a package's files by, or the file of one of its classes."""
    return f"{package}.{name}".replace(".", "$")


def package_of(source: Source) -> str:
    numbers = source.names.get(0, {}).get(PACKAGE)
    return source.definitions[numbers[0]].signature if numbers else ""


def package_in(target: Expr) -> str:
    """The package that an import starts with."""
    while isinstance(target, tuple):
        target = target[1]
    return target or ""
