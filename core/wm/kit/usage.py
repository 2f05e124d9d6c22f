"""Finds where a definition is used, through any imports and aliases."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from wm.code.outline import FORWARDING_KINDS, Reference, Use, last_name
from wm.code.snapshot import Snapshot
from wm.code.source import Source, Symbol
from wm.code.values import Value
from wm.operations import current_operation


class Usage(NamedTuple):
    source: Source
    reference: Reference
    is_certain: bool
    """False where the name is the same but its receiver's type is unknown."""

    @property
    def location(self) -> str:
        return f"{self.source.path}:{self.reference.line}"

    @property
    def caller(self) -> str:
        return self.source.name_of_scope(self.reference.scope)


def usages(code: Snapshot, symbol: Symbol, uses: Collection[Use]) -> Iterator[Usage]:
    """Lazily, the likeliest files first, so that a caller who needs only a few pays for a few."""
    language = symbol.source.language
    resolver = code.resolver(language)
    shared_names = [symbol.name]
    seen: set[tuple[Source, Reference]] = set()

    def aliases_in(source: Source, name: str) -> set[str]:
        names = {name}
        for number, definition in enumerate(source.definitions):
            is_alias = definition.kind in FORWARDING_KINDS and definition.name not in names
            if is_alias and last_name(definition.value) in names:
                origins = resolver.origins(Value(Symbol(source, number)))
                if any(isinstance(x, Value) and x.symbol == symbol for x in origins):
                    names.add(definition.name)
                    if not definition.scope and definition.name not in shared_names:
                        shared_names.append(definition.name)
        return names

    for name in shared_names:
        likely = code.search(language, uses=f"{name} {symbol.parent.name if symbol.parent else ''}")
        visited = set()
        for sources in ([symbol.source], likely, code.search(language, uses=name)):
            for source in sources:
                if source in visited:
                    continue
                visited.add(source)
                current_operation().check_time()
                names = aliases_in(source, name)
                for reference in source.references:
                    if reference.name not in names or reference.use not in uses:
                        continue
                    if (source, reference) in seen:
                        continue
                    seen.add((source, reference))
                    if symbol in resolver.targets(reference, source):
                        yield Usage(source, reference, True)
                    elif symbol.parent and resolver.has_unknown_receiver(reference, source):
                        yield Usage(source, reference, False)
