"""Maven's Surefire and Failsafe. They name only the tests that fail."""

from __future__ import annotations

import re
from collections.abc import Iterator

import wm

from .text import line_after, lines_like

_LEVEL = r"(?:\[\w+\] )?"
_FAILURE = r"(\S.*?) (?: |-- )?Time elapsed: .* <<< (?:FAILURE|ERROR)!$"
_TOTALS = r"Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})"


def read(output: str) -> Iterator[wm.Outcome]:
    for match in lines_like(rf"{_LEVEL}(?!\[|Tests run:){_FAILURE}", output):
        name = match[1]
        if old_style := re.fullmatch(r"(\w+)(?:\[.*\])?\(([\w$]+(?:\.[\w$]+)+)\)", name):
            name = f"{old_style[2]}.{old_style[1]}"
        yield wm.Outcome(name, False, error=line_after(match))


def tally(output: str) -> wm.Tally | None:
    totals = [
        map(int, x.groups()) for x in lines_like(rf"{_LEVEL}{_TOTALS}(?:, Flakes.*)?$", output)
    ]
    if not totals:
        return None
    ran, failures, errors, skipped = map(sum, zip(*totals, strict=True))
    failed = failures + errors
    # A module that does not build is left out, with those that need it.
    left_out = any(lines_like(r"\[INFO\] .* SKIPPED$|\[ERROR\] COMPILATION ERROR", output))
    return wm.Tally(ran - failed - skipped, failed, skipped, ran_all=not left_out)


MAVEN = wm.OutcomeReader(
    "maven",
    read,
    tally,
    commands=tuple(
        f"{program} {phase}"
        for program in ("mvn", "mvnw")
        for phase in ("test", "verify", "package", "install")
    ),
    suffixes=(".java",),
    silent_options=("-q", "--quiet"),
    name_options=("-Dtest",),
    narrowing_options=(
        *("-pl", "--projects", "-f", "-P", "-rf", "-Dgroups", "-DexcludedGroups", "-Dit.test"),
        *("-DskipTests", "-DskipITs", "-Dmaven.test.skip"),
    ),
)
