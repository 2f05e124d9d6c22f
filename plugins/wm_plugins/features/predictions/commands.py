"""wm impact, wm risk, wm co-edits and wm predict-tests."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

import click

import wm
from wm.cli import command, emit, json_option, table

from .asking import counted


def _path(project: wm.Project, given: str) -> str:
    """From the current folder, as a shell completes it; otherwise from the project's root."""
    here = os.path.abspath(given)
    return here if os.path.lexists(here) and project.contains(Path(here)) else given


def _section(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    return [*table([heading, *rows]), ""] if rows else []


def _show(as_json: bool, answer: wm.Json, lines: Sequence[str]) -> None:
    emit(as_json, answer, ["\n".join([*lines, answer["message"]]).strip()])


@command(section="Predict")
@click.argument("path")
@click.argument("description", nargs=-1)
@json_option
def impact(project: wm.Project, path: str, description: tuple[str, ...], as_json: bool) -> None:
    """Show what depends on a file, or on the symbols that DESCRIPTION names."""
    from .impact import simulate_change

    answer = simulate_change(project, _path(project, path), " ".join(description))
    subject = ", ".join(answer["symbols"]) or answer["file_path"]
    radius = [(x["file_path"], x["weight"], x["reason"]) for x in answer["blast_radius"]]
    rules = [(x["rule"], x["description"]) for x in answer["rules"]]
    guards = [(", ".join(x["lines"]), x["description"]) for x in answer["guards"]]
    outcomes = [
        ("PASS" if x["passed"] else "FAIL", x["test_name"], x["timestamp"][:10])
        for x in answer["historical_outcomes"]
    ]
    lines = [
        f"A change to {subject} reaches {counted(answer['files_reached'], 'other file')}.",
        "",
        *_section(("FILE", "WEIGHT", "WHY"), radius),
        *_section(("RULE", "DESCRIPTION"), rules),
        *_section(("GUARDED LINES", "FIX"), guards),
        *_section(("AFTER PAST EDITS", "TEST", "DATE"), outcomes),
        *([f"Test it with: {answer['test_command']}"] if answer["test_command"] else []),
    ]
    _show(as_json, answer, lines)


@command(section="Predict")
@click.argument("path")
@json_option
def risk(project: wm.Project, path: str, as_json: bool) -> None:
    """Estimate the chance that a file needs a fix soon."""
    from .risk import predict_regression

    answer = predict_regression(project, _path(project, path))
    headline = (
        f"{answer['file_path']}: {answer['risk_level']} risk, "
        f"a {answer['risk_score']:.0%} chance of a fix within 150 commits."
    )
    _show(as_json, answer, [headline, *(f"- {reason}" for reason in answer["reasons"])])


@command("co-edits", section="Predict")
@click.argument("path")
@click.option("--limit", type=click.IntRange(1), default=5, show_default=True)
@json_option
def co_edits(project: wm.Project, path: str, limit: int, as_json: bool) -> None:
    """Show the files that tend to change together with a file."""
    from .co_edits import get_co_edit_suggestions

    answer = get_co_edit_suggestions(project, _path(project, path), limit)
    rows = [(x["file_path"], f"{x['score']:.0%}", x["reason"]) for x in answer["suggestions"]]
    _show(as_json, answer, _section(("FILE", "CHANCE", "WHY"), rows))


@command("predict-tests", section="Predict")
@click.argument("paths", nargs=-1)
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True)
@json_option
def predict_tests(project: wm.Project, paths: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Rank the tests that a change to PATHS may break; by default, the uncommitted changes."""
    from .ranking import predict_test_failures

    files = [_path(project, path) for path in paths] or _uncommitted(project)
    answer = predict_test_failures(project, files, limit)
    rows = [(x["test_file"], x["score"], x["reason"]) for x in answer["likely_failing_tests"]]
    run = [f"Run them with: {answer['command']}"] if answer["command"] else []
    _show(as_json, answer, [*_section(("TEST FILE", "SCORE", "WHY"), rows), *run])


def _uncommitted(project: wm.Project) -> list[str]:
    options = ("--porcelain", "--no-renames", "--ignore-submodules", "-uall")
    lines = wm.git_paths(project.root, "status", *options) if project.location.git_dir else []
    if not (paths := [line[3:] for line in lines if project.languages.of(line)]):
        raise wm.WmError("No source file has uncommitted changes. Name the files to be changed.")
    return paths


COMMANDS = (impact, risk, co_edits, predict_tests)
