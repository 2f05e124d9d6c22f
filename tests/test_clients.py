"""Each client's payloads through the hook, in this process."""

import json
import os

import pytest

import wm
from wm.hook.handling import answer
from wm.hook.launch import launch_for

VIOLATION = "print('x')\n"


class Agent:
    def __init__(self, scratch):
        self.scratch, self.seen = scratch, []
        self.project = scratch.open()
        self.project.plugins._manager.register(self, "listener")

    @wm.hookimpl
    def wm_agent_event(self, event):
        self.seen.append(event)
        if event.step == "before_edit" and event.edits[0].path.name == "noted.py":
            yield wm.Reply(context="A note.")

    def register(self, name):
        clients = self.project.plugins.collect(wm.hookspecs.wm_clients)
        client = next(each for each in clients if each.name == name)
        client.install(self.project, launch_for(self.project, client))

    def send(self, client, event, tool=None, given=None, **more):
        payload = {"hook_event_name": event, "session_id": "one", "cwd": str(self.scratch.root)}
        payload |= {"tool_name": tool, "tool_input": given, **more}
        root, raw = str(self.scratch.root), json.dumps(payload).encode()
        said = json.loads(answer(lambda _: self.project, client, root, raw) or "{}")
        assert "systemMessage" not in said
        return {**said.pop("hookSpecificOutput", {}), **said}

    def patch(self, body, event="PreToolUse", **more):
        given = {"command": f"*** Begin Patch\n{body}\n*** End Patch\n"}
        return self.send("codex", event, "apply_patch", given, **more)


@pytest.fixture
def agent(project):
    project.write("app/a.py", "def f():\n    return 1\n\n\ndef g():\n    return 1\n")
    project.correct("app/sync.py", "print('done')", "logger.info('done')")
    return Agent(project)


def test_every_file_of_a_patch_is_judged_at_the_right_line(agent):
    said = agent.patch(
        "*** Add File: app/clean.py\n+x = 1\n"
        "*** Update File: app/a.py\n@@ def g():\n-  return 1\n+    print(1)\n*** End of File\n"
        "*** Add File: app/new.py\n+x = 1\n+print(x)"
    )
    assert said["permissionDecision"] == "deny"
    reason = said["permissionDecisionReason"]
    assert "app/a.py:6" in reason and "app/new.py:2" in reason and "clean" not in reason


def test_carelessly_spaced_context_stays_as_the_file_has_it(agent):
    agent.patch("*** Update File: app/a.py\n@@\n def f():\n+    x = 1\n return 1")
    after = agent.project.change(agent.seen[0].edits[0]).after
    assert after.startswith("def f():\n    x = 1\n    return 1\n")


def test_a_patch_that_cannot_apply_or_only_moves_old_code_is_let_through(agent):
    agent.scratch.write("app/old.py", "print(1)\nx = 1\n")
    assert agent.patch("*** Update File: app/a.py\n@@\n-absent\n+print(1)") == {}
    assert (
        agent.patch("*** Update File: app/old.py\n*** Move to: app/b.py\n@@\n-x = 1\n+x = 2") == {}
    )


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("cd app && apply_patch <<'EOF'\nPATCH\nEOF", "deny"),
        ("set -e; cd app; apply_patch 'PATCH'; ls", "deny"),
        ("cat > notes.txt <<'EOF'\nPATCH\nEOF", None),
    ],
)
def test_a_patch_inside_a_shell_command_is_judged(agent, command, decision):
    patch = (
        "*** Begin Patch\n*** Update File: a.py\n@@\n-    return 1\n+    print(1)\n*** End Patch"
    )
    said = agent.send("codex", "PreToolUse", "Bash", {"command": command.replace("PATCH", patch)})
    assert said.get("permissionDecision") == decision


