"""The commands that must work whichever plugins are on."""

from __future__ import annotations

import os
from functools import partial

import click

import wm_hook
from wm.cli.commands import command, json_option
from wm.cli.output import emit
from wm.cli.plugins import PLUGINS, require_installed
from wm.errors import WmError
from wm.project import Project

COMPLETION_VARIABLE = "_WM_COMPLETE"


@command(section="Set up")
@click.option("--force", is_flag=True, help="Parse every file again.")
@json_option
def seed(project: Project, force: bool, as_json: bool) -> None:
    """Index the project. Afterwards the index keeps itself up to date."""
    counts = project.seed(force=force)
    emit(as_json, counts.as_json(), [str(counts)])


@command(section="Run")
@click.option("--only", metavar="NAME[,NAME]", default="", help="Only these plugins' tools.")
@click.option("--http/--stdio", default=None, help="By default stdio, or WORLD_MODEL_TRANSPORT.")
@click.option("--host", metavar="HOST", help="For HTTP: 127.0.0.1, or WORLD_MODEL_HTTP_HOST.")
@click.option("--port", metavar="PORT", help="For HTTP: 8765, or WORLD_MODEL_HTTP_PORT.")
@click.option("--path", metavar="PATH", help="For HTTP: /mcp, or WORLD_MODEL_HTTP_PATH.")
def serve(project: Project, only: str, http: bool | None, **address: str | None) -> None:
    """Serve the MCP tools. While it runs, it also answers hooks."""
    names = only.replace(",", " ").split()
    for name in names:
        require_installed(project, name)
        if not project.plugins.is_loaded(name):
            raise WmError(f"The plugin {name} is off or broken. See `wm plugins show {name}`.")
    if http is None:
        http = _wants_http()
    if any(address.values()) and not http:
        raise WmError("--host, --port and --path are for `wm serve --http`.")
    from wm import server

    if http:
        from wm.server.http import Address, serve_http

        server.serve(project, names, partial(serve_http, address=Address.chosen(address)))
    else:
        server.serve(project, names)


def _wants_http() -> bool:
    transport = os.environ.get("WORLD_MODEL_TRANSPORT", "").strip().lower() or "stdio"
    if transport not in ("stdio", "http"):
        raise WmError(f"Set WORLD_MODEL_TRANSPORT to stdio or http, not {transport}.")
    return transport == "http"


@command(section="Run")
@click.argument("client")
def hook(project: Project, client: str) -> None:
    """Answer one hook event from standard input. `wm setup` registers a faster form."""
    wm_hook.run(client, os.fspath(project.root))


@command(section="Set up")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(project: Project, shell: str) -> None:
    """Print the script for tab completion.

    \b
    bash, in ~/.bashrc:    eval "$(wm completion bash)"
    zsh, in ~/.zshrc:      eval "$(wm completion zsh)"
    fish, in config.fish:  wm completion fish | source
    """
    from click.shell_completion import shell_complete

    root = click.get_current_context().find_root().command
    shell_complete(root, {}, "wm", COMPLETION_VARIABLE, f"{shell}_source")


COMMANDS = (seed, PLUGINS, completion, serve, hook)
