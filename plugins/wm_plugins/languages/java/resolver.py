"""Judges Java references, and names things for questions and rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

import wm
from wm import UNKNOWN, Answer, Expr, Missing, Module, Op, Place, Source, Symbol, Thing, Use, Value
from wm.kit import nearest
from wm_plugins.languages.java import forms, jdk, unseen
from wm_plugins.languages.java.archives import Archive
from wm_plugins.languages.java.calls import CallResolver
from wm_plugins.languages.java.forms import package_of
from wm_plugins.languages.java.packages import Classpath, is_standard

_MAX_USERS = 20


class JavaResolver(CallResolver):
    # Judging

    def lookup(self, expr: Expr, at: Place, use: Use = "value") -> Answer:
        if isinstance(expr, tuple) and expr[0] == Op.MEMBER and (package := _imported_from(expr)):
            classes = self.top_level(package, expr[2], self.classpath(at.source))
            if classes is not None:
                return classes
        if use != "call" or not wm.last_name(expr)[:1].isupper():
            return super().lookup(expr, at, use)
        # `new User()` counts as a call of the class.
        as_class = super().lookup(expr, at, "type")
        if wm.found(as_class):
            return as_class
        as_method = super().lookup(expr, at, use)
        return as_class if isinstance(expr, str) and isinstance(as_method, Missing) else as_method

    def origins(self, thing: Thing, use: Use = "value") -> wm.Values:
        return super().origins(thing, "type" if use == "call" else use)

    def verify(self, reference: wm.Reference, source: Source) -> list[Missing]:
        package = "" if reference.scope else _imported_from(reference.expr)
        if package and (absent := self._absent_package(package, source)):
            return [Missing(reference.name, (absent,), is_certain=False)]
        return super().verify(reference, source)

    def _absent_package(self, package: str, source: Source) -> Module | None:
        """A package that is nowhere, and that by its name could only be the project's own."""
        classpath, parts = self.classpath(source), package.split(".")
        if len(parts) < 3 or parts[:2] != package_of(source).split(".")[:2]:
            return None
        modules = wm.found(self.lookup((Op.IMPORT, package), Place(source)))
        if modules != (Module(package, is_open=True),):
            return None
        build = classpath.build
        if not build.is_complete and build.text:
            ancestors = (".".join(parts[:length]) for length in range(2, len(parts)))
            is_related = any(x.split(".")[:2] == parts[:2] for x in classpath.unread_groups())
            if is_related or not build.dependencies or not any(map(classpath.folders, ancestors)):
                return None
        return Module(package)

    def confirm(
        self, missing: Missing, reference: wm.Reference | None, at: Place
    ) -> Missing | None:
        classpath = self.classpath(at.source)
        if reference and "/resources/" in f"{classpath.root.removeprefix(self.code.root)}/":
            return None  # data for tests, or a template
        # Classes of other modules were looked up in the index as it last was.
        self.code.paths()
        fresh = self.once("fresh", lambda: JavaResolver(self.code, self.language), self)
        if reference and all(x.name != missing.name for x in fresh.verify(reference, at.source)):
            return None
        packages = [each for each in missing.owners if isinstance(each, Module)]
        if len(packages) == len(missing.owners) and fresh._was_always_missing(missing, at.source):
            return None
        if missing.what == "name" and self._may_be_unseen(missing, packages, at.source):
            return None
        if all(each and each.is_sure for each in self._dependencies(missing, classpath)):
            return self._with_neighbours(missing, packages, classpath)
        if missing.name in jdk.REMOVED or any(map(_is_internal, missing.owners)):
            return None
        return self._with_neighbours(missing._replace(is_certain=False), packages, classpath)

    def _was_always_missing(self, missing: Missing, source: Source) -> bool:
        """Whether committed code uses a class that no commit holds: the build must supply it."""
        name = missing.name
        if not name[:1].isupper() or name.isupper():
            return False
        others = (x for x in self.code.search(self.language, uses=name) if x.file != source.file)
        if not missing.owners:
            others = (each for each in others if package_of(each) == package_of(source))
        owners = [each.name for each in missing.owners if isinstance(each, Module)]
        users = [x.path for x in islice(others, _MAX_USERS) if self._misses(x, name, owners)]
        return bool(users) and unseen.is_used_but_never_committed(name, users, self.code)

    def _misses(self, source: Source, name: str, packages: list[str]) -> bool:
        references = (each for each in source.references if each.name == name)
        return any(
            [owner.name for owner in missing.owners if isinstance(owner, Module)] == packages
            for reference in references
            for missing in self.verify(reference, source)
        )

    def _may_be_unseen(self, missing: Missing, packages: list[Module], source: Source) -> bool:
        name, classpath = missing.name, self.classpath(source)
        if "$" in name:  # kept for names that a tool makes up
            return True
        if packages:
            package = packages[0]
            if package.folders and not classpath.folders(package.name):
                return False
            if not package.folders and unseen.may_supply_package(package.name, classpath):
                return True
            return unseen.may_supply_class(name, [package.name], classpath)
        if not missing.owners and name[:1].isupper():
            imported = (x.definition.value for x in source.declared(0, forms.ON_DEMAND))
            candidates = [package_of(source), *map(forms.package_in, imported)]
            if unseen.may_supply_class(name, candidates, classpath):
                return True
        return unseen.may_supply_member(name, classpath)

    def _dependencies(self, missing: Missing, classpath: Classpath) -> Iterator[Archive | None]:
        """The archives that an answer rests on, as far as their version could change it.

        One may be sure and the next not, so this takes the place of `is_environment_known`.
        """
        for owner in missing.owners:
            if isinstance(owner, Module):
                is_jdk = is_standard(owner.name) and classpath.jdk
                yield from [classpath.jdk] if is_jdk else classpath.archives_with(owner.name)
            elif isinstance(owner, Value):
                types = [owner] if missing.what == "access" else filter(None, self.lineage(owner))
                for type in types:
                    source = type.symbol.source
                    is_stable = type.symbol.name in jdk.STABLE and is_standard(package_of(source))
                    if source.is_dependency and (type is owner or not is_stable):
                        yield classpath.archive_of(source)

    def _with_neighbours(
        self, missing: Missing, packages: list[Module], classpath: Classpath
    ) -> Missing:
        """Gives a package of a dependency the files of its likeliest classes, to be suggested."""
        if len(packages) != 1 or classpath.folders(package := packages[0].name):
            return missing
        names = [name for x in classpath.archives_with(package) for name in x.names(package)]
        classes = (self.top_level(package, x, classpath) for x in nearest(missing.name, names))
        sources = tuple(x for each in classes for y in each or () for x in wm.sources_of(y))
        return missing._replace(owners=(packages[0]._replace(sources=sources),))

    def libraries(self, source: Source) -> Sequence[wm.Library] | None:
        classpath = self.classpath(source)
        if classpath.is_the_jdk:
            return []
        if classpath.jdk is None or not classpath.build.is_complete:
            return None
        # Generated accessors are spelled out nowhere.
        if "lombok" in classpath.build.text or unseen.has_generator(classpath):
            return None
        return [each.library for each in (classpath.jdk, *classpath.jars)]

    # Describing

    def module_name(self, source: Source) -> str:
        stem = source.file.rpartition("/")[2].removesuffix(".java")
        return f"{package_of(source)}.{stem}".lstrip(".")

    def full_name(self, symbol: Symbol) -> str:
        return f"{package_of(symbol.source)}.{symbol.qualified_name}".lstrip(".")

    def modules_named(self, name: str) -> Answer:
        paths = (path for path in self.code.paths() if path.endswith(".java"))
        source = self.code.source(next(paths, ""))
        if source is None or not self.classpath(source).exists(name):
            return UNKNOWN
        return self.find_module(name, source)

    def global_name(self, name: str, source: Source, use: Use) -> Answer:
        answer = super().global_name(name, source, use)
        if use != "import" or wm.found(answer):
            return answer
        # A question may name a library's class that no file imports yet.
        classpath = self.classpath(source)
        classes = (self.top_level(x, name, classpath) for x in classpath.packages_with(name))
        return tuple(each for group in classes for each in group or ()) or answer

    def comes_with_language(self, module: str) -> bool:
        return is_standard(module)

    def is_global(self, name: str, source: Source) -> bool:
        return name in jdk.JAVA_LANG

    def members(self, owner: Thing) -> Iterator[Symbol]:
        is_package = isinstance(owner, Module) and bool(owner.name)
        for symbol in super().members(owner):
            is_constructor = symbol.kind == "method" and symbol.name[:1].isupper()
            if not is_constructor and not (is_package and symbol.kind == "import"):
                yield symbol

    def spelled(self, expr: Expr, at: Place) -> str | None:
        if isinstance(expr, tuple) and expr[0] == forms.QUALIFIER:
            return str(expr[1])
        if isinstance(expr, str) and not at.source.symbols(expr):
            imports = [each for each in at.source.declared(0, expr) if each.kind == "import"]
            if imports and "static" in imports[0].definition.traits:
                return super().spelled(imports[0].definition.value, at)
        return super().spelled(expr, at)


def _imported_from(expr: Expr) -> str:
    """The package, if this is a class of one in an import."""
    owner = expr[1] if isinstance(expr, tuple) else None
    return owner[1] if isinstance(owner, tuple) and owner[0] == Op.IMPORT else ""


def _is_internal(owner: Thing) -> bool:
    """Whether it is in a part of the JDK that changes freely between versions."""
    package = (
        owner.name if isinstance(owner, Module) else "".join(map(package_of, wm.sources_of(owner)))
    )
    return package.startswith(("sun.", "com.sun.", "jdk."))
