import json
import os
import subprocess
import sys

import pytest

import in_process
import wm
from wm.hook.handling import answer

SETTINGS = ".claude/settings.local.json"

project = in_process.project


def read(project, path):
    return json.loads((project.root / path).read_text("utf-8"))


def test_setup_keeps_what_is_there_and_is_safe_to_repeat(project):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo é"}]}
    project.write(SETTINGS, json.dumps({"model": "opus", "hooks": {"PreToolUse": [theirs]}}))
    project.write(".mcp.json", b'\xef\xbb\xbf{"mcpServers": {"other": {"command": "x"}}}\r\n')
    project.run("setup")
    first = [(project.root / path).read_bytes() for path in (SETTINGS, ".mcp.json")]
    assert "already" in project.run("setup").stdout
    assert [(project.root / path).read_bytes() for path in (SETTINGS, ".mcp.json")] == first
    settings = read(project, SETTINGS)
    assert settings["model"] == "opus"
    assert (
        settings["hooks"]["PreToolUse"][0] == theirs and len(settings["hooks"]["PreToolUse"]) == 2
    )
    assert list(read(project, ".mcp.json")["mcpServers"]) == ["other", "wm"]
    assert project.git("status", "--porcelain") == "?? .mcp.json\n"


def test_setup_mends_the_hook_of_a_moved_installation_in_place(project):
    project.run("setup")
    settings = read(project, SETTINGS)
    group = settings["hooks"]["PreToolUse"][0]
    group["matcher"], group["hooks"][0]["command"] = "Write", "/gone/python"
    project.write(SETTINGS, json.dumps(settings))
    project.run("setup")
    (group,) = read(project, SETTINGS)["hooks"]["PreToolUse"]
    assert group["matcher"] == "Write" and group["hooks"][0]["command"] != "/gone/python"


@pytest.mark.parametrize("content", ['{"hooks": {},}', "// mine\n{}", "[]", '{"hooks": []}'])
def test_settings_that_cannot_be_merged_are_left_alone(project, content):
    project.write(SETTINGS, content)
    error = project.run("setup", status=1).stderr
    assert SETTINGS in error and "PreToolUse" in error
    assert (project.root / SETTINGS).read_text() == content
    assert not (project.root / ".mcp.json").exists()


def test_commands_need_only_a_seed_and_work_from_anywhere(project, tmp_path):
    project.write("pkg/a.py", "def hello(): ...\n")
    elsewhere = in_process.InProcess(tmp_path / "elsewhere", git=False)
    where = ("--project-dir", str(project.root / "pkg"))
    assert "wm seed" in elsewhere.run("status", *where, status=1).stderr
    assert not (project.root / ".git/wm").exists()
    assert elsewhere.report("seed", *where)["files_seeded"] == 1
    status = elsewhere.report("status", *where)
    assert [status[x] for x in ("files", "symbols", "rules", "sessions", "events")] == [
        1,
        1,
        0,
        0,
        0,
    ]
    assert "pkg/a.py:1" in elsewhere.run("query", "hello", *where).stdout
    assert "not a folder" in elsewhere.run("status", "--project-dir", "nope", status=1).stderr


def test_memory_is_owner_only_and_follows_a_later_git_init(tmp_path):
    project = in_process.InProcess(tmp_path / "plain", git=False)
    project.correct("a.py", "print('x')", "logger.info('x')")
    assert (project.root / ".wm/data").stat().st_mode & 0o077 == 0
    project.git("init", "-q")
    assert project.report("status")["rules"] == 1
    assert (project.root / ".git/wm/journal.db").exists()


def test_a_clone_cannot_plant_a_memory(tmp_path):
    project = in_process.InProcess(tmp_path / "cloned", git=False)
    project.correct("a.py", "print('x')", "logger.info('x')")
    project.git("init", "-q")
    project.git("add", "-f", ".wm")
    project.run("seed")
    assert project.report("status")["rules"] == 0


def test_a_folder_that_its_repository_ignores_is_a_project_of_its_own(project):
    project.write(".gitignore", "*\n")
    inner = in_process.InProcess(project.root / "code", git=False)
    inner.write("a.py", "def hello(): ...\n")
    assert inner.report("seed")["files"] == 1
    assert inner.report("query", "hello")["exists"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[plugins\n", "line 1"),
        ("level = 3\n", "`level` is not one of"),
        ('storage = "other"\n', "your own settings"),
        ('[levels]\nreference = "loud"\n', "levels.reference must be"),
        ('[plugins.ruff]\nenabled = "no"\n', "true or false"),
        ("[plugins.rufff]\nenabled = false\n", "`rufff` that is not installed"),
    ],
)
def test_bad_config_is_named_and_the_checks_stay_on(project, content, cause):
    project.correct("app/sync.py", "print('done')", "logger.info('done')")
    project.write(".wm/config.toml", content)
    assert cause in project.run("status").stderr
    given = {"file_path": str(project.root / "app/a.py"), "content": "print(1)\n"}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": given}
    said = json.loads(answer(wm.Project, "claude", str(project.root), json.dumps(event).encode()))
    assert said["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert cause in said["systemMessage"]


CLIENTS = "claude,codex,gemini,cursor,vscode"
THEIRS = {
    ".mcp.json": '{"mcpServers": {}}',
    ".claude/settings.local.json": '{\r\n\t"hooks": {\r\n\t\t"Stop": []\r\n\t}\r\n}\r\n',
    ".codex/config.toml": '# mine\nmodel = "x" # fast\n\n[mcp_servers.other]\ncommand = "é"\n',
    ".codex/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x"}]}]}}',
    ".gemini/settings.json": '{\n    // dark\n    "theme": "dark" // really\n}\n',
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n    "stop": [{"command": "x"}]\n  }\n}\n',
    ".vscode/mcp.json": '// servers\n{\n  "servers": {\n    /* one */ "x": {"url": "http://x"},\n  },\n}\n',
}


