"""`wm rules`."""

from __future__ import annotations

import click

import wm
from wm.cli import command, emit, group, json_option, table
from wm_plugins.features.rules.book import Book
from wm_plugins.features.rules.tools import describe


@command("list")
@json_option
def list_rules(project: wm.Project, as_json: bool) -> None:
    """List the rules in force."""
    book = Book(project)
    found = [describe(rule, book) for rule in book.rules_in_force()]
    rows = [(x["id"], x["severity"], x["violation_count"], x["description"]) for x in found]
    lines = table([("ID", "SEVERITY", "BROKEN", "RULE"), *rows]) if rows else ["No rules yet."]
    emit(as_json, found, lines)


@command()
@click.argument("rule")
def retire(project: wm.Project, rule: str) -> None:
    """Stop enforcing RULE, given by id or name."""
    emit(False, None, [f"Retired {x.id}: {x.description}" for x in Book(project).retire(rule)])


rules = group("rules", "See and retire the rules that wm enforces.", list_rules, retire)
