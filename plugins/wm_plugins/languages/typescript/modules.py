"""Finds modules as TypeScript and Node do: paths, aliases, workspaces and node_modules."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import wm
from wm import UNKNOWN, Answer, Missing, Module, Source, Value, Values
from wm.kit import join
from wm_plugins.languages.typescript.manifests import (
    CompilerOptions,
    compiler_options,
    mapped_targets,
    read_json,
    strings,
    substitute,
    table,
    workspace_folders,
)

TYPINGS = (".d.ts", ".d.mts", ".d.cts")
_ENDINGS = (
    *(".ts", ".tsx", ".d.ts", ".js", ".jsx"),
    *(".mts", ".cts", ".d.mts", ".d.cts", ".mjs", ".cjs"),
)
# Browser stand-ins of these get installed as someone's dependency, and Node never loads them.
_NODES_OWN = {"assert", "buffer", "events", "path", "process", "punycode", "stream", "url", "util"}
_BUILT = re.compile(
    r"/(?:dist|build|lib|out)(?:/(?:dts|esm|cjs|types))?/(.*?)(?:\.d)?\.[cm]?[jt]s$"
)
_COMPILED = re.compile(r"\.([cm]?)[jt]sx?$")
_OTHER_FILE_TYPE = re.compile(
    r"[?!]|\.(?:s?css|less|sass|svg|png|jpe?g|gif|webp|ico|json|vue|svelte|astro|mdx?|html|txt"
    r"|ya?ml|wasm|node|graphql|gql|gen|generated)$|(?:^|/)(?:__|_|\.)?generated"
)
_AMBIENT_MODULE = rb"(?m)^declare module [\"']([^\"'*]+)[\"']"
_AMBIENT_GLOBAL = (
    rb"(?m)^(?:declare (?:var|const|function|namespace|class|type)|interface|type) (\w+)"
)


class ModuleResolver(wm.Resolver):
    def find_module(self, specifier: str, source: Source) -> Answer:
        if specifier.startswith("."):
            names_a_folder = specifier.rpartition("/")[2] in ("", ".", "..")
            target = join(source.folder, specifier) + ("/" if names_a_folder else "")
            return self._at(target) or self._missing(target, specifier, source)
        aliased = [] if source.is_dependency else self._aliases(specifier, source)
        for target in aliased:
            if modules := self._at(target):
                return modules
        answer = self._package(specifier, source.file)
        if answer or not aliased:
            return answer
        is_catch_all = aliased[0].endswith(f"/{specifier}")
        if is_catch_all or not self.code.is_folder(aliased[0].rpartition("/")[0]):
            return UNKNOWN
        return self._missing(aliased[0], specifier, source)

    def modules_named(self, name: str) -> Answer:
        if name.startswith(("./", "src/")):
            return self._at(join(self.code.root, name))
        return self._package(name, f"{self.code.root}/")

    def _options(self, source: Source) -> CompilerOptions:
        return self.once(
            ("options", source.folder),
            lambda: compiler_options(self.code, source.file),
            CompilerOptions(),
        )

    def _aliases(self, specifier: str, source: Source) -> list[str]:
        options = self._options(source)
        longest_first = sorted(options.paths, key=lambda pair: -len(pair[0].partition("*")[0]))
        targets = [x for pair in longest_first if (x := substitute(*pair, specifier))]
        for folder in self.code.folders_above(source.file) if specifier.startswith("#") else ():
            imports = table(read_json(self.code, f"{folder}/package.json").get("imports"))
            targets += [join(folder, target) for target in mapped_targets(imports, specifier)]
        return targets + ([join(options.base_url, specifier)] if options.base_url else [])

    def _missing(self, target: str, specifier: str, source: Source) -> Answer:
        if (
            source.is_dependency
            or _OTHER_FILE_TYPE.search(specifier)
            or self._options(source).is_partial
        ):
            return UNKNOWN
        folder, _, name = _COMPILED.sub("", target.rstrip("/")).rpartition("/")
        if self.code.project.index.is_dependency(f"{folder}/"):
            return UNKNOWN
        return Missing(
            name, (Module(folder.removeprefix(f"{self.code.root}/"), (), (folder,)),), "module"
        )

    def _at(self, target: str) -> Values:
        """The module at a path that may lack its ending, or be a folder."""
        if not target.startswith(f"{self.code.root}/") and "/node_modules/" not in target:
            return UNKNOWN
        folder, _, name = target.rpartition("/")
        entries = self.code.entries(folder)
        names = [name + ending for ending in _ENDINGS]
        if compiled := _COMPILED.search(name):
            stem, flavour = name[: compiled.start()], compiled[1]
            typed = (f"{stem}.{flavour}ts", f"{stem}.tsx", f"{stem}.d.{flavour}ts")
            names = [*typed, *names] if "js" in compiled[0] else [name, *typed]
        present = [x for x in (*names, name) if entries.get(x) is False]
        if self.code.project.index.is_dependency(target):
            present.sort(key=lambda each: not each.endswith(TYPINGS))
        if present:
            return self._module([f"{folder}/{present[0]}"])
        if not name or entries.get(name):
            return self._entry(target.rstrip("/"), ".")
        # Such as Button.ios.tsx, or a file of a kind that a bundler loads.
        variants = (each for each in entries if each.startswith(f"{name}."))
        is_variant = any(
            not re.search(r"\.(?:test|spec|stories|module|s?css)\b", x[len(name) :])
            for x in variants
        )
        return (Module(name, is_open=True),) if is_variant else UNKNOWN

    def _module(self, files: Sequence[str]) -> Values:
        sources = tuple(filter(None, map(self.code.source, files)))
        name = self.module_name(sources[0]) if sources else files[0]
        return (Module(name, sources, is_open=len(sources) < len(files)),)

    def module_name(self, source: Source) -> str:
        path = super().module_name(source).removesuffix("/index")
        return path.rpartition("node_modules/")[2].removeprefix("@types/")

    def _package(self, specifier: str, importer: str) -> Answer:
        parts = specifier.split("/")
        cut = 2 if specifier.startswith("@") else 1
        name, subpath = "/".join(parts[:cut]), "/".join([".", *parts[cut:]])
        ambient = self._ambient_modules(specifier, importer)
        if ambient or name in _NODES_OWN:
            return ambient
        typings = f"@types/{name.removeprefix('@').replace('/', '__')}"
        installed = (self.installed(each, importer) for each in (name, typings))
        folders = list(filter(None, installed)) or self._own_packages(name, importer)[:1]
        entries = (each for folder in folders for each in self._entry(folder, subpath))
        modules = [each for each in entries if isinstance(each, Module)]
        typed = [x for x in modules if x.sources and not x.sources[0].file.endswith("js")]
        if modules:
            return tuple(module._replace(name=specifier) for module in typed or modules)
        if not folders or not self._surely_lacks(folders[0], subpath):
            return UNKNOWN
        return Missing(parts[-1], (Module(name, (), (join(folders[0], subpath, ".."),)),), "module")

    def _surely_lacks(self, package: str, subpath: str) -> bool:
        if subpath == "." or "/@types/" in package or _OTHER_FILE_TYPE.search(subpath):
            return False
        manifest = read_json(self.code, f"{package}/package.json")
        is_mapped = "typesVersions" in manifest or mapped_targets(manifest.get("exports"), subpath)
        return not is_mapped and self.code.project.index.is_dependency(f"{package}/")

    def _own_packages(self, name: str, importer: str) -> list[str]:
        """The importer's own package, or a sibling in its workspace that is not linked yet."""
        if self.code.project.index.is_dependency(importer):
            return []
        folders = self.once(
            ("own packages", importer.rpartition("/")[0]),
            lambda: [*self.code.folders_above(importer), *workspace_folders(self.code, importer)],
            [],
        )
        return [x for x in folders if read_json(self.code, f"{x}/package.json").get("name") == name]

    def installed(self, package: str, importer: str) -> str | None:
        """The real folder of a package, as Node finds it from a file."""
        for folder in self.module_folders(importer):
            home = f"{folder}/{package}"
            if self.code.is_folder(home) and self.code.project.may_follow(home):
                return Path(os.path.realpath(home)).as_posix()
        return None

    def module_folders(self, importer: str) -> list[str]:
        above = self.code.folders_above(importer)
        return [
            f"{folder}/node_modules"
            for folder in above
            if self.code.entries(folder).get("node_modules")
        ]

    def _entry(self, package: str, subpath: str) -> Values:
        manifest = read_json(self.code, f"{package}/package.json")
        if "exports" in manifest:
            targets = mapped_targets(manifest["exports"], subpath)
        elif subpath == ".":
            targets = [
                x
                for key in ("types", "typings", "module", "main")
                for x in strings(manifest.get(key))
            ]
        else:
            targets = []
        if "exports" not in manifest or not targets:
            targets.append("index" if subpath == "." else subpath)
        paths = [path for target in targets if (path := join(package, target)) != package]
        modules = [
            x
            for path in dict.fromkeys(paths)
            for x in self.once(("at", path), partial(self._at, path))
        ]
        if manifest and not self.code.project.index.is_dependency(f"{package}/"):
            # A package of this project: its source says more than a build, which may be old.
            stems = (_BUILT.sub(r"/src/\1", path) for path in paths)
            modules = [x for stem in stems for x in self._at(stem)][:1] or modules
        found = [module for module in modules if isinstance(module, Module)]
        files = list(dict.fromkeys(source.file for module in found for source in module.sources))
        typed = [file for file in files if not file.endswith("js")]
        if "typesVersions" in manifest and not typed:
            return (Module(package, is_open=True),)
        return self._module(typed or files) if files else tuple(found)

    # Declarations that need no import

    def _ambient_modules(self, specifier: str, importer: str) -> Values:
        """`declare module "fs"` and the like, from Node's typings."""
        node = self.installed("@types/node", importer)
        files = self._declared_in(node, _AMBIENT_MODULE, "").get(specifier, ()) if node else ()
        sources = filter(None, map(self.code.source, files))
        return tuple(
            Value(symbol) for source in sources for symbol in source.declared(0, f'"{specifier}"')
        )

    def standard_library(self, importer: str) -> str | None:
        """The folder of TypeScript's lib.*.d.ts."""

        def find() -> str | None:
            package = self.installed("typescript", importer)
            if package is None:
                return None
            # The native compiler keeps its library in a package for the platform.
            beside = f"{package.rpartition('/')[0]}/@typescript"
            homes = [package, *(f"{beside}/{name}" for name in self.code.entries(beside))]
            folders = (f"{home}/lib" for home in homes)
            return next((x for x in folders if self.code.is_file(f"{x}/lib.es5.d.ts")), None)

        return self.once(("lib", importer.rpartition("/")[0]), find, None)

    def standard_sources(self, name: str, importer: str) -> Iterator[Source]:
        """ECMAScript's own. What a browser or Node adds depends on settings, and stays unknown."""
        folder = self.standard_library(importer) or self.standard_library(f"{self.code.root}/")
        files = self._declared_in(folder, _AMBIENT_GLOBAL, "lib.es").get(name, ()) if folder else ()
        return filter(None, map(self.code.source, sorted(files, key=lambda x: ("es5" not in x, x))))

    def _declared_in(self, folder: str, pattern: bytes, prefix: str) -> dict[str, list[str]]:
        library = self.library_at(folder.removesuffix("/lib"))._replace(location=folder)

        def scan() -> dict[str, list[str]]:
            files: dict[str, list[str]] = {}
            for file in library.files():
                folder_name, _, name = file.removeprefix(folder).rpartition("/")
                if name.startswith(prefix) and not re.search(r"/ts\d|node_modules", folder_name):
                    for declared in set(re.findall(pattern, (self.code.text(file) or "").encode())):
                        files.setdefault(declared.decode(), []).append(file)
            return files

        return self.once(
            ("declared", folder),
            lambda: self.code.project.index.remember(f"declared {folder}", library.version, scan),
            {},
        )

    def library_at(self, package: str, suffixes: tuple[str, ...] = TYPINGS) -> wm.Library:
        return wm.Library(package, wm.stamp(f"{package}/package.json") or "", suffixes)

    def installed_libraries(self, source: Source) -> list[wm.Library]:
        folders = self.module_folders(source.file)
        folders += [f"{folder}/.pnpm/node_modules" for folder in folders]
        folders += [
            f"{x}/{name}" for x in folders for name in self.code.entries(x) if name.startswith("@")
        ]
        packages = (
            f"{x}/{name}" for x in folders for name in self.code.entries(x) if name[0] not in "@."
        )
        return [
            self.library_at(x)
            for x in packages
            if self.code.project.index.is_dependency(Path(os.path.realpath(x)).as_posix())
            and self.code.project.may_follow(x)
        ]

    def libraries(self, source: Source) -> Sequence[wm.Library] | None:
        standard = self.standard_library(source.file)
        manifests = (
            read_json(self.code, f"{x}/package.json") for x in self.code.folders_above(source.file)
        )
        direct = [
            self.installed(name, source.file)
            for each in manifests
            for name in table(each.get("dependencies"))
        ]
        if not standard or None in direct or not self.are_imports_found(source):
            return None
        imported = (
            x.expr[1]
            for x in source.references
            if isinstance(x.expr, tuple) and x.expr[0] == wm.Op.IMPORT
        )
        direct += [self.installed(name, source.file) for name in imported if name[:1].isalpha()]
        # A package without typings says what it has only in its code.
        code = [
            self.library_at(x, (".js", ".cjs", ".mjs"))
            for x in direct
            if x and not self._has_typings(x)
        ]
        return [
            self.library_at(standard.removesuffix("/lib")),
            *self.installed_libraries(source),
            *code,
        ]

    def _has_typings(self, package: str) -> bool:
        return any(
            x.file.endswith(TYPINGS)
            for each in self._entry(package, ".")
            for x in wm.sources_of(each)
        )