def test_the_text_before_an_edit_is_supplied_masked_and_then_forgotten(agent):
    secret = "ghp_" + "a1B2" * 9
    agent.scratch.write("app/b.py", f"key = '{secret}'\nx = 1\n")
    body = "*** Update File: app/b.py\n@@\n-x = 1\n+x = 2\n*** Update File: app/a.py\n@@\n-no\n+x"
    agent.patch(body, tool_use_id="1")
    kept = [x for x in (agent.project.data / "carried").rglob("*") if x.is_file()]
    assert kept and not any(secret in file.read_text() for file in kept)
    agent.scratch.write("app/b.py", f"key = '{secret}'\nx = 2\n")
    agent.patch(body, "PostToolUse", tool_use_id="1")
    (edit,) = agent.seen[-1].edits
    assert edit.path.name == "b.py" and edit.original.endswith("\nx = 1\n")
    assert not any(file.exists() for file in kept)


@pytest.mark.parametrize(
    ("client", "event", "tool", "given", "key"),
    [
        ("gemini", "BeforeTool", "write_file", {"file_path": "app/b.py", "content": VIOLATION}, "reason"),
        ("gemini", "BeforeTool", "replace", {"file_path": "app/a.py", "old_string": "def g():\n\treturn 1", "new_string": "def g():\n\tprint(1)"}, "reason"),
        ("cursor", "preToolUse", "Write", {"file_path": "app/b.py", "content": VIOLATION}, "agent_message"),
        ("vscode", "PreToolUse", "create_file", {"filePath": "app/b.py", "content": VIOLATION}, "permissionDecisionReason"),
        ("vscode", "PreToolUse", "multi_replace_string_in_file", {"replacements": [
            {"filePath": "app/a.py", "oldString": "def f():", "newString": "show(1)\ndef f():"},
            {"filePath": "app/a.py", "oldString": "show(1)", "newString": "print(1)"},
        ]}, "permissionDecisionReason"),
        ("vscode", "PreToolUse", "apply_patch", {"input": "*** Begin Patch\n*** Add File: app/b.py\n+print(1)\n*** End Patch"}, "permissionDecisionReason"),
    ],
)  # fmt: skip
def test_each_clients_edits_are_denied_in_its_own_words(agent, client, event, tool, given, key):
    said = agent.send(client, event, tool, given)
    assert "deny" in said.values() and "logger.info" in said[key]


@pytest.mark.parametrize(
    ("client", "event", "tool", "more", "result"),
    [
        ("claude", "PostToolUseFailure", "Bash", {"error": "timed out"}, ("timed out", None, False)),
        ("codex", "PostToolUse", "Bash", {"tool_response": "out\n"}, ("out\n", None, True)),
        ("codex", "PostToolUse", "Bash", {"tool_response": "a…9 tokens truncated…"}, ("a…9 tokens truncated…", None, False)),
        ("gemini", "AfterTool", "run_shell_command", {"tool_response": {"llmContent": "Output: x\nSignal: 9\nProcess Group PGID: 1"}}, ("x", None, False)),
        ("gemini", "AfterTool", "run_shell_command", {"tool_response": {"llmContent": "Command moved to background"}}, ("Command moved to background", None, False)),
        ("cursor", "postToolUse", "Shell", {"tool_output": '{"exitCode": 2, "stdout": "x"}'}, ("x", 2, True)),
        ("cursor", "postToolUse", "Shell", {"tool_output": "x"}, ("x", None, True)),
        ("vscode", "PostToolUse", "run_in_terminal", {"tool_response": "x"}, ("x", None, True)),
    ],
)  # fmt: skip
def test_an_exit_code_is_given_only_when_it_is_known(agent, client, event, tool, more, result):
    agent.send(client, event, tool, {"command": "true"}, **more)
    assert agent.seen[-1].result == result


