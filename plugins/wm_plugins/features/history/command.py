"""`wm log`."""

from __future__ import annotations

import os
import re

import click

import wm
from wm.cli import command, emit, json_option, table
from wm.kit import Commit
from wm.kit.services.history import Milestone


@command("log", section="Memory")
@click.argument("target", metavar="[SYMBOL|PATH]", required=False)
@click.option("--limit", type=click.IntRange(1), default=40, help="Show the last N entries.")
@json_option
def timeline(project: wm.Project, target: str | None, limit: int, as_json: bool) -> None:
    """Show when a name came, moved and went, or the commits of a file or the project."""
    from wm_plugins.features.history.log import log_of

    history = log_of(project)
    span = history.whole() if target or limit > len(history.recent().ids) else history.recent()
    commits, limits = history.commits_in(span), history.limits(span._replace(has_older=False))
    if target and (path := _path(project, target, commits)) is not None:
        commits = [x for x in commits if any(_is_under(each, path) for each in x.paths)]
        rows = [_commit(x, path) for x in commits]
    elif target:
        from wm_plugins.features.history.timeline import Timeline, intervals

        name = re.sub(r"::|->|(?<=\w)#", ".", target.removesuffix("()"))
        steps = Timeline(history, span).milestones(name)
        shown = [_milestone(step) for step in reversed(steps)]
        answer = {"target": target, "intervals": intervals(steps), "limits": limits}
        return _show(answer, shown, limit, as_json)
    else:
        rows = [_commit(x, ".") for x in commits]
    _show({"target": target, "limits": limits}, rows, limit, as_json)


def _path(project: wm.Project, target: str, commits: list[Commit]) -> str | None:
    """The name that a file or a folder has now; None for a symbol."""
    from wm_plugins.features.history.log import log_of

    history = log_of(project)
    here = os.path.abspath(target)
    is_here = os.path.lexists(here) and project.contains(project.root / here)
    path = project.relative(here if is_here else target)
    if any(_is_under(each, path) for commit in commits for each in commit.paths):
        return path
    renamed = (now for old, now, _ in history.revisions(history.whole()) if old.old_path == path)
    return next(renamed, None)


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
