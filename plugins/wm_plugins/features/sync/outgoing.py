"""What may leave this machine."""

from __future__ import annotations

from pathlib import PurePosixPath, PureWindowsPath

import wm

STREAMS = ("rules", "facts", "fixes")
ORGANISATION = "organisation"
"""Also `scope` in the cause of an event that is meant for all projects."""
_ALIAS = "shared-"


def shared_streams(project: wm.Project) -> list[str]:
    return sorted({*STREAMS, *project.config.user_settings("sync").get("streams", ())})


def is_organisations(event: wm.Event) -> bool:
    return event.cause.get("scope") == ORGANISATION


def stripped(event: wm.Event) -> wm.Event:
    """Without what points into this machine."""
    session, body = event.session, event.body
    if session and not session.startswith(_ALIAS):
        # An alias, and not nothing: a fact counts the sessions that stated it.
        session = _ALIAS + wm.content_id(_ALIAS, session)[:12]
    if _is_outside(body.get("evidence_path")):
        body = {**body, "evidence_path": None}
    if isinstance(evidence := body.get("evidence"), dict) and _is_outside(evidence.get("where")):
        body = {**body, "evidence": {**evidence, "where": ""}}
    cause = {key: value for key, value in event.cause.items() if key in ("commit", "scope")}
    return event._replace(session=session, cause=cause, body=body)


def _is_outside(path: object) -> bool:
    if not isinstance(path, str):
        return False
    is_absolute = PurePosixPath(path).is_absolute() or PureWindowsPath(path).is_absolute()
    return is_absolute or path.startswith(("~", "..", "file:"))
