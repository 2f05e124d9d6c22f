import json
import os
import shutil
import subprocess

import pytest

from wm.testing import Scratch

VIOLATION = "print('x')\n"


def edit(project, path, old, new, **more):
    given = {"file_path": str(project.root / path), "old_string": old, "new_string": new, **more}
    answer = project.hook("PreToolUse", tool_name="Edit", tool_input=given)
    return answer.get("hookSpecificOutput", {}).get("permissionDecision")


def test_a_clean_edit_prints_nothing(guarded):
    assert guarded.propose("app/a.py", "x = 'print(1)'  # print(2)\n") == {}


def test_the_same_edit_again_asks_the_user_but_not_in_another_session(guarded):
    decisions = [
        guarded.propose("app/a.py", VIOLATION, session)["permissionDecision"]
        for session in ("one", "one", "two")
    ]
    assert decisions == ["deny", "ask", "deny"]


def test_edits_are_applied_as_the_client_applies_them(guarded):
    guarded.write("app/crlf.py", b"a = 1\r\nb = 2\r\n")
    guarded.write("app/curly.py", "a = len('\u201chi\u201d')\n")
    guarded.write("app/many.py", "# show(1)\nshow(2)\n")
    assert edit(guarded, "app/crlf.py", "a = 1\nb = 2", "print(1)") == "deny"
    assert edit(guarded, "app/curly.py", "len('\"hi\"')", "print(1)") == "deny"
    assert edit(guarded, "app/new.py", "", VIOLATION) == "deny"
    assert edit(guarded, "app/many.py", "show", "print", replace_all=True) == "deny"
    assert edit(guarded, "app/many.py", "absent", VIOLATION) is None


def test_a_file_outside_the_project_is_not_wms_business(guarded, tmp_path):
    assert guarded.propose(tmp_path / "elsewhere.py", VIOLATION) == {}


def test_a_worktree_shares_the_rules_and_has_its_own_symbols(guarded, tmp_path):
    guarded.commit()
    guarded.git("worktree", "add", "-q", str(tmp_path / "other"))
    other = Scratch(tmp_path / "other", git=False)
    other.write("app/only_here.py", "def only_here(): ...\n")
    denial = guarded.propose(other.root / "app/a.py", VIOLATION)["permissionDecisionReason"]
    assert "- app/a.py:1" in denial
    assert (other.exists("only_here"), guarded.exists("only_here")) == (True, False)


def test_a_moved_project_keeps_its_memory_and_its_hooks(guarded, tmp_path):
    moved = Scratch(guarded.root.rename(tmp_path / "moved"), git=False)
    assert moved.propose("app/a.py", VIOLATION)["permissionDecision"] == "deny"


def test_a_project_without_memory_stays_silent_and_untouched(guarded):
    shutil.rmtree(guarded.root / ".git/wm")
    assert guarded.propose("app/a.py", VIOLATION) == {}
    assert not (guarded.root / ".git/wm").exists()


def test_session_start_gives_the_rules_with_the_reason_as_a_quotation(guarded):
    context = guarded.hook("SessionStart")["hookSpecificOutput"]["additionalContext"]
    assert '"Call `logger.info`, not `print`. Reason given: we never print"' in context


def test_a_session_and_its_edits_are_recorded_once(guarded):
    guarded.write("app/a.py", "x = 2\n")
    given = {"file_path": str(guarded.root / "app/a.py"), "content": "x = 2\n"}
    payload = {"tool_name": "Write", "tool_input": given, "tool_use_id": "t1"}
    guarded.hook("SessionStart", source="startup")
    for _ in range(2):
        guarded.hook("PostToolUse", **payload, tool_response={"originalFile": "x = 1\n"})
    guarded.hook("SessionEnd", reason="other")
    events = list(guarded.open().journal.read(["sessions"]))
    assert [event.type for event in events] == ["session.started", "file.edited", "session.ended"]
    assert "-x = 1\n+x = 2" in events[1].body["diff"]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "not valid JSON"),
        (b"{oops", "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        (b"[]", "not a JSON object"),
        (b"{}", "hook_event_name"),
        (b'{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": 3}', "tool_input"),
    ],
)
def test_malformed_input_lets_the_work_go_on_and_names_the_cause(guarded, raw, cause):
    answer = guarded.hook(None, raw=raw)
    assert list(answer) == ["systemMessage"] and cause in answer["systemMessage"]


