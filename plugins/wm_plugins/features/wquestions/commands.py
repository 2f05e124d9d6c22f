"""`wm ask`, `wm model` and `wm universes`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import click

import wm
from wm.cli import command, emit, group, json_option, table
from wm_plugins.features.wquestions import times, tools

_NUMBER = r"-?\d+(?:\.\d+)?"
_AMOUNTS = re.compile(rf"({_NUMBER})?\.\.({_NUMBER})?(?:@(.+))?")
_CELL = 80
_offset_option = click.option("--offset", default=0, help="Rows to pass over.")


@command(section="Domain model")
@click.argument("terms", nargs=-1)
@click.option("--type", help="Only this type of situation, and its subtypes.")
@click.option("--at", metavar="TIME", help="True at this time, or `any`; now by default.")
@click.option("--known-at", metavar="TIME", help="As it was known at this time.")
@click.option("--history", is_flag=True, help="Show each value that was ever recorded.")
@click.option("--group-by", metavar="ROLE", multiple=True, help="Count and total by this role.")
@click.option("--sum", metavar="ROLE", help="Add this role up.")
@click.option("--min", metavar="ROLE", help="Find its least value.")
@click.option("--max", metavar="ROLE", help="Find its greatest value.")
@click.option("--domain", help="Ask a plugin's records, such as `code` for the project's history.")
@click.option("--limit", default=tools.ROWS, help="Rows to show.")
@_offset_option
@json_option
def ask(project: wm.Project, terms: Sequence[str], as_json: bool, **options: Any) -> None:
    """Ask the domain model a question.

    \b
    Each term is one of:
      ROLE                    a column; ROLE.ROLE follows a role into another situation
      ROLE=ID                 only rows with this value
      ROLE=10..50@eur         a range of amounts; either end may be left out
      ROLE=2025-01-01..now    a range of times; 7d is seven days ago

    \b
    wm ask --domain code --type correction who where when where=src/api when=7d..
    """
    asked = [term for term in terms if "=" not in term]
    pairs = [term.split("=", 1) for term in terms if "=" in term]
    fixed = {role: _wanted(text) for role, text in pairs}
    if len(fixed) < len(pairs):
        raise wm.WmError("A role can be fixed only once. For a range, write ROLE=LOW..HIGH.")
    answer = tools.ask(project, fixed, asked, **options)
    emit(as_json, answer, _answer_lines(answer, asked))


def _wanted(text: str) -> object:
    if amounts := _AMOUNTS.fullmatch(text):
        return dict(zip(("min", "max", "unit"), amounts.groups(), strict=True))
    start, dots, end = text.partition("..")
    if dots and all(times.parse_relative(x) is not None for x in (start, end) if x):
        return {"from": start or None, "to": end or None}
    return text


def _answer_lines(answer: wm.Json, asked: Sequence[str]) -> list[str]:
    def cell(value: Any) -> str:
        if isinstance(value, list):
            return _short(", ".join(map(cell, value)))
        return "-" if value is None else _short(answer["entities"][value]["label"])

    rows: list[dict[str, object]]
    if "groups" in answer:
        rows = [
            {**{role: cell(id) for role, id in x["by"].items()}, "count": x["count"], **_totals(x)}
            for x in answer["groups"]
        ]
    elif answer.get("trail"):
        rows = [
            {
                **_fact_row(x, answer),
                **{key: x.get(key, "")[:19] for key in ("recorded", "retracted")},
            }
            for x in answer["trail"]
        ]
    else:
        rows = [
            {"subject": x["_subject"], **{role: cell(x[role]) for role in asked or ["_subject"]}}
            for x in answer["results"]
        ]
    figures = {"count": answer["count"], **_totals(answer)}
    summary = ", ".join(f"{name}: {figure}" for name, figure in figures.items())
    return [*_table(rows), summary, *_more(answer), *filter(None, [answer.get("note")])]


def _totals(answer: wm.Json) -> dict[str, str]:
    def text(total: wm.Json | None) -> str:
        if total is None:
            return "-"
        return f"{total['value']} {total['unit']}" if "value" in total else str(total["id"])

    return {name: text(answer[name]) for name in ("sum", "min", "max") if name in answer}


@command(section="Domain model")
@click.option("--mermaid", "as_diagram", is_flag=True, help="Print a Mermaid flowchart.")
@click.option("--limit", default=tools.FACTS, help="Facts to show.")
@_offset_option
@json_option
def model(project: wm.Project, as_diagram: bool, limit: int, offset: int, as_json: bool) -> None:
    """Show the facts of the domain model."""
    from wm_plugins.features.wquestions.overview import mermaid

    shown = tools.show_model(project, limit, offset)
    kept = shown["persistence"]
    for skipped in kept.get("skipped", ()):
        wm.current_operation().report(f"line {skipped['line']} is skipped: {skipped['reason']}")
    if as_diagram:
        lines = [*mermaid(shown), *(f"  %% {line}" for line in _more(shown))]
    else:
        rows = [_fact_row(fact, shown) for fact in shown["facts"]]
        where = f"Kept in {kept.get('path', 'memory')}."
        lines = [*_table(rows), f"{shown['summary']} {where}", *_more(shown)]
    emit(as_json, shown, lines)


def _fact_row(fact: wm.Json, answer: wm.Json) -> dict[str, object]:
    from wm_plugins.features.wquestions.overview import validity

    label = _short(answer["entities"][fact["value"]]["label"])
    return {
        "subject": fact["subject"],
        "role": fact["role"],
        "value": label,
        "valid": validity(fact),
    }


def _table(rows: Sequence[wm.Json]) -> list[str]:
    if not rows:
        return []
    header = ["LABEL" if name == "_subject" else name.upper() for name in rows[0]]
    return table([header, *(list(row.values()) for row in rows)])


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _CELL else f"{text[: _CELL - 1]}…"


def _more(answer: wm.Json) -> list[str]:
    return [f"There is more: --offset {answer['next_offset']}"] if "next_offset" in answer else []


@command("list")
@json_option
def list_universes(project: wm.Project, as_json: bool) -> None:
    """List the universes, newest first."""
    from wm_plugins.features.wquestions.overview import universes

    found = tools.store_of(project).read(lambda universe: universes(universe, limit=-1))
    rows = [
        {
            "number": f"{x['number']}{' (current)' if x['current'] else ''}",
            "example": x["example"] or "",
            "entities": x["entity_count"],
            "facts": x["fact_count"],
            "started": x.get("started", "")[:19],
        }
        for x in found
    ]
    emit(as_json, found, _table(rows) or ["No universe yet."])


@command()
@click.option("--example", metavar="NAME", help="Fill it with an example, such as spa-full.")
@json_option
def new(project: wm.Project, example: str | None, as_json: bool) -> None:
    """Start a new universe. The current one is kept."""
    answer = tools.store_of(project).start(example, "human")
    emit(as_json, answer, [f"Universe {answer['universe']} is current."])


@command()
@click.argument("number", type=int)
@json_option
def restore(project: wm.Project, number: int, as_json: bool) -> None:
    """Return to an earlier universe."""
    answer = tools.store_of(project).restore(number, "human")
    emit(as_json, answer, [f"Universe {number} is current."])


_SUMMARY = "List, start and restore universes of the domain model."
COMMANDS = (
    ask,
    model,
    group("universes", _SUMMARY, list_universes, new, restore, section="Domain model"),
)
