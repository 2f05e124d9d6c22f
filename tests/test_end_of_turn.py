"""What a session changed, by any means, is checked again when its turn ends."""

import subprocess

import pytest

from wm.testing import Scratch

USERS = "class User:\n    def save(self): ...\n"
MAIN = "from app.users import User\n\nUser().save()\n"
INVENTED = MAIN.replace("save", "persist")
SED = "sed -i s/save/persist/ app/main.py"
GIT = "git -c user.name=test -c user.email=test@example.invalid"


@pytest.fixture
def app(guarded):
    guarded.write_all({"app/users.py": USERS, "app/main.py": MAIN})
    guarded.commit()
    return guarded


def write(project, path, content, session="one"):
    file = project.root / path
    response = {"originalFile": file.read_text() if file.exists() else None}
    project.write(path, content)
    given = {"file_path": str(file), "content": content}
    project.hook(
        "PostToolUse", session, tool_name="Write", tool_input=given, tool_response=response
    )


def shell(project, command):
    project.hook("PreToolUse", tool_name="Bash", tool_input={"command": command})
    subprocess.run(command, shell=True, cwd=project.root, check=True, capture_output=True)
    project.hook("PostToolUse", tool_name="Bash", tool_input={"command": command})


def held(project, **payload):
    answer = project.hook("Stop", **payload)
    assert "systemMessage" not in answer
    return answer.get("reason", "")


def test_a_name_that_is_still_missing_holds_the_agent_once(app):
    note = app.propose("app/main.py", INVENTED)
    assert "permissionDecision" not in note and "persist" in note["additionalContext"]
    write(app, "app/main.py", INVENTED)
    assert "has no `persist`" in held(app)
    assert held(app, stop_hook_active=True) == held(app) == ""


def test_a_caller_may_be_written_before_its_callee(app):
    write(app, "app/main.py", INVENTED)
    write(app, "app/users.py", USERS + "    def persist(self): ...\n")
    assert held(app) == ""


@pytest.mark.parametrize("command", [SED, f"{SED} && {GIT} commit -qam 'reset it'"])
def test_a_shell_edit_is_held(app, command):
    shell(app, command)
    assert "has no `persist`" in held(app)


@pytest.mark.parametrize(
    "command",
    [
        "cat app/users.py | grep -c 'a > b'; cat new.txt > app/main.py",
        "ls # it's\ncp new.txt app/main.py # that's all",
        'echo "$(cp new.txt app/main.py)"',
    ],
)
def test_a_shell_edit_among_commands_that_only_read_is_held(app, command):
    app.write("new.txt", INVENTED)
    shell(app, command)
    assert "has no `persist`" in held(app)


def test_what_the_user_saves_during_a_command_that_only_reads_is_not_the_agents(app):
    given = {"command": "cd app && grep -rn 'a|b' . 2>/dev/null | head"}
    app.hook("PreToolUse", tool_name="Bash", tool_input=given)
    app.write("app/main.py", INVENTED)
    app.hook("PostToolUse", tool_name="Bash", tool_input=given)
    assert held(app) == ""


def test_a_shell_edit_is_held_without_git(tmp_path):
    project = Scratch(tmp_path / "plain", git=False)
    project.write_all({"app/users.py": USERS, "app/main.py": MAIN})
    project.run("setup")
    shell(project, SED)
    assert "has no `persist`" in held(project)


def test_what_the_user_left_unsaved_is_not_the_agents(app):
    app.write("app/main.py", MAIN + "print('mine')\n")
    shell(app, "echo 'x = 1' >> app/main.py")
    assert held(app) == ""


def test_old_code_is_not_held_for_being_moved_or_for_looking_like_a_secret(app):
    app.write("app/old.py", "def f():\n    print('a')\n    print(dict(token='abc'))\n")
    app.commit()
    shell(app, "git mv app/old.py app/new.py && echo 'x = 1' >> app/new.py")
    assert held(app) == ""


def test_checkouts_and_stashes_are_not_the_agents(app):
    app.git("checkout", "-qb", "other")
    app.write("app/main.py", INVENTED)
    app.commit()
    app.git("checkout", "-q", "main")
    app.write("app/users.py", USERS + "print('stashed')\n")
    app.git("stash", "-q")
    shell(app, "git checkout -q other")
    shell(app, "git stash pop")
    assert held(app) == ""


def test_another_sessions_edit_to_the_same_file_is_not_the_agents(app):
    write(app, "app/main.py", MAIN + "x = 1\n")
    write(app, "app/main.py", INVENTED + "x = 1\n", session="two")
    assert held(app) == ""
    assert "persist" in app.hook("Stop", "two")["reason"]


def test_what_the_user_accepted_is_not_held(app):
    for expected in ("deny", "ask"):
        assert app.propose("app/a.py", "print(1)\n")["permissionDecision"] == expected
    write(app, "app/a.py", "print(1)\n")
    write(app, "app/b.py", "print(2)\n")
    assert "app/b.py" in (reason := held(app)) and "app/a.py" not in reason


def test_a_linters_error_is_held_and_its_warning_is_not(app):
    write(app, "app/a.py", "import os\n\nx = undefined\n")
    assert "F821" in (reason := held(app)) and "F401" not in reason
