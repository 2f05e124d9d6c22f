"""The real Codex and Gemini CLIs, against a scripted model on loopback."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from wm.testing import lacking

PROGRAMS = {"codex": "@openai/codex-*/vendor/*/bin/codex", "gemini": ".bin/gemini"}


@pytest.fixture
def drive(project, home, node_tool):
    project.write("app/users.py", "class User:\n    def save(self): ...\n")
    project.write("app/main.py", "from app.users import User\n\nUser().save()\n")

    def run(client, *calls):
        program = node_tool(PROGRAMS[client])
        project.commit()
        project.run("setup", "--client", client)
        project.correct("app/sync.py", "print('done')", "logger.info('done')")
        (home / "calls.json").write_text(json.dumps([{"tool": x, "input": y} for x, y in calls]))
        driver = [sys.executable, Path(__file__).with_name("drive_others.py"), client, program]
        done = subprocess.run(
            [*driver, project.root, home, home / "calls.json"], capture_output=True, text=True
        )
        if "no network namespace" in done.stderr:
            lacking("unshare")
        assert done.returncode == 0, done.stderr
        report = json.loads(done.stdout)
        assert report["exit_code"] == 0, report["stderr"]
        return report

    return run


def patch(body):
    return f"*** Begin Patch\n{body}\n*** End Patch"


def edits(project):
    events = project.open().journal.read(["sessions"])
    return {x.body["path"]: x.body["diff"] for x in events if x.type == "file.edited"}


def faults(project):
    return [each for each in project.report("doctor") if each["status"] != "PASS"]


def test_codex(project, drive):
    def in_shell(body):
        return "exec_command", {"cmd": f"cd app && apply_patch <<'EOF'\n{patch(body)}\nEOF"}

    report = drive(
        "codex",
        ("apply_patch", patch("*** Add File: app/a.py\n+x = 1\n*** Add File: app/b.py\n+print(1)")),
        in_shell("*** Add File: c.py\n+print(2)"),
        in_shell("*** Update File: users.py\n@@\n class User:\n+    name = ''"),
        ("mcp__wm.query_fact", {"query": "User.name"}),
        ("exec_command", {"cmd": "sed -i s/save/persist/ app/main.py"}),
    )
    denied, denied_in_shell, landed, answer, _ = report["results"]
    assert "app/b.py:1" in denied and "app/c.py:1" in denied_in_shell and "Success" in landed
    assert not list(project.root.glob("app/[abc].py"))
    assert "app/users.py:2" in answer
    assert "has no `persist`" in report["told"]
    diff = "@@ -1,2 +1,3 @@\n class User:\n+    name = ''\n     def save(self): ..."
    assert edits(project)["app/users.py"] == diff
    assert not faults(project)


def test_gemini_with_committed_settings(project, drive):
    project.write(".gemini/settings.json", "// the team's\n{}\n")
    unfinished = {"old_string": "save", "new_string": "persist", "instruction": "Rename."}
    report = drive(
        "gemini",
        ("write_file", {"file_path": "app/b.py", "content": "print(1)\n"}),
        ("replace", {"file_path": "app/main.py", **unfinished}),
        ("mcp_wm_query_fact", {"query": "User.save"}),
        ("run_shell_command", {"command": "echo out; exit 3"}),
    )
    denied, noted, answer, _ = report["results"]
    assert "logger.info" in denied and not (project.root / "app/b.py").exists()
    assert "has no `persist`" in noted
    assert "app/users.py:2" in answer
    assert "[wm] wm found problems" in report["told"]
    assert "-User().save()\n+User().persist()" in edits(project)["app/main.py"]
    assert not faults(project)
