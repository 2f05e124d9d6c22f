"""What a plugin needs to add a command. Import it inside `wm_commands`, since click is slow."""

from wm.cli.commands import command, group, json_option
from wm.cli.output import emit, table

__all__ = ["command", "emit", "group", "json_option", "table"]
