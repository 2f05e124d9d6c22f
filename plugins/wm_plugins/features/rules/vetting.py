"""Completes a rule from its `match`, and tests it against its own examples."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import get_args

import wm
from wm.kit import Excerpt, shell_commands
from wm_plugins.features.rules.kinds import KINDS, hits
from wm_plugins.features.rules.kinds.kind import covers
from wm_plugins.features.rules.kinds.shell import runs

_MAX_RULE_CHARACTERS = 8000
_RESOLVED_KINDS = ("call", "member", "argument", "import")


class Unfit(wm.WmError):
    """Why a rule cannot be kept."""


def completed(project: wm.Project, rule: wm.Rule) -> wm.Rule:
    _check_form(project, rule)
    kind = KINDS[rule.kind]
    if fault := kind.fault(project, rule):
        raise Unfit(fault)
    if rule.kind == "advice":
        rule = rule._replace(severity="info")
    if not rule.name and rule.type == "style":
        is_for_tests = rule.scope and all(re.search(r"^[^!]*(?:test|spec)", x) for x in rule.scope)
        rule = rule._replace(type="testing" if is_for_tests else kind.usual_type)
    return rule._replace(
        name=rule.name or kind.name(rule.match),
        description=rule.description or f"{kind.sentence(rule)}.",
    )


def tested(project: wm.Project, rule: wm.Rule) -> wm.Rule:
    """The rule with examples of its own, which it judges rightly."""
    if rule.kind == "advice":
        return rule
    if not rule.wrong:
        samples = KINDS[rule.kind].samples(rule.match)
        wrong = next((x for x in samples if _breaks(project, rule, x, must_parse=True)), "")
        if not wrong and rule.kind in ("pattern", "command", "path"):
            raise Unfit("it matches nothing, not even itself; a pattern may need a `selector`")
        rule = rule._replace(wrong=wrong)
    elif not _breaks(project, rule, rule.wrong):
        raise Unfit("it does not match its wrong example")
    if rule.right and _breaks(project, rule, rule.right):
        raise Unfit("it matches its right example")
    is_usable = rule.instead and not _breaks(project, rule, rule.instead)
    return rule._replace(right=rule.right or (rule.instead if is_usable else ""))


def tested_as_written(project: wm.Project, rule: wm.Rule) -> wm.Rule:
    """For a rule from a file. An example that is one line of code lacks the imports that its
    names need, so it need only mention them."""
    if rule.kind not in _RESOLVED_KINDS:
        return tested(project, rule)
    if rule.wrong and not any(x in rule.wrong for x in KINDS[rule.kind].triggers(rule.match)):
        return tested(project, rule)
    return rule


def _breaks(project: wm.Project, rule: wm.Rule, example: str, *, must_parse: bool = False) -> bool:
    if rule.kind == "command":
        return any(runs(rule, command) for command in shell_commands(example))
    if rule.kind == "path":
        return covers(rule.match["paths"], example)
    excerpts = _excerpts(project, rule, example)
    try:
        return any(hits(rule, x) for x in excerpts if x.parses or not must_parse)
    except wm.WmError as error:
        raise Unfit(error) from error


def _excerpts(project: wm.Project, rule: wm.Rule, example: str) -> Iterator[Excerpt]:
    if not KINDS[rule.kind].reads_code:
        yield Excerpt.of(project, "example", example)
        return
    for language in project.languages.all:
        if rule.language in (None, language.name):
            path = f"example{language.suffixes[0]}"
            # A pattern can match a bare statement, and yet nothing inside a function.
            yield Excerpt.of_fragment(project, path, example, nested=rule.kind == "pattern")


def _check_form(project: wm.Project, rule: wm.Rule) -> None:
    if len(str(rule._replace(reason=""))) > _MAX_RULE_CHARACTERS:
        raise Unfit(f"it is longer than {_MAX_RULE_CHARACTERS} characters")
    choices = {
        "kind": tuple(KINDS),
        "type": get_args(wm.RuleType),
        "severity": get_args(wm.Severity),
        "language": (None, *(language.name for language in project.languages.all)),
    }
    for field, allowed in choices.items():
        if getattr(rule, field) not in allowed:
            raise Unfit(f"`{field}` must be one of {', '.join(filter(None, allowed))}")
    for field in ("name", "description", "instead", "wrong", "right", "reason"):
        _check_value(field, getattr(rule, field) or "none", str)
    _check_match(rule)


def _check_match(rule: wm.Rule) -> None:
    kind = KINDS[rule.kind]
    for key, value in rule.match.items():
        if key not in kind.keys:
            raise Unfit(f"a {rule.kind} rule has no `{key}`, only {', '.join(kind.keys)}")
        _check_value(key, value, kind.keys[key])
    for group in kind.needs:
        if not any(rule.match.get(key) for key in group):
            raise Unfit(f"a {rule.kind} rule needs `{'` or `'.join(group)}`")
    _check_value("scope", rule.scope, list)
    try:
        covers((*rule.scope, *rule.match.get("paths", ())), "file")
    except ValueError as error:
        raise Unfit(f"a path is no gitignore pattern: {error}") from error


def check_stored(rule: wm.Rule) -> None:
    """Raises ValueError for what would fail every check. A later wm's kinds and keys may stay."""
    try:
        for field in ("kind", "name", "description", "type", "instead", "wrong", "right", "reason"):
            if (text := getattr(rule, field)) != "":
                _check_value(field, text, str)
        if rule.severity not in get_args(wm.Severity) or not isinstance(rule.language, str | None):
            raise Unfit("its severity or language is not valid")
        _check_value("scope", rule.scope, list)
        if kind := KINDS.get(rule.kind):
            _check_match(
                rule._replace(match={k: x for k, x in rule.match.items() if k in kind.keys})
            )
    except Unfit as reason:
        raise ValueError(reason) from None


def _check_value(key: str, value: object, expected: type) -> None:
    if expected is list:
        if not isinstance(value, list | tuple) or not all(isinstance(x, str) and x for x in value):
            raise Unfit(f"`{key}` must be a list of texts")
    elif expected is dict and isinstance(value, dict):
        for inner, names in value.items():
            _check_value(f"{key}.{inner}", names, list)
    elif not isinstance(value, expected) or value == "":
        words = {str: "a text", int: "a number", bool: "true or false", dict: "a table"}
        raise Unfit(f"`{key}` must be {words[expected]}")
