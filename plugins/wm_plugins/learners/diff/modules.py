"""Finds one imported module swapped for another."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

import wm
from wm.kit import Import, imports_in, is_within, module_key
from wm_plugins.learners.diff.comparing import Comparison, Version
from wm_plugins.learners.diff.judging import is_ban, is_standing, speaks_against

_OTHER_USERS_THAT_KEEP_A_MODULE = 2
_FILES_TO_LOOK_AT = 30
_CONTENT = r"(?:call|function|method)s?\b"


def rules(comparison: Comparison, call_rules: list[wm.Rule]) -> Iterator[wm.Rule]:
    before, after, reason = comparison.before, comparison.after, comparison.reason
    dropped, added = _only_in(before, after), _only_in(after, before)
    for old in dropped:
        if old.module.startswith(".") or old.project_paths(before.resolver):
            continue
        new = next((x for x in added if _replaces(x, old, comparison)), None)
        is_named = _names(reason, old.module)
        is_standard = before.resolver.comes_with_language(old.module)
        rule = _rule(old, new, comparison)
        if new is None and not (is_named and (is_ban(reason) or is_standing(reason))):
            is_replaced = any(covers(rule, x) and _is_built_in(x, after) for x in call_rules)
            is_replaced |= _is_now_built_in(old, comparison)
            if is_replaced and not is_standard and not _is_used_elsewhere(before, old):
                yield rule._replace(severity="warning")  # it may have other uses
            continue
        is_outdated = not is_standard or (new and _are_editions(old.module, new.module))
        if new and _is_a_companion(old, new, comparison):
            is_outdated = False
        if is_named or (is_outdated and not _is_used_elsewhere(before, old)):
            yield rule
        elif not any(covers(rule, call) for call in call_rules):
            # Other code has other uses for the module, so only what was taken from it is banned.
            names = sorted(x.name for x in _taken(before).values() if x.module == old.module)
            if new and (names := names or _uses(before, old)):
                yield rule._replace(kind="member", match={"names": names[:1]})


def dropped_names(comparison: Comparison) -> Iterator[wm.Rule]:
    """What is no longer imported or used, where the user's words are against it."""
    before, reason = comparison.before, comparison.reason
    remaining = {*re.findall(r"[\w$]+", comparison.after.excerpt.text)}
    gone = {x: y for x, y in _taken(before).items() if x.rpartition(".")[2] not in remaining}
    for name, imported in gone.items():
        is_named = speaks_against(reason, name.rpartition(".")[2])
        is_implied = len(gone) == 1 and is_standing(reason) and re.search(r"(?i)\buse\b", reason)
        if (is_named or is_implied) and not imported.project_paths(before.resolver):
            wrong = before.lines[imported.line - 1].strip()
            severity: wm.Severity = "error" if is_named else "warning"
            yield wm.Rule("member", {"names": [name]}, severity=severity, wrong=wrong)


def _is_built_in(call_rule: wm.Rule, after: Version) -> bool:
    """Whether what the rule asks for needs no import, and is not just a namesake."""
    if any(name.endswith(f".{call_rule.instead}") for name in call_rule.match["names"]):
        return False
    return after.resolver.is_global(call_rule.instead.partition(".")[0], after.source)


def _is_a_companion(old: Import, new: Import, comparison: Comparison) -> bool:
    """Another part of the same package or scope, with other things to give."""
    is_same_scope = old.module[0] == "@" and old.module.split("/")[0] == new.module.split("/")[0]
    names = _local_names(comparison.before, old) & _local_names(comparison.after, new)
    return (is_same_scope or new.module.startswith(f"{old.module}/")) and not names


def _is_now_built_in(old: Import, comparison: Comparison) -> bool:
    """Whether a name that the module gave is still used, as the language's own."""
    after, names = comparison.after, _local_names(comparison.before, old)
    calls = after.calls(range(len(after.lines)))
    return any(after.root(call) in names and after.is_global(call) for call in calls)


