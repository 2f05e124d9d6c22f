import json
import shlex
import subprocess

import pytest
from click.testing import CliRunner

import in_process
import wm
from wm.testing import WM, Scratch

project = in_process.project

OLD = "def report(job):\n    print(job)\n    return job.name, job.state, job.owner\n"
BAD = "print('new')\n"


@pytest.fixture
def app(project):
    """Has one old breach of a rule against `print`."""
    project.write_all({"ruff.toml": "lint.select = ['F']\n", "app/old.py": OLD, "app/new.py": ""})
    project.commit()
    project.correct("app/sync.py", "print('done')", "logger.info('done')", "we never print")
    return project


def run(project, *arguments):
    """In this process, which is quicker."""
    opened = wm.Project.open(project.root)
    commands = {x.name: x for x in opened.plugins.collect(wm.hookspecs.wm_commands)}
    with wm.operation():
        return CliRunner().invoke(commands["check"], arguments, obj=opened, catch_exceptions=False)


def errors(project, *arguments):
    done = run(project, "--json", *arguments)
    report = json.loads(done.stdout)
    assert report["problems"] == []
    found = {(x["path"], x["line"]) for x in report["findings"] if x["severity"] == "error"}
    assert done.exit_code == bool(found)
    return sorted(found)


def test_a_path_reports_all_that_is_in_it_and_no_path_the_whole_project(app):
    app.write_all({"tool.py": BAD, "logo.png": b"\0\1"})
    assert errors(app, "app") == errors(app, "app/old.py") == [("app/old.py", 2)]
    assert errors(app, "app/new.py") == []
    assert errors(app) == [("app/old.py", 2), ("tool.py", 1)]


def test_lines_are_in_compiler_style_from_the_current_folder(app):
    lines = app.run("check", "old.py", cwd="app", status=1).stdout.splitlines()
    assert lines[0].startswith("old.py:2:1: error: ") and "logger.info" in lines[0]
    assert lines[1:] == ["Checked 1 file: 1 error, 0 warnings."]


def test_since_counts_only_this_branchs_changes_and_follows_moves(app):
    app.git("checkout", "-qb", "topic")
    app.git("checkout", "-q", "main")
    app.write("app/old.py", OLD.replace("print", "len"))
    app.commit()
    app.git("checkout", "-q", "topic")
    app.write("app/new.py", BAD)
    app.commit()
    (app.root / "app/old.py").rename(app.root / "app/moved é.py")
    app.write("[id].py", BAD.encode("utf-16"))
    assert errors(app, "--since", "main") == [("[id].py", 1), ("app/new.py", 1)]
    assert errors(app, "--since", "HEAD", "app") == []
    assert "?? [id].py" in app.git("status", "--short")


def test_staged_judges_the_staged_text_and_follows_renames(app):
    app.git("mv", "app/old.py", "app/moved.py")
    app.write("app/new.py", BAD)
    assert errors(app, "--staged") == []
    app.git("add", "-A")
    app.write("app/new.py", "")
    assert errors(app, "--staged") == [("app/new.py", 1)]


def test_staged_notices_a_definition_that_was_left_unstaged(app):
    app.write("app/new.py", "from app.old import helper\nhelper()\n")
    app.write("app/old.py", OLD + "def helper(): ...\n")
    app.git("add", "app/new.py")
    assert errors(app, "--staged") == [("app/new.py", 1)]
    app.git("add", "-A")
    assert errors(app, "--staged") == []


def test_what_a_merge_brings_is_not_held_against_it(app):
    app.git("checkout", "-qb", "theirs")
    app.write("app/new.py", BAD)
    app.commit()
    app.git("checkout", "-q", "main")
    app.git("merge", "--no-ff", "--no-commit", "theirs")
    assert errors(app, "--staged") == []


def test_staged_works_before_the_first_commit(project):
    project.write("a.py", "missing()\n")
    project.git("add", "-A")
    assert errors(project, "--staged") == errors(project) == [("a.py", 1)]


@pytest.mark.parametrize("how", ["-a", "app/new.py"])
def test_a_git_hook_sees_what_is_being_committed(app, how):
    app.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {shlex.quote(WM)} check --staged\n")
    (app.root / ".git/hooks/pre-commit").chmod(0o755)
    app.write("app/new.py", BAD)
    with pytest.raises(AssertionError, match=r"app/new\.py:1:1: error"):
        app.git("commit", "-m", "work", how)


def test_a_fresh_clone_enforces_the_shared_rules_and_keeps_nothing(app, tmp_path):
    app.run("rules", "share")
    app.commit()
    subprocess.run(["git", "clone", "-q", app.root, tmp_path / "ci"], check=True)
    clone = Scratch(tmp_path / "ci", git=False)
    clone.write("app/new.py", BAD)
    clone.commit()
    assert errors(clone, "--since", "origin/main") == [("app/new.py", 1)]
    assert not (clone.root / ".git/wm").exists() and not clone.git("status", "--short", "--ignored")


def test_undoing_a_fix_is_an_error_and_moving_its_file_is_not(project):
    broken = "def mean(xs):\n    total = sum(xs)\n    return total / len(xs)\n"
    fixed = broken.replace(":\n", ":\n    if not xs:\n        return 0\n")
    project.write("stats.py", broken)
    project.commit()
    project.write("stats.py", fixed)
    fix = project.commit("Fix crash on an empty list")
    project.git("mv", "stats.py", "moved.py")
    assert errors(project, "--staged") == []
    project.git("reset", "--hard")
    project.write("stats.py", broken)
    assert errors(project)
    project.commit("Simplify")
    assert errors(project, "--since", fix)


def test_findings_that_the_settings_soften_do_not_fail(app):
    app.write(".wm/config.toml", '[levels]\nworld_model = "note"\n')
    done = run(app)
    assert done.exit_code == 0 and "warning: " in done.stdout


def test_a_checker_that_fails_is_never_a_pass(app):
    app.write_all({"ruff.toml": "nonsense = true\n", "app/new.py": "x = 1\n"})
    done = run(app, "app/new.py", "--sarif")
    [invocation] = json.loads(done.stdout)["runs"][0]["invocations"]
    assert done.exit_code == 2 and not invocation["executionSuccessful"]
    assert "nonsense" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_what_was_left_out_is_named(app):
    app.write_all({"video.ts": b"G\0\0", ".pylintrc": ""})
    output = run(app, "video.ts").stdout
    assert "Skipped video.ts: binary" in output and "wm linters trust pylint" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.py"], "no file or folder"),
        ([".."], "outside the project"),
        (["--since=--all"], "is not a commit"),
        (["--since=main..HEAD"], "`--since main`"),
        (["--since="], "is not a commit"),
        (["--staged", "--since", "HEAD"], "either"),
    ],
)
def test_bad_arguments_have_their_own_status(project, arguments, message):
    done = run(project, *arguments)
    assert done.exit_code == 2 and message in done.stderr


def test_sarif_gives_each_finding_a_declared_rule_and_an_encoded_place(app):
    app.write("my é.py", "import os\n" + BAD)
    log = json.loads(run(app, "my é.py", "--sarif").stdout)
    [report] = log["runs"]
    assert log["version"] == "2.1.0"
    assert [x["level"] for x in report["results"]] == ["warning", "error"]
    assert {x["ruleId"] for x in report["results"]} == {
        x["id"] for x in report["tool"]["driver"]["rules"]
    }
    assert report["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20%C3%A9.py", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 1, "startColumn": 8},
    }
