"""`wm remember`, `wm facts`, `wm why` and `wm forget`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from itertools import groupby

import click

import wm
from wm.cli import command, emit, json_option, table
from wm.kit import Fact
from wm.kit.callers import caller
from wm_plugins.features.facts.book import Book
from wm_plugins.features.facts.explaining import CHECKED_KINDS, explain
from wm_plugins.features.facts.forgetting import origin_of, plan_erasure
from wm_plugins.features.facts.remembering import AGENTS_CONFIDENCE, end_of, store


@command(section="Memory")
@click.argument("text", nargs=-1, required=True)
@click.option("--about", multiple=True, metavar="NAME", help="A file or symbol; can be repeated.")
@click.option("--confidence", type=float, help="From 0 to 1; by default 1, or 0.8 from an agent.")
@click.option("--evidence", metavar="PATH:LINE", help="Where it can be seen.")
@click.option("--valid-at", "--since", metavar="DATE", help="When it began to hold.")
@click.option("--invalid-at", "--until", metavar="DATE", help="When it stops holding.")
@click.option("--ttl", type=float, metavar="DAYS", help="How long it holds from now.")
@click.option("--replaces", metavar="ID", help="The fact that this one updates.")
@json_option
def remember(
    project: wm.Project,
    text: tuple[str, ...],
    about: tuple[str, ...],
    confidence: float | None,
    evidence: str | None,
    valid_at: str | None,
    invalid_at: str | None,
    ttl: float | None,
    replaces: str | None,
    as_json: bool,
) -> None:
    """Store a fact about this project."""
    names, until = tuple(map(_from_here, about)), end_of(invalid_at, ttl)
    by = caller(project)
    if confidence is None:
        confidence = 1.0 if by.author == "human" else AGENTS_CONFIDENCE
    fact = Fact(_words(text), names, confidence, "session", evidence, valid_at, until)
    stored = store(project, fact, by, replaces)
    lines = [f"{'Confirmed' if stored['merged'] else 'Remembered'} {stored['id']}."]
    if by.author == "agent":
        lines.append("It counts as an agent's word, since an agent's command is running.")
    if stored["files"]:
        lines.append(f"Tied to {', '.join(stored['files'])}.")
    elif about:
        lines.append(f"Tied to no code: {', '.join(about)} is not a file or symbol here.")
    for rival in stored["contradicts"]:
        lines.append(f"It contradicts {rival['id']}: {_cell(rival['fact_text'])}")
        lines.append(
            f"  To end that: wm resolve {rival['id']} {stored['id']} --strategy supersede_a"
        )
    emit(as_json, stored, lines)


@command(section="Memory")
@click.argument("text", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Also those that have ended.")
@click.option("--file", metavar="PATH", help="Those about this file.")
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=50, show_default=True)
@json_option
def facts(
    project: wm.Project,
    text: tuple[str, ...],
    everything: bool,
    file: str | None,
    limit: int,
    as_json: bool,
) -> None:
    """List the current facts, or search them for TEXT."""
    book = Book(project)
    if sum(map(bool, (text, everything, file))) > 1:
        raise wm.WmError("Give only one of TEXT, --all and --file.")
    if text:
        found = book.search_facts(_words(text), limit + 1)
    elif file:
        found = book.facts_about(project.relative(_from_here(file)))
    else:
        found = book.all_facts() if everything else book.current_facts()
    rows = [
        (x["id"], x["status"], f"{x['confidence']:.2f}", x["valid_at"][:10], _cell(x["fact_text"]))
        for x in found[:limit]
    ]
    lines = table([("ID", "STATUS", "CONFIDENCE", "SINCE", "FACT"), *rows])
    if len(found) > limit:
        click.echo("There are more; raise --limit to see them.", err=True)
    emit(as_json, found[:limit], lines if rows else ["No facts. Add one with `wm remember`."])


@command(section="Memory")
@click.argument("id")
@json_option
def why(project: wm.Project, id: str, as_json: bool) -> None:
    """Show the evidence behind a fact, rule, fix, decision, session or event."""
    found = explain(project, id)
    emit(as_json, found, list(_explanation(found)))


@command(section="Memory")
@click.argument("id")
@click.option("--yes", "-y", is_flag=True, help="For an event: erase all about its subject too.")
@json_option
def forget(project: wm.Project, id: str, yes: bool, as_json: bool) -> None:
    """Erase a fact, rule, fix, decision or session for good."""
    erasure = plan_erasure(project, id)
    name = f"{erasure.kind} {erasure.subject}"
    if erasure.is_wider and not yes:
        warning = f"{id} is one of {erasure.events} events of {name}, which are erased together."
        if not sys.stdin.isatty():
            raise wm.WmError(f"{warning} Nothing was erased; add --yes to erase them all.")
        click.confirm(f"{warning} Erase them all?", abort=True, err=True)
    project.erase(*erasure.subjects, author="human")
    lines = [f"Erased {name} ({erasure.events} event{'s' * (erasure.events > 1)})."]
    lines += [f"The same words are still in {x}: `wm why {x}`." for x in erasure.repeated_in]
    origin = origin_of(project, erasure.subject) if erasure.kind in CHECKED_KINDS else None
    if origin:
        lines.append(f"It stays in force, since wm reads it from {origin}.")
    result = {"erased": erasure.subjects, "events": erasure.events, "still_read_from": origin}
    emit(as_json, result | {"repeated_in": erasure.repeated_in}, lines)


def _words(arguments: tuple[str, ...]) -> str:
    # In an ASCII locale, Python hands over other bytes as surrogates.
    return " ".join(arguments).encode(errors="surrogateescape").decode(errors="replace")


def _from_here(name: str) -> str:
    """A file is named from the current folder, as in any command."""
    return os.path.abspath(name) if os.path.exists(name) else name


def _cell(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 100 else f"{line[:99]}…"


def _explanation(found: wm.Json) -> Iterator[str]:
    status = f" ({found['status']})" if found["status"] else ""
    yield f"{found['kind']} {found['id']}{status}  {found['text']}"
    if found["commit"]:
        yield f"  commit {found['commit']}"
    for source in found["sources"]:
        yield f"  source {source['location']}  {source['text'] or ''}".rstrip()
    for session, events in groupby(found["events"], lambda event: event["session"]):
        yield f"  session {session}" if session else "  outside any session"
        for event in events:
            yield from (f"    {line}".rstrip() for line in _event_lines(event))
    if left_out := found["events_total"] - len(found["events"]):
        yield f"  {left_out} events between the first and the latest are not shown."


def _event_lines(event: wm.Json) -> Iterator[str]:
    def line(each: wm.Json) -> str:
        when = each["time"][:16].replace("T", " ")
        what = f"{each['type']} by {each['author']}"
        return f"event {each['id'][:12]}  {when} UTC  {what}  {_cell(each['text'])}"

    yield line(event)
    yield from (f"  caused by {line(cause)}" for cause in event["caused_by"])
    if event["commit"]:
        yield f"  commit {event['commit']}"
    if place := event["transcript"]:
        where = f"{place['path']}:{place['line']}" if place["line"] else place["path"]
        yield f"  transcript {where}  {place['text']}"