def _taken(version: Version) -> dict[str, Import]:
    """The names that are taken from modules, without those that only lead to another."""
    names = {x.name: x for x in version.imports if x.name != module_key(x.module)}
    return {x: names[x] for x in names if not any(y.startswith(f"{x}.") for y in names)}


def _are_editions(old: str, new: str) -> bool:
    """Two modules that are named after one job, which is their last part or most of the name."""
    if "." in old and old.rpartition(".")[2] == new.rpartition(".")[2]:
        return True
    job = max((old[n:] for n in range(len(old) + 1) if new.endswith(old[n:])), key=len)
    return f"{old}{new}".isalpha() and all(len(x) * 0.6 < len(job) < len(x) for x in (old, new))


def covers(import_rule: wm.Rule, call_rule: wm.Rule) -> bool:
    banned = [module_key(x) for key in ("modules", "names") for x in import_rule.match.get(key, ())]
    return any(
        is_within(module_key(x), y) for x in call_rule.match.get("names", ()) for y in banned
    )


def _only_in(version: Version, other: Version) -> list[Import]:
    modules = {each.module for each in other.imports}
    return list({x.module: x for x in version.imports if x.module not in modules}.values())


def _replaces(new: Import, old: Import, comparison: Comparison) -> bool:
    """Whether it gives the same names, or is used where the old one was."""
    before, after = comparison.before, comparison.after
    if _local_names(before, old) & _local_names(after, new):
        return True
    old_rows, new_rows = _rows_using(before, old), _rows_using(after, new)
    if not old_rows and not new_rows:  # the correction shows only the imports
        old_rows, new_rows = {old.line - 1}, {new.line - 1}
    hunks = [x for x in comparison.hunks if x.is_small or comparison.reason]
    return any(old_rows & {*hunk.old} and new_rows & {*hunk.new} for hunk in hunks)


def _local_names(version: Version, imported: Import) -> set[str]:
    lines = {each.line for each in version.imports if each.module == imported.module}
    return {
        each.name
        for each in version.source.definitions
        if each.kind == "import" and any(each.line <= x <= each.end_line for x in lines)
    } or {module_key(imported.module).rpartition(".")[2]}


def _rows_using(version: Version, imported: Import) -> set[int]:
    names, importing = _local_names(version, imported), {x.line - 1 for x in version.imports}
    rows = (n for n, line in enumerate(version.lines) if names & {*re.findall(r"[\w$]+", line)})
    return set(rows) - importing


def _uses(version: Version, imported: Import) -> list[str]:
    names = (x for each in version.source.references for x in version.excerpt.names_of(each))
    prefix = f"{module_key(imported.module)}."
    return sorted({x for x in map(module_key, names) if x.startswith(prefix)}, key=len)


def _names(reason: str, module: str) -> bool:
    """Whether the words speak of the module itself, and not of something in it."""
    parts = re.split(r"[./:]+", module)
    spellings = {module, "/".join(parts[-2:]), parts[-1]}
    return any(
        re.search(rf"(?i)(?<![\w./]){re.escape(x)}(?!\w|\.\w|::|\(| {_CONTENT})", reason)
        for x in spellings
    )


def _is_used_elsewhere(version: Version, imported: Import) -> bool:
    code, word = version.excerpt.code, module_key(imported.module).rpartition(".")[2]
    sources = islice(code.search(version.source.language, uses=word), _FILES_TO_LOOK_AT)
    others = [
        source
        for source in sources
        if source.path != version.source.path
        and any(x.module == imported.module for x in imports_in(source, version.resolver))
    ]
    return len(others) >= _OTHER_USERS_THAT_KEEP_A_MODULE


def _rule(old: Import, new: Import | None, comparison: Comparison) -> wm.Rule:
    is_parent = new and is_within(module_key(new.module), module_key(old.module))
    return wm.Rule(
        "import",
        {"modules": [old.module], **({"exact": True} if is_parent else {})},
        instead=new.module if new else "",
        wrong=comparison.before.lines[old.line - 1].strip(),
        right=comparison.after.lines[new.line - 1].strip() if new else "",
    )
