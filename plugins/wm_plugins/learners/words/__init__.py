"""Learns rules from the user's words: prompts, reasons for a correction, AGENTS.md, CLAUDE.md."""

from __future__ import annotations

from collections.abc import Iterable

import wm

RULE_FILES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


@wm.hookimpl
def wm_learners() -> Iterable[wm.Learner]:
    yield wm.Learner("words", _learn)


@wm.hookimpl
def wm_rule_files() -> Iterable[wm.RuleFile]:
    return [wm.RuleFile(name, _read_file) for name in RULE_FILES]


def _learn(project: wm.Project, correction: wm.Correction) -> Iterable[wm.Rule]:
    from wm_plugins.learners.words.prompts import own_words

    if not (passages := own_words(correction.reason)):
        return []
    from wm_plugins.learners.words.reading import rules_in_prompt

    return rules_in_prompt(project, passages, correction)


def _read_file(project: wm.Project, text: str) -> Iterable[tuple[int, wm.Rule]]:
    from wm_plugins.learners.words.markdown import passages_of
    from wm_plugins.learners.words.reading import rules_in_file

    return rules_in_file(project, passages_of(text))
