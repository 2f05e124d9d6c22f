"""Rules against a call or any other use of a name. They read outlines, so aliases are seen, and
comments and strings are not."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import ClassVar

import wm
from wm.kit import Excerpt, module_key
from wm_plugins.features.rules.kinds.kind import Hit, Kind, last_word

NAME_KEYS = ("names", "endings", "members")


class Members(Kind):
    keys: ClassVar = {**dict.fromkeys(NAME_KEYS, list), "wanted": dict, "arity": int}
    needs: ClassVar = (NAME_KEYS,)
    usual_type = "api_contract"
    uses: ClassVar[tuple[str, ...]] = ("call", "value", "type", "store", "import")

    def subject(self, match: wm.Json) -> str:
        return subject_of(match)

    def triggers(self, match: wm.Json) -> set[str]:
        return {last_word(name) for name in names_in(match)}

    def find(self, rule: wm.Rule, excerpt: Excerpt) -> Iterable[Hit]:
        found = list(self._references(rule, excerpt))
        lines = {hit.line for hit in found}
        plain = (
            () if _implements_replacement(rule, 0, excerpt) else _spelled_out(rule.match, excerpt)
        )
        return found + [hit for hit in plain if hit.line not in lines]

    def _references(self, rule: wm.Rule, excerpt: Excerpt) -> Iterator[Hit]:
        for reference in references_to(rule.match, excerpt, self.uses):
            if "arity" in rule.match:
                given = excerpt.arguments_of(reference)
                if given is None or len(given.positional) != rule.match["arity"]:
                    continue
            if not _implements_replacement(rule, reference.scope, excerpt):
                yield Hit(excerpt.resolver.written(reference), reference.line)

    def samples(self, match: wm.Json) -> Iterable[str]:
        return [x for call in sample_calls(match, "") for x in (call.removesuffix("()"), call)]


class Calls(Members):
    uses = ("call",)

    def find(self, rule: wm.Rule, excerpt: Excerpt) -> Iterable[Hit]:
        return self._references(rule, excerpt)

    def sentence(self, rule: wm.Rule) -> str:
        return re.sub(r"^Use", "Call", super().sentence(rule)).replace("Do not use", "Do not call")


def names_in(match: wm.Json) -> list[str]:
    return [name for key in NAME_KEYS for name in match.get(key, ())]


def subject_of(match: wm.Json) -> str:
    spelled = [*match.get("names", ()), *match.get("endings", ())]
    return str(min(spelled, key=len) if spelled else f".{match['members'][0]}")


def sample_calls(match: wm.Json, arguments: str) -> list[str]:
    name = re.sub(r"^\.", "value.", subject_of(match))
    return [f"{spelling}({arguments})" for spelling in (name, name.replace(".", "::"))]


def references_to(
    match: wm.Json, excerpt: Excerpt, uses: tuple[str, ...]
) -> Iterator[wm.Reference]:
    source = excerpt.source
    words = {last_word(name) for name in names_in(match)}
    words |= {x.name for x in source.definitions if x.kind == "import" and _may_be(x, words)}
    for reference in source.references:
        is_candidate = reference.use in uses and reference.name.removesuffix("!") in words
        if is_candidate and _is_named(match, reference, excerpt):
            yield reference


def _spelled_out(match: wm.Json, excerpt: Excerpt) -> Iterator[Hit]:
    """Outlines leave out some uses, such as a bare global or a type in TypeScript."""
    for name in (*match.get("names", ()), *match.get("endings", ())):
        if name not in excerpt.text or not (tree := excerpt.tree):
            continue
        root = name.partition(".")[0]
        defined = {x.kind for x in excerpt.source.definitions if x.name == root}
        if defined - ({"import"} if "." in name else set()):
            continue
        pattern = rf"(?<![\w$.]){re.escape(name)}(?![\w$])".encode()
        for place in re.finditer(pattern, excerpt.text.encode(errors="replace")):
            token = tree.descendant_for_byte_range(place.start(), place.start() + 1)
            is_a_key = token and token.parent and "keyword" in token.parent.type
            if token and token.type in ("identifier", "type_identifier") and not is_a_key:
                yield Hit(name, token.start_point[0] + 1)


def _may_be(imported: wm.Definition, words: set[str]) -> bool:
    return wm.last_name(imported.value) in {"", "default", *words}


def _is_named(match: wm.Json, reference: wm.Reference, excerpt: Excerpt) -> bool:
    resolver, source = excerpt.resolver, excerpt.source
    names = {_plain(name) for name in excerpt.names_of(reference)}
    if isinstance(reference.expr, str) and all(
        x.name != reference.name for x in source.definitions
    ):
        # A wildcard import of a module that is not installed may be where the name comes from.
        wildcards = {x.value for x in source.definitions if x.kind == "wildcard"}
        names |= {f"{x.name}.{reference.name}" for x in excerpt.imports if x.expr in wildcards}
    if not names.isdisjoint(map(_plain, match.get("names", ()))):
        return True
    is_bare, written = isinstance(reference.expr, str), resolver.written(reference)
    if not is_bare and reference.name in match.get("members", ()):
        targets = resolver.targets(reference, source)
        is_on_a_module = any(x.kind == "import" for x in source.declared(0, written.split(".")[0]))
        if not is_on_a_module and all(x.source.is_dependency for x in targets):
            return True
    spellings = names if is_bare else {*names, written}
    # A project's function is the same one however it is reached; a method of that name is not.
    is_function = is_bare or any(
        not x.source.is_dependency and x.kind == "function"
        for x in resolver.targets(reference, source)
    )
    endings = (ending for ending in match.get("endings", ()) if is_function or "." in ending)
    return any(f".{name}".endswith(f".{ending}") for ending in endings for name in spellings)


def _plain(name: str) -> str:
    """What is global can also be reached through the standard library's or the runtime's name."""
    return re.sub(r"^(?:std|builtins|globalThis|window)\.(?=.)", "", module_key(name))


def _implements_replacement(rule: wm.Rule, scope: int, excerpt: Excerpt) -> bool:
    """The wrapper that everyone should call has to make the banned call itself."""
    source, wanted = excerpt.source, rule.match.get("wanted", {})
    if "names" in wanted:
        module = excerpt.resolver.module_name(source)
        return any(name.startswith(f"{module}.") for name in wanted["names"])
    # The correction did not show where the wrapper lives, so go by what it is called.
    instead = rule.instead.removesuffix("()")
    root = instead.partition(".")[0].lower()
    around = [each.name.lower() for each in source.enclosing(scope) if each.name]
    stem = source.path.rpartition("/")[2].partition(".")[0].lower()
    offers_it = "." not in instead or bool(source.symbols(instead.rpartition(".")[2]))
    return root in around or (stem == root and offers_it)
