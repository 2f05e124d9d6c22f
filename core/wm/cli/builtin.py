"""The commands that must work whichever plugins are on."""

from __future__ import annotations

import os

import click

import wm_hook
from wm import hookspecs
from wm.cli.commands import command, emit, group, json_option, table
from wm.errors import WmError
from wm.project import Project

_shared_option = click.option("--shared", is_flag=True, help="For the team, in .wm/config.toml.")


@command()
@click.option("--force", is_flag=True, help="Parse every file again.")
@json_option
def seed(project: Project, force: bool, as_json: bool) -> None:
    """Index the project. Afterwards the index keeps itself up to date."""
    counts = project.seed(force=force)
    emit(as_json, counts.as_json(), [str(counts)])


@command()
@json_option
def status(project: Project, as_json: bool) -> None:
    """Show what wm knows about the project."""
    project.index.refresh()
    files, symbols = project.index.counts()
    counts = {"files": files, "symbols": symbols, "rules": 0, "sessions": 0}
    counts |= project.plugins.collect(hookspecs.wm_status, project=project)
    counts["events"] = project.journal.storage.count()
    report = {"project": str(project.root), "memory": str(project.data), **counts}
    skipped = project.index.skipped()
    rows = [*report.items(), *(("skipped", f"{path}: {why}") for path, why in skipped.items())]
    emit(as_json, {**report, "skipped": skipped}, table(rows))


@command()
@click.option("--only", metavar="NAME[,NAME]", default="", help="Only these plugins' tools.")
def serve(project: Project, only: str) -> None:
    """Serve MCP over stdio. While it runs, it also answers hooks."""
    from wm.server import serve as run

    names = only.replace(",", " ").split()
    for name in names:
        _require_installed(project, name)
        if not project.config.is_enabled(name):
            raise WmError(f"The plugin {name} is off. Run `wm plugins enable {name}`.")
    run(project, names)


@command()
@click.argument("client")
def hook(project: Project, client: str) -> None:
    """Answer one hook event from standard input. `wm setup` registers a faster form."""
    wm_hook.run(client, os.fspath(project.root))


@command("list")
@json_option
def list_plugins(project: Project, as_json: bool) -> None:
    """List the installed plugins, with any failure."""
    infos = project.plugins.describe()
    rows = [
        (
            info["name"],
            "failed" if info["error"] else "on" if info["enabled"] else "off",
            f"{info['distribution']} {info['version']}",
            info["error"] or ", ".join(info["hooks"]),
        )
        for info in infos
    ]
    emit(as_json, infos, table([("NAME", "STATE", "FROM", "HOOKS"), *rows]))


@command()
@click.argument("name")
@_shared_option
def enable(project: Project, name: str, shared: bool) -> None:
    """Switch a plugin on for this project."""
    _switch(project, name, enabled=True, shared=shared)


@command()
@click.argument("name")
@_shared_option
def disable(project: Project, name: str, shared: bool) -> None:
    """Switch a plugin off for this project."""
    _switch(project, name, enabled=False, shared=shared)


def _require_installed(project: Project, name: str) -> None:
    if name not in project.plugins.names:
        raise WmError(f"No plugin is named {name}. Installed: {', '.join(project.plugins.names)}.")


def _switch(project: Project, name: str, *, enabled: bool, shared: bool) -> None:
    _require_installed(project, name)
    path = project.config.choose(name, "enabled", enabled, shared=shared)
    click.echo(f"{name} is {'enabled' if enabled else 'disabled'} in {path}.")


plugins = group(
    "plugins", "List plugins, and switch them on or off.", list_plugins, enable, disable
)
COMMANDS = (seed, status, serve, hook, plugins)
