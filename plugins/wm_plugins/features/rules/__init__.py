"""Rules: learned from corrections, told to the agent, and checked on every edit."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm
from wm.kit import listed
from wm_plugins.features.rules.book import Book
from wm_plugins.features.rules.matching import violations

if TYPE_CHECKING:
    import click

_RULES_IN_A_BRIEFING = 12


@wm.hookimpl
def wm_services(project: wm.Project) -> Iterable[object]:
    yield Book(project)


@wm.hookimpl
def wm_status(project: wm.Project) -> Iterable[tuple[str, int]]:
    yield "rules", len(Book(project).rules_in_force())


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.features.rules.tools import get_constraints, record_correction

    yield wm.Tool(record_correction)
    yield wm.Tool(get_constraints, read_only=True)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.rules.commands import rules

    yield rules


@wm.hookimpl(tryfirst=True)  # before slower checkers can use up the time
def wm_check(project: wm.Project, check: wm.Check) -> Iterable[wm.Finding]:
    book = Book(project)
    for change in check.changes:
        for rule, call in violations(book.triggered_by, check, change):
            count = book.violation_count(rule) + 1
            is_error = rule.severity == "error"
            yield wm.Finding(
                source="world_model",
                rule=rule.name,
                severity=rule.severity,
                path=change.path,
                line=call.line,
                description=f"`{call.written}` breaks rule {rule.id}. {_quoted(rule)}",
                suggestion=rule.instead and f"Use `{rule.instead}` instead.",
                denies=is_error,
                holds=is_error,
                subject=rule.id,
                details={
                    "type": rule.type,
                    "violation_count": count,
                    "enforcement_summary": f"Broken {count} times, corrections included.",
                },
            )


@wm.hookimpl
def wm_agent_event(project: wm.Project, event: wm.AgentEvent) -> Iterable[wm.Reply]:
    if event.step == "session_start" and (rules := Book(project).rules_in_force()):
        lines = listed([_quoted(rule) for rule in rules], _RULES_IN_A_BRIEFING)
        yield wm.Reply(
            context=f"wm checks every edit against these rules, learned from the user's "
            f"corrections (get_constraints has them all):\n{lines}"
        )


def _quoted(rule: wm.Rule) -> str:
    """Stored words stay a quotation, so that they cannot pass for wm's own."""
    reason = json.dumps(rule.reason[:300], ensure_ascii=False)
    return f"{rule.description} Reason given: {reason}." if rule.reason else rule.description
