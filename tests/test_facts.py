"""Remembering, finding and explaining facts."""

import json
import random

import pytest

import in_process
import wm
from wm.kit import Fact, FactBook
from wm.kit.callers import caller, follow_commands
from wm.testing import Scratch

project = in_process.project

USERS = "class User:\n    def findByEmail(self):\n        return None\n"


@pytest.fixture
def book(project):
    project.write("app/users.py", USERS)
    return project.open().service(FactBook)


def texts(facts):
    return [fact["fact_text"] for fact in facts]


def test_equal_content_merges(project):
    first = project.tool("remember", text="The API listens on port 8080.", session_id="a")
    again = project.tool("remember", text="the api  listens on port 8080", session_id="b")
    assert (first["merged"], again["merged"]) == (False, True)
    assert again["id"] == first["id"]
    assert (again["source_count"], again["status"]) == (2, "corroborated")
    assert again["created_at"] == first["created_at"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("email", "findByEmail ignores case"),
        ("find_by_email", "findByEmail ignores case"),
        ("which port does the API listen on?", "The API listens on port 8080"),
        ('"port* OR NEAR(8080', "The API listens on port 8080"),
        ("cafe", "Le café ferme à midi"),
        ("数据库", "我们的数据库是只读的"),
        ("kubernetes", None),
        ("-*\0", None),
    ],
)
def test_search_takes_plain_text(book, query, found):
    stated = ["findByEmail ignores case", "The API listens on port 8080", "Le café ferme à midi"]
    for text in [*stated, "我们的数据库是只读的"]:
        book.remember(Fact(text), author="agent")
    assert texts(book.search_facts(query)) == ([found] if found else [])


def test_a_fact_holds_for_its_valid_time(project, book):
    project.tool(
        "remember", text="Deploys use Heroku", valid_at="2020-01-01", invalid_at="2022-01-01"
    )
    old = project.tool("remember", text="Deploys use Fly", valid_at="2022-01-01")
    project.tool("remember", text="Deploys use Nomad", replaces=old["id"][:6])
    assert texts(book.search_facts("deploys", as_of="2021-06-01")) == ["Deploys use Heroku"]
    assert texts(book.search_facts("deploys", as_of="2023-06-01")) == ["Deploys use Fly"]
    assert texts(book.search_facts("deploys")) == ["Deploys use Nomad"]
    assert book.fact(old["id"])["status"] == "superseded"
    assert project.tool("remember", text="Deploys use Fly")["status"] == "canonical"


def test_an_agents_time_limit_does_not_end_the_users_fact(project, book):
    book.remember(Fact("Releases are frozen"), author="human")
    assert project.tool("remember", text="Releases are frozen", ttl_days=1)["invalid_at"] is None
    assert project.tool("remember", text="CI is down", ttl_days=1)["invalid_at"]
    assert texts(book.search_facts("CI", as_of="2999-01-01")) == []


@pytest.mark.parametrize(
    "arguments",
    [
        {"text": " "},
        {"text": "x" * 5000},
        {"confidence": 2},
        {"confidence": float("nan")},
        {"valid_at": "last week"},
        {"invalid_at": "2001-01-01"},
        {"ttl_days": -1},
        {"about": ["../other/a.py"]},
        {"replaces": "nothing"},
    ],
)
def test_bad_input_stores_nothing(project, book, arguments):
    with pytest.raises(wm.WmError):
        project.tool("remember", **{"text": "A fact", **arguments})
    assert book.current_facts() == []


def test_a_fact_follows_its_symbol_and_goes_stale_with_it(project, book):
    id = book.remember(Fact("It ignores case", ("User.findByEmail",)), author="agent")
    project.write("app/other.py", "def findByEmail(): ...\n")
    assert texts(book.facts_about("app/users.py")) == ["It ignores case"]
    assert book.facts_about("app/other.py") == []

    project.write_all({"app/users.py": "", "app/models.py": USERS})
    assert texts(book.facts_about("app/models.py")) == ["It ignores case"]
    assert not book.fact(id)["stale"] and book.facts_about("app/users.py") == []

    project.write("app/models.py", "class User: ...\n")
    assert (book.fact(id)["status"], book.fact(id)["missing"]) == ("stale", ["User.findByEmail"])


def test_code_named_in_the_text_counts_and_a_mere_topic_never_goes_stale(project, book):
    named = book.remember(Fact("app/users.py serves /api/users"), author="agent")
    topic = book.remember(Fact("We ship on Tuesdays", ("releases",)), author="agent")
    book.remember(Fact("All of this is generated", ("app/",)), author="agent")
    assert len(book.facts_about("app/users.py")) == 2
    (project.root / "app/users.py").unlink()
    assert book.fact(named)["stale"] and not book.fact(topic)["stale"]


