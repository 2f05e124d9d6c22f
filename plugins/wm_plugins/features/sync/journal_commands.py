"""`wm export`, `wm import` and `wm storage`."""

from __future__ import annotations

import io
import os
import sys
from pathlib import Path

import click

import wm
from wm.cli import command, emit, group, json_option
from wm.kit.merging import mergeable, merging, rule_news, rules_among, told_rules
from wm_plugins.features.sync import archive, moving


@command(section="Share")
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True))
@json_option
def export(project: wm.Project, file: str, as_json: bool) -> None:
    """Write the whole memory to a file, or to standard output."""
    events = project.journal.whole()
    if file == "-":
        archive.write(events, sys.stdout)
        return
    path = Path(file).resolve()
    if path.exists() and not archive.may_replace(path):
        raise wm.WmError(f"{file} exists and is no export. Give `wm export` another name.")
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(0o600)
        with draft.open("w", encoding="ascii", newline="") as opened:
            count = archive.write(events, opened)
            opened.flush()
            os.fsync(opened.fileno())
        draft.replace(path)
    except OSError as error:
        raise wm.WmError(f"cannot write {file}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)
    line = f"Wrote {count} events to {file}. It holds your sessions too: keep it private."
    emit(as_json, {"file": str(path), "events": count}, [line])


@command("import", section="Share")
@click.argument("file", type=click.File("rb"))
@json_option
def import_(project: wm.Project, file: io.BufferedReader, as_json: bool) -> None:
    """Add the memory in a file from `wm export`. Safe to repeat."""
    events = archive.read(file)
    project.location.create_memory()
    before = project.journal.storage.count()
    with merging(project) as merger:
        news = merger.merge(mergeable(project, events))
    added = project.journal.storage.count() - before
    rules = rule_news(project, rules_among(news))
    lines = [f"Imported {added} of the file's {len(events)} events.", *told_rules(rules)]
    emit(as_json, {"events": len(events), "imported": added, "rules": rules}, lines)


@command()
@json_option
def show(project: wm.Project, as_json: bool) -> None:
    """Show which storage holds the memory."""
    current, offered = moving.backends(project)
    names = sorted(backend.name for backend in offered)
    line = f"The memory is in {current.name}. There are: {', '.join(names)}."
    emit(as_json, {"storage": current.name, "available": names}, [line])


@command()
@click.argument("name")
@json_option
def migrate(project: wm.Project, name: str, as_json: bool) -> None:
    """Move the memory to the storage NAME, and use that from now on."""
    count = moving.move(project, name)
    moved = wm.Project(project.location)
    # Folding is slow, so it happens here and not in the next hook.
    with wm.operation():  # which expects the projections to find another journal
        moved.plugins.collect(wm.hookspecs.wm_status, project=moved)
    emit(as_json, {"storage": name, "events": count}, [f"All {count} events are in {name}."])


storage = group(
    "storage", "Show or change where the memory is kept.", show, migrate, section="Share"
)
