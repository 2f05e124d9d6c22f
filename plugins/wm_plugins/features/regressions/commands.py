"""`wm fixes`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import islice

import click

import wm
from wm.cli import command, emit, group, json_option, table
from wm.kit import History
from wm.kit.callers import caller
from wm.kit.repository import commit_named, stored_texts
from wm_plugins.features.regressions import ledger
from wm_plugins.features.regressions.bugs import as_bug


@command("list")
@click.argument("path", required=False)
@click.option("--limit", type=click.IntRange(1), default=30, help="Show the last N fixes.")
@click.option("--dismissed", is_flag=True, help="Show the dismissed ones instead.")
@json_option
def list_fixes(
    project: wm.Project, path: str | None, limit: int, dismissed: bool, as_json: bool
) -> None:
    """Show the fixes that are guarded today, in the project or in one file."""
    from wm_plugins.features.regressions.book import all_fixes, fixes_in

    if dismissed:
        _list_dismissed(project, as_json)
        return
    found = fixes_in(project, _file(project, path)) if path else all_fixes(project)
    fixes, history = list(islice(found, limit + 1)), project.service(History)
    rows = [
        (x.id, x.time[:10], "{}:{}".format(*x.regions[0]), x.description[:72])
        for x in fixes[:limit]
    ]
    lines = table([("ID", "DATE", "AT", "FIX"), *rows]) if rows else ["No fix is guarded here."]
    limits = history.limits() if history else []
    if len(fixes) > limit:
        limits = ["Earlier fixes are left out; raise --limit."]
    emit(as_json, {"fixes": list(map(as_bug, fixes[:limit])), "limits": limits}, lines + limits)


def _list_dismissed(project: wm.Project, as_json: bool) -> None:
    rows = [
        (id, time[:10], body["description"], body["reason"])
        for id, time, body in ledger.latest(project, ledger.DISMISSED)
    ]
    keys = ("bug_id", "dismissed_on", "description", "reason")
    lines = table([("ID", "DATE", "FIX", "REASON"), *rows]) if rows else ["No fix is dismissed."]
    emit(as_json, {"fixes": [dict(zip(keys, row, strict=True)) for row in rows]}, lines)


@command("record")
@click.argument("description")
@click.argument("paths", nargs=-1)
@click.option("--commit", "revision", metavar="REV", help="Guard this commit's changes instead.")
@click.option("--test", help="The test that covers the fix.")
@json_option
def record_fix(
    project: wm.Project,
    description: str,
    paths: tuple[str, ...],
    revision: str | None,
    test: str | None,
    as_json: bool,
) -> None:
    """Guard the uncommitted changes, or those in PATHS, as a fix."""
    from wm_plugins.features.regressions.book import record

    commit = commit_named(project, revision or "HEAD")
    if commit is None:
        raise wm.WmError(f"{revision or 'HEAD'} is not a commit; a fix is recorded against one.")
    names = [_file(project, path) for path in paths]
    changes = _committed(project, commit, names) if revision else _uncommitted(project, names)
    by = caller(project)._asdict()
    id = record(project, changes, description, test=test, commit=revision and commit, **by)
    if id is None:
        where = "in that commit" if revision else "since the last commit (see --commit)"
        raise wm.WmError(
            f"Nothing was recorded: no code changed {where}. "
            "Tests, comments, layout and new files hold nothing to guard."
        )
    emit(as_json, {"bug_id": id}, [f"Recorded fix {id}."])


def _file(project: wm.Project, path: str) -> str:
    """A path from the current folder, or else from the project's."""
    here = project.root / os.path.abspath(path)
    name = project.relative(here if here.is_file() and project.contains(here) else path)
    if not (project.root / name).is_file():
        raise wm.WmError(f"{path} is not a file.")
    return name


def _committed(project: wm.Project, commit: str, paths: Sequence[str]) -> list[wm.Change]:
    changed = wm.git_paths(project.root, "diff-tree", "-r", "--name-only", f"{commit}^", commit)
    paths = [x for x in changed if project.languages.of(x) and (not paths or x in paths)]
    versions = (
        stored_texts(project, [(x, f"{commit}{at}:{x}") for x in paths]) for at in ("^", "")
    )
    return list(map(wm.Change, paths, *versions))


def _uncommitted(project: wm.Project, paths: Sequence[str]) -> list[wm.Change]:
    """Compared here, since `git diff` would run the filters that the repository names."""
    from wm_plugins.features.regressions.units import saved_text

    paths = paths or project.code().paths()
    committed = stored_texts(project, [(path, f"HEAD:{path}") for path in paths])
    changes = map(wm.Change, paths, committed, (saved_text(project, path) for path in paths))
    return [change for change in changes if change.before != change.after]


@command("dismiss")
@click.argument("id")
@click.option("--reason", default="", help="Why the fix no longer matters.")
@json_option
def dismiss_fix(project: wm.Project, id: str, reason: str, as_json: bool) -> None:
    """Stop guarding a fix, named by its id or its commit."""
    from wm_plugins.features.regressions.book import dismiss

    fix = dismiss(project, id, reason)
    said = f"No longer guarded: {fix.description}\nTo undo this: wm fixes restore {fix.id}"
    emit(as_json, {"bug_id": fix.id, "status": "dismissed"}, said.split("\n"))


@command("restore")
@click.argument("id")
@json_option
def restore_fix(project: wm.Project, id: str, as_json: bool) -> None:
    """Guard a dismissed fix again."""
    from wm_plugins.features.regressions.book import restore

    id = restore(project, id)
    emit(as_json, {"bug_id": id, "status": "restored"}, [f"Fix {id} is guarded again."])


fixes = group(
    "fixes",
    "List, record and dismiss the fixes that wm guards.",
    *(list_fixes, record_fix, dismiss_fix, restore_fix),
    section="Guard",
)


@click.pass_context
def _list_by_default(context: click.Context, /, as_json: bool) -> None:
    if context.invoked_subcommand is None:
        context.invoke(list_fixes, as_json=as_json)


fixes.callback, fixes.invoke_without_command, fixes.no_args_is_help = _list_by_default, True, False
fixes.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."))
