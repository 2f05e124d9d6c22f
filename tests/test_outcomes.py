"""Test runs are read from what runners really print, and flips are linked to edits."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import in_process
import wm
from wm.kit import FactBook, FixBook, OutcomeLog

project = in_process.project

OUTPUTS = Path(__file__).parent / "outputs"
PYTHON = {"tests/test_calc.py": "class TestCalc:\n    def test_adds(self): ...\n"}
SCRIPT = {"src/calc.test.js": "test('adds', () => {});\n"}
# For each runner: the code under test, the failing test's name and error, and its file.
SAMPLES = {
    "pytest": ("calc.py", "TestCalc::test_adds", "assert -1 == 3", PYTHON),
    "unittest": ("calc.py", "TestCalc.test_adds", "AssertionError: 0 != 4", PYTHON),
    "jest": ("src/calc.js", "calc > adds", "expect(received).toBe(expected)", SCRIPT),
    "vitest": ("src/calc.js", "calc > adds", "expected -1 to be 3", SCRIPT),
    "go": ("calc/calc.go", "example.com/calc/calc.TestAdds", "got -1, want 3", {"calc/calc_test.go": "package calc\nfunc TestAdds(t *testing.T) {}\n"}),
    "cargo": ("src/more.rs", "tests::adds", "left == right", {"src/lib.rs": "mod tests { fn adds() {} }\n"}),
    "maven": ("src/main/java/Calc.java", "CalcTest.adds", "expected: <3>", {"src/test/java/com/example/CalcTest.java": "class CalcTest { void adds() {} }\n"}),
    "forge": ("src/Calc.sol", "CalcTest::test_adds", "wrong [sum]", {"test/Calc.t.sol": "contract CalcTest { function test_adds() public {} }\n"}),
}  # fmt: skip
RED, GREEN = "pytest/quiet-red", "pytest/quiet-green"


class Agent:
    """Sends a session's steps to the plugins, in this process."""

    def __init__(self, scratch, files, session="one"):
        scratch.write_all(files)
        scratch.commit()
        self.scratch, self.project, self.session = scratch, scratch.open(), session

    def send(self, step, **details):
        event = wm.AgentEvent(step, self.session, "claude", self.scratch.root, **details)
        with wm.operation() as operation:
            self.project.plugins.collect(
                wm.hookspecs.wm_agent_event, project=self.project, event=event
            )
        assert not operation.problems

    def edit(self, path, text):
        edit = wm.Edit(self.scratch.root / path, lambda _: text, self.project.read(path))
        self.send("before_edit", edits=(edit,))
        self.scratch.write(path, text)
        self.send("after_edit", edits=(edit,))

    def replay(self, recording, command=None, *, is_whole=True, change=str):
        text = (OUTPUTS / f"{recording}.txt").read_text("utf-8")
        recorded, output, code = re.fullmatch(
            r"\$ (.*?)\n(.*)\[exit (\d+)\]\n", text, re.S
        ).groups()
        result = wm.CommandResult(change(output), int(code), is_whole)
        self.send("after_command", text=command or recorded, result=result)

    def last(self, name="adds"):
        outcomes = self.project.service(OutcomeLog).outcomes()
        return next((x for x in outcomes if name in x["test_name"]), None)

    def facts(self):
        return [x["fact_text"] for x in self.project.service(FactBook).current_facts()]

    def guards(self):
        return [fix.test for fix in self.project.service(FixBook).fixes()]


WRONG, RIGHT = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"


@pytest.fixture
def agent(project):
    return Agent(project, {**PYTHON, "calc.py": WRONG, "tests/test_other.py": ""})


@pytest.mark.parametrize(
    "recording", sorted(f"{x.parent.name}/{x.stem[:-4]}" for x in OUTPUTS.glob("*/*-red.txt"))
)
def test_each_runner_s_failure_is_found_and_turns_green(project, recording):
    code, name, error, files = SAMPLES[recording.partition("/")[0]]
    agent = Agent(project, {**files, code: ""})
    agent.replay(f"{recording}-red")
    outcomes = agent.project.service(OutcomeLog).outcomes()
    (failure,) = (x for x in outcomes if not x["passed"])
    assert (failure["test_name"], failure["file"]) == (name, *files)
    assert error in failure["error"]

    project.write(code, "\n")
    agent.replay(f"{recording}-green")
    fixed = [x for x in agent.project.service(OutcomeLog).outcomes(code) if x["flip"] == "fixed"]
    assert [(x["test_name"], x["passed"]) for x in fixed] == [(name, True)]


