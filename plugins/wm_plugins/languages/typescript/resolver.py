"""Decides when a name of TypeScript or JavaScript is really missing."""

from __future__ import annotations

import re
from collections.abc import Iterator

import wm
from wm import Missing, Module, Place, Reference, Source, Symbol, Value
from wm.kit import mentions
from wm_plugins.languages.typescript.lookup import Lookup
from wm_plugins.languages.typescript.modules import TYPINGS
from wm_plugins.languages.typescript.outliner import EXPORT_WHOLE
from wm_plugins.languages.typescript.types import JAVASCRIPT

# The modules of Node.js that are commonly imported without their prefix.
_OF_NODE = {
    *("assert", "buffer", "child_process", "crypto", "dns", "events", "fs", "http", "https", "net"),
    *("os", "path", "process", "readline", "stream", "timers", "tls", "url", "util", "vm", "zlib"),
}


def _is_javascript(source: Source) -> bool:
    return source.file.endswith(JAVASCRIPT)


class TypeScriptResolver(Lookup):
    is_dynamic = True

    def is_accessible(self, member: Value, at: Place) -> bool:
        is_private = "private" in member.symbol.definition.traits
        return not is_private or member.symbol.source is at.source or _is_javascript(at.source)

    def comes_with_language(self, module: str) -> bool:
        return module.startswith("node:") or module.partition("/")[0] in _OF_NODE

    def confirm(self, missing: Missing, reference: Reference | None, at: Place) -> Missing | None:
        if missing.what == "module":
            return None if self._would_be_generated(missing) else missing
        if missing.what != "name":
            return missing
        if self._may_be_added_at_run_time(missing, reference, at):
            return None
        if self._may_be_a_constant_key(missing) or self._is_augmented(missing, at):
            return None
        modules = (
            x for owner in missing.owners if isinstance(owner, Module) for x in owner.sources
        )
        unexported = [x for source in modules for x in source.declared(0, missing.name)]
        if unexported and unexported[0].kind != "import":
            return Missing(missing.name, tuple(map(Value, unexported)), "access")
        return missing._replace(is_certain=self._is_certain(missing, at.source))

    def _owners(self, missing: Missing) -> wm.Values:
        """With whatever a module or namespace among them exports as a whole."""
        bodies = [
            Place(x) for owner in missing.owners if isinstance(owner, Module) for x in owner.sources
        ]
        bodies += [
            x for owner in missing.owners if isinstance(owner, Value) for x in self.bodies(owner)
        ]
        wholes = (whole for at in bodies for whole in at.source.declared(at.scope, EXPORT_WHOLE))
        return (*missing.owners, *(x for whole in wholes for x in self.follow(Value(whole))))

    def _types(self, missing: Missing) -> list[Symbol]:
        owners = (owner for owner in self._owners(missing) if isinstance(owner, Value))
        return [type.symbol for owner in owners for type in self.lineage(owner) if type]

    def _sources(self, missing: Missing) -> set[Source]:
        """The files that declare the owners and their bases."""
        own = {source for owner in missing.owners for source in wm.sources_of(owner)}
        return own | {type.source for type in self._types(missing)}

    def _would_be_generated(self, module: Missing) -> bool:
        folders = (x for owner in module.owners if isinstance(owner, Module) for x in owner.folders)
        own = [
            folder for folder in folders if not self.code.project.index.is_dependency(f"{folder}/")
        ]
        files = [f"{folder}/{module.name}{end}" for folder in own for end in (".ts", "/index.ts")]
        return bool(files) and self.code.is_ignored(*files)

    def _may_be_added_at_run_time(
        self, missing: Missing, reference: Reference | None, at: Place
    ) -> bool:
        """In TypeScript a type is final, unless a method such as `isLeaf()` narrows it."""
        sources = self._sources(missing)
        members = (
            x for type in self._types(missing) for x in type.source.declared(type.definition.body)
        )
        has_guards = any("predicate" in member.definition.traits for member in members)
        if not has_guards and not any(map(_is_javascript, (at.source, *sources))):
            return False
        return (
            super().confirm(missing._replace(owners=self._owners(missing)), reference, at) is None
        )

    def _may_be_a_constant_key(self, missing: Missing) -> bool:
        """Whether `[KEY]() {}` could be this member: the name is then a string somewhere."""
        if not any(map(self.has_constant_keys, self._types(missing))):
            return False
        quoted = re.compile(rf"[\"'`]{re.escape(missing.name)}[\"'`]")
        paths = mentions(self.code, missing.name, self.code.paths())
        return any(quoted.search(self.code.text(self.code.file(path)) or "") for path in paths)

    def _is_certain(self, missing: Missing, user: Source) -> bool:
        """JavaScript runs against the real package, which can have more than its typings say."""
        sources = self._sources(missing)
        if not _is_javascript(user) or not any(source.is_dependency for source in sources):
            return True
        is_export = all(isinstance(owner, Module) for owner in missing.owners)
        is_shipped = not any("/@types/" in source.file for source in sources)
        return is_export and is_shipped and not self.uses_require(user)

    def _is_augmented(self, missing: Missing, at: Place) -> bool:
        """Whether some other declaration merges the name into one of the owners."""
        types, sources = self._types(missing), self._sources(missing)
        owners = {type.name.strip('"') for type in types}
        owners |= {owner.name for owner in missing.owners if isinstance(owner, Module)}

        is_export = any(isinstance(owner, Module) for owner in missing.owners)

        def augments(source: Source) -> bool:
            merges_freely = source in sources or source.is_dependency or _is_global_typings(source)
            for symbol in source.symbols(missing.name):
                around = [each.name for each in source.enclosing(symbol.definition.scope)]
                if not around or not (merges_freely or around[-1].startswith('"')):
                    continue
                # A module can be augmented under any path that leads to it.
                is_by_path = is_export and around[0].startswith('"') and "/" in around[0]
                if is_by_path or around[0].strip('"') in owners:
                    return True
            return False

        if any(map(augments, self.code.search(self.language, defines=missing.name))):
            return True
        if not any(source.is_dependency for source in sources):
            return False
        candidates = self._typings_with(missing.name, owners, at.source)
        return any(each.may_hide(0, missing.name) or augments(each) for each in candidates)

    def _typings_with(self, name: str, owners: set[str], user: Source) -> Iterator[Source]:
        """Installed files that hold the name and declare something called like an owner."""
        declaration = re.compile(
            rf"(?:interface|namespace|module) [\"']?(?:{'|'.join(map(re.escape, owners))})\b"
        )
        for library in wm.libraries_with(name, self.installed_libraries(user), self.code):
            for file in library.files():
                wm.current_operation().check_time()
                text = self.code.text(file) or ""
                if name in text and declaration.search(text) and (source := self.code.source(file)):
                    yield source


def _is_global_typings(source: Source) -> bool:
    forwarded = (x for x in source.declared(0) if x.kind in wm.FORWARDING_KINDS)
    return source.file.endswith(TYPINGS) and all(x.name == EXPORT_WHOLE for x in forwarded)
