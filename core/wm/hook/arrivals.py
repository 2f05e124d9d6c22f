"""When each kind of event last came from each client: the times of some empty files."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import get_args

from wm.agents import AgentEvent, Step

STEPS: tuple[str, ...] = get_args(Step)


def note(data: Path, event: AgentEvent) -> None:
    with suppress(OSError):  # a store that cannot be written is reported where it matters
        (data / "arrivals").mkdir(exist_ok=True)
        (data / "arrivals" / f"{event.client}.{event.step}").touch()


def last(data: Path, client: str) -> dict[str, float]:
    """Seconds since the epoch, for each step that has ever arrived."""
    marks = {step: data / "arrivals" / f"{client}.{step}" for step in STEPS}
    return {step: mark.stat().st_mtime for step, mark in marks.items() if mark.exists()}


def when(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}"
