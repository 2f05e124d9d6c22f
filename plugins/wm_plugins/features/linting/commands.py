"""`wm linters`."""

from __future__ import annotations

import click

import wm
from wm.cli import command, emit, group, json_option, table
from wm.kit.linters import wary_linters
from wm_plugins.features.linting.trust import set_trust


@command("list")
@json_option
def list_linters(project: wm.Project, as_json: bool) -> None:
    """List the linters, and whether they may run here."""
    trusted = {linter.name: linter.may_run(project) for linter in wary_linters(project)}
    linters = project.plugins.collect(wm.hookspecs.wm_linters)
    found = [{"name": x.name, "trusted": trusted.get(x.name), "files": x.suffixes} for x in linters]
    words = {True: "given", False: "not given", None: "not needed"}
    rows = [(x.name, words[trusted.get(x.name)], " ".join(x.suffixes)) for x in linters]
    emit(as_json, found, table([("LINTER", "TRUST", "FILES"), *rows]))


@command()
@click.argument("linter")
@json_option
def trust(project: wm.Project, linter: str, as_json: bool) -> None:
    """Let LINTER run in this project, and with it the project's code."""
    file = set_trust(project, linter, True)
    emit(as_json, {"name": linter, "trusted": True}, [f"Trusted {linter} here, in {file}"])


@command()
@click.argument("linter")
@json_option
def untrust(project: wm.Project, linter: str, as_json: bool) -> None:
    """Stop running LINTER in this project, and stop offering to."""
    file = set_trust(project, linter, False)
    emit(as_json, {"name": linter, "trusted": False}, [f"Turned {linter} off here, in {file}"])


linters = group(
    "linters", "See the linters, and trust them.", list_linters, trust, untrust, section="Guard"
)
