"""Each client's events, with one part spoilt, through the whole hook."""

import json
from itertools import count

from hardship import amount
from mangling import (
    COMMANDS,
    OUTPUTS,
    PATCH,
    PROMPTS,
    SOURCE,
    survive,
    warped,
)

from wm.hook.handling import answer


def payloads(root):
    """For each client, events with all the keys that it reads."""
    file, pytest_run = f"{root}/app/a.py", {"command": COMMANDS[0], "dir_path": "app"}
    replacement = {"old_string": "return 1", "new_string": "print(1)", "replace_all": True}
    write, edit = {"file_path": file, "content": "print(1)"}, {"file_path": file, **replacement}
    response = {"stdout": OUTPUTS[0], "originalFile": SOURCE, "llmContent": "Exit Code: 1"}
    refusal = "The user doesn't want to proceed, the user said:\nnever use eval"
    refused = {
        "tool_name": "Edit",
        "tool_input": edit,
        "tool_response": refusal,
        "tool_use_id": "a",
    }
    camel = {"filePath": file, "oldString": "return 1", "newString": "print(1)"}
    tools = {
        ("claude", "PreToolUse", "PostToolUse"): {
            "Write": write,
            "MultiEdit": {"file_path": file, "edits": [replacement]},
            "Bash": pytest_run,
            "Read": {"file_path": file},
        },
        ("codex", "PreToolUse", "PostToolUse"): {
            "apply_patch": {"command": PATCH},
            "Bash": {"command": COMMANDS[-1]},
        },
        ("gemini", "BeforeTool", "AfterTool"): {"replace": edit, "run_shell_command": pytest_run},
        ("cursor", "preToolUse", "postToolUse"): {"Write": write, "Shell": pytest_run},
        ("vscode", "PreToolUse", "PostToolUse"): {
            "multi_replace_string_in_file": {"replacements": [camel]}
        },
    }
    common = {"cwd": str(root), "transcript_path": f"{root}/.git/transcript.jsonl", "agent_id": "a"}
    for (client, *events), calls in tools.items():
        for event, (tool, given) in ((x, call) for x in events for call in calls.items()):
            call = {"tool_name": tool, "tool_input": given, "tool_use_id": "call"}
            more = {"workspace_roots": [str(root)]} if client == "cursor" else {}
            yield (
                client,
                common | call | more | {"hook_event_name": event, "tool_response": response},
            )
    for event in ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"):
        yield (
            "claude",
            {**common, "hook_event_name": event, "prompt": PROMPTS[0], "source": "clear"},
        )
    yield "claude", {**common, "hook_event_name": "PostToolBatch", "tool_calls": [refused]}


def test_hook_payloads(opened, chance):
    samples, sessions = list(payloads(opened.root)), count()
    (opened.root / ".git/transcript.jsonl").write_text("{}\n")

    def inputs():
        for client, payload in chance.choices(samples, k=amount(200, 6000)):
            # A problem is told once in a session.
            yield client, warped({**payload, "session_id": str(next(sessions))}, chance)

    def send(given):
        said = answer(lambda _: opened, given[0], str(opened.root), json.dumps(given[1]).encode())
        assert b'"allow"' not in said or given[0] == "cursor"
        assert isinstance(json.loads(said or "{}"), dict)

    survive(send, inputs())
