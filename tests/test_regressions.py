from textwrap import dedent, indent

import pytest

import in_process
import wm
from wm.kit import Fact, FactBook, FixBook

project = in_process.project

BROKEN = """\
def greeting(user, limit):
    name = user.name.strip()
    if len(name) > limit:
        name = name[:limit]
    return "Hello " + name


def farewell(user):
    return "Bye " + user.name
"""
CHECK = '    if user is None:\n        return "Hello"\n'
FIXED = BROKEN.replace("    name = user", f"{CHECK}    name = user").replace("> limit", ">= limit")
UNCHECKED = FIXED.replace(CHECK, "")
GREETING, FAREWELL = FIXED.split("\n\n\n")


def regressions(project, content, path="app.py"):
    return [x for x in project.check(path, content) if x.source == "regression"]


@pytest.fixture
def fixed(project):
    project.write("app.py", BROKEN)
    project.commit("Greet users", "2026-01-01T12:00:00Z")
    project.write("app.py", FIXED)
    project.write("tests/test_app.py", "def test_nobody():\n    assert True\n")
    project.fix = project.commit("Fix crash for anonymous users", "2026-01-02T12:00:00Z")
    return project


def test_a_finding_names_the_commit_its_message_and_its_test(fixed):
    answer = fixed.tool("validate_change", file_path="app.py", proposed_content=UNCHECKED)
    (found,) = [x for x in answer["violations"] if x["source"] == "regression"]
    assert answer["enforcement_decision"] == "deny"
    assert found["line"] == 2
    for part in (fixed.fix[:7], "Fix crash for anonymous users", "tests/test_app.py::test_nobody"):
        assert part in found["description"]


REWRITE = """\
def greeting(user, limit, polite=True):
    print("greeting", user)
    parts = [user.title, user.name.strip()]
    name = " ".join(parts)
    if len(name) >= limit:
        name = name[:limit]
    return ("Dear " if polite else "Hello ") + name
"""
UNDOINGS = {
    "whole": BROKEN,
    "the check": UNCHECKED,
    "the comparison": FIXED.replace(">=", ">"),
    "commented out": FIXED.replace(CHECK, indent(CHECK, "#")),
    "renamed locals": BROKEN.replace("user", "who").replace("limit", "most"),
    "reformatted": BROKEN.replace('"', "'").replace("len(name)", "len(\n        name,\n    )"),
    "renamed function": BROKEN.replace("greeting", "welcome"),
    "inside a rewrite": REWRITE,
}
HARMLESS = {
    "renamed locals": FIXED.replace("user", "who").replace("limit", "most"),
    "reformatted": FIXED.replace('"', "'").replace("user is None", "(user is None)"),
    "reordered": f"{FAREWELL}\n\n{GREETING}\n",
    "feature deleted": FAREWELL,
    "file deleted": None,
    "reworded": FIXED.replace("user is None", "not user"),
    "stricter": FIXED.replace(CHECK, "    assert user is not None\n"),
    "other result": FIXED.replace('return "Hello"\n', 'raise ValueError("nobody")\n'),
    "inverted": UNCHECKED.replace("user.name.strip()", 'user.name.strip() if user else ""'),
    "default": FIXED.replace(CHECK, "    user = user or ANONYMOUS\n"),
    "helper to come": FIXED.replace(CHECK, "    user = known(user)\n"),
    "extracted": f"def greeting(user, limit):\n{CHECK}    return _greet(user, limit)\n\n\n"
    + UNCHECKED.replace("greeting", "_greet"),
    "to the caller": f"{UNCHECKED}\n\ndef main(user):\n{CHECK}    return greeting(user, 9)\n",
    "parameter gone": UNCHECKED.replace("user, limit", "name, limit").replace(
        "user.name.strip", "name.strip"
    ),
    "checked by a helper": FIXED.replace(CHECK, "    turn_away_guests(user)\n"),
    "made a method": UNCHECKED.replace("user", "self"),
    "flipped": FIXED.replace("len(name) >= limit", "limit <= len(name)"),
}


