import json

import pytest

FAULTS = {
    "raises": ("raise RuntimeError('boom')", "boom"),
    "exits": ("print('noise'); raise SystemExit(3)", "SystemExit"),
    "misspelt": ("import wm\n@wm.hookimpl\ndef wm_chek(): ...", "unknown hook wm_chek"),
    "arguments": ("import wm\n@wm.hookimpl\ndef wm_check(nope): ...", "nope"),
    "declares": ("import wm\n@wm.hookimpl\ndef wm_languages(): yield 1 / 0", "ZeroDivisionError"),
}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a plugin as a real distribution, for the commands that the test runs."""
    site = tmp_path / "site"
    monkeypatch.setenv("PYTHONPATH", str(site))

    def add(name, code):
        info = site / f"wm_{name}-1.2.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: wm-{name}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[wm]\n{name} = wm_{name}\n")
        (site / f"wm_{name}.py").write_text(code)

    return add


def listing(project):
    return {plugin["name"]: plugin for plugin in project.report("plugins", "list")}


def before_write(project, content):
    given = {"file_path": str(project.root / "app/a.py"), "content": content}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": given}
    return json.loads(project.run("hook", "claude", stdin=json.dumps(event)).stdout)


def test_a_broken_plugin_is_named_and_the_rest_go_on(project, install):
    for name, (code, _) in FAULTS.items():
        install(name, code)
    plugins = listing(project)
    for name, (_, error) in FAULTS.items():
        assert error in plugins[name]["error"]
    assert plugins["ruff"] == {
        "name": "ruff",
        "version": plugins["python"]["version"],
        "distribution": "wm-memory",
        "enabled": True,
        "hooks": ["wm_linters"],
        "error": None,
    }
    project.write("a.py", "def hello(): ...\n")
    assert "plugin raises failed to load" in project.run("seed").stderr
    assert project.report("query", "hello")["exists"]


def test_a_checker_that_crashes_stops_neither_the_others_nor_the_answer(guarded, install):
    install("crash", "import wm\n@wm.hookimpl\ndef wm_check():\n    print('noise')\n    1 / 0")
    answer = before_write(guarded, "print(1)\n")
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "plugin crash failed: ZeroDivisionError" in answer["systemMessage"]


def test_a_slow_checker_does_not_cost_the_rules_their_turn(guarded, install):
    install("dawdle", "import time, wm\n@wm.hookimpl\ndef wm_check(): time.sleep(3.2)")
    assert before_write(guarded, "print(1)\n")["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_checker_that_hangs_lets_the_edit_through(guarded, install):
    install("hang", "import time, wm\n@wm.hookimpl\ndef wm_check(): time.sleep(600)")
    answer = before_write(guarded, "x = 1\n")
    assert list(answer) == ["systemMessage"] and "checks are off" in answer["systemMessage"]


def test_a_disabled_plugin_is_not_even_imported(project, install):
    install("raises", FAULTS["raises"][0])
    project.run("plugins", "disable", "raises")
    assert listing(project)["raises"]["enabled"] is False
    assert listing(project)["raises"]["error"] is None
    assert project.git("status", "--porcelain") == ""
    project.run("plugins", "enable", "raises")
    assert listing(project)["raises"]["error"]


def test_the_projects_file_keeps_its_comments_and_cannot_overrule_the_user(project, home):
    project.write(".wm/config.toml", "# ours\n[plugins.python]\nenabled = true\n")
    project.run("plugins", "disable", "ruff", "--shared")
    assert (project.root / ".wm/config.toml").read_text().startswith("# ours\n")
    assert not listing(project)["ruff"]["enabled"]
    user_file = project.run("plugins", "enable", "ruff").stdout.split(" in ")[1]
    assert listing(project)["ruff"]["enabled"]
    defaults = home / user_file.split("/projects/")[0] / "config.toml"
    defaults.write_text("[plugins.python]\nenabled = false\n")
    assert not listing(project)["python"]["enabled"]


def test_an_unknown_plugin_is_refused_with_the_real_names(project):
    assert "typescript" in project.run("plugins", "disable", "nope", status=1).stderr
