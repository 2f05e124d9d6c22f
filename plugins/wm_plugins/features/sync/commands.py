"""`wm sync`."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Sequence

import click

import wm
from wm.cli import command, emit, group, json_option, table
from wm.kit.merging import rule_news, told_rules
from wm.kit.postgres_server import Unreachable
from wm_plugins.features.sync import background, exchanging, membership, news, organisation


@command()
@click.argument("url", required=False)
@click.option("--name", help="The project's name on the server; by default its origin.")
@click.option("--no-organisation", is_flag=True, help="Take nothing from the organisation's scope.")
@json_option
def join(
    project: wm.Project, url: str | None, name: str | None, no_organisation: bool, as_json: bool
) -> None:
    """Share this project's memory through a PostgreSQL server.

    Without URL it comes from WORLD_MODEL_SYNC_URL or the last join, or you are asked for it.
    """
    url = (url or os.environ.get(membership.VARIABLE) or _known_or_asked(project)).strip()
    had_memory = project.location.has_memory
    joined, alike = membership.join(project, url, name, not no_organisation)
    if not had_memory:
        project.seed()
    lines = [f"Joined as {joined.name}."]
    if joined.name not in alike:
        lines = [f"Joined as {joined.name}, which is new on the server."]
        lines += [f"If you meant {x}, run `wm sync join --name {x}`." for x in alike[:5]]
    _sync_and_tell(project, as_json, lines)


@command()
@json_option
def leave(project: wm.Project, as_json: bool) -> None:
    """Stop syncing, and forget the server. The memory stays, here and there."""
    left = membership.leave(project)
    line = "Left. What was exchanged stays on both sides." if left else "It had not joined."
    emit(as_json, {"left": left}, [line])


@command()
@json_option
def status(project: wm.Project, as_json: bool) -> None:
    """Show the last sync, and what is organisation-wide."""
    state = background.status(project)
    if not state["joined"]:
        emit(as_json, state, ["This project has not joined a server: `wm sync join`."])
        return
    promoted = organisation.promoted(project)
    lines = [f"Joined as {state['project']}. Last sync: {(state['last_sync'] or 'never')[:16]}."]
    if not state["organisation"]:
        lines.append("It takes nothing from the organisation's scope.")
    if state["failure"]:
        lines.append(f"The last try failed. {state['failure']}")
    if promoted:
        rows = [(x["id"], x["kind"], x["text"]) for x in promoted]
        lines += ["", *table([("ORGANISATION", "KIND", "TEXT"), *rows])]
    emit(as_json, {**state, "promoted": promoted}, lines)


@command()
@click.argument("id")
@json_option
def promote(project: wm.Project, id: str, as_json: bool) -> None:
    """Make a rule or a fact hold in every project on the server."""
    event = organisation.promote(project, id)
    lines = [f"{event.subject} is organisation-wide. Undo with `wm sync retire {event.subject}`."]
    if scope := event.body.get("scope"):
        lines.append(f"In each project it holds for that project's {', '.join(scope)}.")
    _send(project, event, as_json, lines)


@command()
@click.argument("id")
@json_option
def retire(project: wm.Project, id: str, as_json: bool) -> None:
    """End an organisation-wide rule or fact, in every project."""
    event = organisation.retire(project, id)
    _send(project, event, as_json, [f"Retired {event.subject} in every project."])


@click.pass_context
def _by_default(context: click.Context, as_json: bool) -> None:
    if context.invoked_subcommand is None:
        _sync_and_tell(context.obj, as_json)


sync = json_option(
    group(
        "sync",
        "Exchange rules, facts and fixes with your team.",
        *(join, leave, status, promote, retire),
        section="Share",
    )
)
sync.callback, sync.invoke_without_command, sync.no_args_is_help = _by_default, True, False
sync.subcommand_metavar = "[COMMAND]"


def _known_or_asked(project: wm.Project) -> str:
    if joined := membership.membership(project):
        return joined.url
    if not sys.stdin.isatty():
        raise wm.WmError(f"Name the server: `wm sync join URL`, or set {membership.VARIABLE}.")
    return str(click.prompt("The server's postgresql:// URL", hide_input=True, err=True))


def _send(project: wm.Project, event: wm.Event, as_json: bool, lines: list[str]) -> None:
    try:
        _sync_and_tell(project, as_json, lines, id=event.subject)
    except Unreachable:
        lines.append("The server cannot be reached now, so it goes with the next sync.")
        emit(as_json, {"id": event.subject, "waiting": True}, lines)


def _sync_and_tell(
    project: wm.Project, as_json: bool, first: Sequence[str] = (), **more: object
) -> None:
    try:
        synced = exchanging.sync(project)
    except Unreachable as error:
        raise Unreachable(f"{error} Nothing is lost: run `wm sync` again later.") from None
    rules = rule_news(project, news.take(project))
    line = f"Sent {_counted(synced.sent)}. Received {_counted(synced.received)}."
    report = {**synced._asdict(), "rules": rules, **more}
    emit(as_json, report, [*first, line, *told_rules(rules)])


def _counted(events: Counter[str]) -> str:
    kinds = ", ".join(f"{kind} {count}" for kind, count in sorted(events.items()))
    return f"{events.total()} event{'s' * (events.total() > 1)} ({kinds})" if events else "nothing"