def test_undoing_is_denied_in_any_disguise(fixed):
    verdicts = {x: [y.denies for y in regressions(fixed, text)] for x, text in UNDOINGS.items()}
    assert verdicts == {name: [True] for name in UNDOINGS}


def test_ordinary_refactors_pass(fixed):
    assert [name for name, text in HARMLESS.items() if regressions(fixed, text)] == []


def test_new_code_that_may_do_a_fixs_work_gets_a_note_and_no_denial(project):
    code = """\
export function total(order: Order, rates: Rates, cache: Cache): number {
  const rate = rates.current(order.day%s);
  let sum = 0;
%s  for (const item of order.items) {
    sum += item.price * rate;
  }
  return Math.round(sum);
}
"""
    check = "  if (!order.items) return 0;\n"
    for parts, message in ((("", ""), "Start"), ((", UTC", check), "Fix totals")):
        project.write("a.ts", code % parts)
        project.commit(message)
    unchecked, local = code % (", UTC", ""), code % ("", check)
    doubtful = [
        unchecked.replace("  const rate", "  Orders.parse(order);\n  const rate"),
        unchecked.replace("  const rate", "  this.fill();\n  const rate"),
        unchecked.replace("order: Order", "order: Required<Order>"),
        local.replace("rates.current", "rates.inUtc"),
    ]
    plain = [
        unchecked.replace("  let sum", "  console.log(describe(order));\n  let sum"),
        unchecked.replace("  return", "  cache.keep(order, sum);\n  return"),
        local.replace("Math.round(sum)", "Math.floor(sum)"),
    ]
    verdicts = [[x.denies for x in regressions(project, y, "a.ts")] for y in doubtful + plain]
    assert verdicts == [[False]] * len(doubtful) + [[True]] * len(plain)
    assert not regressions(
        project, unchecked.replace("order.items", "toArray(order.items)"), "a.ts"
    )


def test_an_added_argument_stays_guarded_when_its_surroundings_change(project):
    code = "def end(jar, name, flags):\n    jar.delete(name, %s)\n    %s\n"
    for parts, message in (
        (("path=ROOT, site=SITE", "return jar"), "Start"),
        (("path=ROOT, site=SITE, private=True", "return jar"), "Fix a leak"),
        (("path=ROOT, split=flags, site=SITE, private=True", "jar.vary()"), "Split cookies"),
    ):
        project.write("app.py", code % parts)
        project.commit(message)
    assert regressions(project, code % ("path=ROOT, split=flags, site=SITE", "jar.vary()"))


def test_swapping_two_checks_undoes_neither(project):
    code = "function kind(error: unknown) {\n  start();\n%s%s  return other(error);\n}\n"
    http = "  if (error instanceof Http) {\n    return {};\n  }\n"
    old = "  if (error instanceof Error && error.name === 'No') {\n    return { auth: 1 };\n  }\n"
    new = (
        "  const isAuth =\n    error instanceof Refused ||\n"
        "    (error instanceof Error && error.name === 'No');\n"
        "  if (isAuth) {\n    return { auth: 1 };\n  }\n"
    )
    for check, message in ((old, "Start"), (new, "Fix refusals")):
        project.write("a.ts", code % (http, check))
        project.commit(message)
    assert regressions(project, code % (http, old), "a.ts")
    renamed = new.replace("isAuth", "isRefusal")
    for check in (renamed, renamed.replace("=\n", "=\n    isEscape(error) ||\n")):
        assert not regressions(project, code % (check, http), "a.ts")


def test_code_that_moves_between_other_functions_excuses_nothing(fixed):
    others = "\n\ndef first(user):\n%s    start()\n\n\ndef second(user):\n%s    stop()\n"
    step = "    assert user\n"
    fixed.write("app.py", FIXED + others % (step, ""))
    fixed.commit("Add steps")
    assert regressions(fixed, UNCHECKED + others % ("", step))


