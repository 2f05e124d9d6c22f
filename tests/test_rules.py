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
    assert broken(project, "lib/logger.js", "export const info = (m) => console.log(m)") == []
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


def test_a_reversed_correction_ends_the_earlier_rule(guarded):
    guarded.correct("app/a.py", "logger.info('x')", "print('x')", "we print after all")
    assert broken(guarded, "app/a.py", "print(1)\nlogger.info(1)") == [2]


def test_a_rule_can_be_retired_and_learned_again(guarded):
    (rule,) = guarded.report("rules", "list")
    guarded.run("rules", "retire", rule["id"])
    assert broken(guarded, "app/a.py", "print(1)") == []
    guarded.correct("app/a.py", "print('x')", "logger.info('x')")
    assert broken(guarded, "app/a.py", "print(1)") == [1]
