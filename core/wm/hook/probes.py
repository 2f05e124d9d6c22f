"""Trial events from `wm doctor`. They take a real event's path, but no plugin records them."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from wm.agents import AgentEvent, Reply
from wm.checking import check
from wm.files import read_text, write_text
from wm.journal import content_id
from wm.project import Project

DENIAL = "This edit is a trial by wm doctor."
_PREFIX = "wm-probe-"


def new_session() -> str:
    return f"{_PREFIX}{os.urandom(8).hex()}"


def is_probe(session: object) -> bool:
    return str(session).startswith(_PREFIX)


def rehearse(project: Project, event: AgentEvent) -> Reply:
    project.journal.append()  # fails unless the journal can be written
    check(project, [project.change(edit) for edit in event.edits])
    return Reply(deny=DENIAL)


def leave_receipt(data: Path, session: object, problems: list[str]) -> None:
    with suppress(OSError):
        write_text(_receipt(data, session), json.dumps(problems))


def take_receipt(data: Path, session: str) -> list[str] | None:
    """The problems that the hook met; None if the probe never reached this memory."""
    receipt = _receipt(data, session)
    if not receipt.exists():
        return None
    problems: list[str] = json.loads(read_text(receipt))
    receipt.unlink()
    return problems


def _receipt(data: Path, session: object) -> Path:
    return data / f"probe-{content_id(session)}"
