import pytest


def broken(project, path, content):
    return [finding.line for finding in project.check(path, content) if finding.denies]


def test_a_rule_matches_calls_and_nothing_that_only_looks_like_one(guarded):
    assert broken(guarded, "app/a.py", "def f():\n    print(\n        1)\n") == [2]
    for clean in (
        "'''print(1)'''  # print(2)",
        "printer.print(1)",
        "def f(print):\n    print(1)",
        "from rich import print\nprint(1)",
        "blueprint(1)",
    ):
        assert broken(guarded, "app/a.py", clean) == []
    assert broken(guarded, "a.js", "print(1)") == []


def test_only_what_the_edit_introduces_counts(guarded):
    guarded.write("app/a.py", "def old():\n    print('a', n)\n\n\ndef other():\n    pass\n")
    assert broken(guarded, "app/a.py", "def renamed():\n    print(\n        'b', count)\n") == []
    assert broken(guarded, "app/a.py", "def old():\n    print(0)\n    print('a', n)\n") == [2]
    assert broken(guarded, "app/a.py", "def old():\n    pass\ndef other():\n    print(0)\n") == [4]


def test_aliases_are_seen_through(project):
    imports = "from datetime import datetime, UTC\n"
    project.correct("a.py", f"{imports}t = datetime.utcnow()", f"{imports}t = datetime.now(UTC)")
    project.correct("a.py", "os.system(command)", "subprocess.run(command)")
    assert broken(project, "b.py", "import datetime as dt\ndt.datetime.utcnow()") == [2]
    assert broken(project, "b.py", "from os import system as run\nrun('ls')") == [2]
    assert (
        broken(project, "b.py", "import arrow, platform\narrow.utcnow()\nplatform.system()") == []
    )


def test_a_projects_function_is_recognised_from_any_folder(project):
    project.write(
        "src/http.ts", "export function rawFetch() {}\nexport function apiFetch() { rawFetch() }"
    )
    code = 'import {{ {0} }} from "./http";\n{0}("/a");'
    project.correct("src/a.ts", code.format("rawFetch"), code.format("apiFetch"))
    assert broken(project, "src/x/b.ts", 'import * as h from "../http";\nh.rawFetch()') == [2]
    assert broken(project, "src/x/b.ts", "function rawFetch() {}\nrawFetch()") == []


def test_the_replacement_itself_may_make_the_banned_call(project):
    project.correct("a.js", "console.log('x')", "logger.debug('x')")
    assert broken(project, "lib/logger.js", "export const debug = (m) => console.log(m)") == []
    assert broken(project, "b.js", "function f(console) { console.log(1) }") == []
    assert broken(project, "b.tsx", "const a = <p onClick={() => console?.log(1)} />") == [1]


def test_a_correction_without_a_path_finds_its_language(project):
    before, after = {"content": "console.log('x')"}, {"content": "logger.debug('x')"}
    project.tool("record_correction", claude_action=before, user_correction=after)
    assert broken(project, "a.ts", "console.log(1)") == [1]


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("x = min(a, b)", "x = max(a, b)", ""),
        ("x = sum(rows)", "x = len(rows)", ""),
        ("x = math.floor(a)", "x = math.ceil(a)", "should be ceil here"),
        ("x = start_server(a)", "x = stop_server(a)", ""),
        ("def f(a, b): a.save(1)", "def f(a, b): b.save(1)", ""),
        ("x = fetch(1)", "x = fetch(2)", "always two"),
        ("x = parse(text)", "y = cache.get(key)", ""),
        ("def a(): ...\na()", "def b(): ...\nb()", ""),
        ("import json\njson.lods(x)", "import json\njson.loads(x)", ""),
        ("x = min(a, b)", "x = max(a, b)", "we need the larger one, use max"),
        ("raise ValueError('bad')", "raise TypeError('bad')", ""),
        ("n = len(rows)", "n = count_active(rows)", ""),
        ("f = open(path)", "f = gzip.open(path)", "the file is compressed"),
        ("x = get_user(i)", "x = get_order(i)", "wrong function"),
        ("send(mail)", "queue.put(mail)", "just this once"),
    ],
)
def test_a_one_off_fix_is_recorded_and_teaches_no_rule(project, before, after, reason):
    assert project.correct("a.py", before, after, reason)["constraint_id"] is None
    assert project.report("status")["events"] == 1


