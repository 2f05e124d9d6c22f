"""Looks a dotted name up from nowhere in particular: in the project first, then in what it uses."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import wm
from wm.kit import alternatives, describe_owner, mentions, nearest
from wm_plugins.features.query.reading import parts_of

_IMPORTERS_TRIED = 8
# Code that wm has no plugin for, or whose plugin is off, may define anything.
_CODE_SUFFIXES = (
    *(
        ".py",
        ".pyx",
        ".ts",
        ".tsx",
        ".js",
        ".jsx",
        ".go",
        ".rs",
        ".java",
        ".sol",
        ".c",
        ".h",
        ".cc",
    ),
    *(".cpp", ".hpp", ".cs", ".kt", ".swift", ".rb", ".php", ".scala", ".vue", ".svelte", ".lua"),
    *(".dart", ".ex", ".zig", ".ipynb"),
)


class Hit(NamedTuple):
    resolver: wm.Resolver
    thing: wm.Thing


class Verdict(NamedTuple):
    exists: bool | None
    reason: str = ""
    hits: tuple[Hit, ...] = ()
    alternatives: tuple[str, ...] = ()


def find(code: wm.Snapshot, name: str) -> Verdict:
    if hits := tuple(_files_named(code, name)):
        return Verdict(True, hits=hits)
    first, *rest = parts_of(name)
    verdicts: list[Verdict] = []
    for roots in (_defined, _modules, _imported, _built_in):
        # The project's own `Request` is meant, even if a library has one too.
        if verdicts and roots in (_imported, _built_in):
            break
        candidates = list(roots(code, first))
        has_type = any(_is_type(root) for root in candidates)
        for root in candidates:
            verdict = _descend(root, rest, first)
            # Some variable that shares a class's name casts no doubt on the class.
            if verdict.exists or _is_type(root) or not has_type:
                verdicts.append(verdict)
        if hits := tuple(dict.fromkeys(hit for verdict in verdicts for hit in verdict.hits)):
            return Verdict(True, hits=hits)
    if not verdicts:
        return _nowhere(code, first, rest)
    unknown = next((verdict for verdict in verdicts if verdict.exists is None), None)
    options = tuple(dict.fromkeys(x for verdict in verdicts for x in verdict.alternatives))
    return (unknown or verdicts[0])._replace(alternatives=options[:5])


def _is_type(hit: Hit) -> bool:
    return isinstance(hit.thing, wm.Value) and hit.thing.symbol.kind in {
        *wm.TYPE_KINDS,
        "namespace",
    }


def _files_named(code: wm.Snapshot, name: str) -> Iterator[Hit]:
    if "/" not in name and not code.project.languages.of(name):
        return
    for path in code.paths():
        spellings = (path, path.rpartition(".")[0])
        if any(f"/{x}".endswith(f"/{name}") for x in spellings) and (source := code.source(path)):
            yield _module_of(code, source)


def _module_of(code: wm.Snapshot, source: wm.Source) -> Hit:
    resolver = code.resolver(source.language)
    return Hit(resolver, wm.Module(resolver.module_name(source), (source,)))


def _defined(code: wm.Snapshot, name: str) -> Iterator[Hit]:
    for source in code.search(defines=name):
        exports = (x for x in source.declared(0, name) if x.kind == "export")
        for symbol in (*source.symbols(name), *exports):
            resolver = code.resolver(source.language)
            origins = resolver.origins(wm.Value(symbol), "import") or (wm.Value(symbol),)
            yield from (Hit(resolver, origin) for origin in origins)


def _modules(code: wm.Snapshot, name: str) -> Iterator[Hit]:
    in_use = _examples(code)
    seen: set[wm.Source] = set()
    for language in (x for x in code.project.languages.all if x in in_use or not in_use):
        resolver = code.resolver(language)
        for module in wm.found(resolver.modules_named(name)):
            seen.update(wm.sources_of(module))
            yield Hit(resolver, module)
    for path in (x for x in code.paths() if name in x):
        folder, _, file = path.rpartition("/")
        stem = file.partition(".")[0]
        is_entry = stem in ("__init__", "index", "mod") and folder.rpartition("/")[2] == name
        if (stem == name or is_entry) and (source := code.source(path)) and source not in seen:
            hit = _module_of(code, source)
            assert isinstance(hit.thing, wm.Module)
            yield hit._replace(
                thing=hit.thing._replace(folders=(source.folder,) if is_entry else ())
            )


def _imported(code: wm.Snapshot, name: str) -> Iterator[Hit]:
    """What the project's files mean by a name that they import."""
    for symbol in islice(_imports_of(code, name), _IMPORTERS_TRIED):
        resolver = code.resolver(symbol.source.language)
        yield from (Hit(resolver, x) for x in resolver.origins(wm.Value(symbol), "import"))


