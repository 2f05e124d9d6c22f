import pytest

import wm
from wm.testing import LinterConformance, StorageConformance


class TestLinter(LinterConformance):
    linter, path, rule = "example", "app.lua", "long-line"
    clean, fault = "local size = 1\n", f"local {'x' * 120} = 2"


class TestStorage(StorageConformance):
    backend = "example"


def test_the_line_length_is_a_setting(project):
    project.write(".wm/config.toml", "[plugins.example]\nmax_line_length = 10\n")
    verdict = project.tool("validate_change", file_path="a.lua", proposed_content="local size = 1")
    assert [violation["rule"] for violation in verdict["violations"]] == ["long-line"]


def test_a_file_that_the_user_calls_read_only_is_protected(project):
    project.write("data[1].lua", "return 1\n")
    project.correct("data[1].lua", "return 2\n", "return 1\n", "This file is read-only.")
    [finding] = project.check("data[1].lua", "return 3\n")
    assert finding.denies
    assert project.check("data1.lua", "return 3\n") == []


def test_a_release_needs_its_package(project):
    with pytest.raises(wm.WmError, match="package"):
        project.tool("assert_situation", verb="release", roles={})
    project.tool("assert_situation", verb="release", roles={"package": {"id": "cart", "axis": "O"}})