def test_the_same_lesson_merges_and_counts_up(guarded):
    guarded.correct("app/b.py", "print(total)", "logger.info(total)")
    guarded.tool("validate_change", file_path="app/c.py", proposed_content="print(1)\n")
    (rule,) = guarded.tool("get_constraints", file_path="app/**/*.py")["constraints"]
    assert (rule["rule_name"], rule["violation_count"]) == ("no-print", 3)
    assert guarded.tool("get_constraints", file_path="a.ts")["constraints"] == []


def test_an_agent_cannot_end_a_rule_by_reporting_a_reversal(guarded):
    both = "print(1)\nlogger.info(1)"
    one_file = guarded.correct("app/cli.py", "logger.info(x)", "print(x)", "a CLI writes to stdout")
    assert "stands until the user" in one_file["message"]
    guarded.correct("app/a.py", "logger.info('x')", "print('x')", "always print from now on")
    assert broken(guarded, "app/a.py", both) == [1]
    old, new = guarded.report("rules", "list")
    assert (new["status"], new["conflicts"]) == ("proposed", [old["id"]])
    guarded.run("rules", "confirm", new["id"])
    assert broken(guarded, "app/a.py", both) == [2]


def test_a_reported_correction_is_enforced_at_once(project):
    project.correct("a.py", "t = time.time()", "start = time.monotonic()")
    assert broken(project, "b.py", "import time\ntime.time()") == [2]


def test_a_rule_for_tests_holds_only_there(project):
    project.correct("tests/test_a.py", "time.sleep(1)", "clock.advance(1)", "never sleep in tests")
    code = "import time\ntime.sleep(2)"
    assert (broken(project, "tests/b.py", code), broken(project, "app/b.py", code)) == ([2], [])


@pytest.mark.parametrize(
    ("path", "before", "after", "reason", "repeat"),
    [
        ("a.py", "yaml.load(f, Loader=Full)", "yaml.safe_load(f)", "", "import yaml; yaml.load(g)"),
        ("a.py", "print(x)", "logger.info(x)", "Don't use print here, use the logger", "print(1)"),
        ("a.py", "print(f'saved {n} rows')", "log.info('saved %s rows', n)", "", "print(1)"),
        ("a.py", "os.system(c)", "subprocess.run(c)", "", "def run(): import os; os.system('a')"),
        ("a.py", "fetch_user(i)", "get_user(i)", "", "from db import fetch_user; fetch_user(1)"),
        (
            "a.ts",
            "this.http.get(u)",
            "this.api.get(u)",
            "always use api",
            "class A { f() { this.http.get(1) } }",
        ),
        (
            "a.ts",
            "n.trim().substr(1)",
            "n.trim().slice(1)",
            "substr is deprecated",
            "title.substr(2)",
        ),
        (
            "a.js",
            "new Buffer(x)",
            "Buffer.from(x)",
            "",
            "const { Buffer } = require('node:buffer'); new Buffer(1)",
        ),
    ],
)
def test_a_swap_is_learned_and_its_repeat_denied(project, path, before, after, reason, repeat):
    project.write(path, f"{'#' if path.endswith('py') else '//'} {after}\n")
    project.correct(path, before, after, reason)
    assert broken(project, f"other/{path}", repeat) == [1]


def test_a_rule_can_be_retired_and_learned_again(guarded):
    (rule,) = guarded.report("rules", "list")
    guarded.run("rules", "retire", rule["id"])
    assert broken(guarded, "app/a.py", "print(1)") == []
    guarded.correct("app/a.py", "print('x')", "logger.info('x')")
    assert broken(guarded, "app/a.py", "print(1)") == [1]
