import json
from pathlib import Path

import pytest

LINES = (Path(__file__).parent / "cases" / "references.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["id"])
def test_exactly_the_invented_names_are_reported(project, case):
    project.write_all(case["files"])
    findings = project.check(case["path"], case["content"])
    assert {finding.details["name"] for finding in findings} == set(case["missing"])
    if case["suggest"]:
        assert case["suggest"] in findings[0].details["alternatives"]
