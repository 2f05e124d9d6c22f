"""Tells when two rules are the same lesson, and when they cannot both be followed."""

from __future__ import annotations

import wm
from wm.kit import module_key
from wm_plugins.features.rules.kinds import KINDS, triggers
from wm_plugins.features.rules.kinds.kind import ALWAYS, WORD, covers
from wm_plugins.features.rules.kinds.names import NAME_KEYS, names_in


def merged(earlier: wm.Rule, rule: wm.Rule, *, widens: bool) -> wm.Rule:
    match = dict(rule.match)
    for key in (*NAME_KEYS, "modules"):
        if names := sorted({*earlier.match.get(key, ()), *rule.match.get(key, ())}):
            match[key] = names
    scope = earlier.scope
    if widens and scope != rule.scope:
        scope = scope and rule.scope and (*(x for x in scope if x not in rule.scope), *rule.scope)
    return rule._replace(
        match=match,
        scope=scope,
        reason=rule.reason or earlier.reason,
        instead=rule.instead or earlier.instead,
        is_stated=rule.is_stated or earlier.is_stated,
    )


def conflict(one: wm.Rule, other: wm.Rule) -> bool:
    if one.id == other.id or len({one.language, other.language} - {None}) > 1:
        return False
    return (_forbids(one, other) or _forbids(other, one)) and _overlap(one, other)


def reverses(new: wm.Rule, old: wm.Rule) -> bool:
    """Whether the new rule asks for what the old one forbids."""
    return conflict(new, old) and _forbids(old, new)


def _forbids(rule: wm.Rule, other: wm.Rule) -> bool:
    """Whether a rule forbids what the other asks for."""
    if rule.kind == "argument":
        if other.kind != "argument" or "value" in rule.match or "banned" not in rule.match:
            return False
        callees = set(names_in(rule.match))
        is_same_call = not callees or not callees.isdisjoint(names_in(other.match))
        return is_same_call and rule.match["banned"] == other.match.get("required")
    if rule.kind not in KINDS or not (other.instead or other.match.get("wanted")):
        return False
    wanted = [other.instead.removesuffix("()"), *names_in(other.match.get("wanted", {}))]
    if rule.kind == "command":
        return other.kind == "command" and f"{other.instead} ".startswith(
            f"{KINDS['command'].subject(rule.match)} "
        )
    banned = [*names_in(rule.match), *rule.match.get("modules", ()), rule.match.get("keyword", "")]
    is_code = other.kind != "command" and "next" not in rule.match
    return is_code and any(_is_same_name(x, y) for x in banned for y in wanted if x and y)


def _is_same_name(one: str, other: str) -> bool:
    """A dotted name may be written in full in one rule and by its ending in the other."""
    shorter, longer = sorted(map(module_key, (one, other)), key=len)
    return shorter == longer or ("." in shorter and longer.endswith(f".{shorter}"))


def _overlap(one: wm.Rule, other: wm.Rule) -> bool:
    if not one.scope or not other.scope:
        return True
    patterns = (x for x in (*one.scope, *other.scope) if not x.startswith("!"))
    samples = (f"{pattern.replace('*', 'x').strip('/')}/file" for pattern in patterns)
    return any(covers(one.scope, path) and covers(other.scope, path) for path in samples)


def rivals(rules: list[wm.Rule]) -> dict[str, list[wm.Rule]]:
    """By id, the rules that each one conflicts with."""
    by_word: dict[str, list[wm.Rule]] = {}
    for rule in rules:
        for word in {*triggers(rule), rule.match.get("keyword", ALWAYS)} - {ALWAYS}:
            by_word.setdefault(word, []).append(rule)
    found: dict[str, dict[str, wm.Rule]] = {}
    for rule in rules:
        asked_for = f"{rule.instead} {rule.match.get('required', '')}"
        for word in (*WORD.findall(asked_for), rule.instead):
            for other in by_word.get(word, ()):
                if conflict(rule, other):
                    found.setdefault(rule.id, {})[other.id] = other
                    found.setdefault(other.id, {})[rule.id] = rule
    return {id: list(others.values()) for id, others in found.items()}
