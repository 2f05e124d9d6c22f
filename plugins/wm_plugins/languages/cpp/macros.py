"""Whether a macro could have declared a name. Macros are never expanded, only their words read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Set
from typing import NamedTuple

import wm
from wm_plugins.languages.cpp.forms import EXPANSION, PASTE, word_set
from wm_plugins.languages.cpp.tables import MACROS
from wm_plugins.languages.cpp.unit import Unit

_KEYWORDS = word_set("bool char const double float int long short unsigned void std")


class Vocabulary(NamedTuple):
    """All that one use of a macro has to work with."""

    words: Set[str]
    arguments: tuple[str, ...]
    is_external: bool
    """Whether it involves a macro of a dependency, whose body was only skimmed."""
    is_unknown: bool


class Macros:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._vocabularies: dict[tuple[wm.Expr, tuple[str, ...]], Vocabulary] = {}

    def may_add_member(self, name: str, body: wm.Place) -> bool:
        uses = self._of(body.source.declared(body.scope, EXPANSION))
        return any(each.is_unknown or self._may_make(name, each) for each in uses)

    def may_spell(self, name: str, body: wm.Place) -> bool:
        uses = self._of(body.source.declared(body.scope, EXPANSION))
        return any(self._may_make(name, each) for each in uses)

    def may_specialise(self, template: wm.Symbol) -> bool:
        """Whether a macro may define a variant of a class template."""
        type = template.name
        if template.source.is_dependency and self._unit.externals.may_specialise(type):
            return True
        uses = self._of(use for group in self._unit.named(EXPANSION).values() for use in group)
        return any({type, "template"} <= x.words and x.words & {"class", "struct"} for x in uses)

    def may_change_access(self, body: wm.Place) -> bool:
        uses = self._of(body.source.declared(body.scope, EXPANSION))
        return any(x.is_unknown or x.is_external or x.words & {"friend", "public"} for x in uses)

    def may_declare(self, name: str) -> bool:
        """In any namespace, since a macro can open one."""
        uses = (use for group in self._unit.named(EXPANSION).values() for use in group)
        return any(self._may_make(name, each) for each in self._of(uses))

    def may_open_namespace(self, source: wm.Source) -> bool:
        uses = (wm.Symbol(source, n) for _, n in self._unit.tables[source].names.get(EXPANSION, ()))
        return any(x.is_unknown or x.is_external or "namespace" in x.words for x in self._of(uses))

    def may_make_anywhere(self, name: str) -> bool:
        """In a namespace or in any class."""
        return any(
            self.may_spell(name, wm.Place(source, scope))
            for source in self._unit.tables
            for scope, names in source.names.items()
            if EXPANSION in names
        )

    def mention(self, name: str) -> bool:
        """Whether the body of any macro has the word."""
        return any(
            name in (source.definitions[number].keywords or ())
            for source, table in self._unit.tables.items()
            for entries in table.names.values()
            for path, number in entries
            if path == MACROS
        )

    def _may_make(self, name: str, use: Vocabulary) -> bool:
        if name in use.words or (PASTE in use.words and _is_made_of(name, use.words)):
            return True
        if use.is_external and self._unit.externals.has_macro_word(name):
            return True
        if not (use.is_external or use.is_unknown):
            return False
        parts = [x for x in use.arguments if len(x) > 1 and x in name and x not in _KEYWORDS]
        if not parts or use.is_unknown:
            return bool(parts)
        # What is joined to the arguments, as in `FLAGS_name`, is written in some macro.
        affixes = re.split("|".join(sorted(parts, key=len, reverse=True)), name)
        known = self._unit.externals.has_macro_word
        return all(
            not x.strip("_") or x in use.words or known(x) or known(x.strip("_")) for x in affixes
        )

    def _of(self, uses: Iterable[wm.Symbol]) -> Iterable[Vocabulary]:
        for use in uses:
            key = (use.definition.value, use.definition.keywords or ())
            if key not in self._vocabularies:
                self._vocabularies[key] = self._gather(str(key[0]), key[1])
            yield self._vocabularies[key]

    def _gather(self, macro: str, arguments: tuple[str, ...]) -> Vocabulary:
        unit = self._unit
        pending = [macro, *arguments]
        words, is_external, is_unknown = set(pending), False, False
        for word in pending:
            definitions = unit.macros(word)
            for definition in definitions:
                new = set(definition.definition.keywords or ()) - words
                words |= new
                pending += new
            looks_like_macro = word == macro or (word.isupper() and word not in arguments)
            if looks_like_macro and not definitions:
                is_skimmed = unit.externals.has_macro_word(word)
                is_external = is_external or is_skimmed
                is_unknown = is_unknown or (not is_skimmed and (word == macro or bool(unit.absent)))
        return Vocabulary(words, arguments, is_external, is_unknown)


def _is_made_of(name: str, words: Set[str]) -> bool:
    """Whether joining some of the words, and numbers, gives the name."""
    ends = [0]
    for end in range(1, len(name) + 1):
        if any(name[start:end] in words or name[start:end].isdigit() for start in ends):
            ends.append(end)
    return ends[-1] == len(name)
