"""Records rejections: those that a hook reports, and those that only the transcript shows."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

import wm
from wm.kit import RuleBook, announcement
from wm.kit.times import utc_time
from wm.kit.transcripts import abridged, blocks_of, parsed_row
from wm_plugins.features.decisions.log import DECISIONS, MADE

# Esc ends the turn, so at the next event the rejection is among the last rows.
_TAIL_BYTES = 2 * 1024 * 1024
_TAIL_BYTES_WHILE_AN_AGENT_WAITS = 64 * 1024
_HINT = re.compile(rb"user[-_]reject")
_STOCK_REFUSAL = "The user doesn't want to proceed"


def record_rejections(project: wm.Project, event: wm.AgentEvent) -> wm.Reply:
    if event.step == "rejection":
        project.journal.append(_reported(project, event))
        return wm.Reply()
    seen = _in_transcript(project, event, event.transcript) if event.transcript else ()
    new = [each for each in seen if not project.journal.storage.streams_about(each.subject)]
    if new:
        project.journal.append(*new)
    return wm.Reply.merge(_learn_from(project, rejection) for rejection in new)


def _learn_from(project: wm.Project, rejection: wm.Event) -> wm.Reply:
    """In an editor, the user's words reach no hook."""
    body, book = rejection.body, project.service(RuleBook)
    if not book or not body["reasoning"]:
        return wm.Reply()
    proposed = body["agent_proposal"].get("content") or body["agent_proposal"].get("command")
    correction = wm.Correction(body["file_path"], str(proposed or ""), "", body["reasoning"])
    evidence = wm.Evidence("rejection", "stated", session=rejection.session, cause=rejection.cause)
    return announcement(book.learn(correction, evidence))


def _reported(project: wm.Project, event: wm.AgentEvent) -> wm.Event:
    path = next((x for edit in event.edits if (x := _inside(project, str(edit.path)))), None)
    proposal = {"command": event.rejected_command} if event.rejected_command else {}
    if path and project.languages.of(path):
        with suppress(wm.WmError):
            change = project.change(next(x for x in event.edits if project.contains(x.path)))
            before = set(wm.mask_text(change.before or "").split("\n"))
            after = wm.mask_text(change.after or "").split("\n")
            proposal["content"] = "\n".join(line for line in after if line not in before)
    body = {
        "tool_name": "Edit" if event.edits else "Bash" if event.rejected_command else None,
        "agent_proposal": proposal,
        "file_path": path,
        "reasoning": event.text,
        "source": "hook",
    }
    return _rejection(event, body)


def _in_transcript(project: wm.Project, event: wm.AgentEvent, file: str) -> Iterator[wm.Event]:
    is_awaited = event.step.startswith("before_")
    tail = _tail(file, _TAIL_BYTES_WHILE_AN_AGENT_WAITS if is_awaited else _TAIL_BYTES)
    if not _HINT.search(tail):
        return
    lines = tail.splitlines()
    for number, line in enumerate(lines):
        row = parsed_row(line) if _HINT.search(line) else {}
        result = next((x for x in blocks_of(row) if x.get("tool_use_id")), {})
        if not _is_by_the_user(row) or not isinstance(id := result.get("tool_use_id"), str):
            continue
        body = {
            **_proposal(project, lines[:number], id),
            "reasoning": _words(row, result),
            "source": "transcript",
        }
        if not body["reasoning"] and (said := _next_prompt(lines[number + 1 :], event)):
            body["human_correction"] = {"next_prompt": abridged(said, 300)}
        rejection = _rejection(event._replace(tool_use=id), body)
        with suppress(wm.WmError):
            rejection = rejection._replace(time=utc_time(str(row.get("timestamp"))))
        yield rejection


def _is_by_the_user(row: wm.Json) -> bool:
    """The terminal marks it one way, and a host such as an editor another. A hook's has neither."""
    decision = row.get("permissionDecision")
    source = decision.get("source") if isinstance(decision, dict) else None
    return row.get("toolDenialKind") == "user-rejected" or source == "user_reject"


def _words(row: wm.Json, result: wm.Json) -> str:
    told = " ".join(str(block.get("text", "")) for block in blocks_of(result))
    return str(row.get("userFeedback") or ("" if told.startswith(_STOCK_REFUSAL) else told))


def _tail(file: str, size: int) -> bytes:
    if not os.path.isfile(file):
        return b""  # a session's first prompt comes before its transcript
    with open(file, "rb") as transcript:
        transcript.seek(max(0, os.path.getsize(file) - size))
        return transcript.read()


def _proposal(project: wm.Project, earlier: list[bytes], id: str) -> dict[str, object]:
    rows = (parsed_row(line) for line in reversed(earlier) if id.encode() in line)
    call = next((x for row in rows for x in blocks_of(row) if x.get("id") == id), {})
    given = call["input"] if isinstance(call.get("input"), dict) else {}
    path = _inside(project, str(given.get("file_path") or given.get("notebook_path") or ""))
    proposal = {"command": given["command"]} if "command" in given else {}
    # Other files, such as .env, hold secrets in shapes that no mask knows.
    if path and project.languages.of(path):
        proposal["content"] = given.get("new_string", given.get("content"))
    return {"tool_name": call.get("name"), "agent_proposal": proposal, "file_path": path}


def _next_prompt(later: list[bytes], event: wm.AgentEvent) -> str:
    for row in map(parsed_row, later):
        if row.get("origin") == {"kind": "human"}:
            return " ".join(str(block.get("text", "")) for block in blocks_of(row))
        if row.get("type") == "assistant":
            return ""
    return event.text if event.step == "prompt" else ""


def _inside(project: wm.Project, file: str) -> str | None:
    return project.relative(file) if file and project.contains(project.root / file) else None


def _rejection(event: wm.AgentEvent, body: wm.Json) -> wm.Event:
    """Keyed by the tool call, so that it is stored once however often it is seen."""
    id = wm.content_id(event.tool_use)[:12] if event.tool_use else os.urandom(6).hex()
    return DECISIONS.event(
        MADE,
        id,
        {"decision_type": "rejection", **abridged(body)},
        author="human",
        session=event.session,
        cause=event.cause,
        key="rejection",
    )