def everything(project):
    files = [x for x in project.root.rglob("*") if ".git" not in x.parts]
    files += [project.root / ".git/config", project.root / ".git/info/exclude"]
    return {file: file.is_file() and file.read_bytes() for file in files}


@pytest.mark.parametrize("state", ["absent", "untracked", "committed"])
def test_uninstall_gives_back_every_byte_and_keeps_the_memory(project, state):
    if state != "absent":
        project.write_all({name: text.encode() for name, text in THEIRS.items()})
    if state == "committed":
        project.commit()
    before = everything(project)
    assert (
        "would be added to .codex/hooks.json"
        in project.run("setup", "--client", CLIENTS, "--dry-run").stdout
    )
    assert everything(project) == before and not (project.root / ".git/wm").exists()

    assert (
        project.run("setup", "--client", CLIENTS, PATH=os.defpath).stdout.count("self-test passed")
        == 5
    )
    if state == "absent":
        assert project.git("status", "--porcelain") == "?? .mcp.json\n"
    if state == "committed":
        assert sys.prefix not in project.git("diff")
        assert '"theme": "dark", // really' in project.git("diff")
    project.correct("a.py", "print('x')", "logger.info('x')")

    project.run("uninstall")
    assert everything(project) == before
    assert project.report("status")["rules"] == 1


def test_a_committed_hook_is_silent_for_a_teammate_without_wm(project, tmp_path):
    project.write(".gemini/settings.json", "{}")
    project.commit()
    project.run("setup", "--client", "gemini")
    project.commit()
    project.git("clone", "-q", ".", str(tmp_path / "clone"))
    command = read(project, ".gemini/settings.json")["hooks"]["BeforeTool"][0]["hooks"][0][
        "command"
    ]
    done = subprocess.run(command, shell=True, cwd=tmp_path / "clone", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_clients_are_detected_from_the_users_own_traces(project, home):
    def detected():
        return project.report("setup", "--dry-run", PATH=os.defpath)["clients"]

    project.write(".cursor/rules/team.md", "")
    project.commit()
    assert detected() == ["claude"]
    (home / ".codex").mkdir()
    project.write(".gemini/settings.json", "{}")
    assert detected() == ["codex", "gemini"]
    assert "gemini" in project.run("setup", "--client", "gemni", status=1).stderr


def test_one_clients_broken_settings_stop_no_other(project):
    project.write(".codex/config.toml", "[oops")
    error = project.run("setup", "--client", "codex", "--client", "claude", status=1).stderr
    assert ".codex/config.toml is not valid TOML" in error and "[mcp_servers.wm]" in error
    assert (project.root / SETTINGS).exists() and not (project.root / ".codex/hooks.json").exists()


def test_the_predecessors_hooks_and_server_are_replaced(project):
    old = {
        "type": "command",
        "command": "node $CLAUDE_PROJECT_DIR/.claude/hooks/world-model-validate.js",
    }
    theirs = {"type": "command", "command": "make lint"}
    hooks = {
        "PreToolUse": [{"matcher": "Edit", "hooks": [old, theirs]}],
        "Stop": [{"hooks": [old]}],
    }
    project.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    server = {"command": "python", "args": ["-m", "world_model_server.server"]}
    project.write(".mcp.json", json.dumps({"mcpServers": {"world-model": server}}))
    assert "replaces the server `world-model`" in project.run("setup").stdout
    kept = {"PreToolUse": [{"matcher": "Edit", "hooks": [theirs]}]}
    assert read(project, ".claude/settings.json") == {"hooks": kept}
    assert list(read(project, ".mcp.json")["mcpServers"]) == ["wm"]


def test_an_installation_without_a_receipt_is_removed_too(project):
    project.write(".mcp.json", "{}\n")
    project.commit()
    before = everything(project)
    project.run("setup", PATH=os.defpath)
    (project.root / ".git/wm/clients/claude.json").unlink()
    project.run("uninstall")
    assert everything(project) == before


def test_a_moved_interpreter_does_not_make_gemini_block_the_agent(project):
    project.run("setup", "--client", "gemini")
    hook = read(project, ".gemini/settings.json")["hooks"]["BeforeTool"][0]["hooks"][0]
    command = hook["command"].replace(sys.executable, "/gone/python")
    assert subprocess.run(command, shell=True, capture_output=True).returncode == 1
