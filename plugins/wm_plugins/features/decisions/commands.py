"""`wm decisions` and `wm recall`."""

from __future__ import annotations

import re
from typing import get_args

import click

import wm
from wm.cli import command, emit, json_option, table
from wm.kit.transcripts import gist
from wm_plugins.features.decisions.log import DecisionType, Log
from wm_plugins.features.decisions.recalling import recall_transcript_range
from wm_plugins.features.decisions.telling import summary


@command(section="Memory")
@click.option("--session", metavar="ID")
@click.option("--file", metavar="PATH")
@click.option("--type", type=click.Choice(get_args(DecisionType)))
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=20, show_default=True)
@json_option
def decisions(
    project: wm.Project,
    session: str | None,
    file: str | None,
    type: str | None,
    limit: int,
    as_json: bool,
) -> None:
    """List what was approved, rejected and corrected, newest first."""
    path = file and project.relative(file)
    found = Log(project).decisions(path, limit + 1, session=session, type=type)
    kept, is_cut = found[:limit], len(found) > limit
    header = ("ID", "UTC", "TYPE", "SESSION", "FILE", "WHY")
    lines = table([header, *map(_cells, kept)]) if kept else ["No decisions."]
    if is_cut:
        lines.append("There are more; raise --limit to see them.")
    emit(as_json, {"decisions": kept, "count": len(kept), "truncated": is_cut}, lines)


@command(section="Memory")
@click.argument("session_id")
@click.option("--lines", "span", metavar="START:END", help="Either may be left out.")
@click.option("--line-start", type=int, metavar="N")
@click.option("--line-end", type=int, metavar="N")
@json_option
def recall(
    project: wm.Project,
    session_id: str,
    span: str | None,
    line_start: int | None,
    line_end: int | None,
    as_json: bool,
) -> None:
    """Show lines of a session's transcript, with secrets masked."""
    if span:
        line_start, line_end = _range(span)
    found = recall_transcript_range(project, session_id, line_start, line_end)
    rows = [(x["_line"], str(x.get("type", ""))[:20], gist(x)) for x in found["lines"]]
    rows = [row for row in rows if row[2]] or rows  # most rows are the client's bookkeeping
    lines = [f"{found['path']}: {found['total_lines']} lines", *table(rows)]
    if found["next_line"]:
        lines.append(f"Go on with --lines {found['next_line']}:{line_end or ''}")
    emit(as_json, found, lines)


def _cells(decision: wm.Json) -> tuple[str, ...]:
    return (
        decision["id"],
        decision["timestamp"][:16].replace("T", " "),
        decision["decision_type"],
        (decision["session_id"] or "")[:8],
        decision["file_path"] or "",
        summary(decision)[:120],
    )


def _range(span: str) -> tuple[int | None, int | None]:
    match = re.fullmatch(r"(\d*):(\d*)", span if ":" in span else f"{span}:{span}")
    if not match:
        raise wm.WmError("--lines takes START:END, such as 10:40.")
    start, end = (int(number) if number else None for number in match.groups())
    return start, end