LANGUAGES = {
    "a.ts": (
        "export const total = (items) => {\n%s  return items.reduce(add, 0) / items.length;\n};\n",
        "  if (!items.length) return 0;\n",
    ),
    "a.go": (
        "package a\n\nfunc Mean(xs []int) int {\n%s\treturn sum(xs) / len(xs)\n}\n",
        "\tif len(xs) == 0 {\n\t\treturn 0\n\t}\n",
    ),
    "a.rs": (
        "fn mean(xs: &[i32]) -> i32 {\n%s    sum(xs) / xs.len()\n}\n",
        "    if xs.is_empty() {\n        return 0;\n    }\n",
    ),
    "A.java": (
        "class A {\n  int mean(int[] xs) {\n%s    return sum(xs) / xs.length;\n  }\n}\n",
        "    if (xs == null) return 0;\n",
    ),
    "a.cpp": ("int first(int* xs) {\n%s  return xs[0] + 1;\n}\n", "  if (!xs) return 0;\n"),
    "A.sol": (
        "contract A {\n  function take(uint n) public {\n%s    total = total - n;\n  }\n}\n",
        '    require(n <= total, "too much");\n',
    ),
}


def test_every_language_is_guarded(project):
    project.write_all({path: text % "" for path, (text, _) in LANGUAGES.items()})
    project.commit()
    project.write_all({path: text % check for path, (text, check) in LANGUAGES.items()})
    project.commit("fix: allow for empty input")
    missed = [x for x, (text, _) in LANGUAGES.items() if not regressions(project, text % "", x)]
    assert missed == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_are_guarded_however_they_are_saved(project, encoding):
    for text, message in ((BROKEN, "Greet"), (FIXED, "Fix a crash")):
        project.write("é x.py", text.replace("\n", "\r\n").encode(encoding))
        project.commit(message)
    assert regressions(project, BROKEN, "é x.py")
    assert project.query("greeting", as_of="HEAD^")["exists"] is True


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_guard_follows_a_move_made_in_two_edits(fixed, is_committed):
    moved = GREETING.replace("user", "person") + "\n"
    assert not regressions(fixed, moved, "words.py")
    fixed.write("words.py", moved)
    assert not regressions(fixed, FAREWELL)
    fixed.write("app.py", FAREWELL)
    if is_committed:
        fixed.commit("Split the module")
    assert regressions(fixed, moved.replace(">=", ">"), "words.py")
    (bug,) = fixed.tool("get_related_bugs", file_path="words.py")["bugs"]
    assert bug["critical_regions"][0] == {"file": "words.py", "lines": [2, 3]}
    assert fixed.tool("get_related_bugs", file_path="app.py")["bugs"] == []


def test_a_check_may_go_to_a_caller_in_an_earlier_edit(fixed):
    fixed.write("main.py", f"def main(user):\n{CHECK}    return greeting(user, 9)\n")
    assert not regressions(fixed, UNCHECKED)


def test_a_copy_of_fixed_code_is_not_guarded(fixed):
    fixed.write("other.py", FIXED)
    fixed.commit("Copy it")
    assert not regressions(fixed, BROKEN, "other.py")


def test_a_guard_ends_when_a_commit_replaces_it(fixed):
    fixed.write("app.py", BROKEN)
    fixed.commit("Greet only known users")
    assert fixed.tool("get_related_bugs", file_path="app.py")["bugs"] == []
    fixed.write("app.py", FIXED)
    assert not regressions(fixed, BROKEN)


def test_a_revert_is_neither_blocked_nor_a_fix(fixed):
    fixed.git("revert", "--no-commit", "HEAD")
    change = wm.Change("app.py", FIXED, BROKEN)
    assert "regression" not in [x.source for x in wm.check(fixed.open(), [change])]
    fixed.git("commit", "--no-edit")
    assert "regression" not in [x.source for x in wm.check(fixed.open(), [change])]
    assert not regressions(fixed, FIXED)


def test_a_fix_on_another_branch_guards_nothing_here(fixed):
    assert regressions(fixed, BROKEN)
    fixed.git("checkout", "-qb", "old", "HEAD^")
    fixed.write("app.py", FIXED)
    fixed.commit("Greet anyone")
    assert not regressions(fixed, BROKEN)