@pytest.mark.parametrize(
    ("content", "cause"), [("a\0b", "binary"), ("#" * 5_000_000, "4 MiB")], ids=["binary", "huge"]
)
def test_a_file_that_cannot_be_checked_goes_through_with_a_word(guarded, content, cause):
    answer = guarded.propose("app/a.py", content)
    assert list(answer) == ["systemMessage"] and cause in answer["systemMessage"]


def test_a_damaged_journal_is_reported_once_and_never_overwritten(guarded):
    for file in (guarded.root / ".git/wm").glob("journal.db*"):
        file.write_bytes(b"rubbish" * 1000)
    first, second = (guarded.propose("app/a.py", VIOLATION, str(guarded.root)) for _ in range(2))
    assert list(first) == ["systemMessage"] and "journal.db is damaged" in first["systemMessage"]
    assert second == {}
    assert (guarded.root / ".git/wm/journal.db").read_bytes() == b"rubbish" * 1000


def test_a_batch_without_a_rejection_does_not_load_wm(guarded):
    python, *arguments = guarded.hook_command()
    batch = {"hook_event_name": "PostToolBatch", "tool_calls": [{"tool_response": "Fine."}]}
    command = [python, "-X", "importtime", *arguments]
    done = subprocess.run(
        command, cwd=guarded.root, input=json.dumps(batch).encode(), capture_output=True
    )
    assert (done.returncode, done.stdout) == (0, b"") and b"pluggy" not in done.stderr


def test_an_uninstalled_wm_does_not_block_edits(guarded, tmp_path):
    command = guarded.hook_command()
    command[command.index("-c") + 2] = str(tmp_path / "gone")
    assert subprocess.run(command, input=b"{}", capture_output=True).returncode == 1


def test_a_projects_modules_cannot_stand_in_for_wms(guarded):
    for name in ("wm_hook", "wm", "json", "sitecustomize"):
        guarded.write(f"{name}.py", "raise SystemExit(2)\n")
    assert guarded.propose("app/a.py", VIOLATION)["permissionDecision"] == "deny"


def test_levels_soften_findings_and_the_user_hears_of_it_once(guarded):
    guarded.write(".wm/config.toml", '[levels]\nworld_model = "note"\n')
    answer = guarded.propose("app/a.py", VIOLATION)
    assert "permissionDecision" not in answer and "logger.info" in answer["additionalContext"]
    assert "loosens" in guarded.hook("SessionStart", "one")["systemMessage"]
    assert "systemMessage" not in guarded.hook("SessionStart", "two")


def test_switching_off_the_guard_itself_is_announced(guarded):
    guarded.run("plugins", "disable", "guard", "--shared")
    assert "plugin guard is off" in guarded.hook("SessionStart")["systemMessage"]


def test_the_data_folder_override_reaches_the_hook_and_the_server(project, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("WORLD_MODEL_DB_PATH", str(tmp_path / "data"))
        project.run("setup")
        project.correct("a.py", "print('done')", "logger.info('done')")
    assert project.propose("a.py", VIOLATION)["permissionDecision"] == "deny"
    server = json.loads((project.root / ".mcp.json").read_text())["mcpServers"]["wm"]
    assert server["env"] == {"WORLD_MODEL_DB_PATH": str(tmp_path / "data")}
    assert not (project.root / ".git/wm").exists()


@pytest.mark.anyio
async def test_a_running_server_answers_hooks_and_follows_the_settings(guarded):
    def imports_wm():
        python, *arguments = guarded.hook_command()
        given = {"file_path": str(guarded.root / "app/a.py"), "content": VIOLATION}
        event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": given}
        command = [python, "-X", "importtime", *arguments]
        done = subprocess.run(
            command, cwd=guarded.root, input=json.dumps(event).encode(), capture_output=True
        )
        assert b"logger.info" in done.stdout
        assert b" mcp" not in done.stderr and b"pydantic" not in done.stderr
        return b"pluggy" in done.stderr

    assert imports_wm()
    async with guarded.server():
        assert not imports_wm()
        guarded.run("plugins", "disable", "rules")
        assert guarded.propose("app/a.py", VIOLATION) == {}
    prefix = f"{os.stat(guarded.root).st_ino:x}-"
    assert not [name for name in os.listdir(f"/tmp/wm-{os.getuid()}") if prefix in name]
