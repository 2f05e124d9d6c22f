"""The real Claude Code client, against a scripted model on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from wm.testing import WM

CHECKOUT = Path(__file__).parent.parent
OUTER_ENVIRONMENT = dict(os.environ)  # installers need the real caches and certificates


@pytest.fixture
def drive(project, home, node_tool):
    claude = node_tool("@anthropic-ai/claude-code-*/claude")

    def run(*steps, **script):
        (home / "script.json").write_text(json.dumps({"prompt": "Go.", "steps": steps, **script}))
        driver = [sys.executable, CHECKOUT / "tests/drive_claude.py", home / "script.json"]
        options = ["--claude", claude, "--project", project.root, "--home", home]
        done = subprocess.run([*driver, *options], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        report = json.loads(done.stdout)
        assert all(hook["outcome"] == "success" for hook in report["hooks"]), report["hooks"]
        return report

    return run


def write(path, content):
    return {"tool": "Write", "input": {"file_path": f"{{project}}/{path}", "content": content}}


def install_from_git(folder):
    """That builds the wheel, so what the wheel lacks is lacking here."""
    uv = str(Path(sys.executable).with_name("uv"))

    def run(*arguments):
        subprocess.run([uv, "-q", *arguments], check=True, cwd=CHECKOUT, env=OUTER_ENVIRONMENT)

    run("venv", "--python", sys.executable, folder)
    run("pip", "install", "--python", folder, f"git+{CHECKOUT.as_uri()}")
    return folder / "bin/wm"


def test_a_correction_made_once_stops_the_agent_the_next_time(project, drive, tmp_path):
    wm = install_from_git(tmp_path / "wm install")
    project.write("src/app.js", "export function start() {\n  return 1;\n}\n")
    subprocess.run([wm, "setup"], cwd=project.root, check=True)
    correction = {
        "claude_action": {"file_path": "src/app.js", "content": "console.log('up')"},
        "user_correction": {"content": "logger.debug('up')"},
        "reasoning": "we use the logger",
    }
    repeat = write("src/jobs.js", "console.log('job');\n")

    first = drive(
        {"tool": "mcp__wm__record_correction", "input": correction},
        repeat,
        write("src/notes.js", "// console.log('job');\n"),
    )
    _, learned, denied, comment = first["steps"]
    assert "no-console.log" in learned["text"]
    assert denied["is_error"] and "logger.debug" in denied["text"]
    assert "permission_prompt" not in denied
    assert not (project.root / "src/jobs.js").exists()
    assert not comment["is_error"] and "permission_prompt" in comment
    assert (project.root / "src/notes.js").exists()

    start, denied, again = drive(repeat, {**repeat, "reject": "No."})["steps"]
    assert any("logger.debug" in text for text in start["context"])
    assert denied["is_error"] and "logger.debug" in denied["text"]
    assert "wm denied this edit" in json.dumps(again["permission_prompt"])
    assert not (project.root / "src/jobs.js").exists()
    assert project.report("status")["sessions"] == 2
    doctor = subprocess.run([wm, "doctor"], cwd=project.root, capture_output=True, text=True)
    assert "Warnings: 0. Failures: 0." in doctor.stdout and "in 2 of them" in doctor.stdout


def test_a_shell_write_is_sent_back_and_words_with_a_rejection_become_a_rule(guarded, drive):
    guarded.write("app/users.py", "class User:\n    def save(self): ...\n")
    guarded.write("app/main.py", "from app.users import User\n\nUser().save()\n")
    guarded.commit()
    sed = {"tool": "Bash", "input": {"command": "sed -i 's/save/persist/' app/main.py"}}
    install = {"tool": "Bash", "input": {"command": "npm install --offline left-pad"}}
    rejected = {**install, "reject": "No. We use pnpm here, never npm."}
    go_on = {"prompt": "Go on."}
    _, wrote, *_, again = drive(sed, go_on, rejected, go_on, {**install, "reject": "No."})["steps"]
    assert any("`User`" in text and "has no `persist`" in text for text in wrote["context"])
    assert "Run `pnpm`, not `npm`" in again["text"]


RECORDER = """
import json, pathlib, wm

