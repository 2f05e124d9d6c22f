"""go test, plain and with -json. Subtests count towards the test that holds them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import wm

from .text import lines_like

_PACKAGE = r"(?P<verdict>ok  |FAIL)\t(?P<package>\S+)(?P<rest>.*)"


def read(output: str) -> Iterator[wm.Outcome]:
    output, start = _as_text(output), 0
    for end in lines_like(_PACKAGE, output):
        section, start = output[start : end.start()], end.end()
        for match in lines_like(r"--- (PASS|FAIL): (\w+) \(", section):
            passed = match[1] == "PASS"
            error = None if passed else _message(section, match[2])
            yield wm.Outcome(f"{end['package']}.{match[2]}", passed, error=error)


def _message(section: str, test: str) -> str | None:
    """It follows the verdict, or in verbose output the line that starts the test."""
    start = rf"^(?:--- FAIL: |=== RUN +){test}\b.*\n(?:(?:=== | +--- ).*\n)*"
    message = re.search(rf"{start}(?: +|(?=panic: ))(.+)", section, re.MULTILINE)
    return message[1] if message else None


def _as_text(output: str) -> str:
    packages: dict[str, list[str]] = {}
    for match in lines_like(r'\{"Time":.*"Action":"output".*\}$', output):
        with suppress(ValueError, KeyError):
            event = json.loads(match[0])
            packages.setdefault(str(event["Package"]), []).append(str(event["Output"]))
    return "".join(text for texts in packages.values() for text in texts) or output


def tally(output: str) -> wm.Tally | None:
    """Plain output does not count passing tests, so a package that passes counts as one."""
    output = _as_text(output)
    packages = [x for x in lines_like(_PACKAGE, output) if "no tests to run" not in x["rest"]]
    if not packages:
        return None
    passed, failed, skipped = (
        len(list(lines_like(f"--- {verdict}: ", output))) for verdict in ("PASS", "FAIL", "SKIP")
    )
    good = sum(package["verdict"] != "FAIL" for package in packages)
    has_crashed = any(lines_like(r"panic: |fatal error: |FAIL\t\S+ \[\w+ failed\]", output))
    ran_all = not has_crashed and failed >= len(packages) - good
    return wm.Tally(passed or good, failed, skipped, ran_all)


GO = wm.OutcomeReader(
    "go",
    read,
    tally,
    commands=("go test",),
    suffixes=(".go",),
    name_options=("-run",),
    narrowing_options=("-skip", "-short", "-tags", "-list", "-c", "-C"),
)
