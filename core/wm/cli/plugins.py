"""`wm plugins`."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

import click

from wm import hookspecs
from wm.cli.commands import command, group, json_option
from wm.cli.output import emit, table
from wm.config import Config
from wm.contributions import name_of
from wm.errors import WmError
from wm.masking import mask
from wm.plugins import DISTRIBUTION, PLUGIN_API, PluginInfo
from wm.project import Project
from wm.typos import suggestion

_RESTART = "Restart your agent, so that its server sees the change."


def _complete(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for name in context.obj.plugins.names if name.startswith(start)]


_name_argument = click.argument("name", shell_complete=_complete)
_shared_option = click.option("--shared", is_flag=True, help="For the team, in .wm/config.toml.")


def require_installed(project: Project, name: str) -> None:
    names = project.plugins.names
    if name not in names:
        raise WmError(
            f"No plugin is named {name}{suggestion(name, names)}. Installed: {', '.join(names)}. "
            "`wm plugins install` adds others."
        )


@command("list")
@json_option
def list_plugins(project: Project, as_json: bool) -> None:
    """List the installed plugins, with any failure."""
    infos = project.plugins.describe()
    emit(as_json, infos, _listing(infos))


@command()
@_name_argument
@json_option
def show(project: Project, name: str, as_json: bool) -> None:
    """Show what a plugin provides, and its settings."""
    info, plugins = _info(project, name), project.plugins
    provides: dict[str, list[str]] = {}
    for spec in hookspecs.DECLARATIONS:
        declared = plugins.declared_by(spec, name)
        if declared and spec is not hookspecs.wm_settings:
            provides[spec.__name__.removeprefix("wm_")] = [name_of(x) for _, x in declared]
    settings = _settings(project, name)
    own = project.config.choices_file(create=project.location.has_memory)
    files = [str(x) for x in (*(path for path, _ in project.config.files[:2]), own) if x]
    summary = plugins.summary(name)
    rows = [
        ("state", _state(info)),
        *([("problem", info["error"])] if info["error"] else []),
        ("from", f"{info['distribution']} {info['version']}"),
        ("hooks", ", ".join(info["hooks"]) or "none"),
        *((kind.replace("_", " "), ", ".join(names)) for kind, names in provides.items()),
    ]
    lines = [f"{name}: {summary}" if summary else name, "", *table(rows)]
    if settings:
        header = ("SETTING", "TYPE", "VALUE", "MEANING")
        lines += ["", *table([header, *map(_setting_row, settings)])]
        lines += ["", f"Set them under [plugins.{name}] in:", *(f"  {file}" for file in files)]
    more = {"summary": summary, "api": PLUGIN_API, "provides": provides, "settings": settings}
    emit(as_json, {**info, **more, "settings_files": files}, lines)


@command()
@_name_argument
@_shared_option
@json_option
def enable(project: Project, name: str, shared: bool, as_json: bool) -> None:
    """Switch a plugin on for this project."""
    _switch(project, name, as_json, enabled=True, shared=shared)


@command()
@_name_argument
@_shared_option
@json_option
def disable(project: Project, name: str, shared: bool, as_json: bool) -> None:
    """Switch a plugin off for this project."""
    _switch(project, name, as_json, enabled=False, shared=shared)


@command()
@click.argument("package")
@click.option("-e", "--editable", is_flag=True, help="Run it from its folder, to work on it.")
@json_option
def install(project: Project, package: str, editable: bool, as_json: bool) -> None:
    """Install a plugin beside wm, with pip, pipx or uv.

    PACKAGE is a requirement, a URL, or a path such as ./my-plugin. A plugin runs with your
    rights, in every project.
    """
    from wm.cli.installing import find_installer

    if package.startswith("-") or not package.strip():
        raise WmError(f"{package!r} is not a package. See `wm plugins install --help`.")
    looks_like_path = editable or package.endswith(".whl") or Path(package).name != package
    if looks_like_path and os.path.exists(package):
        package = os.path.abspath(package)
    before = {(info["name"], info["version"]) for info in project.plugins.describe()}
    find_installer().install(package, editable)
    new = [x for x in _described_afresh(project) if (x["name"], x["version"]) not in before]
    nothing = f"{package} is installed, and brings no new plugin."
    emit(as_json, new, [*_listing(new), _RESTART] if new else [nothing])
    if failed := [info["name"] for info in new if info["error"]]:
        raise WmError(f"{failed[0]} does not work. `wm plugins uninstall {failed[0]}` removes it.")


@command()
@_name_argument
@json_option
def uninstall(project: Project, name: str, as_json: bool) -> None:
    """Remove the package that a plugin came in. What it remembered is kept."""
    from wm.cli.installing import find_installer

    infos = project.plugins.describe()
    named = [x["distribution"] for x in infos if name in (x["name"], x["distribution"])]
    if not named:
        require_installed(project, name)
    distribution = next((x for x in named if x and x != DISTRIBUTION), None)
    if distribution is None:
        raise WmError(f"{name} is part of wm. `wm plugins disable NAME` switches a plugin off.")
    find_installer().uninstall(distribution)
    if any(info["distribution"] == distribution for info in _described_afresh(project)):
        raise WmError(
            f"{distribution} is still there, as another package needs it or it was installed "
            f"in another way. `wm plugins disable {name}` switches it off."
        )
    removed = [info["name"] for info in infos if info["distribution"] == distribution]
    emit(as_json, removed, [f"Removed {distribution}: {', '.join(removed)}.", _RESTART])


@command()
@click.argument("name")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@json_option
def new(project: Project, name: str, folder: Path, as_json: bool) -> None:
    """Start a plugin of your own in DIR, from a working one."""
    from wm.cli.scaffolding import copy_template

    if name in project.plugins.names:
        raise WmError(f"There is a plugin {name} already. Run `wm plugins new` with another name.")
    copy_template(name, folder)
    made = {"name": name, "distribution": f"wm-{name}", "folder": os.path.abspath(folder)}
    next_step = "In that folder, `wm plugins install -e .` installs it; its README says the rest."
    emit(as_json, made, [f"Made wm-{name} in {folder}.", next_step])


def _switch(project: Project, name: str, as_json: bool, *, enabled: bool, shared: bool) -> None:
    require_installed(project, name)
    path = project.config.choose(name, "enabled", enabled, shared=shared)
    lines = [f"{name} is {'enabled' if enabled else 'disabled'} in {path}."]
    is_on = Config(project.location).is_enabled(name)
    if is_on != enabled:
        lines.append("Your own settings overrule that. Run it without --shared to change them.")
    emit(as_json, {"name": name, "enabled": is_on, "file": str(path)}, lines)


def _info(project: Project, name: str) -> PluginInfo:
    require_installed(project, name)
    return next(info for info in project.plugins.describe() if info["name"] == name)


def _state(info: PluginInfo) -> str:
    return "failed" if info["error"] else "on" if info["enabled"] else "off"


def _listing(infos: list[PluginInfo]) -> list[str]:
    rows = [
        (
            info["name"],
            _state(info),
            f"{info['distribution']} {info['version']}",
            info["error"] or ", ".join(hook.removeprefix("wm_") for hook in info["hooks"]),
        )
        for info in infos
    ]
    return table([("NAME", "STATE", "FROM", "HOOKS"), *rows])


def _settings(project: Project, name: str) -> list[dict[str, Any]]:
    values = mask(project.config.settings(name))
    return [
        {**setting._asdict(), "type": setting.type_in_words, "value": values.get(setting.name)}
        for _, setting in project.plugins.declared_by(hookspecs.wm_settings, name)
    ]


def _setting_row(setting: dict[str, Any]) -> tuple[str, ...]:
    value = "not set" if setting["value"] is None else json.dumps(setting["value"], default=str)
    limit = " Not from the project's file." if setting["user_only"] else ""
    return setting["name"], setting["type"], value, setting["description"] + limit


def _described_afresh(project: Project) -> list[PluginInfo]:
    """By another process, since this one has imported the packages as they were."""
    import subprocess

    listing = [sys.executable, "-P", "-m", "wm", "plugins", "list", "--json"]
    done = subprocess.run(listing, cwd=project.root, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise WmError(f"wm no longer starts. Install it again. It said: {done.stderr.strip()}")
    infos: list[PluginInfo] = json.loads(done.stdout)
    return infos


PLUGINS = group(
    "plugins",
    "List, switch, install and start plugins.",
    *(list_plugins, show, enable, disable, install, uninstall, new),
    section="Set up",
)
