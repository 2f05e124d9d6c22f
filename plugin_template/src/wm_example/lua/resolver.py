"""How Lua finds things in other files. wm's resolver does the rest."""

from collections.abc import Iterator

import wm

from .outliner import RETURNED

_ROOTS = ("", "lua/", "src/")


class LuaResolver(wm.Resolver):
    is_dynamic = True  # any file can add a field to a module

    def find_module(self, specifier: str, source: wm.Source) -> wm.Answer:
        stem = specifier.replace(".", "/").lstrip("/")
        for root in _ROOTS:
            for path in (f"{root}{stem}.lua", f"{root}{stem}/init.lua"):
                if found := self.code.source(path):
                    return (wm.Module(specifier, (found,)),)
        return wm.UNKNOWN  # not `Missing`: it may be an installed rock, or written in C

    def module_member(self, module: wm.Module, name: str, use: wm.Use) -> wm.Answer:
        at = wm.Place(module.sources[0])
        answer = self.lookup((wm.Op.MEMBER, RETURNED, name), at, use)
        return wm.Missing(name, (module,)) if isinstance(answer, wm.Missing) else answer

    def members(self, owner: wm.Thing) -> Iterator[wm.Symbol]:
        """For suggestions."""
        is_module = isinstance(owner, wm.Module)
        tables = (
            self.evaluate(RETURNED, wm.Place(wm.sources_of(owner)[0])) if is_module else [owner]
        )
        for table in tables:
            yield from super().members(table)
