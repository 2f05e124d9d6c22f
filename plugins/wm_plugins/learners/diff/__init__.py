"""Learns from the difference between what the agent wrote and what the user made of it."""

from __future__ import annotations

from collections.abc import Iterable

import wm


@wm.hookimpl
def wm_learners() -> Iterable[wm.Learner]:
    from wm_plugins.learners.diff.swaps import learn

    yield wm.Learner("diff", learn)
