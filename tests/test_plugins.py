import json

import pytest

import in_process
import wm

project = in_process.project


@pytest.fixture
def guarded(project):
    project.correct("app/sync.py", "print('done')", "logger.info('done')")
    return project


def hook(definition):
    return f"import wm\n@wm.hookimpl\ndef {definition}\n"


FAULTS = {
    "raises": ("raise RuntimeError('boom')", "boom"),
    "exits": ("print('noise'); raise SystemExit(3)", "SystemExit"),
    "misspelt": (
        "import wm\n@wm.hookimpl\ndef wm_chek(): ...",
        "unknown hook wm_chek (did you mean `wm_check`?)",
    ),
    "arguments": ("import wm\n@wm.hookimpl\ndef wm_check(nope): ...", "nope"),
    "declares": ("import wm\n@wm.hookimpl\ndef wm_languages(): yield 1 / 0", "ZeroDivisionError"),
    "newer": ("WM_API = 2", "plugin API 2 and this wm has 1; upgrade wm"),
    "older": ("WM_API = 0", "upgrade the plugin"),
    "text": (hook("wm_tools(): yield 'search'"), "must yield Tool, not str"),
    "returns": (hook("wm_linters(): return wm.Linter('x', ('.x',), len)"), "must yield its result"),
    "comma": (hook("wm_languages(): yield wm.Language('x', ('.x'), 'x:X')"), "suffixes must be"),
    "a_suffix": (
        hook("wm_languages(): yield wm.Language('x', ('.py',), 'x:X')"),
        "the suffix .py belongs to plugin python",
    ),
    "a_tool": (
        hook("wm_tools(): yield wm.Tool(query_fact)") + "def query_fact(project): ...",
        "the tool query_fact belongs to plugin query",
    ),
    "a_command": (
        hook("wm_commands(): import click; yield click.Command('seed')"),
        "the command seed is wm's own",
    ),
}


def listing(project):
    return {plugin["name"]: plugin for plugin in project.report("plugins", "list")}


def before_write(project, content):
    given = {"file_path": str(project.root / "app/a.py"), "content": content}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": given}
    return json.loads(project.run("hook", "claude", stdin=json.dumps(event)).stdout)


def test_a_broken_plugin_is_named_and_the_rest_go_on(project, install):
    for name, (code, _) in FAULTS.items():
        install(name, code)
    plugins = listing(project)
    for name, (_, error) in FAULTS.items():
        assert error in plugins[name]["error"]
    assert plugins["ruff"] == {
        "name": "ruff",
        "version": plugins["python"]["version"],
        "distribution": "wm-memory",
        "enabled": True,
        "hooks": ["wm_linters", "wm_settings"],
        "error": None,
    }
    project.write("a.py", "def hello(): ...\n")
    assert "plugin raises failed to load" in project.run("seed").stderr
    assert project.report("query", "hello")["exists"]


def test_a_checker_that_crashes_stops_neither_the_others_nor_the_answer(guarded, install):
    install("crash", "import wm\n@wm.hookimpl\ndef wm_check():\n    print('noise')\n    1 / 0")
    answer = before_write(guarded, "print(1)\n")
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "plugin crash failed: ZeroDivisionError" in answer["systemMessage"]


