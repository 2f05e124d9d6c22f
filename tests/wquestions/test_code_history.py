import pytest
from modelling import Model

import wm
from wm.kit import FixBook

CALC = "def half(n):\n    return n / {}\n"


@pytest.fixture
def worked(project):
    """People committed long ago; then an agent edited and ran tests, and was corrected."""
    project.write_all({"src/api/calc.py": CALC.format(3), "src/apiary.py": "", "test": ""})
    project.commit("Start", "2020-01-01T00:00Z")
    project.write("src/api/calc.py", CALC.format(2))
    project.commit("Fix the wrong divisor", "2020-02-01T00:00Z")
    opened = project.open()
    for step, edits in (("session_start", ()), ("after_edit", ("src/api/calc.py",))):
        paths = tuple(wm.Edit(project.root / path, lambda text: text) for path in edits)
        event = wm.AgentEvent(step, "s1", "claude", project.root, edits=paths)
        opened.plugins.collect(wm.hookspecs.wm_agent_event, project=opened, event=event)
    project.correct("src/api/calc.py", "print(1)", "log.info(1)", "we never print")
    project.correct("src/apiary.py", "a = 1", "a = 2", "two hives")
    return project


def test_who_corrected_what_in_a_folder_last_week(worked):
    terms = ("who", "what", "where", "where=./src/api/", "when=7d..")
    table = worked.run("ask", "--domain", "code", "--type", "correction", *terms).stdout
    _, row, count = table.splitlines()
    assert row.split()[1:] == ["user", "we", "never", "print", "src/api/calc.py"]
    assert count == "count: 1"


def test_commits_and_sessions_share_the_axes_and_stay_out_of_the_universe(worked):
    model = Model(worked.root)

    def deeds(**fixed):
        found = model.ask(domain="code", fixed=fixed, ask=["who", "who.instance_of", "did"])
        return [tuple(row.values())[1:] for row in found["results"]]

    assert deeds(where="src/api") == [
        ("user", "person", "correction"),
        ("claude", "agent", "edit"),
        ("test", "person", "fix"),
        ("test", "person", "edit"),
    ]
    assert deeds(who="test", when={"to": "2020-01-02"}) == deeds(where="test")
    assert deeds(where=str(worked.root / "src/api")) == deeds(where="src/api")
    assert deeds(when="2020-02-01") == deeds(when="2020-02") == [("test", "person", "fix")]
    past = model.ask(domain="code", ask=["who"], at="2020-01-15", history=True)
    assert "ignored" in past["note"] and "recorded" not in past["trail"][0]
    groups = model.ask(domain="code", group_by=["did"])["groups"]
    assert {x["by"]["did"]: x["count"] for x in groups} == {"edit": 2, "correction": 2, "fix": 1}
    assert model.ask(domain="code")["count"] == 5
    assert deeds(where="nowhere") == [] and model.show_model()["entity_count"] == 0
    model.project.journal.erase("s1", author="human")
    assert deeds(**{"who.instance_of": "agent"}) == []


def test_test_runs_and_recorded_fixes_are_there(worked):
    model = Model(worked.root)
    results = [{"name": "test_half", "passed": False}]
    model.record_test_outcome(session_id="s1", test_results=results)
    change = wm.Change("src/api/calc.py", CALC.format(3), CALC.format(2))
    model.project.service(FixBook).record_fix([change], "Halve by two", session="s1")
    runs = model.ask(domain="code", type="test_run", ask=["who", "outcome"], sum="failures")
    assert [(x["who"], x["outcome"]) for x in runs["results"]] == [("claude", "failed")]
    assert runs["sum"]["value"] == 1
    fixes = model.column("what", domain="code", type="fix", fixed={"where": "src"})
    assert fixes == ["Halve by two", "Fix the wrong divisor"]
