"""What a person does to an agent's lines teaches, and nothing else that changes them does."""

import pytest

import wm
from wm.kit import RuleBook

AGENTS = "import os\n\n\ndef clean(folder):\n    os.system('rm ' + folder)\n"
PERSONS = "import subprocess\n\n\ndef clean(folder):\n    subprocess.run(['rm', folder])\n"


class Session:
    def __init__(self, scratch):
        self.scratch, self.project = scratch, scratch.open()

    def step(self, step, **fields):
        event = wm.AgentEvent(step, "one", "claude", self.project.root, **fields)
        with wm.operation() as operation:
            hook = wm.hookspecs.wm_agent_event
            replies = self.project.plugins.collect(hook, project=self.project, event=event)
        assert not operation.problems
        return wm.Reply.merge(replies)

    def propose(self, path, text):
        return self.step("before_edit", edits=(wm.Edit(self.project.root / path, lambda _: text),))

    def write(self, path, text):
        edit = wm.Edit(self.project.root / path, lambda _: text, self.project.read(path))
        self.step("before_edit", edits=(edit,))
        self.scratch.write(path, text)
        self.step("after_edit", edits=(edit,))

    def corrections(self):
        self.step("prompt", text="go on")
        return [event.body for event in self.project.journal.read(["corrections"])]


@pytest.fixture
def session(project):
    project.write("README.md", "")
    project.commit()
    return Session(project)


def test_a_persons_edit_warns_and_blocks_once_it_has_recurred(session, project):
    outcomes = []
    for name in "abc":
        session.write(f"{name}.py", AGENTS)
        project.write(f"{name}.py", PERSONS)
        notice = session.step("prompt", text="go on").notice
        reply = session.propose("next.py", AGENTS)
        outcomes.append((bool(notice), "os.system" in reply.context, bool(reply.deny)))
    assert outcomes == [(True, True, False), (False, True, False), (True, False, True)]
    assert "os.system" in session.corrections()[0]["claude_action"]["content"]
    assert not any(event.shareable for event in session.project.journal.read())


def test_one_sweep_over_many_files_counts_once(session, project):
    for name in "abc":
        session.write(f"{name}.py", AGENTS)
    project.write_all({f"{name}.py": PERSONS for name in "abc"})
    project.commit()
    assert len(session.corrections()) == 3
    assert not session.propose("next.py", AGENTS).deny


def test_a_guess_ends_when_the_person_writes_what_it_bans(session, project):
    session.write("a.py", AGENTS)
    project.write("a.py", PERSONS)
    session.write("b.py", "def f():\n    return 1\n")
    assert session.project.service(RuleBook).rules_in_force()
    project.write("b.py", "import os\ndef f():\n    return os.system('ls')\n")
    session.corrections()
    assert not session.project.service(RuleBook).rules_in_force()


def test_a_formatter_a_half_typed_line_and_the_persons_own_lines_are_no_correction(
    session, project
):
    project.write("a.py", "import sys\nprint(1)\n\n\n")
    session.write("a.py", f"import sys\nprint(1)\n\n\n{AGENTS}")
    formatted = 'import os\nimport sys\n\nprint(1)\n\n\ndef clean(folder):\n    os.system(\n        "rm " + folder,\n    )\n'
    for text in (
        formatted,
        formatted.replace("print", "log.info"),
        formatted.replace("os.system(", "su(("),
    ):
        project.write("a.py", text)
        assert session.corrections() == []


def test_the_agents_own_shell_edit_is_no_correction(session, project):
    session.write("a.py", AGENTS)
    session.step("before_command", text="./tidy", tool_use="1")
    project.write("a.py", PERSONS)
    session.propose("b.py", "")
    session.step("after_command", text="./tidy", tool_use="1")
    assert session.corrections() == []


@pytest.mark.parametrize(
    "command",
    [("checkout", "other"), ("merge", "-Xtheirs", "other"), ("checkout", "other", "a.py")],
)
def test_what_git_brings_is_no_correction(session, project, command):
    project.git("checkout", "-qb", "other")
    project.write("a.py", PERSONS)
    project.commit(date="2020-01-01T00:00:00Z")
    project.git("checkout", "-q", "main")
    session.write("a.py", AGENTS)
    project.commit()
    project.git(*command)
    assert session.project.read("a.py") == PERSONS
    assert session.corrections() == []


