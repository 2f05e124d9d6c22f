"""An agent's session as hook events, and a journal made old by repeating one."""

import itertools
import json
from contextlib import closing

import wm

PASSED = "tests/test_a.py::test_one PASSED\n\n===== 1 passed in 0.01s =====\n"
_BATCH = 20_000
_ROUTINE_STREAMS = ("sessions", "guard", "tests", "decisions")


def session(copy, name, edits):
    """Each event with a label. The edit is made in between, and undone at the end."""
    given, file = next(edits), copy.middling_file()
    original = file.read_text("utf-8")

    def event(kind, **fields):
        return copy.event(kind, session_id=name, **fields)

    def tool(kind, tool_name, tool_input, **fields):
        use = f"{name}-{wm.content_id(tool_input)}"
        return event(kind, tool_name=tool_name, tool_input=tool_input, tool_use_id=use, **fields)

    output = {"stdout": PASSED, "stderr": "", "interrupted": False}
    yield "session start", event("SessionStart", source="startup")
    yield "prompt", event("UserPromptSubmit", prompt="Please tidy up the error handling.")
    yield "prompt with a rule", event("UserPromptSubmit", prompt="We use pnpm here, never npm.")
    yield "after a read", tool("PostToolUse", "Read", {"file_path": str(file)})
    yield "before an edit", tool("PreToolUse", "Edit", given)
    file.write_text(original.replace(given["old_string"], given["new_string"]), "utf-8")
    yield (
        "after an edit",
        tool("PostToolUse", "Edit", given, tool_response={"originalFile": original}),
    )
    yield "a denied command", tool("PreToolUse", "Bash", {"command": "npm install"})
    for what, command in (("ls", "ls -l"), ("a command", "make docs"), ("tests", "pytest -v")):
        yield f"before {what}", tool("PreToolUse", "Bash", {"command": command})
        yield (
            f"after {what}",
            tool("PostToolUse", "Bash", {"command": command}, tool_response=output),
        )
    yield "end of turn", event("Stop", stop_hook_active=False)
    yield "session end", event("SessionEnd", reason="exit")
    file.write_text(original, "utf-8")


def age(copy, count):
    """Fill the journal with the events of a real session, again and again under other names."""
    command = copy.hook_command()
    for _, payload in session(copy, "pattern", copy.edits()):
        copy.run(*command, stdin=payload)
    journal = wm.Project.open(copy.root).journal
    pattern = [json.dumps(x._replace(clock=0)) for x in journal.read(_ROUTINE_STREAMS)]
    events = (
        wm.Event(*json.loads(text.replace("pattern", f"old-{number}")))._replace(id=f"{number}-{n}")
        for number in itertools.count()
        for n, text in enumerate(pattern)
    )
    with closing(journal.storage) as storage:
        while (missing := count - storage.count()) > 0:
            storage.append(list(itertools.islice(events, min(missing, _BATCH))))
