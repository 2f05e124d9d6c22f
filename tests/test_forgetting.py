"""`wm forget` leaves nothing in any file."""

import pytest

import in_process
import wm
from wm.hook.carrying import Carried
from wm.kit import Fact, FactBook, FixBook

project = in_process.project

WORD = "zyxqvortal"


def holders(project):
    files = (x for x in project.open().data.rglob("*") if x.is_file())
    return [file.name for file in files if WORD.encode()[1:] in file.read_bytes().lower()]


@pytest.mark.anyio
async def test_a_fact_is_gone_from_every_file_while_a_server_runs(project):
    book = project.open().service(FactBook)
    for number in range(30):
        book.remember(Fact(f"Note {number} on other matters"), author="agent")
    async with project.server() as client:
        said = {"text": f"The {WORD}Gateway is ours"}
        id = (await client.call_tool("remember", said)).structured_content["id"]
        await client.call_tool("remember", {**said, "about": [WORD]})
        assert holders(project)

        project.run("forget", id[:8])
        assert holders(project) == []
        assert book.search_facts(WORD) == [] and len(book.current_facts()) == 30

        again = (await client.call_tool("remember", said)).structured_content
        assert (again["id"], again["merged"], again["entity_ids"]) == (id, False, [])


def test_a_tombstone_from_elsewhere_clears_the_search_index(project):
    opened = project.open()
    book = opened.service(FactBook)
    id = book.remember(Fact(f"{WORD} is ours"), author="agent")
    book.remember(Fact("Another"), author="agent")
    assert book.search_facts(WORD)
    opened.journal.erase(id, author="human")
    assert book.search_facts(WORD) == [] and holders(project) == []


def test_a_rule_goes_with_its_correction_even_from_a_disabled_plugins_tables(project):
    def teach():
        return project.correct("a.py", "print(1)", "logger.info(1)", f"{WORD} dislikes printing")

    id = teach()["constraint_id"]
    assert project.tool("get_decision_log")["count"] == 1
    project.run("plugins", "disable", "decisions")
    project.run("forget", id)
    assert holders(project) == []
    assert project.check("b.py", "print(2)\n") == []
    teach()
    assert project.check("b.py", "print(2)\n")


def test_a_session_goes_with_its_decisions_and_leaves_its_facts(project):
    project.tool("record_event", event_type="tool_call", session_id="sess-1", description=WORD)
    project.tool("record_decision", decision_type="approval", session_id="sess-1", reasoning=WORD)
    fact = project.tool("remember", text="It stays", session_id="sess-1")
    project.run("forget", "sess-1")
    assert holders(project) == []
    assert project.report("why", fact["id"])["text"] == "It stays"


def test_one_event_takes_others_along_only_with_consent(project):
    for _ in range(2):
        id = project.tool("record_event", event_type="tool_call", session_id="s", description=WORD)
    assert "--yes" in project.run("forget", id["event_id"], status=1).stderr
    assert holders(project)
    project.run("forget", id["event_id"], "--yes")
    assert holders(project) == []


def test_it_says_where_the_same_words_remain(project):
    words = "The staging host is shared with billing"
    fact = project.tool("remember", text=words)
    decision = project.tool("record_decision", decision_type="rejection", reasoning=f"No. {words}")
    assert project.report("forget", fact["id"])["repeated_in"] == [decision["decision_id"]]


def test_an_unknown_or_ambiguous_id_erases_nothing(project):
    for session in ("sess-1", "sess-2"):
        project.tool("record_event", event_type="tool_call", session_id=session)
    assert "fits 2 ids" in project.run("forget", "sess", status=1).stderr
    assert "Nothing remembered" in project.run("forget", "", status=1).stderr
    assert project.report("why", "sess-1")["kind"] == "session"


def test_a_recorded_fix_is_explained_and_erased(project):
    broken = "def name(user):\n    return user.name\n"
    fixed = "def name(user):\n    if user is None:\n        return ''\n    return user.name\n"
    project.write("a.py", fixed)
    id = (
        project.open()
        .service(FixBook)
        .record_fix([wm.Change("a.py", broken, fixed)], f"{WORD} crashed")
    )
    assert [finding.source for finding in project.check("a.py", broken)] == ["regression"]
    assert project.run("why", id).stdout.startswith(f"fix {id}  {WORD} crashed")
    project.run("forget", id)
    assert holders(project) == [] and project.check("a.py", broken) == []


def test_a_rule_that_a_file_states_is_traced_to_it_and_stays(project):
    project.write("AGENTS.md", "# Rules\n\n- Never use `eval`.\n")
    project.run("setup")
    [rule] = project.report("rules", "list")
    assert "AGENTS.md:3" in project.run("forget", rule["id"], status=1).stderr
    project.propose("a.py", "eval('1')\n")
    assert "source AGENTS.md:3  - Never use `eval`." in project.run("why", rule["id"]).stdout
    assert project.report("forget", rule["id"])["still_read_from"] == "AGENTS.md:3"


def test_context_that_waits_for_a_later_event_is_erased_too(project):
    id = project.tool("remember", text=f"{WORD} is ours")["id"]
    opened = project.open()
    event = wm.AgentEvent("after_read", "one", "cursor", project.root, can_tell=False)
    Carried(opened, event).deliverable(wm.Reply(context=f"{WORD} is ours"))
    assert any(name.startswith("context") for name in holders(project))
    project.run("forget", id)
    assert holders(project) == []
    assert not Carried(opened, event._replace(can_tell=True)).deliverable(wm.Reply()).context
