"""`wm ui`."""

from __future__ import annotations

import socket
import sys
import threading
from contextlib import suppress

import click

import wm
from wm.cli import command


@command(section="Run")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def ui(project: wm.Project, port: int, no_browser: bool) -> None:
    """Look at the memory in your browser: sessions, rules, fixes and code."""
    import webbrowser

    import uvicorn

    from wm_plugins.features.ui.serving import Site

    project.journal.storage.count()  # a memory that is missing or damaged is named here
    with _listen(port) as listener:
        site = Site(project, listener.getsockname()[1])
        click.echo(site.address)
        click.echo("Whoever has this address can read the memory. Ctrl-C stops it.", err=True)
        if not no_browser and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=[site.invitation], daemon=True).start()
        config = uvicorn.Config(
            site, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=1
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise wm.WmError(
            f"Cannot listen on port {port}: {error.strerror}. `wm ui` alone finds a free one."
        ) from error