def test_a_fix_to_prose_or_tests_protects_nothing(project):
    code = 'def f(x):\n    """%s"""\n    # %s\n    return x\n'
    for word, number in (("teh", 1), ("the", 2)):
        project.write("app.py", code % (word, word))
        project.write("tests/test_app.py", f"def test_f():\n    assert f(1) == {number}\n")
        project.commit("Fix things")
    assert not regressions(project, code % ("teh", "teh"))
    assert not regressions(project, "def test_f():\n    assert f(1) == 1\n", "tests/test_app.py")
    assert project.tool("get_related_bugs", file_path="app.py")["risk_score"] == 0


@pytest.mark.parametrize(
    ("message", "denies"),
    [
        ("Avoid a crash without a user", [True]),
        ("Greet nobody too\n\nFixes #12", [True]),
        ("Fix lint errors", [False]),
        ("Fix ruff E501 in a template", [False]),
        ("Add a prefix and fixed-width fixtures", []),
    ],
)
def test_the_message_decides_what_is_a_fix(fixed, message, denies):
    fixed.git("commit", "--amend", "-qm", message)
    assert [x.denies for x in regressions(fixed, BROKEN)] == denies


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return (a + b) * a", "return a + b * a"),
        ("return divide(a, b)", "return divide(b, a)"),
        ("log(a)\nb.close()\nreturn b.read()", "log(a)\nreturn b.read()"),
        ("log(a, b)\n\n# tidy up\nb.close()", "log(a, b)"),
        ("a.close()\nb.flush(a)", "b.flush(a)\na.close()"),
        ("for x in a:\n    b.add(x)\n    return b", "for x in a:\n    b.add(x)\nreturn b"),
    ],
)
def test_fixes_that_add_no_word_are_guarded(project, old, new):
    old, new = (f"def f(a, b):\n{indent(body, '    ')}\n" for body in (old, new))
    for text, message in ((old, "Start"), (new, "Fix f")):
        project.write("app.py", text)
        project.commit(message)
    assert regressions(project, old)


def test_related_bugs_have_todays_lines(fixed):
    fixed.write("app.py", f"import os\n\n\n{FIXED}")
    answer = fixed.tool("get_related_bugs", file_path="app.py")
    (bug,) = answer["bugs"]
    assert (bug["commit"], bug["fixed_at"][:10]) == (fixed.fix, "2026-01-02")
    assert [x["lines"] for x in bug["critical_regions"]] == [[5, 6], [8, 8]]
    assert (answer["risk_score"], answer.get("next_offset")) == (0.3, None)
    assert fixed.tool("get_related_bugs", file_path="app.py", offset=1)["bugs"] == []
    project = fixed.open()
    notes = project.plugins.collect(wm.hookspecs.wm_context, project=project, path="app.py")
    assert [x.source for x in notes if x.section == "recent_bugs"] == [f"commit {fixed.fix[:7]}"]


def test_the_hook_denies_and_a_dismissal_outlives_a_rebase(fixed):
    fixed.run("setup")
    answer = fixed.propose("app.py", BROKEN)
    assert answer["permissionDecision"] == "deny"
    assert fixed.fix[:7] in answer["permissionDecisionReason"]
    (listed,) = fixed.report("fixes")["fixes"]
    fixed.run("fixes", "dismiss", fixed.fix[:7], "--reason", "users are never None now")
    fixed.git("commit", "--amend", "-qm", "Fix the crash")
    assert not regressions(fixed, BROKEN)
    fixed.run("fixes", "restore", listed["bug_id"])
    assert regressions(fixed, BROKEN)
    assert "wm fixes" in fixed.run("fixes", "dismiss", "nothing", status=1).stderr


def test_a_check_that_lacks_time_says_so(fixed):
    project, change = fixed.open(), wm.Change("app.py", FIXED, BROKEN)
    with wm.operation(0) as operation:
        wm.check(project, [change])
    assert any("not checked against all past fixes" in x for x in operation.problems)
    assert [x.source for x in wm.check(project, [change])] == ["regression"]


