"""`wm log`."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, Any

import click

import wm
from wm.cli import command, emit, json_option, table
from wm.kit import Commit
from wm.kit.services.history import Milestone

if TYPE_CHECKING:
    from wm_plugins.features.history.log import Log, Span


@command("log", section="Memory")
@click.argument("target", metavar="[SYMBOL|PATH]", required=False)
@click.option("--limit", type=click.IntRange(1), default=40, help="Show the last N entries.")
@json_option
def timeline(project: wm.Project, target: str | None, limit: int, as_json: bool) -> None:
    """Show when a name came, moved and went, or the commits of a file or the project."""
    from wm_plugins.features.history.log import log_of
    from wm_plugins.features.history.timeline import Timeline, intervals

    log = log_of(project)
    span = log.whole() if target or limit > len(log.recent().ids) else log.recent()
    answer: dict[str, Any] = {
        "target": target,
        "limits": log.limits(span._replace(has_older=False)),
    }
    path = _path(log, span, target) if target else "."
    if path is None:
        name = re.sub(r"::|->|(?<=\w)#", ".", str(target).removesuffix("()"))
        steps = Timeline(log, span).milestones(name)
        entries = [_milestone(step) for step in reversed(steps)]
        answer["intervals"] = intervals(steps)
    else:
        commits = (x for x in log.commits_in(span) if any(_is_under(y, path) for y in x.paths))
        entries = [_commit(commit, path) for commit in commits]
    _show(answer, entries, limit, as_json)


def _path(log: Log, span: Span, target: str) -> str | None:
    """The name that a file or a folder has now; None for a symbol."""
    project = log.project
    here = project.root / os.path.abspath(target)
    path = project.relative(here if os.path.lexists(here) and project.contains(here) else target)
    names = [(revision.old_path, now) for revision, now, _ in log.revisions(span)]
    if any(_is_under(now, path) for _, now in names):
        return path
    return next((now for old, now in names if old == path), None)


def _is_under(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")


def _commit(commit: Commit, path: str) -> wm.Json:
    from wm_plugins.features.history.timeline import iso_time

    is_fix = any(_is_under(each, path) for each in commit.fixed_paths)
    return {
        "time": iso_time(commit.time),
        "commit": commit.id,
        "event": "fix" if is_fix else "changed",
        "what": commit.author,
        "subject": commit.subject,
    }


def _milestone(step: Milestone) -> wm.Json:
    what = f"{step.name} ({step.path})"
    if step.new_name:
        place = f" ({step.new_path})" if step.new_path not in (None, step.path) else ""
        what += f" {'->' if step.new_path else 'replaced by'} {step.new_name}{place}"
    return {**step._asdict(), "what": what}


def _show(answer: wm.Json, entries: list[wm.Json], limit: int, as_json: bool) -> None:
    rows = [
        (x["time"][:10], x["commit"][:7], x["event"], x["what"], x["subject"][:72])
        for x in entries[:limit]
    ]
    heading = ("DATE", "COMMIT", "EVENT", "NAME" if "intervals" in answer else "AUTHOR", "SUBJECT")
    lines = table([heading, *rows]) if rows else []
    if answer["target"] and not rows:
        lines.append(f"No commit has a definition or a file called {answer['target']}.")
    if len(entries) > limit:
        lines.append(f"{len(entries) - limit:,} earlier entries are left out; raise --limit.")
    data = {**answer, "entries": entries[:limit], "entries_total": len(entries)}
    emit(as_json, data, [*lines, *answer["limits"]])
