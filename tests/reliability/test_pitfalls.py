"""The situations in pitfalls.toml that no feature's own tests cover."""

import ctypes
import json
import os
import re
import sys
import tomllib
from contextlib import closing
from pathlib import Path

from hardship import UNEXPECTED, apart
from local import Local
from mangling import TESTS

import wm
from wm.testing import Scratch

BREACH = "print(1)\n"


def test_each_pitfall_names_tests_that_exist():
    sections = tomllib.loads(Path(__file__).with_name("pitfalls.toml").read_text("utf-8"))
    listed = [names for section in sections.values() for names in section.values()]
    code = "".join(file.read_text("utf-8") for file in TESTS.rglob("test_*.py"))
    assert all(listed)
    assert set().union(*listed) - set(re.findall(r"def test_(\w+)", code)) == set()


def propose_without_the_right_to_write(root):
    if os.getuid() == 0 and sys.platform == "linux":  # root obeys no mode until it gives that up
        version = (ctypes.c_uint32 * 2)(0x20080522, 0)
        assert ctypes.CDLL(None).capset(version, (ctypes.c_uint32 * 6)()) == 0
    project = Local(root, git=False)
    return [project.propose("app/a.py", "x = 1\n") for _ in range(2)]


def test_a_read_only_store_lets_the_work_through_and_says_so_once(project):
    apart(project.correct, "app/sync.py", "print('done')", "logger.info('done')")
    data = project.root / ".git/wm"
    modes = {path: path.stat().st_mode for path in (data, *data.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & 0o555)
    try:
        first, second = apart(propose_without_the_right_to_write, project.root)
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
    assert first.keys() == {"systemMessage"} and second == {}
    assert "readonly" in first["systemMessage"] and not UNEXPECTED.search(first["systemMessage"])
    assert project.propose("app/a.py", BREACH)["permissionDecision"] == "deny"


def test_a_locked_store_lets_the_work_through_in_time(guarded, monkeypatch):
    monkeypatch.setattr("wm_hook.TIME_LIMIT_SECONDS", 0.2)
    with closing(wm.Database(guarded.open().data / "journal.db")) as database, database.write():
        first, second = (guarded.hook("SessionEnd") for _ in range(2))
    assert "checks are off" in first["systemMessage"] and second == {}


def test_projects_with_like_names_share_nothing(guarded, tmp_path):
    guarded.run("plugins", "disable", "spa")
    name = guarded.root.name
    for root in (tmp_path / f"{name}2", tmp_path / name.replace(" ", "-"), tmp_path / "x" / name):
        other = Local(root)
        assert other.open().config.is_enabled("spa")
        assert other.propose("app/a.py", BREACH) == {}
        assert guarded.propose(str(root / "app/a.py"), BREACH) == {}


def test_awkward_paths_need_no_shell(tmp_path):
    project = Scratch(tmp_path / 'C: it\'s "日本" $HOME; é & co')
    project.run("setup", "--client", "claude")
    project.correct("app/sync.py", "print('done')", "logger.info('done')")
    path = "-ü [1] `x`/*.py"
    assert f"{path}:1" in project.propose(path, BREACH)["permissionDecisionReason"]


def test_the_oldest_commit_is_never_a_fix(project, tmp_path):
    broken = "def mean(xs):\n    return sum(xs) / len(xs)\n"
    project.write("stats.py", broken)
    project.commit()
    project.write("stats.py", broken.replace(":\n", ":\n    if not xs:\n        return 0\n"))
    project.commit("Fix crash on an empty list")
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), str(tmp_path / "shallow"))
    assert [x.source for x in project.check("stats.py", broken)] == ["regression"]
    assert Local(tmp_path / "shallow", git=False).check("stats.py", broken) == []


def test_gits_hooks_staging_area_and_tracked_files_are_left_alone(project):
    project.write_all(
        {"a.py": "x = 1\n", "b.py": "", ".git/hooks/pre-commit": "#!/bin/sh\nexit 3\n"}
    )
    project.commit()
    project.write("a.py", "x = 2\n")
    project.git("add", "a.py")
    os.utime(project.root / "b.py", (1, 1))  # so that a plain `git status` would rewrite the index
    files = [project.root / x for x in ("a.py", "b.py", ".git/index", ".git/hooks/pre-commit")]
    before = [(file.read_bytes(), file.stat().st_mtime_ns) for file in files]
    for command in (
        ["setup", "--client", "claude"],
        ["check"],
        ["check", "--staged"],
        ["uninstall"],
    ):
        project.run(*command)
    for event in ("PreToolUse", "PostToolUse"):
        project.hook(event, tool_name="Bash", tool_input={"command": "make"})
    assert [(file.read_bytes(), file.stat().st_mtime_ns) for file in files] == before


def test_a_denial_says_who_why_what_instead_and_how_to_overrule_it(guarded):
    reason = guarded.propose("app/a.py", BREACH)["permissionDecisionReason"]
    assert all(x in reason for x in ("wm ", "app/a.py:1", "we never print", "logger.info", "user"))
    assert guarded.propose("app/a.py", BREACH)["permissionDecision"] == "ask"


def test_only_the_users_own_words_in_a_transcript_teach(project, tmp_path):
    def call(id, result, is_error):
        use = {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "make"}}
        answer = {"type": "tool_result", "tool_use_id": id, "content": result, "is_error": is_error}
        return [
            {"type": "assistant", "message": {"content": [use]}},
            {"type": "user", "message": {"content": [answer]}},
        ]

    rows = [
        *call("a", "user-rejected: Never use `os.system`.", False),
        *call("b", "wm denied this edit: never use `pickle`.", True),
        {"type": "user", "isMeta": True, "message": {"content": "Never use `marshal`."}},
        *call("c", "Never use `eval`.", True),
    ]
    rows[-1]["toolDenialKind"] = "user-rejected"
    (file := tmp_path / "one.jsonl").write_text("".join(f"{json.dumps(x)}\n" for x in rows))
    journal = project.open().journal
    notice = "<task-notification>Never use `shelve`.</task-notification>"
    project.hook("UserPromptSubmit", prompt=notice, transcript_path=str(file))
    project.hook("Stop", transcript_path=str(file))
    count = journal.storage.count()
    project.hook("Stop", transcript_path=str(file))
    assert journal.storage.count() == count
    assert ["eval" in x.body["name"] for x in journal.read(["rules"])] == [True]


def test_rules_that_are_cut_from_a_briefing_are_enforced(project):
    rules = (f'[[rule]]\nkind = "import"\nmodules = ["banned_{n}"]\n' for n in range(80))
    project.write(".wm/rules.toml", "".join(rules))
    project.open()
    briefing = project.hook("SessionStart")["hookSpecificOutput"]["additionalContext"]
    cut = next(f"banned_{n}" for n in range(80) if f"`banned_{n}`" not in briefing)
    assert re.search(r"\d+ more", briefing)
    assert project.propose("a.py", f"import {cut}\n")["permissionDecision"] == "deny"


def test_the_hooks_alone_teach_remind_and_deny(project):
    project.write("a.py", "")
    project.open()
    project.hook("UserPromptSubmit", prompt="Never use `eval`.")
    assert "eval" in str(project.hook("SessionStart", source="compact"))
    assert project.propose("a.py", "eval('1')\n")["permissionDecision"] == "deny"
