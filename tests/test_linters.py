import json
import os
import shutil
import time
from pathlib import Path

import pytest

import in_process
import wm
from wm.testing import WM
from wm_plugins.features.linting.late import is_served

project = in_process.project

ESLINT_CONFIG = """
    console.log("configurations can print");
    export default [
        { ignores: ["gen/**"] },
        { rules: { "no-var": "error", eqeqeq: "warn" } },
    ];
"""
LEAVES_A_MARK = "[MAIN]\ninit-hook=open('ran', 'w').close()\n"


def lint(project, *changes, seconds=600):
    """The linters' findings and the problems, for changes given as (path, before, after)."""
    opened = project.open()
    with wm.operation(seconds) as operation:
        findings = wm.check(opened, [wm.Change(*x) for x in changes], thorough=True)
    found = [(x.path, x.line, x.rule, x.severity) for x in findings if x.source == "linter"]
    return found, operation.problems


def trust(project, linter):
    project.open().config.choose(linter, "trusted", True)


def ask(project, spec, **arguments):
    opened = project.open()
    return opened.plugins.collect(spec, project=opened, **arguments)


@pytest.fixture
def with_eslint(project, node_tool):
    (project.root / "node_modules").symlink_to(node_tool("eslint").parent)
    project.write(".gitignore", "node_modules\n")
    trust(project, "eslint")
    return project


def test_eslint_reports_new_findings_in_unsaved_text_with_the_nearest_config(with_eslint):
    old = "var a = 1;\n"
    with_eslint.write_all({"web/eslint.config.mjs": ESLINT_CONFIG, "web/a.js": old})
    assert lint(
        with_eslint,
        ("web/a.js", old, "var b = a == 2;\n" + old),
        ("web/gen/ignored.js", None, old),
        ("web/new/broken.js", None, "let = ;\n"),
        ("unconfigured.js", None, old),
    ) == (
        [
            ("web/a.js", 1, "no-var", "error"),
            ("web/new/broken.js", 1, "invalid-syntax", "error"),
            ("web/a.js", 1, "eqeqeq", "warning"),
        ],
        [],
    )
    assert (with_eslint.root / "web/a.js").read_text() == old


def test_eslint_reads_a_legacy_config_and_sees_the_files_own_line_ends(with_eslint):
    rules = {"linebreak-style": ["error", "windows"], "no-debugger": "error"}
    with_eslint.write_all({".eslintrc.json": json.dumps({"rules": rules}), "[id].js": b"f();\r\n"})
    unsaved = ("[id].js", "f();\n", "f();\ng();\ndebugger;\n")
    assert lint(with_eslint, unsaved) == ([("[id].js", 3, "no-debugger", "error")], [])
    assert lint(with_eslint, ("[id].js", None, "f();\n")) == ([], [])


def test_a_broken_config_is_reported_once_for_many_files(with_eslint):
    with_eslint.write("eslint.config.mjs", "throw new Error('bad config');")
    _, problems = lint(with_eslint, ("a.js", None, "f();\n"), ("b.js", None, "g();\n"))
    assert len(problems) == 1 and "bad config" in problems[0]


def test_a_slow_linter_is_ended_with_its_children_and_starves_no_other(project):
    project.write(".venv/bin/pylint", "#!/bin/sh\nsleep 600 &\necho $! >> children\nwait\n")
    (project.root / ".venv/bin/pylint").chmod(0o755)
    trust(project, "pylint")
    is_served.clear()  # other tests call the upkeep in this process
    changes = [(f"m{n}.py", None, "def broken(:\n") for n in range(4)]
    found, problems = lint(project, *changes, seconds=3)
    assert {path for path, *_ in found} == {"m0.py", "m1.py", "m2.py", "m3.py"}
    assert problems == ["pylint ran out of time, so some files were not linted"]
    for child in (project.root / "children").read_text().split():
        while os.popen(f"ps -o stat= -p {child}").read().strip()[:1] not in ("", "Z"):
            time.sleep(0.05)


@pytest.mark.anyio
async def test_in_a_server_a_slow_linter_finishes_later_and_tells_the_next_turn(project):
    slow = f'#!/bin/sh\nuntil [ -e go ]; do sleep 0.1; done\nexec {shutil.which("pylint", path=Path(WM).parent)} "$@"\n'
    project.write(".venv/bin/pylint", slow)
    (project.root / ".venv/bin/pylint").chmod(0o755)
    project.run("setup")
    trust(project, "pylint")
    async with project.server():
        project.write("a.py", "print(*3)\n")
        given = {"file_path": str(project.root / "a.py"), "content": "print(*3)\n"}
        # Until its first upkeep, a server does as a lone hook does.
        for session in map(str, range(10)):
            project.hook(
                "PostToolUse",
                session,
                tool_name="Write",
                tool_input=given,
                tool_response={"originalFile": ""},
            )
            if not (answer := project.hook("Stop", session)):
                break
        assert answer == {}
        project.write("go", "")
        answers = (
            str(project.hook("UserPromptSubmit", session, prompt="Go on")) for _ in range(600)
        )
        assert any("a.py:1: pylint E1133" in x for x in answers)
        assert "pylint" not in str(project.hook("UserPromptSubmit", session, prompt="Go on"))