def _imports_of(code: wm.Snapshot, name: str) -> Iterator[wm.Symbol]:
    for source in code.search(uses=name):
        yield from (symbol for symbol in source.declared(0, name) if symbol.kind == "import")


def _examples(code: wm.Snapshot) -> dict[wm.Language | None, str]:
    """A path for each language in use."""
    by_suffix = {path.rpartition(".")[2]: path for path in code.paths()}
    return {code.project.languages.of(path): path for path in by_suffix.values()}


def _one_file_per_language(code: wm.Snapshot) -> Iterator[wm.Source]:
    return filter(None, map(code.source, _examples(code).values()))


def _built_in(code: wm.Snapshot, name: str) -> Iterator[Hit]:
    for source in _one_file_per_language(code):
        resolver = code.resolver(source.language)
        for thing in wm.found(resolver.global_name(name, source, "import")):
            yield from (Hit(resolver, origin) for origin in resolver.origins(thing))


def _descend(root: Hit, names: list[str], path: str) -> Verdict:
    resolver, things = root.resolver, (root.thing,)
    answer: wm.Answer = things
    if not names:
        return Verdict(True, hits=(root,))
    at = _place(root)
    for name in names:
        owners = resolver.each(wm.found(answer), resolver.follow) if at else wm.UNKNOWN
        if not owners or at is None:
            return Verdict(None, f"wm cannot tell what `{path}` is")
        answers = [
            resolver.member(owner, name, use, at)
            for owner in owners
            for use in ("value", "call", "type")
        ]
        answer = resolver.any_of(answers, name, owners)
        if not wm.found(answer):
            missing = wm.Missing(name, owners)
            confirmed = resolver.confirm(missing, None, at) if answer else None
            near = confirmed if confirmed and confirmed.what != "access" else missing
            options = tuple(f"{path}.{option}" for option in alternatives(near, resolver, at))
            if confirmed:
                why = "does not export" if confirmed.what == "access" else "has no"
                return Verdict(
                    False, f"`{describe_owner(owners[0])}` {why} `{name}`", alternatives=options
                )
            why = "is dynamic or not wholly visible, and shows no"
            return Verdict(None, f"`{path}` {why} `{name}`", alternatives=options)
        path += f".{name}"
    origins = (
        x for thing in wm.found(answer) for x in resolver.origins(thing, "import") or (thing,)
    )
    return Verdict(True, hits=tuple(Hit(resolver, origin) for origin in origins))


def _place(root: Hit) -> wm.Place | None:
    """Somewhere in the project to ask from."""
    code = root.resolver.code
    own = [source for source in wm.sources_of(root.thing) if not source.is_dependency]
    paths = (x for x in code.paths() if code.project.languages.of(x) == root.resolver.language)
    sources = chain(own, filter(None, map(code.source, paths)), wm.sources_of(root.thing))
    source = next(sources, None)
    return wm.Place(source) if source else None


def _nowhere(code: wm.Snapshot, name: str, rest: list[str]) -> Verdict:
    index = code.project.index
    stems = {path.rpartition("/")[2].partition(".")[0] for path in code.paths()}
    names = nearest(name, [*nearest(name, index.defined_names(), 5), *stems], 5)
    options = tuple(".".join([x, *rest]) for x in names)
    if next(_imports_of(code, name), None):
        return Verdict(None, f"`{name}` is imported from something that is not installed")
    if any(code.resolver(x.language).is_global(name, x) for x in _one_file_per_language(code)):
        return Verdict(None, f"`{name}` is built in, and its declarations are not installed")
    unread = (
        x
        for x in code.all_files()
        if x.endswith(_CODE_SUFFIXES) and not code.project.languages.of(x)
    )
    damaged = (x.path for x in code.search(defines=name) if name in x.declarations.loose_words)
    if path := next(mentions(code, name, [*index.skipped(), *unread]), None) or next(damaged, None):
        return Verdict(
            None, f"{path} may hold `{name}`, and wm could not read all of it", alternatives=options
        )
    if rest and name.islower() and not code.project.languages.of(f".{rest[-1]}"):
        return Verdict(
            None, f"`{name}` is neither in the project nor installed", alternatives=options
        )
    return Verdict(False, f"nothing is named `{name}`", alternatives=options)