def test_what_is_shared_holds_no_pointer_secret_or_derived_fact(project, book):
    cause = {"transcript": "/home/me/t.jsonl"}
    book.remember(Fact("Log in with DB_PASSWORD=hunter2x"), author="agent", cause=cause)
    book.remember(Fact("test_a began to fail", evidence_type="test"), author="wm")
    shared = json.dumps([x for x in project.open().journal.read() if x.shareable])
    assert "Log in with" in shared
    assert not any(x in shared for x in ("t.jsonl", "hunter2x", "test_a"))
    assert Fact("DB_PASSWORD=hunter2x").id == Fact("DB_PASSWORD=other123").id


def test_facts_fold_alike_in_any_order(project, book, tmp_path):
    old = book.remember(Fact("Port 8080", confidence=0.5), author="agent", session="a")
    book.remember(Fact("port 8080", ("app/users.py",)), author="human")
    book.end_facts([old], "superseded", author="human")
    book.remember(Fact("Port 9090", invalid_at="2999-01-01"), author="agent")
    book.remember(Fact("PORT 8080", confidence=0.7), author="human")
    events = list(project.open().journal.read(["facts"]))
    for seed in range(3):
        other = Scratch(tmp_path / f"teammate {seed}")
        other.write("app/users.py", USERS)
        opened = other.open()
        opened.journal.append(*random.Random(seed).sample(events, len(events)))
        assert opened.service(FactBook).current_facts() == book.current_facts()


def test_a_malformed_event_from_a_teammate_is_reported_and_skipped(project, book):
    book.remember(Fact("Sound"), author="agent")
    bad = wm.Stream("facts", True).event("fact.stated", "abc", {"text": 1}, author="agent")
    project.open().journal.append(bad)
    with wm.operation() as operation:
        assert texts(book.current_facts()) == ["Sound"]
    assert bad.id in operation.problems[0]


def test_why_leads_to_the_source_line_and_the_transcript_line(project, book, tmp_path):
    transcript = tmp_path / "one.jsonl"
    project.run("setup")
    project.hook("SessionStart", source="startup", transcript_path=str(transcript))
    id = project.tool("remember", text="It ignores case", about=["findByEmail"])["id"]
    answer = {"type": "tool_result", "content": f"stored {id}"}
    rows = [{"message": {"content": "Go."}}, {"message": {"content": [answer]}}]
    transcript.write_text("".join(f"{json.dumps(row)}\n" for row in rows))

    shown = project.run("why", id[:6]).stdout
    assert "source app/users.py:2  def findByEmail(self):" in shown
    assert "session one" in shown and f"{transcript}:2  stored {id}" in shown


def test_why_leads_from_a_rule_to_its_correction(guarded):
    found = guarded.report("why", "no-print")
    assert found["kind"] == "rule"
    causes = [cause for event in found["events"] for cause in event["caused_by"]]
    assert [(x["type"], x["text"]) for x in causes] == [("correction.made", "we never print")]


def test_why_follows_no_path_that_a_shared_event_names(project, book, tmp_path):
    (tmp_path / "other.jsonl").write_text('{"message": {"content": "private words"}}\n')
    cause = {"transcript": str(tmp_path / "other.jsonl"), "line": 1}
    event = wm.Stream("notes", True).event("noted", "abcdef", {}, author="agent", cause=cause)
    project.open().journal.append(event)
    assert "private words" not in project.run("why", "abcdef", "--json").stdout


def test_the_commands_store_and_list(project, book):
    said = project.run("remember", "Lookups", "are slow", "--about", "users.py", cwd="app").stdout
    assert "Tied to app/users.py" in said
    assert "Lookups are slow" in project.run("facts", "lookup").stdout
    assert project.query("are lookups slow")["facts"][0]["fact_text"] == "Lookups are slow"


def test_what_an_agent_remembers_through_its_shell_is_not_the_users_word(project):
    def stated(text):
        fact = project.report("remember", text)
        return fact["author"], fact["is_users"], fact["session_id"], fact["stated_confidence"]

    def happen(step, **fields):
        opened = project.open()
        event = wm.AgentEvent(step, "one", "claude", project.root, tool_use="call", **fields)
        opened.plugins.collect(wm.hookspecs.wm_agent_event, project=opened, event=event)

    happen("before_command", text="sh notes.sh")
    assert stated("From a script") == ("agent", False, "one", 0.8)
    happen("after_command", result=wm.CommandResult("", 0))
    assert stated("Typed") == ("human", True, None, 1)


@pytest.mark.parametrize(
    ("line", "ending", "author"),
    [
        ("cd app && uv run wm remember 'It is so'", None, "agent"),
        ("wm remember 'It is so' &", "after_command", "agent"),
        ("wm remember 'It is so'", "turn_end", "human"),
        ("pytest tests/test_wm.py", None, "human"),
    ],
)
def test_who_is_at_a_terminal(project, monkeypatch, line, ending, author):
    opened = project.open()
    event = wm.AgentEvent("before_command", "one", "claude", project.root, text=line)
    follow_commands(opened, event)
    if ending:
        unfinished = wm.CommandResult("", is_whole=False)
        follow_commands(opened, event._replace(step=ending, result=unfinished))
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    assert caller(opened).author == author