@pytest.mark.parametrize(("ending", "code"), [("", 0), ("\nExit Code: 2", 2)])
def test_gemini_names_an_exit_code_only_when_it_is_not_zero(agent, ending, code):
    text = f"<untrusted_context>\nOutput: a\nb{ending}\nProcess Group PGID: 7\n</untrusted_context>"
    more = {"tool_response": {"llmContent": text}}
    agent.send("gemini", "AfterTool", "run_shell_command", {"command": "true"}, **more)
    assert agent.seen[-1].result == ("a\nb", code, True)


def test_files_that_codex_prints_count_as_read(agent):
    command = "cd app && sed -n 1,9p a.py absent.py | head -3; sed -i s/a/b/ __init__.py"
    agent.scratch.write("app/__init__.py", "")
    agent.send("codex", "PostToolUse", "Bash", {"command": command})
    assert [event.step for event in agent.seen] == ["after_read", "after_command"]
    assert agent.seen[0].read == (agent.scratch.root / "app/a.py",)


def test_a_note_that_cannot_be_given_before_an_edit_is_given_after_it(agent):
    given = {"file_path": "noted.py", "content": "x = 1\n"}
    assert agent.send("cursor", "preToolUse", "Write", given) == {}
    agent.scratch.write("noted.py", "x = 1\n")
    assert "A note." in agent.send("cursor", "postToolUse", "Write", given)["additional_context"]


def test_a_hold_that_comes_back_as_a_prompt_is_not_the_users(agent):
    given = {"file_path": "app/b.py"}
    agent.send("cursor", "preToolUse", "Write", given)
    agent.scratch.write("app/b.py", VIOLATION)
    agent.send("cursor", "postToolUse", "Write", given)
    hold = agent.send("cursor", "stop", status="completed", loop_count=0)["followup_message"]
    agent.send("cursor", "beforeSubmitPrompt", prompt=hold)
    assert "app/b.py:1" in hold and agent.seen[-1].step == "turn_end"


@pytest.mark.parametrize(
    ("sender", "hook", "event", "tool", "more"),
    [
        ("cursor", "claude", "preToolUse", "Write", {"cursor_version": "3"}),
        ("vscode", "claude", "PreToolUse", "create_file", {"timestamp": "2026-01-01T00:00:00Z"}),
        ("claude", "claude-plugin", "PreToolUse", "Write", {}),
    ],
)
def test_an_event_through_anothers_hook_is_handled_once(agent, sender, hook, event, tool, more):
    given = {"file_path": "app/b.py", "filePath": "app/b.py", "content": VIOLATION}
    assert "deny" in agent.send(hook, event, tool, given, **more).values()
    agent.register(sender)
    assert agent.send(hook, event, tool, given, **more) == {}
    assert [each.client for each in agent.seen] == [sender]


def test_a_client_with_only_the_basic_methods_is_installed_and_answered(agent, capsys):
    from wm.cli.setup import setup

    class Basic:
        name, folder_variable = "basic", ""

        def install(self, project, launch):
            return ["Basic is installed."]

        def decode(self, payload):
            edit = wm.Edit(agent.scratch.root / "app/b.py", lambda before: VIOLATION)
            return wm.AgentEvent("before_edit", "one", "basic", agent.scratch.root, (edit,))

        def encode(self, event, reply):
            return json.dumps({"no": reply.deny})

        @wm.hookimpl
        def wm_clients(self):
            yield self

    agent.project.plugins._manager.register(Basic(), "basic")
    setup.main(["--client", "basic"], obj=agent.project, standalone_mode=False)
    assert "Basic is installed." in capsys.readouterr().out
    assert "logger.info" in agent.send("basic", "any")["no"]


def test_status_shows_when_events_came_and_what_was_caught(agent):
    agent.patch("*** Add File: app/new.py\n+print(1)")
    os.utime(agent.project.data / "arrivals/codex.before_edit", (0, 86400 * 365))
    status = agent.scratch.report("status")
    assert status["last_events"] == {"codex": {"before_edit": "1971-01-01T00:00:00+00:00"}}
    assert status["caught"]["denied"] == 1
