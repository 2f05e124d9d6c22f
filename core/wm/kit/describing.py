"""Puts a missing name into words: where it was looked for, and what is there instead."""

from __future__ import annotations

from wm.code.outline import Use
from wm.code.resolver import Resolver
from wm.code.source import Symbol
from wm.code.values import Container, Missing, Module, Place, Thing, Value, found
from wm.kit.naming import nearest

_USES: tuple[Use, ...] = ("value", "call", "type")


def describe_owner(owner: Thing) -> str:
    if isinstance(owner, Module):
        return owner.name
    if isinstance(owner, Container):
        return owner.kind
    return owner.symbol.qualified_name or f"the type at {owner.symbol.location}"


def alternatives(
    missing: Missing, resolver: Resolver, at: Place, limit: int = 3
) -> dict[str, Symbol | None]:
    """The nearest real names, each with its definition if it has one."""
    real: dict[str, Symbol | None] = {}
    if missing.what == "keyword":
        callees = (owner.symbol for owner in missing.owners if isinstance(owner, Value))
        real = {word: callee for callee in callees for word in resolver.keywords_of(callee)}
    elif missing.what != "access":
        for owner in missing.owners or _owners_around(resolver, at):
            for symbol in resolver.members(owner):
                real.setdefault(symbol.name, symbol)
            for folder in owner.folders if isinstance(owner, Module) else ():
                for name, is_folder in resolver.code.entries(folder).items():
                    if is_folder or name.endswith(resolver.language.suffixes):
                        real.setdefault(name.partition(".")[0], None)

    def is_usable(name: str) -> bool:
        if missing.what != "name" or not missing.owners:
            return True
        answers = (resolver.member(x, name, use, at) for x in missing.owners for use in _USES)
        things = [thing for answer in answers for thing in found(answer)]
        return real[name] is None or any(
            not isinstance(x, Value) or resolver.is_accessible(x, at) for x in things
        )

    names = [name for name in nearest(missing.name, real, limit * 3) if is_usable(name)][:limit]
    return {name: _origin(real[name], resolver) for name in names}


def _owners_around(resolver: Resolver, at: Place) -> list[Thing]:
    instances = resolver.self_at(at) if resolver.members_are_in_scope else ()
    return [*instances, Module("", (at.source,))]


def _origin(symbol: Symbol | None, resolver: Resolver) -> Symbol | None:
    origins = resolver.origins(Value(symbol)) if symbol else ()
    return next((origin.symbol for origin in origins if isinstance(origin, Value)), symbol)
