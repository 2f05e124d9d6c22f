"""Contradictions, decay and the health report."""

import json
from pathlib import Path

import pytest

import in_process
import wm
from wm.kit import Fact, FactBook, RuleBook
from wm.kit.times import utc_now
from wm.testing import Scratch
from wm_plugins.features.health.claims import claim_of, clash

project = in_process.project

CASES = (Path(__file__).parent / "cases/contradictions.jsonl").read_text("utf-8").splitlines()


@pytest.fixture
def book(project):
    return project.open().service(FactBook)


def state(project, text, days_ago=0, author="agent", session=None, **fields):
    """A fact as an earlier day recorded it."""
    fact = Fact(text, **fields)
    body = {**fact._asdict(), "anchors": []}
    event = wm.Stream("facts", True).event(
        "fact.stated", fact.id, body, author=author, session=session
    )
    project.open().journal.append(event._replace(time=utc_now(-days_ago)))
    return fact.id


def current(book):
    return {fact["id"] for fact in book.current_facts()}


@pytest.mark.parametrize("case", [json.loads(line) for line in CASES], ids=lambda x: x["b"])
def test_which_statements_clash(case):
    a, b = claim_of(case["a"]), claim_of(case["b"])
    assert bool(a and b and clash(a, b)) == bool(a and b and clash(b, a)) == case["clash"]


def test_two_current_facts_clash_and_an_update_does_not(project):
    def remember(text, **more):
        return project.tool("remember", text=text, **more)["id"]

    old = remember("The API listens on port 8080")
    remember("Redis listens on port 6379")
    remember("The API listens on port 80", valid_at="2020-01-01", invalid_at="2021-01-01")
    stored = project.tool("remember", text="The API listens on port 9090")
    new = stored["id"]
    assert [x["id"] for x in stored["contradicts"]] == [old]
    [pair] = project.tool("find_contradictions", query="API")["contradictions"]
    assert (pair["fact_a_id"], pair["fact_b_id"], pair["reason"]) == (old, new, "8080 against 9090")
    assert project.tool("find_contradictions", query="redis")["count"] == 0
    remember("The API listens on port 9090", replaces=old)
    assert project.tool("find_contradictions")["count"] == 0


def test_contradictions_come_in_pages(project, book):
    for port in range(8080, 8084):
        book.remember(Fact(f"The API listens on port {port}"), author="agent")
    pages = [project.tool("find_contradictions", limit=4, offset=x) for x in (0, 4)]
    assert [(x["count"], x["total"], x.get("next_offset")) for x in pages] == [
        (4, 6, 4),
        (2, 6, None),
    ]
    assert len({pair["reason"] for page in pages for pair in page["contradictions"]}) == 6


@pytest.mark.parametrize(
    ("a", "b", "asked", "decided", "winner"),
    [
        ({"confidence": 0.9}, {"confidence": 0.5}, "auto", "keep_higher_confidence_decayed", 0),
        ({"days_ago": 60}, {"confidence": 0.5}, "auto", "keep_higher_confidence_decayed", 1),
        ({"author": "human", "confidence": 0.5, "days_ago": 900}, {}, "auto", "keep_users", 0),
        ({"author": "human", "days_ago": 3}, {"author": "human"}, "auto", "keep_most_recent", 1),
        ({}, {}, "auto", "manual", None),
        ({}, {}, "keep_most_sources", "keep_most_sources", None),
        ({}, {"confidence": 0.1}, "supersede_a", "supersede_a", 1),
    ],
)
def test_resolution(project, book, a, b, asked, decided, winner):
    ids = [state(project, "Port 8080", **a), state(project, "Port 9090", **b)]
    done = project.tool("resolve_contradiction", fact_a_id=ids[0], fact_b_id=ids[1], strategy=asked)
    assert (done["strategy"], done["winner_id"]) == (
        decided,
        None if winner is None else ids[winner],
    )
    assert current(book) == (set(ids) if winner is None else {ids[winner]})
    if winner is not None:
        with pytest.raises(wm.WmError, match="superseded already"):
            project.tool("resolve_contradiction", fact_a_id=ids[0], fact_b_id=ids[1])


def test_decay_asks_first_and_spares_the_users_facts(project, book):
    old, confirmed = state(project, "Old", 100), state(project, "Confirmed", 100)
    state(project, "Confirmed", 1)
    mine = state(project, "Mine", 1000, "human")
    assert book.fact(old)["confidence"] < 0.01 and book.fact(mine)["confidence"] == 1
    assert project.report("decay") == {"days": 90, "candidates": [old], "ended": 0}
    project.run("decay", "--yes")
    assert current(book) == {confirmed, mine}
    project.run("decay", "--yes", "--include-mine")
    assert current(book) == {confirmed}


def test_the_schedule_runs_only_if_this_user_opts_in(project, book):
    def upkeep():
        opened = project.open()
        opened.plugins.notify(wm.hookspecs.wm_upkeep, project=opened)
        return current(book)

    old, mine = state(project, "Old", 100), state(project, "Mine", 100, "human")
    project.write(".wm/config.toml", "[plugins.health]\ndecay_after_days = 30\n")
    assert upkeep() == {old, mine}
    project.open().config.choose("health", "decay_after_days", 30)
    assert upkeep() == {mine}


def test_health_names_what_needs_attention(project):
    project.write("a.py", "def login(): ...\n")
    project.open()
    assert "Nothing needs attention" in project.run("health").stdout
    stale = project.tool("remember", text="It is rate limited", about=["login"])["id"]
    project.write("a.py", "")
    old = state(project, "Port 8080", 40)
    state(project, "Port 9090")
    report = project.tool("get_health_report")
    assert [x["id"] for x in report["stale_facts"]] == [stale, old]
    assert report["orphaned_entities"] == [{"name": "login", "fact_ids": [stale]}]
    assert report["summary"]["contradiction_count"] == 1 and report["db_sizes"]["journal.db"]
    assert "login is gone" in project.run("health").stdout


def test_only_an_inferred_rule_that_nothing_breaks_is_idle(project, tmp_path):
    rules = project.open().service(RuleBook)
    rules.learn(wm.Correction("a.py", "print(1)", "log(1)"), wm.Evidence("edit", "inferred"))
    rules.learn(wm.Correction("a.py", "eval(x)", "parse(x)"), wm.Evidence("correction", "stated"))
    assert project.tool("get_health_report")["constraint_decay_candidates"] == []
    later = Scratch(tmp_path / "later")
    events = project.open().journal.read()
    later.open().journal.append(*(event._replace(time=utc_now(-45)) for event in events))
    idle = later.tool("get_health_report")["constraint_decay_candidates"]
    assert [rule["rule_name"] for rule in idle] == ["no-print"]
