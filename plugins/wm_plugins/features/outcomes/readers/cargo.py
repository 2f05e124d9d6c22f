"""cargo test."""

from __future__ import annotations

import re
from collections.abc import Iterator

import wm

from .text import counts_in, lines_like


def read(output: str) -> Iterator[wm.Outcome]:
    for match in lines_like(r"test (.+?)(?: - should panic)? \.\.\. (ok|FAILED)$", output):
        yield _outcome(match[1], match[2] == "ok")
    messages = {
        match[1]: match[2]
        for match in lines_like(r"thread '(.+)' (?:\(\d+\) )?panicked at .*\n(.*)", output)
    }
    for match in lines_like(r"failures:\n((?:    .+\n)+)\ntest result: ", output):
        for name in map(str.strip, match[1].splitlines()):
            yield _outcome(name, False)._replace(error=messages.get(name))


def _outcome(name: str, passed: bool) -> wm.Outcome:
    """A doc test's name holds its line, which any edit can move."""
    if doc_test := re.match(r"(\S+\.rs) - (.*?) ?\(line \d+\)", name):
        return wm.Outcome(f"doc {doc_test[2]}".strip(), passed, doc_test[1])
    return wm.Outcome(name, passed)


def tally(output: str) -> wm.Tally | None:
    counts = counts_in(match[1] for match in lines_like(r"test result: \w+\. (.*)", output))
    if not counts:
        return None
    # After a target fails, the others are not run.
    ran_all = not counts["failed"] and not any(lines_like("error: ", output))
    return wm.Tally(counts["passed"], counts["failed"], counts["ignored"], ran_all)


CARGO = wm.OutcomeReader(
    "cargo",
    read,
    tally,
    commands=("cargo test", "cargo t"),
    suffixes=(".rs",),
    narrowing_options=(
        *("-p", "--package", "--exclude", "--manifest-path", "--lib", "--bin", "--bins", "--test"),
        *("--tests", "--doc", "--example", "--examples", "-F", "--features", "--all-features"),
        *(
            "--no-default-features",
            "--ignored",
            "--include-ignored",
            "--skip",
            "--no-run",
            "--list",
        ),
    ),
)
