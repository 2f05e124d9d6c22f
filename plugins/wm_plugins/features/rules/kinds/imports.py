"""Rules against importing a module or a part of the project. With a scope, they are layers."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from typing import ClassVar

import wm
from wm.kit import Excerpt, Import, is_within, module_key
from wm_plugins.features.rules.kinds.kind import ALWAYS, Hit, Kind, covers, last_word

_SAMPLES = ("import {}", 'import "{}";', "use {}::*;", "import {}.*;", "#include <{}>")


class Imports(Kind):
    keys: ClassVar = {"modules": list, "paths": list, "exact": bool, "wanted": dict}
    needs: ClassVar = (("modules", "paths"),)
    usual_type = "architecture"

    def subject(self, match: wm.Json) -> str:
        return ", ".join(match.get("modules") or match["paths"])

    def name(self, match: wm.Json) -> str:
        return f"no-import-{self.subject(match).replace(' ', '')}"

    def sentence(self, rule: wm.Rule) -> str:
        return super().sentence(rule).replace("Do not use", "Do not import")

    def triggers(self, match: wm.Json) -> set[str]:
        return {ALWAYS} if match.get("paths") else {last_word(x) for x in match["modules"]}

    def find(self, rule: wm.Rule, excerpt: Excerpt) -> Iterator[Hit]:
        modules = [module_key(module) for module in rule.match.get("modules", ())]
        found: dict[str, Hit] = {}
        for each in excerpt.imports:
            if _is_module(each, modules, rule) or _leads_into(each, rule.match, excerpt):
                found.setdefault(each.module, Hit(each.module, each.line))
        for reference in excerpt.source.references if modules and not found else ():
            # `a::b::c` needs no import.
            is_path = isinstance(reference.expr, tuple) and "::" in reference.expr
            root = excerpt.resolver.written(reference).split(".")[0] if is_path else ""
            if root in modules and not excerpt.source.declared(0, root):
                found.setdefault(root, Hit(root, reference.line))
        yield from found.values()

    def samples(self, match: wm.Json) -> Iterable[str]:
        return [sample.format(x) for x in match.get("modules", ()) for sample in _SAMPLES]


def _is_module(imported: Import, modules: list[str], rule: wm.Rule) -> bool:
    if rule.match.get("exact"):
        return module_key(imported.module) in modules
    if rule.instead and is_within(imported.name, module_key(rule.instead)):
        # The replacement may lie inside the banned module, as `lodash/get` does.
        return any(
            is_within(x, module_key(rule.instead)) and is_within(imported.name, x) for x in modules
        )
    return any(is_within(imported.name, module) for module in modules)


def _leads_into(imported: Import, match: wm.Json, excerpt: Excerpt) -> bool:
    paths = match.get("paths")
    if not paths or covers(paths, excerpt.path):
        return False
    targets = imported.project_paths(excerpt.resolver)
    if not targets and imported.module.startswith(("./", "../")):  # it may be written next
        target = posixpath.normpath(
            posixpath.join(posixpath.dirname(excerpt.path), imported.module)
        )
        targets = {target, f"{target}/"}
    return any(covers(paths, target) for target in targets)
