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


def test_removing_a_silencing_comment_teaches_a_rule(project):
    project.correct("a.lua", "size = 1 -- luacheck: ignore", "size = 1")
    [finding] = project.check("b.lua", "count = 2 -- luacheck: ignore")
    assert finding.denies and "do not silence it" in finding.description


def test_a_release_needs_its_package(project):
    assert "needs package" in project.tool("assert_situation", verb="release", roles={})["error"]
    package = {"id": "cart", "axis": "O"}
    assert project.tool("assert_situation", verb="release", roles={"package": package})["ok"]
