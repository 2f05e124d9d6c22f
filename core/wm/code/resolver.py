"""Judges references: whether what they name is there, and what they are also called."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from wm.code.evaluation import Evaluator
from wm.code.outline import (
    ANY_NAME,
    FORWARDING_KINDS,
    PLUMBING_KINDS,
    TYPE_KINDS,
    Expr,
    Op,
    Reference,
    dotted,
)
from wm.code.source import Source, Symbol
from wm.code.values import UNKNOWN, Answer, Container, Missing, Module, Place, Thing, Value, found
from wm.code.vocabulary import Library
from wm.operations import current_operation

_MAX_TRACED = 30


class Resolver(Evaluator):
    """One per language and snapshot. See `Evaluator` for the rest of what can be overridden."""

    is_dynamic: ClassVar[bool] = False
    """Whether running code can add a member to a type, or use one that only a subtype has."""

    # Lookup rules

    def module_name(self, source: Source) -> str:
        """What a file is imported as, the same from everywhere."""
        return source.path.removesuffix(self.language.suffix_of(source.path))

    def modules_named(self, name: str) -> Answer:
        """A module or package that a person names in a question."""
        return UNKNOWN

    def is_global(self, name: str, source: Source) -> bool:
        """Whether a name needs no import or definition."""
        return bool(found(self.global_name(name, source, "value")))

    def comes_with_language(self, module: str) -> bool:
        """Whether a module, as an import spells it, comes with the language."""
        return False

    def is_accessible(self, member: Value, at: Place) -> bool:
        return True

    def unknown_keywords(self, callees: Answer, reference: Reference, at: Place) -> list[Missing]:
        return []

    def keywords_of(self, symbol: Symbol) -> tuple[str, ...]:
        return symbol.definition.keywords or ()

    def is_environment_known(self, source: Source) -> bool:
        """Whether the dependencies that were read are surely the ones this file is built with."""
        return True

    def are_imports_found(self, source: Source) -> bool:
        """Whether every module that the file needs is on disk."""
        return all(
            found(self.lookup(each.expr, Place(source, each.scope))) or source.guards_at(each.line)
            for each in source.references
            if isinstance(each.expr, tuple) and each.expr[0] == Op.IMPORT
        )

    def libraries(self, source: Source) -> Sequence[Library] | None:
        """All that the file could use besides the project; None unless all of it is on disk."""
        return None

    def confirm(self, missing: Missing, reference: Reference | None, at: Place) -> Missing | None:
        """The last, project-wide look before a "no". `reference` is None for a question."""
        if missing.what != "name" or not missing.owners or not self.is_dynamic:
            return missing
        if self.is_assigned(missing.name, missing.owners):
            return None
        on_self = reference is not None and self.is_on_self(reference, at)
        for owner in missing.owners if reference else ():
            if isinstance(owner, Value) and not owner.is_exact:
                for subtype in self.subtypes(owner.symbol):
                    answer = self.member(Value(subtype, True), missing.name, "value", at)
                    if found(answer) or (on_self and not answer):
                        return None
        return missing

    # Judging

    def verify(self, reference: Reference, source: Source) -> list[Missing]:
        """What is wrong with a reference, as far as this file and the files it reaches show."""
        at = Place(source, reference.scope)
        answer = self.lookup(reference.expr, at, reference.use)
        if isinstance(answer, Missing):
            return [answer]
        if not answer:
            receiver = reference.expr[1] if isinstance(reference.expr, tuple) else None
            if isinstance(receiver, str) and reference.expr and reference.expr[0] == Op.MEMBER:
                unbound = self.name(receiver, at, "type" if reference.use == "type" else "value")
                return [unbound] if isinstance(unbound, Missing) else []
            return []
        if not any(not isinstance(x, Value) or self.is_accessible(x, at) for x in answer):
            return [Missing(reference.name, answer, "access")]
        return self.unknown_keywords(answer, reference, at) if reference.keywords else []

    def targets(self, reference: Reference, source: Source) -> list[Symbol]:
        """The definitions that a reference ends at; empty if unknown."""
        answer = found(self.lookup(reference.expr, Place(source, reference.scope), reference.use))
        origins = (origin for thing in answer for origin in self.origins(thing, reference.use))
        return [origin.symbol for origin in origins if isinstance(origin, Value)]

    def has_unknown_receiver(self, reference: Reference, source: Source) -> bool:
        expr = reference.expr
        if not isinstance(expr, tuple) or expr[0] != Op.MEMBER:
            return False
        return not self.evaluate(expr[1], Place(source, reference.scope))

    def must_be_written_somewhere(self, reference: Reference, source: Source) -> bool:
        """Whether a call that could not be judged is wrong if its name occurs in no file at all."""
        if not self.has_unknown_receiver(reference, source):
            return False
        return not self._comes_from_unseen(reference.expr, Place(source, reference.scope), set())

    def _comes_from_unseen(self, expr: Expr, at: Place, seen: set[Symbol]) -> bool:
        """Whether an expression leads back to a module that is not on disk."""
        if expr is None or len(seen) > _MAX_TRACED:
            return False
        if isinstance(expr, tuple):
            if expr[0] == Op.IMPORT:
                return not self.lookup(expr, at)
            if expr[0] == Op.IN:
                return self._comes_from_unseen(expr[2], at._replace(scope=expr[1]), seen)
            parts = expr[1:] if expr[0] == Op.EITHER else expr[1:2]
            if any(
                isinstance(x, str | tuple) and self._comes_from_unseen(x, at, seen) for x in parts
            ):
                return True
            if expr[0] != Op.MEMBER:
                return False
        for thing in found(self.lookup(expr, at)):
            if isinstance(thing, Value) and thing.symbol not in seen:
                seen.add(thing.symbol)
                definition = thing.symbol.definition
                there = Place(thing.symbol.source, definition.body or definition.scope)
                if self._comes_from_unseen(definition.value, there, seen):
                    return True
        return False

    def is_on_self(self, reference: Reference, at: Place) -> bool:
        if not isinstance(reference.expr, tuple) or reference.expr[0] != Op.MEMBER:
            return False
        owners = self.evaluate(reference.expr[1], at)
        around = set(at.source.enclosing(at.scope))
        return any(isinstance(owner, Value) and owner.symbol in around for owner in owners)

    def is_assigned(self, name: str, owners: Sequence[Thing]) -> bool:
        """Whether the project gives this member to something that may be one of the owners."""
        types = {
            type.symbol
            for owner in owners
            if isinstance(owner, Value)
            for type in self.lineage(owner)
            if type
        }

        def may_be_an_owner(store: Reference, source: Source) -> bool | None:
            assert isinstance(store.expr, tuple)
            receivers = self.evaluate(store.expr[1], Place(source, store.scope))
            if not receivers:
                return None
            return any(
                x in owners or (isinstance(x, Value) and x.symbol in types) for x in receivers
            )

        for source, store in self._stores(name):
            if may_be_an_owner(store, source) is not False:
                return True
        # A computed name could be anything, so it counts only on a receiver that is known.
        mentions = {type.name for type in types if not type.source.is_dependency}
        mentions |= {x.name.rpartition(".")[2] for x in owners if isinstance(x, Module)}
        return any(
            may_be_an_owner(store, source)
            for mention in mentions
            for term in ("uses", "defines")
            for source, store in self._stores(ANY_NAME, **{term: mention})
        )

    def _stores(self, name: str, **terms: str) -> Iterator[tuple[Source, Reference]]:
        for source in self.code.search(self.language, sample=None, stores=name, **terms):
            for reference in source.references:
                if reference.name == name and reference.use == "store":
                    yield source, reference

    def subtypes(self, type: Symbol) -> Iterator[Symbol]:
        """Every type in the project that descends from this one."""
        seen, parents = {type}, [type]
        for parent in parents:
            for source in self.code.search(self.language, extends=parent.name):
                current_operation().check_time()
                for number, definition in enumerate(source.definitions):
                    heir = Symbol(source, number)
                    if definition.bases and heir not in seen and self.descends(Value(heir), type):
                        seen.add(heir)
                        parents.append(heir)
                        yield heir

    # Describing

    def members(self, owner: Thing) -> Iterator[Symbol]:
        """What can be named on an owner, for suggestions."""
        if isinstance(owner, Container):
            return
        if isinstance(owner, Module):
            bodies: Iterable[Place] = map(Place, owner.sources)
        else:
            bodies = (body for type in self.lineage(owner) if type for body in self.bodies(type))
        pending, seen = list(bodies), set()
        for at in pending:
            if (at.source, at.scope) in seen:
                continue
            seen.add((at.source, at.scope))
            for symbol in at.source.declared(at.scope):
                if symbol.kind == "wildcard":
                    for brought in self.evaluate(symbol.definition.value, at):
                        pending += map(
                            Place, brought.sources if isinstance(brought, Module) else ()
                        )
                elif symbol.name and symbol.kind not in PLUMBING_KINDS - FORWARDING_KINDS:
                    yield symbol

    def full_name(self, symbol: Symbol) -> str:
        return f"{self.module_name(symbol.source)}.{symbol.qualified_name}"

    def spelled(self, expr: Expr, at: Place) -> str | None:
        """A chain of names with its import written out: `dt.now` as `datetime.datetime.now`.

        Needs no dependency to be installed. None if the chain starts at anything else that the
        file defines.
        """
        if isinstance(expr, str):
            things = found(self.name(expr, at, "value"))
            own = [
                x.symbol for x in things if isinstance(x, Value) and x.symbol.source is at.source
            ]
            if not own:
                return expr
            if own[0].kind not in FORWARDING_KINDS:
                return None
            definition = own[0].definition
            place = Place(at.source, definition.scope)
            return self.once(
                ("spelled", own[0]), lambda: self.spelled(definition.value, place), None
            )
        if expr and expr[0] == Op.MEMBER:
            owner = self.spelled(expr[1], at)
            return owner and f"{owner}.{expr[2]}"
        if expr and expr[0] == Op.IMPORT:
            modules = [x for x in found(self.lookup(expr, at)) if isinstance(x, Module)]
            return modules[0].name if modules and expr[1].startswith(".") else str(expr[1])
        return None

    def names_of(self, reference: Reference, source: Source) -> set[str]:
        """The names that identify a reference's target in any file, whatever alias it has here."""
        spelled = self.spelled(reference.expr, Place(source, reference.scope))
        targets = self.targets(reference, source)
        shared = (
            x
            for x in targets
            if not x.parent or x.parent.kind in TYPE_KINDS | {"namespace", "extension"}
        )
        return {*filter(None, [spelled]), *map(self.full_name, shared)}

    def written(self, reference: Reference) -> str:
        return dotted(reference.expr) or reference.name