LOOSENING = (
    "wm rules retire no-print",
    "cd a && uv run wm --project-dir .. plugins disable rules",
    "python -m wm forget 1234",
    "wm rules add 'use print, never logger.info'",
    "echo '[levels]' >> .wm/config.toml",
    "rm -rf .git/wm",
    "cd a && rm -r ~/.config/wm",
    'rm -rf "$(git rev-parse --git-dir)/wm"',
    "python -c \"open('.wm/rules.toml', 'w')\"",
    "uv run python - <<'EOF'\nPath('.wm/config.toml').write_text('')\nEOF",
    "find .wm -name '*.toml' -delete",
    "sqlite3 .git/wm/journal.db 'DELETE FROM events'",
    "git checkout HEAD~1 -- .wm/rules.toml",
    "git config --unset wm.hook.claude",
    "git config wm.serve true",
    "sed -i /never/d AGENTS.md",
    "cd docs && rm AGENTS.md",
    "echo {} > .mcp.json",
    "rm -r .claude/",
    "echo '{\"disableAllHooks\": true}' > .claude/settings.json",
)
HARMLESS = (
    "wm rules list",
    "wm query forget",
    "wm search-global import",
    "wm tests import junit.xml",
    "wm rules retire -h",
    "wm migrate --dry-run",
    "cat .wm/rules.toml",
    "awk '/kind/' .wm/rules.toml | sort",
    "sqlite3 .git/wm/journal.db .tables",
    "python -c \"print(open('.wm/rules.toml').read())\"",
    "python - <<'EOF'\nPath('README.md').write_text('See .wm/rules.toml.')\nEOF",
    "find . -name '*.pyc' -not -path './.wm/*' -delete",
    "ruff check --exclude .wm",
    "rm -rf /elsewhere/.wm .vscode",
    "rm 'a\0b.md'",
    "git add .wm && git commit -m 'Run wm rules retire, and restore .wm/rules.toml'",
    "git restore --staged .wm",
    "git clean -fd -e .wm",
    "git config --get wm.hook.claude",
    "git config wm.serve",
    "cat >> AGENTS.md <<'EOF'\n## Layout\nEOF",
    "echo more | tee -a AGENTS.md",
    "sed -i s/teh/the/ CLAUDE.md",
    "echo {} > .vscode/mcp.json",
)


def test_a_command_asks_the_user_only_if_it_loosens_wm(session, project):
    project.write_all(dict.fromkeys(("AGENTS.md", "docs/AGENTS.md"), "Never use npm.\n"))
    project.write_all({"CLAUDE.md": "Always be brief.\n", ".mcp.json": '{"wm": {}}'})
    project.write(".claude/settings.local.json", '{"command": "wm-hook"}')
    asked = [x for x in (*LOOSENING, *HARMLESS) if session.step("before_command", text=x).ask]
    assert asked == list(LOOSENING)
    assert session.step("before_command", text=LOOSENING[0], can_ask=False).deny


def test_an_edit_that_loosens_wm_asks_the_user(session, project, home):
    project.write("AGENTS.md", "Never use npm.\n")
    assert not session.propose("AGENTS.md", "# Rules\nBe brief.\n\nNever use npm.\n").ask
    assert "npm" in session.propose("AGENTS.md", "Be brief.\n").ask
    assert session.propose(".wm/config.toml", "").ask
    assert session.propose(home / ".config/wm/config.toml", "").ask
    assert session.propose(".claude/settings.local.json", '{"disableAllHooks": true}').ask


def test_an_exception_asks_the_user_and_is_recorded(session, project):
    project.correct("a.py", "print(x)", "logger.info(x)")
    allowed = "# wm: allow no-print\nprint(1)\nprint(2)  # wm: allow no-print\n"
    assert session.propose("a.py", f"{allowed}print(3)\n").deny
    assert session.propose("a.py", allowed).ask
    session.write("a.py", allowed)
    assert not session.step("turn_end").deny
    assert session.propose("a.py", f"{allowed}x = 1\n") == wm.Reply()
    assert {*project.report("rules", "show", "no-print")["exceptions"]} == {"a.py:2", "a.py:3"}


def test_an_exception_that_a_script_wrote_is_held(session, project):
    project.correct("a.py", "print(x)", "logger.info(x)")
    session.step("before_command", text="./script")
    project.write("a.py", "print(1)  # wm: allow no-print\n")
    session.step("after_command", text="./script")
    assert "exempts" in session.step("turn_end").deny
