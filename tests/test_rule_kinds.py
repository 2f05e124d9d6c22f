import json
from pathlib import Path

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

import wm
from wm.kit import RuleBook
from wm_plugins.features.rules.kinds import could_be_in

ROOT = Path(__file__).parent.parent


def cases(pattern):
    lines = (x for file in ROOT.glob(pattern) for x in file.read_text("utf-8").splitlines())
    return {case["id"]: case for case in map(json.loads, lines)}


CASES = cases("tests/cases/corrections.jsonl")
MORE = cases("benchmarks/corrections-*.jsonl")
# One for each way to learn, or to hold back, that the cases above leave out.
DENIED = """
    js-cors ts-locale js-cookie ts-jwt-alg ts-passive py-errors-ignore ts-innerhtml js-has-own
    py-pydantic-dict sol-safe-mint py-optparse rs-mutex ts-render java-autowired ts-interface
    cpp-using-namespace ts-ternary py-relative py-mutable-default js-for-in ts-require ts-ignore
    ts-namespace py-except-exception py-one-math cpp-fabs java-plus-minus py-listdir-walk
    ts-explained-field py-remove-unused-name ts-nested-ternary py-md5
"""
WARNED = "java-vector java-gc ts-node-integration ts-node-fetch py-optional"


def teach(project, kind, match, **fields):
    book = project.open().service(RuleBook)
    rule = wm.Rule(kind, match, is_stated=True, **fields)
    return book.teach([rule], wm.Evidence("command", "stated"))[-1]


def broken(project, path, content):
    return [x.line for x in project.check(path, content) if x.source == "world_model"]


def is_denied(project, command):
    return any(finding.denies for finding in wm.check(project.open(), command=command))


@pytest.mark.parametrize("name", [*CASES, *DENIED.split(), *WARNED.split()])
def test_one_correction_catches_its_repeats_and_nothing_else(project, name):
    case, denies = CASES.get(name) or MORE[name], name not in WARNED.split()
    result = project.correct(case["path"], case["before"], case["after"], case["reasoning"])
    assert bool(result["learned"]) == bool(case["violations"])
    opened = project.open()
    for key, expected in (("violations", {denies}), ("clean", set())):
        for file in case[key]:
            findings = wm.check(opened, [wm.Change(file["path"], None, file["content"])])
            assert {x.denies for x in findings if x.source == "world_model"} == expected, file


def test_a_second_correction_settles_a_doubtful_one(project):
    before = "import gc\ngc.collect()\nx = 1\n"
    for severity in ("warning", "error"):
        project.correct("a.py", before, before.replace("gc.collect()\n", ""))
        assert [x.severity for x in project.open().service(RuleBook).rules_in_force()] == [severity]


def test_a_package_runner_is_seen_through_unless_it_is_what_was_asked_for(project):
    teach(project, "command", {"words": ["prettier"]})
    teach(project, "command", {"words": ["tsc"]}, reason="Never run tsc directly.")
    commands = ["npx -y prettier .", "pnpm dlx prettier", "tsc", "npx tsc", "npx a prettier"]
    assert [x for x in commands if is_denied(project, x)] == commands[:3]


@pytest.mark.parametrize(
    ("words", "denied", "clean"),
    [
        (
            ["yarn"],
            ["cd x && yarn add a", "CI=1 sudo /usr/bin/yarn", "bash -c 'yarn'", "echo $(yarn bin)"],
            ["echo yarn", "cat yarn.lock", "cat <<E\nyarn add\nE", "yarn --version", "which yarn"],
        ),
        (
            ["git", "push", "--force|-f"],
            ["git -C x push -f", "git push origin main --force"],
            ["git fetch -f", "git push --force-with-lease", "git commit -m 'git push -f'"],
        ),
        (["pip", "install"], ["pip3 install a", "python3 -m pip install a"], ["uv pip install a"]),
        (["rm", "-r|-R", "-f"], ["rm -rf a", "rm -f -R a"], ["rm -r a", "rm --force-x a"]),
        (["sudo"], ["sudo ls"], ["ls sudo"]),
        (["g++"], ["g++ a.cpp"], ["gcc a.c"]),
    ],
)
def test_a_command_is_parsed(project, words, denied, clean):
    teach(project, "command", {"words": words})
    assert [x for x in denied + clean if is_denied(project, x)] == denied


@pytest.mark.parametrize(
    ("before", "after", "line"),
    [
        ("import json as j\n\n\ndef f(x):\n    return j.loads(x)\n", ("json", "pickle"), 5),
        ("from pickle import loads as read\n\n\ndef f(x):\n    return 1\n", ("1", "read(x)"), 5),
        (
            "import net\n\nnet.get(\n    1,\n    2,\n    3,\n    timeout=4,\n)\n",
            ("timeout=", ""),
            3,
        ),
    ],
)
def test_a_rule_is_broken_by_a_change_to_another_line(project, before, after, line):
    teach(project, "call", {"names": ["pickle.loads"]}, language="python")
    teach(project, "argument", {"names": ["net.get"], "required": "timeout"}, language="python")
    project.write("a.py", before)
    assert broken(project, "a.py", before.replace(*after)) == [line]