@wm.hookimpl
def wm_agent_event(event):
    paths = [x.name for x in (*event.read, *(edit.path for edit in event.edits))]
    said = event.text, event.rejected_command, paths, event.result, bool(event.agent)
    with (pathlib.Path.home() / "events").open("a") as log:
        print(json.dumps([event.step, *said]), file=log)
"""


def test_reads_results_rejections_and_subagents_reach_plugins(project, drive, home):
    def bash(command, **more):
        return {"tool": "Bash", "input": {"command": command}, **more}

    project.write("a.py", "x = 1\n")
    project.run("setup")
    site = home / "site"
    project.write(site / "recorder.py", RECORDER)
    project.write(site / "recorder-1.dist-info/METADATA", "Name: recorder\nVersion: 1\n")
    project.write(site / "recorder-1.dist-info/entry_points.txt", "[wm]\nrecorder = recorder\n")
    settings = project.root / ".claude/settings.local.json"
    settings.write_text(settings.read_text().replace('"-E",', ""))  # lets PYTHONPATH in
    # The terminal words a rejection so; headless, whoever answers the prompt does.
    refusal = "The user doesn't want to proceed with this tool use. So, the user said:\n"
    read = {"tool": "Read", "input": {"file_path": "{project}/a.py"}}
    subagent = {"description": "Look", "prompt": "Look.", "run_in_background": False}
    drive(
        read,
        bash("echo fine"),
        bash("echo bad; exit 3"),
        bash("grep absent a.py"),
        {**write("b.py", "y = 2\n"), "reject": f"{refusal}Use tabs."},
        bash("touch c.py", reject=f"{refusal}Not now."),
        {"tool": "Agent", "input": subagent},
        read,
        env={"PYTHONPATH": str(site)},
    )
    events = map(json.loads, (home / "events").read_text().splitlines())
    assert [x for x in events if x[0] in ("after_read", "after_command", "rejection")] == [
        ["after_read", "", "", ["a.py"], None, False],
        ["after_command", "echo fine", "", [], ["fine", 0, True], False],
        ["after_command", "echo bad; exit 3", "", [], ["bad", 3, True], False],
        ["after_command", "grep absent a.py", "", [], ["", None, True], False],
        ["rejection", "Use tabs.", "", ["b.py"], None, False],
        ["rejection", "Not now.", "touch c.py", [], None, False],
        ["after_read", "", "", ["a.py"], None, True],
    ]


def test_the_plugin_guards_a_seeded_project(project, drive):
    project.correct("app/sync.py", "print('done')", "logger.info('done')")
    report = drive(
        write("app/a.py", "print(1)\n"),
        {"tool": "mcp__plugin_wm_wm__query_fact", "input": {"query": "nothing"}},
        args=["--plugin-dir", str(CHECKOUT / "packages/claude-plugin")],
        env={"PATH": os.pathsep.join((os.path.dirname(WM), os.defpath))},
    )
    _, denied, answer = report["steps"]
    assert denied["is_error"] and "logger.info" in denied["text"]
    assert json.loads(answer["text"])["exists"] is False


def test_a_committed_server_entry_is_portable_and_still_starts(project, drive):
    project.write(".mcp.json", "{}")
    project.commit()
    project.run("setup", PATH=os.defpath)
    assert sys.prefix not in (project.root / ".mcp.json").read_text()
    query = {"tool": "mcp__wm__query_fact", "input": {"query": "nothing"}}
    step = drive(query, env={"PATH": os.defpath})["steps"][1]
    assert json.loads(step["text"])["exists"] is False


def test_the_demo_runs():
    demo = subprocess.run([sys.executable, CHECKOUT / "examples/demo.py"], capture_output=True)
    assert demo.returncode == 0, demo.stderr
    assert b"wm denied this edit" in demo.stdout
