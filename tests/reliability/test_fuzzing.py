"""Our readers meet real inputs that were cut, spliced and blown up: no crash, no hang."""

import json
from itertools import count

import pytest
from hardship import amount, tools_of
from mangling import (
    ASSIGNMENTS,
    COMMANDS,
    OUTPUTS,
    PATCH,
    PROMPTS,
    REPORTS,
    RULES,
    SETTINGS,
    SOURCE,
    TESTS,
    mangled,
    pumped,
    survive,
    warped,
)

import wm
from wm.kit import shell_commands
from wm.kit.clients.edits import patched


def ran(opened, command, output):
    result = wm.CommandResult(output, 1)
    for step in ("before_command", "after_command"):
        event = wm.AgentEvent(step, "one", "claude", opened.root, text=command, result=result)
        opened.plugins.collect(wm.hookspecs.wm_agent_event, project=opened, event=event)


def read_patch(opened, text):
    for edit in patched(opened.root, text, landed=True):
        edit.apply(SOURCE)


def read_command(opened, text):
    for command in shell_commands(text):
        assert all(isinstance(file, str) for file in command.changed_files)


def read_words(opened, text):
    for learner in opened.plugins.collect(wm.hookspecs.wm_learners):
        list(learner.learn(opened, wm.Correction(None, "", "", text)))
    list(opened.plugins.collect(wm.hookspecs.wm_rule_files)[0].read(opened, text))


def read_secret(opened, text):
    assert wm.mask_text(text).count("\n") == text.count("\n")


READERS = {
    "patches": (read_patch, [PATCH], 2000),
    "shell lines": (read_command, COMMANDS, 1000),
    "commands": (lambda opened, text: ran(opened, text, OUTPUTS[0]), COMMANDS, 25),
    "test output": (lambda opened, text: ran(opened, "make test", text), OUTPUTS, 40),
    "spoken rules": (read_words, PROMPTS, 200),
    "secrets": (read_secret, ASSIGNMENTS, 1000),
}


@pytest.mark.parametrize("name", READERS)
def test_text(opened, chance, name):
    read, samples, number = READERS[name]
    inputs = [mangled(chance.choice(samples), chance) for _ in range(amount(number, 25 * number))]
    inputs += [pumped(chance.choice(samples), chance, 60_000) for _ in range(amount(3, 100))]
    survive(lambda text: read(opened, text), inputs)


def test_transcripts(guarded, opened, chance, tmp_path):
    rows = (TESTS / "cases/claude-transcript.jsonl").read_text("utf-8").splitlines()
    tools, sessions = tools_of(opened), map(str, count())

    def read(lines):
        (file := tmp_path / f"{(session := next(sessions))}.jsonl").write_text("\n".join(lines))
        for step in ("session_start", "turn_end"):
            event = wm.AgentEvent(step, session, "claude", opened.root, transcript=str(file))
            opened.plugins.collect(wm.hookspecs.wm_agent_event, project=opened, event=event)
        tools["recall_transcript_range"](session)

    spoil = lambda row: json.dumps(warped(json.loads(row), chance))  # noqa: E731
    survive(read, ([spoil(row) for row in rows] for _ in range(amount(15, 1000))))


def test_project_files(guarded, opened, chance):
    def read(files):
        guarded.write_all({path: text.encode(errors="replace") for path, text in files.items()})
        project = wm.Project.open(guarded.root)
        wm.check(project, [wm.Change("app/a.py", "", "import os\naab\n")], command="git push -f")
        guarded.run("tests", "import", "report.xml", status=None)

    def files():
        texts = {".wm/rules.toml": RULES, ".wm/config.toml": SETTINGS}
        texts["report.xml"] = chance.choice(REPORTS)
        return {path: mangled(text, chance) for path, text in texts.items()}

    survive(read, (files() for _ in range(amount(12, 500))))
