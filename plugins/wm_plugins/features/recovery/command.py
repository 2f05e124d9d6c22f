"""`wm recover`."""

from __future__ import annotations

import wm
from wm.cli import command, emit, json_option


@command(section="Set up")
@json_option
def recover(project: wm.Project, as_json: bool) -> None:
    """Save what can be read of a damaged journal. The damaged file is kept."""
    from wm_plugins.features.recovery.recovering import recover

    done = recover(project)
    if done is None:
        emit(as_json, {"damaged": False}, ["The journal is sound; nothing was changed."])
        return
    lost = f"At least {done.lost} could not be read." if done.lost else "None is known to be lost."
    emit(
        as_json,
        {"damaged": True, **done._asdict()},
        [f"Events recovered: {done.recovered}. {lost}", f"The damaged file is kept as {done.kept}"],
    )
