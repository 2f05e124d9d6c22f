"""Jest and Vitest."""

from __future__ import annotations

import re
from collections.abc import Iterator

import wm

from .text import counts_in, line_after, lines_like

_FILE = r"(?P<file>\S+\.[cm]?[jt]sx?)"
_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_PROJECT = r"(?:\S+ +)??"
_DURATION = r"(?: \(?[\d.]+ ?m?s\)?)?"
_JEST_SEPARATOR = " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} "
_JEST_NOTICES = ("Console", "Validation Warning", "Deprecation Warning", "Cannot log after")


def read_jest(output: str) -> Iterator[wm.Outcome]:
    if re.search(r"^ +(?:RUN|DEV) +v\d|^ *Test Files ", output, re.MULTILINE):
        return
    heads = list(lines_like(rf" ?(?P<verdict>PASS|FAIL) +{_PROJECT}{_FILE}{_DURATION}$", output))
    for head, following in zip(heads, [*heads[1:], None], strict=False):
        section = output[head.end() + 1 : following.start() if following else None]
        yield from _jest_passes(section.partition("\n\n")[0], head["file"])
        for match in lines_like(r"  ● (.+)", section if head["verdict"] == "FAIL" else ""):
            name = match[1].replace(_JEST_SEPARATOR, " > ")
            if name == "Test suite failed to run":
                name = head["file"]
            if not name.startswith(_JEST_NOTICES):
                yield wm.Outcome(name, False, head["file"], line_after(match))


def _jest_passes(tree: str, file: str) -> Iterator[wm.Outcome]:
    """Verbose output nests tests under their groups by indentation."""
    groups: list[str] = []
    for match in lines_like(rf"((?:  )+)([✓√] )?(\S.*?){_DURATION}$", tree):
        groups[len(match[1]) // 2 - 1 :] = [match[3]]
        if match[2]:
            yield wm.Outcome(" > ".join(groups), True, file)


def tally_jest(output: str) -> wm.Tally | None:
    return _tally(r"Tests: +(.*\d+ total)$", output)


def read_vitest(output: str) -> Iterator[wm.Outcome]:
    for match in lines_like(rf" +✓ +{_PROJECT}{_FILE} > (?P<name>.+?){_DURATION}$", output):
        yield wm.Outcome(match["name"], True, match["file"])
    failure = rf" FAIL  +{_PROJECT}{_FILE}(?: > (?P<name>.+)| \[ .* \])$"
    for match in lines_like(failure, output):
        yield wm.Outcome(match["name"] or match["file"], False, match["file"], line_after(match))


def tally_vitest(output: str) -> wm.Tally | None:
    return _tally(r" +Tests  (.*) \(\d+\)$", output)


def _tally(summary: str, output: str) -> wm.Tally | None:
    counts = counts_in(match[1] for match in lines_like(summary, output))
    if not counts:
        return None
    return wm.Tally(counts["passed"], counts["failed"], counts["skipped"] + counts["todo"])


JEST = wm.OutcomeReader(
    "jest",
    read_jest,
    tally_jest,
    commands=("jest", "react-scripts test"),
    suffixes=_SUFFIXES,
    name_options=("-t", "--testNamePattern"),
    narrowing_options=(
        *("-o", "--onlyChanged", "--onlyFailures", "--changedSince", "--findRelatedTests"),
        *("--testPathPattern", "--testPathPatterns", "--testPathIgnorePatterns", "--shard"),
        *("--selectProjects", "--ignoreProjects", "--lastCommit", "-c", "--config"),
    ),
)
VITEST = wm.OutcomeReader(
    "vitest",
    read_vitest,
    tally_vitest,
    commands=("vitest",),
    suffixes=_SUFFIXES,
    name_options=("-t", "--testNamePattern"),
    narrowing_options=("--changed", "--project", "--exclude", "--shard", "--dir", "-c", "--config"),
)
