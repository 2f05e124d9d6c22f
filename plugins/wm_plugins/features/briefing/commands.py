"""`wm context` and `wm export-claude-md`."""

from __future__ import annotations

import os
from pathlib import Path

import click

import wm
from wm.cli import command, emit, json_option
from wm_plugins.features.briefing.exporting import export_claude_md, write_block
from wm_plugins.features.briefing.notes import gather, quoted
from wm_plugins.features.briefing.tools import get_context_for_action, get_injection_context


@command(section="Memory")
@click.argument("path", required=False)
@json_option
def context(project: wm.Project, path: str | None, as_json: bool) -> None:
    """Show what wm knows about a file or, without PATH, the briefing that starts a session."""
    if path is None:
        found = get_injection_context(project, max_constraints=100, max_facts=100)
        emit(as_json, found, [found["injection"] or "There is nothing to tell yet."])
        return
    path = project.relative(os.path.abspath(path) if os.path.exists(path) else path)
    if as_json:
        emit(True, get_context_for_action(project, path), [])
    else:
        lines = [quoted(note) for note in gather(project, path)]
        emit(False, None, lines or [f"Nothing is known about {path}."])


@command("export-claude-md", section="Share")
@click.option("--output", "-o", default="-", metavar="FILE", help="Only wm's block is replaced.")
@click.option("--max-constraints", type=int, default=20, show_default=True)
@json_option
def export(project: wm.Project, output: str, max_constraints: int, as_json: bool) -> None:
    """Print the memory as Markdown, or keep it in a block of CLAUDE.md or AGENTS.md."""
    block = export_claude_md(project, max_constraints)
    if output == "-":
        emit(as_json, {"markdown": block}, [block.rstrip("\n")])
    else:
        is_changed = write_block(project, Path(output), block)
        line = f"Wrote wm's block in {output}." if is_changed else f"{output} is up to date."
        emit(as_json, {"output": output, "changed": is_changed}, [line])