@pytest.mark.parametrize(
    "command",
    [
        "pytest -v | tail -20",
        "pytest -v &",
        "pytest -v > out.log; cat out.log",
        "bash -c 'pytest -v' | tee log",
        "cat old-test.log",
        "gh run view --log",
        "pytest --version; cat test.log",
        "git stash && pytest -v; git stash pop",
        "cd /somewhere/else && pytest -v",
    ],
)
def test_output_that_may_be_partial_or_stale_is_no_pass(agent, command):
    agent.replay(RED)
    agent.replay("pytest/verbose-green", command)
    assert not agent.last()["passed"]


def test_cut_output_gives_its_failures_and_no_passes(agent):
    agent.replay("pytest/verbose-red", is_whole=False)
    agent.replay("pytest/verbose-green", is_whole=False)
    agent.replay("pytest/verbose-green", change=lambda output: output.rpartition("100%")[0])
    assert not agent.last()["passed"]
    assert agent.last("keeps_zero") is None


def test_an_old_log_of_failures_is_no_run(agent):
    agent.replay(RED, "cat test.log")
    assert agent.last() is None


@pytest.mark.parametrize(
    ("command", "covers"),
    [
        ("uv run python -m pytest -q --tb short", True),
        ("cd tests && pytest -q test_calc.py::TestCalc", True),
        ("pytest -q tests/ -k 'adds or other' -n 2", True),
        ("make test", True),
        ("python -m pip install pytest && cat calc.py && pytest -q", True),
        ("pytest -q tests/test_other.py", False),
        ("pytest -q tests/test_calc.py::TestCalc::test_add", False),
        ("pytest -q -k 'not adds'", False),
        ("pytest -q -k other", False),
        ("pytest -q -m slow", False),
        ("pytest -q --deselect=tests/test_calc.py", False),
        ("make test-fast", False),
    ],
)
def test_a_quiet_green_run_clears_only_what_it_selected(agent, command, covers):
    agent.replay(RED)
    agent.replay(GREEN, command)
    assert agent.last()["passed"] == covers


@pytest.mark.parametrize(
    ("text", "summary"), [("", "2 passed, 1 skipped"), ("@skip\ntest_adds", "2 passed, 2 skipped")]
)
def test_a_deleted_or_skipped_test_has_not_passed(agent, text, summary):
    agent.replay(RED)
    agent.edit("tests/test_calc.py", text)
    agent.replay(GREEN, change=lambda output: output.replace("3 passed, 1 skipped", summary))
    assert not agent.last()["passed"]


def test_a_script_clears_no_failure_in_a_file_that_it_left_out(project):
    agent = Agent(project, SCRIPT)
    agent.replay("jest/verbose-red")
    agent.replay("jest/default-green", change=lambda x: x.replace("PASS src/calc.test.js", ""))
    assert not agent.last()["passed"]


def test_a_red_run_clears_the_failures_that_it_does_not_repeat(agent):
    agent.replay(RED)
    agent.replay(RED, change=lambda x: x.replace("test_adds", "test_more") + "!!!!! stopping !!!\n")
    assert not agent.last()["passed"]
    agent.replay(RED, change=lambda x: x.replace("test_adds", "test_more"))
    assert agent.last()["passed"]


def test_a_file_that_could_not_load_is_cleared_by_a_verbose_run(agent):
    agent.replay(RED, change=lambda x: re.sub("FAILED .*", "ERROR tests/test_calc.py", x))
    assert not agent.last("test_calc.py")["passed"]
    agent.replay("pytest/verbose-green")
    assert agent.last("test_calc.py")["passed"]


def test_a_failed_subtest_counts_for_its_test(agent):
    agent.replay(RED, change=lambda x: x.replace("FAILED ", "SUBFAILED[sum] (a=1) "))
    assert agent.last()["file"] == "tests/test_calc.py"


def test_a_flip_is_a_fact_about_the_edits_since_the_last_run(agent):
    agent.edit("earlier.py", "x = 1\n")
    agent.replay(GREEN)
    agent.scratch.commit()
    agent.edit("calc.py", RIGHT)
    agent.replay(RED)
    assert agent.facts() == [
        "Test tests/test_calc.py::TestCalc::test_adds began to fail after edits to calc.py."
    ]
    (failures,) = agent.project.service(OutcomeLog).failures_after("calc.py")
    assert (failures.file, failures.failures, failures.runs) == ("tests/test_calc.py", 1, 1)


def test_a_new_test_that_fails_has_not_flipped(project):
    agent = Agent(project, {"tests/test_calc.py": ""})
    agent.replay(GREEN)
    agent.edit("tests/test_calc.py", PYTHON["tests/test_calc.py"])
    agent.replay(RED)
    assert agent.last()["flip"] is None
    assert not agent.facts()


