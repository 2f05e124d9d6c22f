"""The commands that reach across projects."""

from __future__ import annotations

import click

import wm
from wm.cli import command, emit, json_option, table
from wm.kit.merging import told_rules
from wm_plugins.features.projects import migrating, promoting, registry, searching


@command(section="Share")
@click.option("--name", help="By default its folder's.")
@json_option
def register(project: wm.Project, name: str | None, as_json: bool) -> None:
    """Let your other projects search this one and give it rules."""
    entry = registry.register(project, name)
    emit(as_json, _shown(entry), [f"Registered {entry.root} as {entry.name}."])


@command(section="Share")
@click.argument("name", required=False)
@json_option
def unregister(project: wm.Project, name: str | None, as_json: bool) -> None:
    """Take a project off the list. Its memory stays."""
    entry = registry.unregister(project, name)
    emit(as_json, _shown(entry), [f"{entry.name} is no longer registered."])


@command(section="Share")
@json_option
def projects(project: wm.Project, as_json: bool) -> None:
    """List the registered projects."""
    shown = [_shown(entry) for entry in registry.registered(project)]
    rows = [(x["name"], x["project_id"], x["status"], x["path"]) for x in shown]
    lines = table([("NAME", "ID", "STATUS", "PATH"), *rows])
    emit(as_json, shown, lines if shown else ["No project is registered: `wm register`."])


@command("search-global", section="Share")
@click.argument("term", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@json_option
def search_global(project: wm.Project, term: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find symbols, files, rules and facts in all registered projects."""
    found = searching.search_global(project, " ".join(term), limit)
    rows = [(x["project"], x["entity_type"], x["name"], _where(x)) for x in found["results"]]
    lines = table([("PROJECT", "KIND", "NAME", "WHERE OR WHAT"), *rows]) if rows else []
    skipped = [f"Skipped {x['project']}: {x['reason']}" for x in found["skipped"]]
    emit(as_json, found, [*(lines or [found.get("message", "Nothing matches.")]), *skipped])


@command(section="Share")
@click.argument("rule")
@click.argument("targets", metavar="[PROJECT]...", nargs=-1)
@json_option
def promote(project: wm.Project, rule: str, targets: tuple[str, ...], as_json: bool) -> None:
    """Copy a rule to the other registered projects, or to those named."""
    done = promoting.promote_constraint(project, rule, list(targets) or None)
    rows = [(x["project"], x["status"], x.get("reason", "")) for x in done["results"]]
    emit(as_json, done, table(rows) or ["No other project is registered: `wm register`."])
    if done["error_count"]:
        raise SystemExit(1)


@command(section="Share")
@click.argument("folders", metavar="[FOLDER]...", nargs=-1, type=click.Path(True, file_okay=False))
@click.option("--dry-run", is_flag=True, help="Show what would be merged.")
@json_option
def migrate(project: wm.Project, folders: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Merge the memory of other copies of this project into this one.

    Without FOLDER, the copies are found among the registered projects. They are left unchanged.
    """
    done = migrating.migrate(project, folders, dry_run=dry_run)
    verb = "Would merge" if dry_run else "Merged"
    lines = [f"{verb} {x['events']} new events from {x['path']}." for x in done["sources"]]
    nothing = "No other registered project is a copy of this one. Name one: `wm migrate FOLDER`."
    emit(as_json, done, [*(lines or [nothing]), *told_rules(done["rules"])])


COMMANDS = (register, unregister, projects, search_global, promote, migrate)


def _shown(entry: registry.Entry) -> wm.Json:
    status = "present" if entry.is_present else "missing"
    places = {"path": entry.root, "db_path": entry.data}
    return {"name": entry.name, "project_id": entry.project_id, "status": status, **places}


def _where(result: wm.Json) -> str:
    if result["entity_type"] in ("constraint", "fact"):
        return str(result["signature"])
    return ":".join(str(part) for part in (result["file_path"], result["line"]) if part)