def test_pylint_reports_new_findings_with_the_projects_config(project):
    old = "def f(unused):\n    return 1\n"
    config = "[tool.pylint.main]\ndisable = ['C']\nignore-paths = ['^gen/']\n[tool.ruff]\nlint.select = []\n"
    saved = {"-b.py": "import not_installed\nnot_installed.go(len(1, 2), *3)\n", "gen/c.py": old}
    project.write_all({"pyproject.toml": config, "a.py": old, **saved})
    trust(project, "pylint")
    found, problems = lint(
        project, ("a.py", old, old + "f()\n"), *((x, None, text) for x, text in saved.items())
    )
    assert problems == []
    assert found == [
        ("-b.py", 2, "not-an-iterable", "error"),
        ("a.py", 3, "no-value-for-parameter", "error"),
    ]


def test_nothing_in_the_project_grants_trust(project):
    project.write(".pylintrc", LEAVES_A_MARK)
    project.write(".wm/config.toml", "[plugins.pylint]\ntrusted = true\nenabled = true\n")
    lint(project, ("a.py", None, "x = 1\n"))
    diagnosis = next(x for x in ask(project, wm.hookspecs.wm_doctor) if x.name == "pylint")
    assert diagnosis.status == "WARN" and "wm linters trust pylint" in diagnosis.fix_hint
    assert not (project.root / "ran").exists()


def test_trust_is_given_and_withdrawn_without_a_prompt(project):
    project.write(".pylintrc", LEAVES_A_MARK)
    project.run("linters", "trust", "pylint")
    lint(project, ("a.py", None, "x = 1\n"))
    (project.root / "ran").unlink()
    project.run("linters", "untrust", "pylint")
    lint(project, ("a.py", None, "x = 1\n"))
    assert not (project.root / "ran").exists()
    trusted = {x["name"]: x["trusted"] for x in project.report("linters", "list")}
    assert trusted == {"eslint": False, "pylint": False, "ruff": None}
    assert "eslint, pylint" in project.run("linters", "trust", "pylnt", status=1).stderr


def test_setup_offers_trust_once_and_only_for_linters_that_the_project_uses(project):
    project.write_all({"setup.cfg": "[pylint.main]\njobs=2\n", "package.json": "{}"})
    questions = []

    def confirm(question):
        questions.append(question)
        return "lint" in question

    for _ in range(2):
        ask(project, wm.hookspecs.wm_setup, confirm=confirm)
    [question] = [x for x in questions if "lint" in x]
    assert "pylint (setup.cfg)" in question
    assert project.open().config.user_settings("pylint") == {"trusted": True}


@pytest.mark.parametrize(
    ("installer", "name"),
    [
        ("import gettext\ngettext.install('app')\n", "_"),
        ("from gettext import translation\ntranslation('a').install(['ngettext'])\n", "ngettext"),
        ("import builtins\nbuiltins.profile = print\n", "profile"),
        ("import builtins\nsetattr(builtins, 'tr', print)\n", "tr"),
    ],
)
def test_a_name_that_the_project_makes_a_builtin_is_not_undefined(project, installer, name):
    change = ("view.py", None, f"{name}('hello')\nmissing()\n")
    assert [line for _, line, rule, _ in lint(project, change)[0] if rule == "F821"] == [1, 2]
    project.write("start.py", installer)
    assert [line for _, line, rule, _ in lint(project, change)[0] if rule == "F821"] == [2]


def test_ruffs_taste_counts_only_where_the_project_uses_ruff(project):
    change = ("a.py", None, "def f(x=[]):\n    return dict(a=x)\n")
    assert [rule for _, _, rule, _ in lint(project, change)[0]] == ["B006"]
    project.write("pyproject.toml", "[tool.ruff]\n")
    assert [rule for _, _, rule, _ in lint(project, change)[0]] == ["B006", "C408"]


def test_mending_a_syntax_error_is_not_blamed_for_what_it_uncovers(project):
    before, after = "old_name()\nf(\n", "old_name()\nnew_name()\n"
    assert lint(project, ("a.py", before, after)) == ([("a.py", 2, "F821", "error")], [])
