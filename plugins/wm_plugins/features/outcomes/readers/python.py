"""pytest and unittest."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

import wm

from .text import counts_in, lines_like

_NODE = r"(?P<file>[^\s:][^:\n]*?\.\w+)(?:::(?P<name>[^\s\[]+(?:\[.*?\])?))?"
_VERDICT = r"(?P<verdict>PASSED|FAILED|ERROR|SUBFAILED.*?[\])](?= [^\s(]))"
_PYTEST_SUMMARY = r"=* ?((?:\d+ [a-z ]+, )*\d+ [a-z ]+) in [\d.]+s(?: \([\d:]+\))? ?=*$"
_UNITTEST_CASE = r"(?P<test>\w+) \((?P<owner>[\w.]+)\)"
_UNITTEST_SUMMARY = r"Ran (\d{1,9}) tests? in [\d.]+s\n+(?:OK|FAILED)(?: \((.*)\))?$"


def read_pytest(output: str) -> Iterator[wm.Outcome]:
    summarised = rf"(?:\[gw\d+\] (?:\[ *\d+%\] )?)?{_VERDICT} {_NODE}(?: - (?P<error>.*))? ?$"
    for pattern in (summarised, rf"{_NODE}(?: <- \S+)? {_VERDICT}(?: |$)"):
        for match in lines_like(pattern, output):
            file, name = match["file"], match["name"]
            could_not_load = match["verdict"] == "ERROR" and re.fullmatch(r"\S+\.py", file)
            if name or (could_not_load and pattern == summarised):
                error = match.groupdict().get("error")
                yield wm.Outcome(name or file, match["verdict"] == "PASSED", file, error)


def tally_pytest(output: str) -> wm.Tally | None:
    counts = counts_in(match[1] for match in lines_like(_PYTEST_SUMMARY, output))
    if not counts and any(lines_like(r"[.sxXFE]+ +\[100%\]$", output)):  # all that -qq prints
        marks = Counter("".join(x[1] for x in lines_like(r"([.sxXFE]+) +\[ *\d+%\]$", output)))
        return wm.Tally(marks["."], marks["F"] + marks["E"], marks["s"] + marks["x"])
    failed = counts["failed"] + counts["error"] + counts["errors"]
    if not failed and not counts["passed"]:
        return None
    has_stopped = any(lines_like(r"!{3,} ", output))
    skipped = counts["skipped"] + counts["xfailed"]
    return wm.Tally(counts["passed"], failed, skipped, ran_all=not has_stopped)


def read_unittest(output: str) -> Iterator[wm.Outcome]:
    docstring = r"(?:\n(?!\w+ \([\w.]+\)).*)?"
    for match in lines_like(rf"{_UNITTEST_CASE}{docstring} \.\.\. ok$", output):
        yield wm.Outcome(_unittest_name(match), True)
    traceback = r"(?P<traceback>(?:\n(?!={70}|-{70}\nRan ).*)*)"
    for match in lines_like(rf"(?:FAIL|ERROR): {_UNITTEST_CASE}.*{traceback}", output):
        if not match["owner"].startswith("unittest.loader"):
            raised = re.findall(r"^  .*\n(\S.*)", match["traceback"], re.MULTILINE)
            yield wm.Outcome(_unittest_name(match), False, error=raised[-1] if raised else None)


def _unittest_name(match: re.Match[str]) -> str:
    """Before Python 3.11 the parentheses hold only the class."""
    return f"{match['owner'].removesuffix('.' + match['test'])}.{match['test']}"


def tally_unittest(output: str) -> wm.Tally | None:
    counts: Counter[str] = Counter()
    for match in lines_like(_UNITTEST_SUMMARY, output):
        counts["ran"] += int(match[1])
        for word, number in re.findall(r"([a-z][a-z ]*)=(\d{1,9})", match[2] or ""):
            counts[word] += int(number)
    if not counts["ran"]:
        return None
    failed = counts["failures"] + counts["errors"]
    skipped = counts["skipped"] + counts["expected failures"]
    left_out = any(lines_like(r"ERROR: (?:setUp(?:Class|Module) |\S+ \(unittest\.loader)", output))
    return wm.Tally(max(counts["ran"] - failed - skipped, 0), failed, skipped, not left_out)


PYTEST = wm.OutcomeReader(
    "pytest",
    read_pytest,
    tally_pytest,
    commands=("pytest", "py.test"),
    suffixes=(".py",),
    name_options=("-k",),
    narrowing_options=(
        *("-m", "--deselect", "--ignore", "--ignore-glob", "--co", "--collect-only"),
        *("--lf", "--last-failed", "--sw", "--stepwise", "--testmon", "--doctest-modules"),
    ),
)
UNITTEST = wm.OutcomeReader(
    "unittest",
    read_unittest,
    tally_unittest,
    commands=("unittest", "manage.py test", "django-admin test"),
    suffixes=(".py",),
    name_options=("-k",),
    narrowing_options=("-p", "--pattern", "--tag", "--exclude-tag"),
)
