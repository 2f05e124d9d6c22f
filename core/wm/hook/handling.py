"""Answers one hook event. Whatever goes wrong, the agent's work goes on and the user is told."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from pathlib import Path

import wm_hook
from wm import debug, hookspecs
from wm.agents import AgentEvent, Client, ManagedClient, Reply, Step
from wm.config import SHARED_FILE
from wm.errors import WmError, explain
from wm.files import read_text, write_text
from wm.hook import arrivals, probes
from wm.hook.carrying import Carried
from wm.hook.vetting import require_sound
from wm.journal import Json, content_id
from wm.location import Location, locate
from wm.operations import operation
from wm.project import Project

# Checkers stop by themselves at this point, with what they have; the hard limit is for a hang.
_SOFT_LIMIT_SECONDS = 3


class _Exchange:
    """One event on its way through wm. What is known so far serves to report a failure."""

    def __init__(self, open_project: Callable[[Location], Project], folder: Path) -> None:
        self._open_project = open_project
        self._folder = folder
        self.client: Client | None = None
        self.event: AgentEvent | None = None
        self.reply: Reply | None = None
        self.problems: list[str] = []
        self.data: Path | None = None
        self.session: object = None

    def run(self, client_name: str, payload: bytes) -> None:
        with operation(_SOFT_LIMIT_SECONDS) as current:
            self.problems = current.problems
            try:
                self.reply = self._reply(client_name, payload)
            except Exception as error:
                debug.log("hook failed", error)
                current.report(f"checks are off: {explain(error)}")
                self.reply = Reply()

    def _reply(self, client_name: str, payload: bytes) -> Reply:
        home = locate(self._folder, os.environ.get(wm_hook.DATA_VARIABLE))
        if not home.has_memory:
            return Reply()
        self.data = home.data
        fields = _parse(payload)
        self.session = fields.get("session_id")
        project = self._open_project(home)
        self.problems += project.problems
        self.client = _sender(project, client_name, fields)
        self.event = event = self.client.decode(fields) if self.client else None
        if event is None:
            return Reply()
        require_sound(event)
        if probes.is_probe(self.session):
            return probes.rehearse(project, event)
        arrivals.note(home.data, event)
        if event.step in ("session_start", "after_edit", "after_command"):
            self.problems += _newly_loosened(project)
        location = _location_of(event, home)
        if location != home:
            project = self._open_project(location)
        return Reply.merge(_reply_to(project, part) for part in _parts(event))


def _sender(project: Project, name: str, payload: Json) -> Client | None:
    """Some clients run another's hooks too. None where the sender's own hook will do the work."""
    clients = project.plugins.collect(hookspecs.wm_clients)
    for client in clients:
        if isinstance(client, ManagedClient) and client.claims(name, payload):
            return None if client.is_registered(project) else client
    for client in clients:
        if client.name == name:
            return client
    raise WmError(f"the plugin for the client `{name}` is disabled or missing")


def _parts(event: AgentEvent) -> Iterator[AgentEvent]:
    """A command's edits and reads come first, as events of their own."""
    if event.step in ("before_command", "after_command"):
        plain = event._replace(text="", result=None, edits=(), read=())
        if event.edits:
            step: Step = "before_edit" if event.step == "before_command" else "after_edit"
            yield plain._replace(step=step, edits=event.edits)
        if event.read:
            yield plain._replace(step="after_read", read=event.read)
        event = event._replace(edits=(), read=())
    yield event


def _reply_to(project: Project, event: AgentEvent) -> Reply:
    carried = Carried(project, event)
    event = carried.completed_event()
    replies = project.plugins.collect(hookspecs.wm_agent_event, project=project, event=event)
    return carried.deliverable(Reply.merge(replies))


def answer(
    open_project: Callable[[Location], Project], client: str, folder: str, payload: bytes
) -> bytes:
    exchange = _Exchange(open_project, Path(folder))
    worker = threading.Thread(target=exchange.run, args=(client, payload), daemon=True)
    worker.start()
    worker.join(wm_hook.TIME_LIMIT_SECONDS)
    reply, problems = exchange.reply, list(exchange.problems)
    if reply is None:
        reply = Reply()
        problems.append(f"checks are off: no answer within {wm_hook.TIME_LIMIT_SECONDS} seconds")
    if exchange.data and probes.is_probe(exchange.session):
        probes.leave_receipt(exchange.data, exchange.session, problems)
    elif news := [problem for problem in problems if _is_news(problem, exchange)]:
        notice = "\n".join(f"wm: {problem}" for problem in news)
        reply = Reply.merge([reply, Reply(notice=notice)])
    parts = [part for part, text in reply._asdict().items() if text]
    debug.log(f"hook {client} {exchange.event and exchange.event.step}: {parts or 'silent'}")
    if exchange.client:
        return exchange.client.encode(exchange.event, reply).encode()
    # With no client to word it, use the key that most of them show to the user.
    return json.dumps({"systemMessage": reply.notice}).encode() if reply.notice else b""


def answer_alone(client: str, folder: str, payload: bytes) -> bytes:
    with redirect_stdout(sys.stderr):
        return answer(Project, client, folder, payload)


def _newly_loosened(project: Project) -> list[str]:
    """In the core, since the project's file could switch off any plugin that would tell."""
    loosened, record = "; ".join(project.config.loosened_by_project()), project.data / "loosened"
    if loosened == (read_text(record) if record.exists() else ""):
        return []
    write_text(record, loosened)
    return [f"{SHARED_FILE} loosens the checks: {loosened}"] if loosened else []


def _parse(payload: bytes) -> dict[str, object]:
    try:
        parsed = json.loads(payload)
        if b"\\ud" in payload or b"\\uD" in payload:  # a client that cuts text can halve an emoji
            parsed = json.loads(json.dumps(parsed, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise WmError(f"the hook's input is not valid JSON ({error})") from error
    if not isinstance(parsed, dict):
        raise WmError("the hook's input is not a JSON object")
    return parsed


def _location_of(event: AgentEvent, home: Location) -> Location:
    """Work can move to a worktree or another project in mid-session; follow the edited path."""
    there = locate(event.edits[0].path.parent if event.edits else event.folder)
    if there.git_dir and there.git_dir == home.git_dir:
        return there._replace(data=home.data)
    return there if there.root != home.root and there.has_memory else home


def _is_news(problem: str, exchange: _Exchange) -> bool:
    """True once per session. The mark must not depend on the store, which may be the problem."""
    session = exchange.event.session if exchange.event else exchange.session
    if session is None:
        return True
    runtime = wm_hook.runtime_folder()
    folder = Path(runtime) if runtime else exchange.data
    with suppress(OSError):
        if folder:
            mark = folder / "told" / content_id(str(exchange.data), session, problem)
            if mark.exists():
                return False
            mark.parent.mkdir(exist_ok=True)
            mark.touch()
    return True
