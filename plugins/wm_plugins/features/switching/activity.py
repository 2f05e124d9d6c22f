"""Sessions, their events, and their test runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain

import wm
from wm.kit.editing import edit_in
from wm.kit.transcripts import abridged
from wm_plugins.features.switching.replaying import Replay
from wm_plugins.features.switching.store import Row

_SESSIONS, _TESTS = wm.Stream("sessions"), wm.Stream("tests")
_PREDECESSOR = "world-model"
_NO_SESSION = "unknown"
_PLAIN_INPUTS = ("file_path", "command", "description")
_CODE_INPUTS = ("old_string", "new_string", "content")
_LONGEST_PAUSE_IN_A_RUN = timedelta(seconds=2)
_MAX_RUN = 2000


def import_activity(replay: Replay) -> None:
    _sessions(replay)
    edited: defaultdict[str, set[str]] = defaultdict(set)
    for row, event in _events(replay):
        replay.add(event, row.id, row.when("timestamp"), "events")
        if path := edit_in(event):
            edited[event.subject].add(path)
    _co_edits(replay, edited)
    for run in _runs(replay):
        replay.add(_run_event(replay, run), run[0].id, run[0].when("timestamp"), "test runs")


def session_of(row: Row) -> str | None:
    session = row.text("session_id")
    return session if session not in ("", _NO_SESSION) else None


def _event(stream: wm.Stream, type: str, session: str | None, body: wm.Json) -> wm.Event:
    return stream.event(type, session or _NO_SESSION, body, author="agent", session=session)


def _sessions(replay: Replay) -> None:
    rows = chain(replay.store.open_sessions(), replay.store.rows("sessions"))
    for session, row in {session_of(row): row for row in rows}.items():
        began, ended = row.when("started_at"), row.time("ended_at")
        # A session that was first written down as it ended seems to begin after that.
        steps = {"started": (min(began, ended or began), "user_request")}
        steps |= {"ended": (ended, "outcome")} if ended else {}
        for step, (time, column) in steps.items():
            body = {"client": _PREDECESSOR, "reason": abridged(row.text(column))}
            event = _event(_SESSIONS, f"session.{step}", session, body)
            replay.add(event, wm.content_id(_PREDECESSOR, session, step), time)
        replay.counts["sessions"] += 1


def _events(replay: Replay) -> Iterator[tuple[Row, wm.Event]]:
    for row in replay.store.rows("events"):
        yield row, _reported(replay, row, row)
    for row in replay.store.queue():
        yield row, _reported(replay, row, row.part("evidence"))
    for row in replay.store.rows("annotations"):
        body = _body("annotation", abridged(row.text("rationale"), 10_000))
        yield row, _event(_SESSIONS, "event.reported", session_of(row), body)


def _reported(replay: Replay, row: Row, evidence: Row) -> wm.Event:
    """Without the tool's output, and the text of any file but source code: no mask knows all the
    shapes that secrets take there."""
    given = evidence.part("tool_input")
    named = given.text("file_path") or next(iter(row.texts("entities")), "")
    path = replay.path(named)
    is_code = path and replay.project.languages.of(path)
    keys = (*_PLAIN_INPUTS, *(_CODE_INPUTS if is_code else ()))
    tool_input = {key: abridged(given.text(key)) for key in keys if given.text(key)}
    description = abridged(row.text("description") or row.text("reasoning"))
    body = _body(row.text("event_type")[:100], description, path) | {
        "reasoning": abridged(row.text("reasoning")) or None,
        "evidence": {"tool_name": evidence.text("tool_name")[:100], "tool_input": tool_input},
        "success": bool(row.number("success", 1)),
    }
    return _event(_SESSIONS, "event.reported", session_of(row), body)


def _body(event_type: str, description: str, path: str | None = None) -> dict[str, object]:
    said = {"event_type": event_type, "description": description, "path": path}
    return {**said, "entities": [], "reasoning": None, "evidence": {}, "success": True}


def _co_edits(replay: Replay, edited: defaultdict[str, set[str]]) -> None:
    """wm finds such pairs in the sessions' edits, so it adds the edits that those lack."""
    for row in replay.store.rows("co_edits"):
        pair = {path for column in ("file_a", "file_b") if (path := replay.path(row.text(column)))}
        for session in row.texts("session_ids"):
            if pair <= edited[session]:
                continue
            edited[session] |= pair
            for path in sorted(pair):
                body = _body("file_edit", "Edited together with another file", path)
                event = _event(_SESSIONS, "event.reported", session, body)
                replay.add(event, wm.content_id(row.id, session, path), row.when("last_co_edited"))


def _runs(replay: Replay) -> Iterator[list[Row]]:
    """Each result was stored on its own, so a run is those that follow one another closely."""
    run: dict[tuple[str, str], Row] = {}
    last = None
    for row in replay.store.rows("test_outcomes"):
        test = (row.text("test_file"), row.text("test_name"))
        if last and (test in run or len(run) == _MAX_RUN or not _follows(last, row)):
            yield list(run.values())
            run.clear()
        run[test] = last = row
    if run:
        yield list(run.values())


def _follows(last: Row, row: Row) -> bool:
    earlier, later = (datetime.fromisoformat(x.when("timestamp")) for x in (last, row))
    return session_of(last) == session_of(row) and later - earlier <= _LONGEST_PAUSE_IN_A_RUN


def _run_event(replay: Replay, run: list[Row]) -> wm.Event:
    edited = sorted({*filter(None, map(replay.path, run[0].texts("linked_file_paths")))})
    results = [
        {
            "name": abridged(row.text("test_name"), 500),
            "passed": bool(row.number("passed")),
            "file": replay.path(row.text("test_file")),
            "error": abridged(row.text("error_message"), 500) or None,
            "flip": None,
            "edited": edited,
            "is_erratic": False,
        }
        for row in run
    ]
    passed = sum(bool(result["passed"]) for result in results)
    body = {
        "runner": "manual",
        "command": "",
        "selection": None,
        "results": results,
        "passed": passed,
        "failed": len(run) - passed,
        "skipped": 0,
        # Of no checkout, so that a failure of long ago is not taken for today's.
        "checkout": _PREDECESSOR,
        "tree": None,
        "edited": edited,
    }
    return _event(_TESTS, "tests.ran", session_of(run[0]), body)
