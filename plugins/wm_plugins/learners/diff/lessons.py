"""Gathers what each kind of difference teaches, and says where and how firmly it holds."""

from __future__ import annotations

import re
from collections.abc import Iterator

import wm
from wm.kit import readings
from wm_plugins.learners.diff import arguments, forms, modules, removals, swaps
from wm_plugins.learners.diff.comparing import Comparison
from wm_plugins.learners.diff.judging import is_one_off, is_standing

_MAX_EXAMPLE = 240
_TEST_PATH = re.compile(r"(?:^|[/._])(?:tests?|spec)[/._]")
_TESTS = ("test/", "tests/", "__tests__/", "test_*", "*_test.*", "*.test.*", "*.spec.*")
_IN_TESTS = re.compile(r"(?i)\bin (?:\w+ )?(?:tests?|specs?)\b")
_NOT_IN_TESTS = re.compile(
    r"(?i)\b(?:(?:lib\w*|prod\w*|non-test) code|(?:outside|except in) (?:of )?tests?)\b"
)


def lessons(project: wm.Project, correction: wm.Correction) -> Iterator[wm.Rule]:
    reason, languages_done = correction.reason, set()
    for before, after in () if is_one_off(reason) else readings(project, correction):
        if before.language is None or before.language in languages_done:
            continue
        comparison = Comparison(before, after, reason)
        for rule in _rules(comparison):
            languages_done.add(before.language)
            is_test = bool(_TEST_PATH.search(correction.path or ""))
            yield rule._replace(
                language=before.language.name,
                scope=_scope(reason, is_test) or rule.scope,
                type="testing" if is_test else rule.type,
                wrong=wm.mask_text(rule.wrong)[:_MAX_EXAMPLE],
                right=wm.mask_text(rule.right)[:_MAX_EXAMPLE],
                reason=reason,
                is_stated=is_standing(reason),
            )


def _rules(comparison: Comparison) -> list[wm.Rule]:
    calls = list(swaps.rules(comparison))
    imports = list(modules.rules(comparison, calls))
    # A ban on a module covers the calls into it.
    firm = [x for x in imports if x.severity == "error"]
    calls = [call for call in calls if not any(modules.covers(x, call) for x in firm)]
    others = (*arguments.rules(comparison), *forms.rules(comparison))
    found = [*imports, *calls, *others, *(() if calls or imports else removals.rules(comparison))]
    return found or list(modules.dropped_names(comparison))


def _scope(reason: str, is_test: bool) -> tuple[str, ...]:
    if _NOT_IN_TESTS.search(reason):
        return ("**", *(f"!{pattern}" for pattern in _TESTS))
    return _TESTS if is_test and _IN_TESTS.search(reason) else ()