def test_a_protected_path_is_safe_from_edits_and_plain_shell_writes(project):
    project.write("gen/a.txt", "x")
    teach(project, "path", {"paths": ["gen/", "*.lock"]})
    assert broken(project, "gen/a.txt", None) == broken(project, "web/uv.lock", "x") == [1]
    assert broken(project, "general/a.txt", "gen/") == []
    denied = ["echo > gen/b", "cd gen && sed -i s/a/b/ a.txt", "rm -r gen", "cp a uv.lock"]
    clean = ["cat gen/a.txt > b", "cp gen/a.txt b", "sed s/a/b/ gen/a.txt", "buf generate -o gen"]
    assert [x for x in denied + clean if is_denied(project, x)] == denied


def test_a_layer_may_not_import_a_folder_however_it_is_spelled(project):
    project.write_all({"app/db/__init__.py": "", "app/db/tables.py": "", "app/__init__.py": ""})
    rule = teach(project, "import", {"paths": ["app/db/"]}, scope=("app/ui/",)).rule
    assert rule.type == "architecture"
    for spelling in ("from app import db", "from ..db import tables", "import app.db.tables as t"):
        assert broken(project, "app/ui/a.py", spelling) == [1]
        assert broken(project, "app/api/a.py", spelling) == []


def test_a_crate_is_seen_without_a_use(project):
    teach(project, "import", {"modules": ["chrono"]})
    assert broken(project, "a.rs", "fn f() { chrono::Utc::now(); }") == [1]
    assert broken(project, "a.rs", "fn f(chrono: u8) { chrono.pow(2); }") == []


def test_options_that_wm_cannot_see_satisfy_a_required_argument(project):
    teach(project, "argument", {"names": ["axios.get", "requests.get"], "required": "timeout"})
    for call, lines in (("(u)", [2]), ("(u, options)", []), ("(u, { ...base })", [])):
        assert broken(project, "a.ts", f'import axios from "axios";\naxios.get{call}') == lines
    for call, lines in (("(u, params)", [2]), ("(u, **options)", [])):
        assert broken(project, "a.py", f"import requests\nrequests.get{call}") == lines


def test_a_rule_that_spares_tests_spares_a_module_of_them(project):
    teach(project, "call", {"members": ["unwrap"]}, scope=("**", "!tests/"))
    code = "fn f() { a().unwrap(); }\nmod tests {\n fn g() { a().unwrap(); }\n}"
    assert broken(project, "src/a.rs", code) == [1]


def test_a_pattern_and_a_regex(project):
    teach(project, "pattern", {"pattern": "$A.size == 0"}, language="typescript")
    teach(project, "regex", {"pattern": r"@ts-ignore\b"})
    assert broken(project, "a.tsx", "'a.size == 0'\nif (x.y.size==0) {}\n// @ts-ignore") == [2, 3]


def test_a_slow_regex_is_stopped_and_named(project):
    rule = teach(project, "regex", {"pattern": "(a|aa)+$"}).rule
    with wm.operation() as operation:
        assert wm.check(project.open(), [wm.Change("a.txt", None, "a" * 80 + "b")]) == []
    assert rule.id in operation.problems[0]


@pytest.mark.parametrize(
    ("kind", "match", "fields", "reason"),
    [
        ("call", {"names": ["os.system"]}, {"wrong": "os.getcwd()"}, "its wrong example"),
        ("regex", {"pattern": "a"}, {"right": "banana"}, "its right example"),
        ("regex", {"pattern": "("}, {}, "not valid"),
        ("regex", {"pattern": "x*"}, {}, "empty text"),
        ("syntax", {"keyword": "banana"}, {}, "no keyword"),
        ("pattern", {"pattern": "fmt.Println($$$A)"}, {"language": "go"}, "matches nothing"),
        ("call", {"name": "print"}, {}, "has no `name`"),
    ],
)
def test_a_rule_that_fails_its_own_test_is_not_kept(project, kind, match, fields, reason):
    assert reason in teach(project, kind, match, **fields).message
    assert project.open().service(RuleBook).rules_in_force() == []


def test_a_folder_with_another_habit_is_left_out(project):
    project.write_all({f"scripts/{name}.py": "print(1)" for name in "abc"})
    project.write("legacy/a.py", "print(1)")
    result = project.correct("app/a.py", "print(x)", "logger.info(x)")
    assert "outside scripts/" in result["message"]
    folders = ("app", "scripts", "legacy")
    assert [broken(project, f"{x}/new.py", "print(2)") for x in folders] == [[1], [], [1]]


def test_outsiders_and_models_cannot_add_up_to_a_blocking_rule(project):
    book, rule = project.open().service(RuleBook), wm.Rule("import", {"modules": ["pytz"]})
    for source, standing in [("review", "proposed"), ("model", "inferred")] * 3 + [
        ("edit", "inferred")
    ]:
        book.teach([rule], wm.Evidence(source, standing))
    assert [x.severity for x in book.rules_in_force()] == ["warning"]


PIECES = [
    *"ab A|()[]*?+.^$",
    "(?:",
    "(?i)",
    "(?!",
    "{0,2}",
    "{1}",
    r"\b",
    r"\x61",
    r"\(",
    "\\\\",
    "ab",
]


@settings(max_examples=1500, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_the_quick_look_passes_over_no_text_that_a_regex_matches(pattern):
    try:
        compiled = regex.compile(pattern)
    except regex.error:
        return
    for text in ("a", "b", "ab", "AB", "ba", "aab", "a b", "(", "\\b", "bb"):
        assert could_be_in(wm.Rule("regex", {"pattern": pattern}), text) or not compiled.search(
            text
        )
