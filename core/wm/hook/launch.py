"""The commands that a client must run to reach this installation."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import wm_hook
from wm.agents import Client, Launch
from wm.project import Project


def launch_for(project: Project, client: Client) -> Launch:
    chosen = os.environ.get(wm_hook.DATA_VARIABLE)
    # It is passed over if it still names world-model-mcp's folder.
    overridden = chosen and project.location.data == project.root / os.path.expanduser(chosen)
    data = [str(project.location.data)] if overridden else []
    # -E and -P keep the project's variables and folder out of the import path; -S saves time.
    hook = (sys.executable, "-E", "-P", "-S", "-c", wm_hook.BOOTSTRAP)
    return Launch(
        hook=(
            *hook,
            str(Path(wm_hook.__file__).parent),
            client.name,
            client.folder_variable or "-",  # PowerShell drops an empty argument
            *data,
        ),
        server=(sys.executable, "-P", "-m", "wm", "serve"),
        environment=dict.fromkeys(
            [wm_hook.DATA_VARIABLE] if data else [], str(project.location.data)
        ),
    )
