"""A learner turns a correction into rules. When unsure, it gives none."""

from collections.abc import Iterator

import wm

_SILENCER = "luacheck: ignore"


def silenced_warnings(project: wm.Project, correction: wm.Correction) -> Iterator[wm.Rule]:
    """wm keeps a rule only if it matches the text before, and the correction takes that away."""
    if _SILENCER in correction.before and _SILENCER not in correction.after:
        yield wm.Rule(
            "regex",
            {"pattern": _SILENCER},
            name="no-luacheck-ignore",
            description="Mend what luacheck warns of; do not silence it.",
            language="lua",
            reason=correction.reason,
        )