@pytest.mark.parametrize("has_git", [True, False])
def test_a_flaky_test_is_recognised_and_blames_no_edit(project, has_git):
    agent = Agent(project, {**PYTHON, "calc.py": WRONG})
    if not has_git:
        agent.scratch = type(project)(project.root.with_name("plain"), git=False)
        agent.scratch.write_all({**PYTHON, "calc.py": WRONG})
        agent.project = agent.scratch.open()
    agent.replay(GREEN)
    agent.edit("calc.py", RIGHT)
    agent.replay(RED)
    agent.scratch.write("report.xml", "left by the run")
    agent.edit("NOTES.md", "Prose cannot make a test pass.")
    agent.replay(GREEN)
    agent.edit("calc.py", WRONG)
    agent.replay(RED)
    assert agent.last()["flip"] == "flaky"
    (fact,) = agent.facts()
    assert "is flaky" in fact
    assert not agent.project.service(OutcomeLog).failures_after("calc.py")


def test_an_edit_that_turns_a_failing_test_green_is_guarded(agent):
    agent.edit("tests/test_calc.py", PYTHON["tests/test_calc.py"] + "# reproduces the bug\n")
    agent.replay(RED)
    agent.edit("calc.py", RIGHT)
    agent.replay(GREEN)
    assert agent.guards() == ["tests/test_calc.py::TestCalc::test_adds"]


@pytest.mark.parametrize(
    "steps",
    [
        [GREEN, "other.py", RED, "calc.py", GREEN],
        ["other.py", RED, "calc.py", GREEN],
        [RED, GREEN, RED, "calc.py", GREEN],
        [RED, "tests/conftest.py", GREEN],
        [RED, "tests/conftest.py", "calc.py", GREEN],
    ],
    ids=["own breakage", "own breakage, first run", "flaky", "test alone", "test too"],
)
def test_other_repairs_make_no_guard(agent, steps):
    for step in steps:
        agent.edit(step, RIGHT) if step.endswith(".py") else agent.replay(step)
    assert agent.last()["passed"]
    assert not agent.guards()


def test_secrets_in_errors_and_commands_are_masked(agent):
    secret = "ghp_" + "a1B2" * 9
    agent.replay(RED, f"pytest -q --token={secret}", change=lambda x: x.replace("-1", secret))
    assert agent.last()
    assert secret not in str(list(agent.project.journal.read()))


def test_an_erased_session_leaves_no_outcome(agent):
    agent.replay(RED)
    agent.project.journal.erase("one", author="human")
    assert agent.last() is None


def test_outcomes_recorded_by_hand_are_linked_to_reported_edits(agent):
    def record(passed):
        given = [{"name": "tests/test_calc.py::TestCalc::test_adds", "passed": passed}]
        return agent.scratch.tool("record_test_outcome", session_id="s", test_results=given)

    record(True)
    evidence = {"tool_input": {"file_path": str(agent.scratch.root / "calc.py")}}
    agent.scratch.tool("record_event", event_type="file_edit", session_id="s", evidence=evidence)
    answer = record(False)
    assert (answer["outcomes_recorded"], answer["failures_linked"]) == (1, 1)
    assert answer["flips"][0]["edited"] == ["calc.py"]
    with pytest.raises(wm.WmError, match=r"test_results\[0\]"):
        record("no")


@pytest.mark.parametrize("runner", ["pytest", "vitest", "maven"])
def test_a_junit_report_names_the_same_test_as_the_runner(project, runner):
    code, _, error, files = SAMPLES[runner]
    agent = Agent(project, files)
    assert project.report("tests", "import", OUTPUTS / runner / "red.xml")["failed"] == 1
    assert agent.last()["file"] in files
    assert error in agent.last()["error"]
    project.write(code, "\n")
    agent.replay(f"{runner}/default-green")
    assert agent.last()["flip"] == "fixed"


def test_importing_twice_adds_nothing_and_a_bad_report_is_named(agent):
    project, report = agent.scratch, OUTPUTS / "pytest/red.xml"
    project.run("tests", "import", report)
    assert "imported before" in project.run("tests", "import", report).stdout
    project.write("bad.xml", "<testsuite>")
    assert "bad.xml" in project.run("tests", "import", "bad.xml", status=1).stderr
    assert "TestCalc.test_adds" in project.run("tests", "list").stdout


def test_the_real_hook_records_a_real_run(project):
    project.write("test_real.py", "def test_real():\n    assert 1 == 2\n")
    project.run("setup")
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    given = {"tool_name": "Bash", "tool_input": {"command": "python -m pytest"}}
    assert not project.hook("PostToolUseFailure", **given, error=f"Exit code 1\n{done.stdout}")
    (test,) = project.report("tests", "list")
    assert (test["file"], test["test_name"]) == ("test_real.py", "test_real")


def test_a_secret_in_a_test_commands_argument_is_not_stored(agent):
    agent.replay(RED, "pytest -q --url '//host/:_authToken=zyxqvortal1234'")
    [run] = agent.project.journal.read(["tests"])
    assert "zyxqvortal" not in str(run.body)
