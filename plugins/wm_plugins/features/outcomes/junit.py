"""Reads JUnit XML reports."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import wm

_MAX_MIB = 200


def reports_in(place: Path) -> Iterator[ElementTree.Element]:
    """A report, or those in a folder, where other XML files are passed over."""
    if not place.is_dir():
        if (root := _parse(place)).tag not in ("testsuite", "testsuites"):
            raise wm.WmError(f"{place} is not a JUnit report: it has no <testsuite> at the top.")
        yield root
        return
    for file in sorted(place.rglob("*.xml")):
        if (root := _parse(file)).tag in ("testsuite", "testsuites"):
            yield root


def _parse(file: Path) -> ElementTree.Element:
    try:
        if not file.is_file() or file.stat().st_size > _MAX_MIB << 20:
            raise wm.WmError(f"{file} is not a file of at most {_MAX_MIB} MiB.")
        return ElementTree.parse(file).getroot()
    except (OSError, ValueError, LookupError, ElementTree.ParseError) as error:
        raise wm.WmError(f"Nothing was imported. {file} cannot be read as XML: {error}") from error


def outcomes_in(project: wm.Project, report: ElementTree.Element) -> Iterator[wm.Outcome]:
    for case in report.iter("testcase"):
        name, owner, file = case.get("name"), case.get("classname", ""), case.get("file")
        if not name or case.find("skipped") is not None:
            continue
        if project.languages.of(owner):
            file = owner
        elif owner and not name.startswith(owner):
            name = f"{owner}.{name}"
            file = None if file and file.endswith((".py", ".java")) else file  # the class says it
        problem = next((x for x in case if x.tag in ("failure", "error")), None)
        message = "" if problem is None else problem.get("message") or problem.text or ""
        yield wm.Outcome(name, problem is None, file, message.strip().partition("\n")[0])
