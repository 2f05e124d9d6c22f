"""A working installation is broken in one way after another."""

import json
import os
import re
import shlex
import sys
import time
from datetime import UTC, datetime

import pytest

import in_process
import wm
from wm.examination import examine
from wm.hook.launch import launch_for
from wm.kit.clients import probing
from wm.testing import WM

SETTINGS = ".claude/settings.local.json"

project = in_process.project


@pytest.fixture
def installed(project):
    project.write("app/a.py", "def hello(): ...\n")
    project.correct("app/a.py", "print('done')", "logger.info('done')")
    install(project, "claude")
    return project


@pytest.fixture
def faults(installed, monkeypatch):
    """What doctor objects to, by check. The server's slow start is left to other tests."""
    monkeypatch.setattr(probing, "try_server", lambda *arguments: 1)

    def find():
        found = examine(wm.Project.open(installed.root))
        return {each.name: each for each in found if each.status != "PASS"}

    return find


def install(scratch, name):
    project = scratch.open()
    client = next(x for x in project.plugins.collect(wm.hookspecs.wm_clients) if x.name == name)
    client.install(project, launch_for(project, client))


def change_hooks(project, change):
    settings = json.loads((project.root / SETTINGS).read_text())
    change(settings["hooks"])
    project.write(SETTINGS, json.dumps(settings))


def rewrite(project, path, old, new):
    text = (project.root / path).read_text()
    assert old in text
    project.write(path, text.replace(old, new))


def spoil(project, name):
    for file in (project.root / ".git/wm").glob(f"{name}*"):
        file.unlink()
    project.write(f".git/wm/{name}", b"rubbish" * 1000)


def transcript(project, home, *rows, age=-5):
    file = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root)) / "s.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows) + '{"hook_cancelled')
    os.utime(file, (time.time() - age,) * 2)


def as_first_released(hooks):
    del hooks["PostToolBatch"]
    hooks["PostToolUse"][0]["matcher"] = hooks["PreToolUse"][0]["matcher"]


def unquote(project):
    link = project.root / "wm"
    link.symlink_to(WM)
    entry = {"type": "command", "command": f"{link} hook claude"}
    change_hooks(project, lambda hooks: hooks["Stop"][0].update(hooks=[entry]))


def join_arguments(project):
    entry = {"type": "command", "command": " ".join(project.hook_command())}
    change_hooks(project, lambda hooks: hooks["Stop"][0].update(hooks=[entry]))


def lag(project):
    stream = wm.Stream("sessions")
    events = (stream.event("session.started", "s", {}, author="agent") for _ in range(1001))
    wm.Project.open(project.root).journal.append(*events)


def lose_git_setting(project):
    project.git("add", "-f", ".mcp.json", SETTINGS)
    install(project, "claude")
    project.git("config", "--unset", "wm.hook.claude")


MENDABLE = {
    "missing settings": (lambda x: (x.root / SETTINGS).unlink(), "claude settings", SETTINGS),
    "missing server": (lambda x: x.write(".mcp.json", "{}"), "claude server", "no server"),
    "newer events": (lambda x: change_hooks(x, as_first_released), "claude events", "PostToolBatch"),
    "unquoted path": (unquote, "claude hook", "unquoted"),
    "unquoted arguments": (join_arguments, "claude hook", "unquoted"),
    "moved interpreter": (lambda x: rewrite(x, SETTINGS, sys.executable, "/gone/python"), "claude hook", "moved"),
    "moved server": (lambda x: x.write(".mcp.json", '{"mcpServers": {"wm": {"command": "/gone/python"}}}'), "claude server", "moved"),
    "lost git setting": (lose_git_setting, "claude hook", "wm.hook.claude"),
    "damaged index": (lambda x: spoil(x, "index.db"), "store", "index.db is damaged"),
    "damaged projection": (lambda x: spoil(x, "projections/findings.db"), "store", "findings.db is damaged"),
    "lagging projection": (lag, "projections", "lags 1001"),
}  # fmt: skip
UNMENDABLE = {
    "trailing comma": (lambda x: x.write(SETTINGS, '{"hooks": {},}'), "claude settings", "not valid JSON"),
    "UTF-16": (lambda x: x.write(".mcp.json", "{}".encode("utf-16")), "claude settings", "UTF-8"),
    "hooks off": (lambda x: x.write(".claude/settings.json", '{"disableAllHooks": true}'), "claude switch", "disableAllHooks"),
    "wm's settings": (lambda x: x.write(".wm/config.toml", "[oops"), "settings", "config.toml"),
    "damaged journal": (lambda x: spoil(x, "journal.db"), "journal", "journal.db is damaged"),
    "another memory": (lambda x: rewrite(x, SETTINGS, '"CLAUDE_PROJECT_DIR"', '"CLAUDE_PROJECT_DIR", "/elsewhere"'), "claude hook", "/elsewhere"),
}  # fmt: skip


@pytest.mark.parametrize("fault", MENDABLE)
def test_a_fault_is_named_and_mended(installed, faults, fault):
    spoil_it, check, cause = MENDABLE[fault]
    spoil_it(installed)
    found = faults()[check]
    assert cause in found.detail and found.fix_hint
    found.mend()
    assert faults() == {}