def test_a_recorded_fix_is_guarded_and_keeps_no_literal(project):
    code = dedent("""\
        def connect(host):
            key = "hunter2-swordfish"
            %s
            return open_socket(host, key)
        """)
    project.write("app.py", code % "pass")
    project.commit()
    project.open()
    assert "no code changed" in project.run("fixes", "record", "Nothing", status=1).stderr
    project.write("app.py", code % "host = host.lower()")
    project.run("fixes", "record", "Hosts ignore case", "--test", "test_case")
    (found,) = regressions(project, code % "pass")
    assert "Hosts ignore case" in found.description
    assert "test_case" in found.description
    project.commit("Fix the case of hosts")
    assert len(regressions(project, code % "pass")) == 1
    assert len(project.tool("get_related_bugs", file_path="app.py")["bugs"]) == 1
    opened = project.open()
    assert not [x for x in opened.data.rglob("*.db*") if b"swordfish" in x.read_bytes()]
    opened.journal.erase(found.subject, author="human")
    assert list(opened.journal.read(["fixes"]))[-1].type == wm.ERASED


@pytest.mark.parametrize(
    ("path", "frame", "old", "new", "rewordings"),
    [
        (
            "a.ts",
            "function name(user) {\n%s\n}\n",
            "return user.name.trim();",
            "if (!user) {\nreturn null;\n}\nreturn user.name.trim();",
            [
                "if (user) {\nreturn user.name.trim();\n}\nreturn null;",
                "if (user == null) return null;\nreturn user.name.trim();",
                "const missing = !user;\nif (missing) {\nreturn null;\n}\nreturn user.name.trim();",
                "return user?.name.trim();",
            ],
        ),
        (
            "a.py",
            "def start(n, size):\n    %s\n",
            "return n * size",
            "return (n - 1) * size",
            ["n -= 1\n    return n * size", "return n * size - size"],
        ),
        (
            "a.py",
            "def mean(total, n):\n    %s\n",
            "return total / n",
            "if n == 0:\n        return 0\n    return total / n",
            ["try:\n        return total / n\n    except ArithmeticError:\n        return 0"],
        ),
        (
            "a.py",
            "def get(mail, users):\n    %s\n",
            "return users[mail]",
            "return users[mail.lower()]",
            ["mail = mail.casefold()\n    return users[mail]"],
        ),
    ],
)
def test_a_fix_may_be_said_in_other_words(project, path, frame, old, new, rewordings):
    for body, message in ((old, "Start"), (new, "Fix it")):
        project.write(path, frame % body)
        project.commit(message)
    assert regressions(project, frame % old, path)
    assert [x for x in rewordings if regressions(project, frame % x, path)] == []


def test_a_fix_goes_with_the_feature_that_it_served(project):
    handlers = (
        "from legacy import Legacy\n\n\ndef register(app):\n    app.add(Modern)\n%s    app.go()\n"
    )
    project.write_all({"legacy.py": "class Legacy: ...\n", "app.py": handlers % ""})
    project.commit()
    project.write("app.py", handlers % "    app.mount(Legacy)\n")
    project.commit("Fix the missing handler")
    assert regressions(project, handlers % "")
    assert not regressions(project, (handlers % "").partition("\n")[2])
    (project.root / "legacy.py").unlink()
    assert not regressions(project, handlers % "")


def test_a_fact_that_tells_of_a_fix_is_a_related_bug(fixed):
    fact = Fact("Names had spaces", ("app.py",), 1, "bug_fix", "app.py:4-5")
    fixed.open().service(FactBook).remember(fact, author="human")
    told = fixed.tool("get_related_bugs", file_path="app.py", change_description="spaces")["bugs"][
        0
    ]
    assert (told["description"], told["critical_regions"][0]["lines"]) == (fact.text, [4, 5])
    assert told in fixed.tool("get_context_for_action", file_path="app.py")["recent_bugs"]


def test_an_uncommitted_fix_is_guarded_in_each_of_its_places(project):
    project.write("app.py", BROKEN)
    project.commit()
    both = FIXED.replace('    return "Bye', f'{CHECK}    return "Bye')
    change = wm.Change("app.py", BROKEN, both)
    project.write("app.py", both)
    assert project.open().service(FixBook).record_fix([change], "Allow for nobody")
    assert regressions(project, both.replace(CHECK, "", 1))
