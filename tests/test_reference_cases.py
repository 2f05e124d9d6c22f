import json
import os
from pathlib import Path

import pytest

import wm

LINES = (Path(__file__).parent / "cases" / "references.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["id"])
def test_exactly_the_invented_names_are_reported(project, case):
    project.write_all(case["files"])
    findings = project.check(case["path"], case["content"])
    assert {finding.details["name"] for finding in findings} == set(case["missing"])
    if case["suggest"]:
        assert case["suggest"] in findings[0].details["alternatives"]


def test_a_server_reads_dependencies_before_an_edit_has_to_wait_for_them(project):
    project.add_python_environment({"shapes/__init__.py": "def circle(): ...\n"})
    project.write("app.py", "import shapes\n\nshapes.circle()\n")
    for file in project.root.rglob("shapes/__init__.py"):
        os.utime(file, (0, 0))
    opened = project.open()
    opened.plugins.notify(wm.hookspecs.wm_read_ahead, project=opened)
    code = project.open().code()
    source = code.source("app.py")
    with wm.operation(0):  # no time to parse a dependency
        assert code.resolver(source.language).targets(source.references[-1], source)
