"""The kinds of rule, and where a text breaks one."""

from __future__ import annotations

import wm
from wm.kit import Excerpt
from wm_plugins.features.rules.kinds import arguments, imports, names, shell, syntax, text
from wm_plugins.features.rules.kinds.kind import Hit, Kind, covers

KINDS: dict[str, Kind] = {
    "call": names.Calls(),
    "member": names.Members(),
    "import": imports.Imports(),
    "argument": arguments.Arguments(),
    "syntax": syntax.Syntax(),
    "pattern": syntax.Patterns(),
    "path": shell.Paths(),
    "command": shell.Commands(),
    "regex": text.Regexes(),
    "advice": text.Advice(),
}


def applies(rule: wm.Rule, path: str, language: wm.Language | None) -> bool:
    if rule.language and (language is None or language.name != rule.language):
        return False
    return not rule.scope or covers(rule.scope, path)


def could_be_in(rule: wm.Rule, text: str) -> bool:
    return bool(text) and rule.kind in KINDS and KINDS[rule.kind].could_be_in(rule.match, text)


def hits(rule: wm.Rule, excerpt: Excerpt) -> list[Hit]:
    """Whatever the rule's scope. A kind from a later wm finds nothing."""
    kind = KINDS.get(rule.kind)
    if kind is None or (kind.reads_code and excerpt.language is None):
        return []
    return list(kind.find(rule, excerpt)) if kind.could_be_in(rule.match, excerpt.text) else []


def triggers(rule: wm.Rule) -> set[str]:
    kind = KINDS.get(rule.kind)
    return kind.triggers(rule.match) if kind else set()