@pytest.mark.parametrize("fault", UNMENDABLE)
def test_a_fault_that_needs_the_user_is_named_and_left(installed, faults, fault):
    spoil_it, check, cause = UNMENDABLE[fault]
    spoil_it(installed)
    found = faults()
    assert found[check].status == "FAIL" and cause in found[check].detail
    assert not any(each.mend for each in found.values())


def test_the_command_reports_fixes_and_leaves_no_trace_in_the_memory(installed, monkeypatch):
    def memory():
        files = {x.name for x in (installed.root / ".git/wm").iterdir() if ".db" not in x.name}
        return files, list(wm.Project.open(installed.root).journal.read())

    before = memory()
    rewrite(installed, SETTINGS, sys.executable, "/gone/python")
    report = installed.report("doctor", status=1)
    assert re.search(r"it answers, with \d\d tools", str(report))
    monkeypatch.setattr(probing, "try_server", lambda *arguments: 1)
    assert {tuple(each) for each in report} == {("name", "status", "detail", "fix_hint")}
    assert [each["name"] for each in report if each["status"] != "PASS"] == ["claude hook"]
    assert "mended: " in installed.run("doctor", "--fix").stdout
    assert memory() == before


def test_a_server_that_dies_is_named(installed):
    with pytest.raises(wm.WmError, match="does not answer: broken"):
        probing.try_server(installed.open(), [sys.executable, "-c", "exit('broken')"], {})


def test_plugins_add_checks_and_their_errors_are_named(installed, faults, tmp_path, monkeypatch):
    site = tmp_path / "site"
    (site / "extra-1.dist-info").mkdir(parents=True)
    (site / "extra-1.dist-info/METADATA").write_text("Name: extra\nVersion: 1\n")
    (site / "extra-1.dist-info/entry_points.txt").write_text("[wm]\nlost = lost\nfussy = fussy\n")
    (site / "fussy.py").write_text(
        "import wm\n@wm.hookimpl\ndef wm_doctor():\n"
        "    yield wm.Diagnosis('fuss', 'WARN', 'hm')\n    raise KeyError('late')\n"
    )
    monkeypatch.syspath_prepend(site)
    found = faults()
    assert "plugin lost failed to load" in found["plugins"].detail
    assert found["fuss"].detail == "hm"
    assert "plugin fussy failed" in found["plugins' checks"].detail


def test_commands_that_only_look_like_wms_are_not_run(installed, faults):
    installed.write("python", "#!/bin/sh\ntouch ran\n")
    (installed.root / "python").chmod(0o755)
    own = shlex.join(installed.hook_command())
    entry = {"type": "command", "command": f"{own}; touch ran"}
    rewrite(installed, SETTINGS, sys.executable, str(installed.root / "python"))
    change_hooks(installed, lambda hooks: hooks["Stop"][0].update(hooks=[entry]))
    server = {"command": str(installed.root / "python"), "args": ["-P", "-m", "wm", "serve"]}
    installed.write(".mcp.json", json.dumps({"mcpServers": {"wm": server}}))
    found = faults()
    assert "not tried" in found["claude server"].detail and "claude hook" in found
    assert not (installed.root / "ran").exists()


def test_transcripts_without_sessions_fail_only_after_setup(installed, faults, home):
    transcript(installed, home, age=600)
    assert faults()["claude activity"].status == "WARN"
    transcript(installed, home)
    assert "no sessions or events" in faults()["claude activity"].detail
    installed.hook("SessionStart")
    assert faults() == {}


@pytest.mark.parametrize(("age", "status"), [(-5, "FAIL"), (600, "WARN")])
def test_hook_errors_in_transcripts_only_warn_once_the_settings_changed(
    installed, faults, home, age, status
):
    error = {"type": "hook_non_blocking_error", "hookName": "Stop", "stderr": "no such file"}
    error["command"] = " ".join(installed.hook_command())
    when = datetime.fromtimestamp(time.time() - age, UTC).isoformat()
    transcript(installed, home, {"attachment": error, "timestamp": when})
    found = faults()["claude transcripts"]
    assert found.status == status and "Stop: no such file" in found.detail


def test_a_narrowed_matcher_a_missing_approval_and_a_guard_that_is_off_warn(installed, faults):
    change_hooks(installed, lambda hooks: hooks["PreToolUse"][0].update(matcher="Edit|Bash"))
    install(installed, "codex")
    installed.open().config.choose("guard", "enabled", False)
    found = faults()
    assert "leaves out Write" in found["claude events"].detail
    assert "not approved" in found["codex approval"].detail
    assert "guard is off" in found["claude hook"].detail
    assert {each.status for each in found.values()} == {"WARN"}


def test_a_worktree_has_the_main_checkouts_hooks(installed, faults, tmp_path):
    installed.git("add", ".mcp.json")
    install(installed, "claude")
    installed.commit()
    installed.git("worktree", "add", "-q", str(tmp_path / "other"))
    installed.root = tmp_path / "other"
    assert faults() == {}


def test_a_project_that_was_never_set_up_is_told_so_and_left_alone(project):
    assert "wm setup" in project.run("doctor", "--fix", status=1).stdout
    assert not (project.root / ".git/wm").exists()
