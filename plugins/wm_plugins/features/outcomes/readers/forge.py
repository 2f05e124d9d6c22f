"""Foundry's forge test."""

from __future__ import annotations

from collections.abc import Iterator

import wm

from .text import counts_in, lines_like

_SUITE = r"\w+ \d+ (?:failing )?tests? (?:for|in) (?P<file>.+\.sol):(?P<contract>\w+)$"
_RESULT = r"\[(?P<verdict>PASS|FAIL)(?:: |\. Reason: )?(?P<error>.*?)\]"
# The verdict of an invariant test is followed by the calls that broke it, and then by its name.
_NAME = r"(?:\n(?:\t.*\n)+)? (?P<test>\w+)\(.*\) \((?:gas|runs)"


def read(output: str) -> Iterator[wm.Outcome]:
    suite = None
    for match in lines_like(f"{_SUITE}|{_RESULT}{_NAME}", output):
        if match["file"]:
            suite = match
        elif suite:
            name, passed = f"{suite['contract']}::{match['test']}", match["verdict"] == "PASS"
            yield wm.Outcome(name, passed, suite["file"], match["error"] or None)


def tally(output: str) -> wm.Tally | None:
    counts = counts_in(match[1] for match in lines_like(r"Suite result: \w+\. (.*)", output))
    return wm.Tally(counts["passed"], counts["failed"], counts["skipped"]) if counts else None


FORGE = wm.OutcomeReader(
    "forge",
    read,
    tally,
    commands=("forge test",),
    suffixes=(".sol",),
    name_options=("--match-test", "--mt", "--match-contract", "--mc"),
    narrowing_options=(
        *("--no-match-test", "--nmt", "--no-match-contract", "--nmc", "--no-match-path", "--nmp"),
        *("--rerun", "--list"),
    ),
)
