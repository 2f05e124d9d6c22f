"""Learns from the difference between what the agent wrote and what the user made of it."""

from __future__ import annotations

from collections.abc import Iterable

import wm


@wm.hookimpl
def wm_learners() -> Iterable[wm.Learner]:
    yield wm.Learner("diff", _learn)


def _learn(project: wm.Project, correction: wm.Correction) -> Iterable[wm.Rule]:
    if not (correction.before and correction.after):
        return ()
    from wm_plugins.learners.diff.lessons import lessons

    return lessons(project, correction)
