"""How the command line reads."""

import json
import os
import subprocess

import click
import pytest
from click.testing import CliRunner

from in_process import InProcess
from wm import debug
from wm.cli import emit, table
from wm.testing import WM, lacking

SHOP = '''
import wm

@wm.hookimpl
def wm_commands():
    from wm.cli import command

    @command(section="Shop")
    def crash(project):
        """Fall over."""
        raise RuntimeError("cannot reach db://me:hunter22@db")

    @command()
    def refuse(project):
        raise wm.WmError("Not today.")

    return crash, refuse
'''


def test_help_is_grouped_and_a_plugin_can_add_a_heading(project, install):
    project = InProcess(project.root, git=False)
    assert "More:" not in project.run("--help").stdout
    install("shop", SHOP)
    lines = project.run("--help").stdout.splitlines()
    headings = [line for line in lines if line.endswith(":") and not line.startswith(" ")]
    assert headings[:4] == ["Options:", "Set up:", "Guard:", "Memory:"]
    assert lines[lines.index("Set up:") + 1].split()[0] == "setup"
    assert lines[lines.index("Shop:") + 1].split() == ["crash", "Fall", "over."]
    assert lines[lines.index("More:") + 1].split() == ["refuse"]


def test_every_error_has_a_next_step(project, install):
    install("shop", SHOP)
    crash = project.run("crash", status=1).stderr
    assert "plugin shop failed" in crash and "`wm plugins disable " in crash
    assert "hunter22" not in crash
    assert "`wm refuse --help`" in project.run("refuse", status=1).stderr
    assert "did you mean `seed`?" in project.run("sead", status=2).stderr


@pytest.mark.parametrize(
    ("terminal", "no_color", "coloured"), [(True, "", True), (True, "1", False), (False, "", False)]
)
def test_colour_is_only_for_a_terminal(terminal, no_color, coloured):
    lines = table([("NAME", "STATE"), ("語語語", "FAIL"), ("\x1b[2J", "it went on")])
    command = click.Command("show", callback=lambda: emit(False, None, lines))
    output = (
        CliRunner(env={"NO_COLOR": no_color, "TERM": "xterm"})
        .invoke(command, color=terminal)
        .output
    )
    assert (click.style("FAIL", "red", bold=True) in output) == coloured
    assert click.unstyle(output) == "NAME    STATE\n語語語  FAIL\n\ufffd[2J    it went on\n"


def test_bash_completes_commands_and_plugin_names(project):
    script = project.run("completion", "bash").stdout
    presses = """
        COMP_WORDS=(wm plug); COMP_CWORD=1; _wm_completion "$0"
        COMP_WORDS=(wm plugins show typ); COMP_CWORD=3; _wm_completion "$0"
        echo "${COMPREPLY[@]}"
    """
    try:
        done = subprocess.run(
            ["bash", "-c", script + presses, WM], cwd=project.root, capture_output=True
        )
    except FileNotFoundError:
        lacking("bash")
    assert done.stdout.split() == [b"plugins", b"typescript"]


@pytest.mark.anyio
async def test_debugging_logs_hooks_and_tools_with_secrets_masked(project, install, monkeypatch):
    project.open()
    install("leak", "import wm\n@wm.hookimpl\ndef wm_check(): raise OSError('db://me:hunter22@db')")
    given = {"file_path": str(project.root / "a.py"), "content": "private_words = 1"}
    event = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": given})
    assert not debug.log_file().exists()
    monkeypatch.setenv("WORLD_MODEL_DEBUG", "1")
    project.run("hook", "claude", stdin=event)
    async with project.server() as client:
        await client.call_tool("query_fact", {"query": "private_words"})
    log = debug.log_file().read_text()
    assert "leak.wm_check failed\nTraceback" in log and "tool query_fact took" in log
    assert "hunter22" not in log and "private_words" not in log
    assert os.stat(debug.log_file()).st_mode & 0o077 == 0
