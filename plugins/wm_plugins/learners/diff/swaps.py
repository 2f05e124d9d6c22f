"""Finds one call swapped for another, and makes a rule of it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import partial

import wm
from wm_plugins.learners.diff.judging import Force, force_of, force_of_words
from wm_plugins.learners.diff.versions import Call, Version, versions

_MAX_EXAMPLE = 240
_TEST_PATH = re.compile(r"(?:^|[/._])(?:tests?|spec)[/._]")
_TEST_SCOPE = ("test/", "tests/", "__tests__/", "test_*", "*_test.*", "*.test.*", "*.spec.*")


def learn(project: wm.Project, correction: wm.Correction) -> Iterable[wm.Rule]:
    languages_done = set()
    for before, after in versions(project, correction):
        if before.source.language in languages_done:
            continue
        for old, new in _swaps(before, after, correction.reason):
            languages_done.add(before.source.language)
            force = force_of(before, after, old, new, correction.reason)
            if force and (rule := _rule(before, after, old, new, correction)):
                severity: wm.Severity = "warning" if force == Force.PERHAPS else "error"
                yield rule._replace(severity=severity, is_stated=force == Force.STATED)


def _swaps(before: Version, after: Version, reason: str) -> Iterator[tuple[Call, Call]]:
    old_lines, new_lines = ([line.strip() for line in side.lines] for side in (before, after))
    for tag, *ends in SequenceMatcher(None, old_lines, new_lines).get_opcodes():
        if tag != "replace":
            continue
        old, new = before.calls(range(*ends[:2])), after.calls(range(*ends[2:]))
        removed = wm.introduced(new, old, lambda call: call.written)
        added = wm.introduced(old, new, lambda call: call.written)
        for call in removed:
            is_named = re.search(rf"\b{re.escape(call.reference.name)}\b", reason)
            is_meant = is_named or (len(removed) == 1 and force_of_words(reason, call))
            best = max(added, key=partial(_likeness, call), default=None)
            if best and _likeness(call, best) >= (1 if is_meant else 2):
                added.remove(best)
                yield call, best


def _likeness(old: Call, new: Call) -> float:
    """A point for standing in the same place, and two for being given the same things."""
    fewer = min(len(old.arguments), len(new.arguments))
    shared = len(old.arguments & new.arguments) / fewer if fewer else 0.5 * (not old.arguments)
    places = {re.sub(r"[\w$.]+(?=:?=)", "", call.lead) for call in (old, new)}
    return (len(places) == 1) + 2 * shared


def _rule(
    before: Version, after: Version, old: Call, new: Call, correction: wm.Correction
) -> wm.Rule | None:
    banned, wanted = before.identity(old), after.identity(new)
    called, instead = old.written, new.written
    is_on_a_value = isinstance(old.reference.expr, tuple) and not banned.get("names")
    is_same_value = called.rpartition(".")[0] == instead.rpartition(".")[0]
    if is_on_a_value and is_same_value and "deprecated" in correction.reason.lower():
        banned, wanted = {"members": [old.reference.name]}, {"members": [new.reference.name]}
        called, instead = f".{old.reference.name}", f".{new.reference.name}"
    if not banned or any({*banned[key]} & {*wanted.get(key, ())} for key in banned):
        return None
    is_test = bool(_TEST_PATH.search(correction.path or ""))
    is_for_tests = is_test and re.search(
        r"(?i)\bin (?:\w+ )?(?:tests?|specs?)\b", correction.reason
    )
    return wm.Rule(
        kind="call",
        match={**banned, "wanted": wanted},
        name=f"no-{called if 'members' in banned else before.spelled(old) or called}",
        description=f"Call `{instead}`, not `{called}`{', in tests' if is_for_tests else ''}.",
        language=before.source.language.name,
        scope=_TEST_SCOPE if is_for_tests else (),
        type="testing" if is_test else "linting" if before.is_global(old) else "api_contract",
        instead=instead,
        wrong=wm.mask_text(old.line)[:_MAX_EXAMPLE],
        right=wm.mask_text(new.line)[:_MAX_EXAMPLE],
        reason=correction.reason,
    )