def test_a_slow_checker_does_not_cost_the_rules_their_turn(guarded, install):
    install("dawdle", hook("wm_check(): wm.current_operation().deadline = 0"))
    assert before_write(guarded, "print(1)\n")["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_checker_that_hangs_lets_the_edit_through(guarded, install):
    install("hang", hook("wm_check(): time.sleep(600)") + "import time")
    install("hurry", "import wm_hook\nwm_hook.TIME_LIMIT_SECONDS = 0.5")
    answer = before_write(guarded, "x = 1\n")
    assert list(answer) == ["systemMessage"] and "checks are off" in answer["systemMessage"]


def test_a_disabled_plugin_is_not_even_imported(project, install):
    install("raises", FAULTS["raises"][0])
    project.run("plugins", "disable", "raises")
    assert listing(project)["raises"]["enabled"] is False
    assert listing(project)["raises"]["error"] is None
    assert project.git("status", "--porcelain") == ""
    project.run("plugins", "enable", "raises")
    assert listing(project)["raises"]["error"]


def test_the_projects_file_keeps_its_comments_and_cannot_overrule_the_user(project, home):
    project.write(".wm/config.toml", "# ours\n[plugins.python]\nenabled = true\n")
    project.run("plugins", "disable", "ruff", "--shared")
    assert (project.root / ".wm/config.toml").read_text().startswith("# ours\n")
    assert not listing(project)["ruff"]["enabled"]
    user_file = project.run("plugins", "enable", "ruff").stdout.split(" in ")[1]
    assert listing(project)["ruff"]["enabled"]
    defaults = home / user_file.split("/projects/")[0] / "config.toml"
    defaults.write_text("[plugins.python]\nenabled = false\n")
    assert not listing(project)["python"]["enabled"]


def test_an_unknown_plugin_is_refused_with_the_real_names(project):
    assert "typescript" in project.run("plugins", "disable", "nope", status=1).stderr


def test_a_second_plugin_of_one_name_does_not_displace_the_first(project, install):
    install("ruff", "")
    both = [x for x in project.report("plugins", "list") if x["name"] == "ruff"]
    assert [x["error"] for x in both] == [None, "its name is taken; uninstall wm-ruff"]


def test_a_malformed_finding_or_reply_does_not_cost_the_denial(guarded, install):
    install("finding", hook("wm_check(): yield wm.Finding('linter', 'r', 'error', 'a', None, '')"))
    install("reply", hook("wm_agent_event(): yield wm.Reply(notice=3)"))
    answer = before_write(guarded, "print(1)\n")
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "plugin finding failed: wm_check: Finding.line must be int" in answer["systemMessage"]
    assert "plugin reply failed" in answer["systemMessage"]


def test_a_faulty_language_and_learner_spoil_neither_the_json_nor_the_rest(project, install):
    install(
        "lang",
        hook("wm_languages(): yield wm.Language('lang', ('.x',), 'wm_lang:f')")
        + "def f(*_): print('noise'); 1 / 0",
    )
    install("learner", hook("wm_learners(): yield wm.Learner('learner', lambda *_: ['rule'])"))
    project.write_all({"a.x": "x", "a.py": "def hello(): ...\n"})
    assert "plugin lang failed: ZeroDivisionError" in json.dumps(project.report("seed"))
    assert project.exists("hello")
    with wm.operation() as operation:
        opened = project.open()
        tools = {x.function.__name__: x for x in opened.plugins.collect(wm.hookspecs.wm_tools)}
        wrong, right = {"file_path": "a.py", "content": "print(1)"}, {"content": "log.info(1)"}
        assert tools["record_correction"].function(opened, wrong, right)["constraint_id"]
    assert any("plugin learner failed" in problem for problem in operation.problems)


def test_a_fault_in_a_declaration_outlasts_the_operation_that_met_it(project, install):
    install("declares", FAULTS["declares"][0])
    opened = project.open()
    assert opened.problems == ["plugin declares failed: ZeroDivisionError: division by zero"]


SETTINGS = hook("""wm_settings():
    yield wm.Setting("limit", int, "How many.")
    yield wm.Setting("ratio", float, "How much.")
    yield wm.Setting("paths", list[str], "Where.")
    yield wm.Setting("url", str, "The server.", user_only=True)""")


@pytest.mark.parametrize(
    ("line", "fault", "kept"),
    [
        ("limit = 3\nratio = 1\npaths = ['a']", None, {"limit": 3, "ratio": 1, "paths": ["a"]}),
        ("limt = 3", "plugins.shop.limt is not a setting (did you mean `limit`?)", {"limt": 3}),
        ("enabeld = false", "did you mean `enabled`?", {"enabeld": False}),
        (
            "limit = true\nratio = 0.5",
            "limit is ignored: it must be a whole number",
            {"ratio": 0.5},
        ),
        ("paths = [1]", "must be a list of strings", {}),
        ("url = 'x'", "only be chosen in your own settings", {}),
    ],
)
def test_settings_are_held_to_what_the_plugin_declares(project, install, line, fault, kept):
    install("shop", SETTINGS)
    project.write(".wm/config.toml", f"[plugins.shop]\n{line}\n")
    opened = wm.Project.open(project.root)
    assert opened.config.settings("shop") == kept
    assert [fault in x and "config.toml" in x for x in opened.problems] == ([True] if fault else [])


def test_show_gives_the_settings_in_force_without_their_secrets(project, install):
    install("shop", f'"""Sells things."""\n{SETTINGS}')
    project.write(
        wm.user_folder() / "config.toml",
        "[plugins.shop]\nurl = 'db://me:hunter22@db/x'\n[plugins.shopp]\n[plugins.elsewhere]",
    )
    shown = project.run("plugins", "show", "shop")
    assert "Sells things." in shown.stdout and "db://me:[masked]@db/x" in shown.stdout
    assert "did you mean `shop`?" in shown.stderr and "elsewhere" not in shown.stderr
    assert project.report("plugins", "show", "python")["provides"] == {"languages": ["python"]}


def test_the_project_id_is_made_once_and_survives_a_move(project, tmp_path):
    made = wm.Project.open(project.root).config.project_id
    assert wm.Project.open(project.root.rename(tmp_path / "moved")).config.project_id == made
