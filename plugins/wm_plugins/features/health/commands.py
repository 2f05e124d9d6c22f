"""`wm health`, `wm resolve` and `wm decay`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import get_args

import click

import wm
from wm.cli import command, emit, json_option, table
from wm.kit.callers import caller
from wm_plugins.features.health import contradictions
from wm_plugins.features.health.decay import aged, decay
from wm_plugins.features.health.report import MAX_LISTED, get_health_report


@command(section="Memory")
@json_option
def health(project: wm.Project, as_json: bool) -> None:
    """Show stale and conflicting facts, and idle and conflicting rules."""
    report = get_health_report(project)
    emit(as_json, report, list(_report_lines(report)))


@command(section="Memory")
@click.argument("fact_a")
@click.argument("fact_b")
@click.option(
    "--strategy",
    type=click.Choice(get_args(contradictions.Strategy)),
    default="auto",
    show_default=True,
)
@click.option("--notes", metavar="TEXT")
@json_option
def resolve(
    project: wm.Project, fact_a: str, fact_b: str, strategy: str, notes: str | None, as_json: bool
) -> None:
    """End the weaker of two facts that contradict each other."""
    done = contradictions.resolve(project, fact_a, fact_b, strategy, notes, caller(project).author)
    if done["winner_id"]:
        line = f"Kept {done['winner_id']} and ended {done['loser_id']} ({done['strategy']})."
    else:
        line = "Neither is stronger, so both stay. End one with --strategy supersede_a or _b."
    emit(as_json, done, [line])


@command("decay", section="Memory")
@click.option("--days", type=click.IntRange(0), default=90, show_default=True)
@click.option("--include-mine", is_flag=True, help="Also facts that a person stated.")
@click.option("--dry-run", is_flag=True, help="Only list them.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
def decay_command(
    project: wm.Project, days: int, include_mine: bool, dry_run: bool, yes: bool, as_json: bool
) -> None:
    """End facts that nobody has confirmed for DAYS. They stay on record."""
    book = contradictions.fact_book(project)
    old = aged(book.current_facts(), days, include_users=include_mine)
    rows = [(x["id"], x["last_confirmed_at"][:10], _cell(x["fact_text"])) for x in old]
    if old and not as_json:
        emit(False, None, table([("ID", "CONFIRMED", "FACT"), *rows]))
    is_agreed = bool(old) and not dry_run and (yes or _confirmed(len(old)))
    if is_agreed:
        decay(book, old, days, "human" if include_mine else "wm")
        line = f"Ended {len(old)}. Remembering one again brings it back."
    else:
        line = "Nothing was ended; --yes ends these." if old else "No fact is that old."
    ids = [fact["id"] for fact in old]
    emit(as_json, {"days": days, "candidates": ids, "ended": len(ids) * is_agreed}, [line])


def _confirmed(count: int) -> bool:
    return sys.stdin.isatty() and click.confirm(f"End these {count}?", err=True)


def _cell(text: str) -> str:
    return " ".join(text.split())[:100]


def _report_lines(report: wm.Json) -> Iterator[str]:
    summary = report["summary"]
    size = summary["total_db_bytes"] / 1e6
    yield f"Facts: {summary['fact_count']}. Rules: {summary['rule_count']}. Size: {size:.1f} MB."
    parts: dict[tuple[str, str, str], list[tuple[str, ...]]] = {
        ("contradiction_count", "Contradictions", "wm resolve A B"): [
            (x[f"fact_{side}_id"], _cell(x[f"fact_{side}_text"]), reason)
            for x in report["conflicting_facts"]
            for side, reason in (("a", ""), ("b", f"({x['reason']})"))
        ],
        ("stale_fact_count", "Stale facts", "wm decay, or wm forget ID"): [
            (x["id"], _cell(x["fact_text"]), f"({x['reason']})") for x in report["stale_facts"]
        ],
        ("decay_candidate_count", "Idle rules", "wm rules retire ID"): [
            (x["id"], _cell(x["description"])) for x in report["constraint_decay_candidates"]
        ],
        ("rule_conflict_count", "Conflicting rules", "wm rules show ID"): [
            (x["id"], _cell(x["description"])) for x in report["conflicting_rules"]
        ],
    }
    for (count, title, remedy), rows in parts.items():
        if rows:
            cut = f", the first {MAX_LISTED} shown" if summary[count] > MAX_LISTED else ""
            yield f"\n{title}: {summary[count]}{cut}. Next: {remedy}"
            yield from (f"  {line}" for line in table(rows))
    if not any(parts.values()):
        yield "Nothing needs attention."
