"""`wm setup` brings over what world-model-mcp remembered, once, and leaves its folder alone."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from predecessor import (
    CASES,
    FOLDER,
    SOURCES,
    contents,
    events,
    imported,
    insert,
    restore,
    run_sql,
)

import wm
from wm.kit import FactBook, OutcomeLog, RuleBook

EXPECTED = json.loads((CASES / "world-model/expected.json").read_bytes())
BREACHES = {
    "src/web/new.ts": ("console.log(1)\n", "var count = 0\n"),
    "src/cart.py": ("x = float('1')\n", "from datetime import datetime\nx = datetime.now()\n"),
}


@pytest.fixture
def old(project):
    project.write_all(SOURCES)
    project.commit()
    return restore(project.root / FOLDER)


def in_utc(local):
    return local and datetime.fromisoformat(local).astimezone(UTC).isoformat()


def rules(project):
    book = project.open().service(RuleBook)
    return {x.name: book.describe(x) for x in (*book.rules_in_force(), *book.proposed_rules())}


def denials(project):
    texts = [(path, text) for path, each in BREACHES.items() for text in each]
    found = (project.check(path, text) for path, text in texts)
    return [any(x.denies and x.source == "world_model" for x in each) for each in found]


def test_the_recorded_store_comes_through(project, old):
    before = contents(old)
    assert imported(project)[1] == ""
    assert contents(old) == before
    opened = project.open()

    kept = rules(project)
    for row in EXPECTED["constraints"][:2]:
        rule = kept.pop(row["rule_name"])
        assert (rule["type"], *rule["scope"]) == (row["constraint_type"], row["file_pattern"])
        for key in ("description", "severity", "violation_count"):
            assert rule[key] == row[key]
    assert {x["reason"] for x in kept.values()} == {"Money is a Decimal", "Timestamps carry a zone"}
    assert sum(x["violation_count"] for x in kept.values()) == 2
    assert rules(project)["no-console"]["last_violated"] == in_utc("2027-01-02T14:28:44.980359")
    assert all(denials(project))
    assert not project.check("tools/build.ts", "console.log(1)\n")

    facts = opened.service(FactBook)
    for row in EXPECTED["facts"]:
        fact = facts.fact(wm.kit.Fact(row["fact_text"]).id)
        assert all(fact[key] == row[key] for key in ("evidence_type", "evidence_path"))
        assert all(fact[key] == in_utc(row[key]) for key in ("valid_at", "invalid_at"))
    assert len(events(project, "facts", "local_facts")) == len(EXPECTED["facts"])
    (bug,) = project.tool("get_related_bugs", file_path="src/cart.py")["bugs"]
    assert bug["critical_regions"] == [{"file": "src/cart.py", "lines": [4, 5]}]

    decisions = project.tool("get_decision_log")["decisions"][::-1]
    for decision, row in zip(decisions, EXPECTED["decisions"], strict=True):
        assert row["id"].startswith(decision["id"])
        assert all(decision[key] == row[key] for key in row if key != "id")

    outcomes = opened.service(OutcomeLog).outcomes("src/tax.py")[::-1]
    assert [(x["test_name"], x["file"], x["passed"], x["error"]) for x in outcomes] == [
        (x["test_name"], x["test_file"], x["passed"], x["error_message"])
        for x in EXPECTED["test_outcomes"]
    ]

    by_id = {event.id: event for event in events(project, "sessions")}
    for row in EXPECTED["events"]:
        event = by_id[row["id"]]
        assert (event.subject, event.body["event_type"]) == (row["session_id"], row["event_type"])
        assert event.body["path"] == row["file_path"].removeprefix("/home/dev/shop/")
    assert [x.session for x in by_id.values() if x.type == "session.ended"] == EXPECTED["sessions"]

    partner = project.tool("get_co_edit_suggestions", file_path="src/cart.py")["suggestions"][0]
    assert (partner["file_path"], "2 sessions" in partner["reason"]) == ("src/tax.py", True)
    files = {x.body["path"]: x.body["text"] for x in events(project, "memories")}
    assert files == EXPECTED["memory_files"]


def test_setup_replaces_the_old_install_while_the_variable_still_names_its_folder(project, old):
    hook = {
        "type": "command",
        "command": "node $CLAUDE_PROJECT_DIR/.claude/hooks/world-model-validate.js",
    }
    server = {
        "command": "python",
        "args": ["-m", "world_model_server.server"],
        "env": {"WORLD_MODEL_DB_PATH": FOLDER},
    }
    project.write(
        ".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}})
    )
    project.write(".mcp.json", json.dumps({"mcpServers": {"world-model": server}}))
    before = contents(old)

    assert "rules 4" in project.run("setup", WORLD_MODEL_DB_PATH=str(old)).stdout

    assert project.propose("src/a.ts", "console.log(1)")["permissionDecision"] == "deny"
    assert project.report("status", WORLD_MODEL_DB_PATH=FOLDER)["rules"] == 4
    assert contents(old) == before
    assert "world-model-validate" not in (project.root / ".claude/settings.json").read_text()
    (name, entry), *others = json.loads((project.root / ".mcp.json").read_bytes())[
        "mcpServers"
    ].items()
    assert (name, entry.get("env"), others) == ("wm", None, [])


def test_it_happens_once(project, old):
    imported(project)
    project.open().service(RuleBook).retire("no-var")
    count = len(events(project))
    insert(old / "sessions.db", "sessions", session_id="later")
    assert "Imported" not in imported(project)[0]
    assert len(events(project)) == count


def test_an_interrupted_import_is_finished_by_the_next(project, old, monkeypatch):
    storage = type(project.open().journal.storage)
    append, calls = storage.append, []

    def failing(self, *arguments):
        calls.append(arguments)
        if len(calls) == 4:
            raise wm.WmError("The disk is full.")
        append(self, *arguments)

    monkeypatch.setattr(storage, "append", failing)
    assert "The disk is full." in imported(project)[1]
    opened = project.open()
    checks = opened.plugins.collect(wm.hookspecs.wm_doctor, project=opened)
    assert ("import", "WARN") in [x[:2] for x in checks]

    assert imported(project)[1] == ""
    assert sorted(x["violation_count"] for x in rules(project).values()) == [1, 1, 1, 3]
    assert project.tool("get_decision_log")["count"] == len(EXPECTED["decisions"])


def test_a_damaged_file_is_named_and_read_once_it_is_restored(project, old):
    sound = (old / "facts.db").read_bytes()
    (old / "facts.db").write_bytes(b"not a database" * 100)
    (old / "outcomes.db").unlink()
    assert "facts.db could not be read whole" in imported(project)[1]
    assert all(denials(project))
    project.open().service(RuleBook).retire("no-var")

    (old / "facts.db").write_bytes(sound)
    assert imported(project)[1] == ""
    assert project.query("releases ship")["exists"]
    assert sorted(x["violation_count"] for x in rules(project).values()) == [1, 1, 3]


@pytest.mark.parametrize("lost", ["constraints.db", "decisions.db"])
def test_either_file_alone_still_gives_the_rules(project, old, lost):
    (old / lost).unlink()
    imported(project)
    assert all(denials(project))


def test_the_first_schema_and_odd_values_are_read(project, old):
    later = (
        "source_count",
        "last_confirmed_at",
        "source_tool",
        "confirmer",
        "last_decay_at",
        "content_type",
        "influence_state",
        "expires_at",
    )
    run_sql(old / "facts.db", "".join(f"ALTER TABLE facts DROP {x};" for x in later))
    for name in ("audit.db", "annotations.db"):
        (old / name).unlink()
    odd = {
        "valid_at": "soon",
        "status": "canonical",
        "confidence": "high",
        "evidence_path": "../../x.py:1",
    }
    insert(old / "facts.db", "facts", id=7, fact_text="Prices are net " + "x " * 4000, **odd)
    insert(
        old / "events.db",
        "events",
        id="e",
        session_id="",
        event_type="file_edit",
        timestamp=b"\xff",
        tool_input="{torn",
    )
    insert(
        old / "constraints.db",
        "constraints",
        id="c",
        constraint_type="odd",
        rule_name="",
        examples="[1]",
        file_pattern="\0",
        violation_count="many",
    )
    assert imported(project)[1] == ""
    assert project.query("prices are net")["exists"]
    assert all(denials(project))


def test_a_log_that_was_never_written_back_is_read(project, old):
    with closing(sqlite3.connect(old / "sessions.db", isolation_level=None)) as running:
        running.execute("PRAGMA journal_mode = WAL")
        running.execute("INSERT INTO sessions (session_id) VALUES ('in the log')")
        before = contents(old)
        imported(project)
        assert contents(old) == before
    assert "in the log" in {x.session for x in events(project)}


def test_the_queue_is_imported_without_its_secrets(project, old):
    def line(tool, **given):
        evidence = {
            "tool_name": tool,
            "tool_input": given,
            "tool_output": {"stdout": "printed-value"},
        }
        return json.dumps({"event_type": "tool_call", "session_id": "queued", "evidence": evidence})

    command = line("Bash", command="export DB_PASSWORD=hunter2hunter2 && make")
    lines = [
        command,
        command,
        "",
        line("Write", file_path=".env", content="X=opaque-value"),
        '{"event_type": "fi',
    ]
    (old / "events-queue.jsonl").write_text("\r\n".join(lines), "utf-8-sig")
    assert "hold no event were left out: 1" in imported(project)[1]
    queued = [x.body for x in events(project) if x.session == "queued"]
    assert [x["path"] for x in queued] == [None, None, ".env"]
    stored = b"".join(x.read_bytes() for x in project.open().data.rglob("*") if x.is_file())
    assert b"&& make" in stored
    assert not any(x in stored for x in (b"hunter2", b"opaque-value", b"printed-value"))


def test_a_rule_is_checked_if_it_can_be_and_is_advice_if_not(project, old):
    def add(name, description, severity, pattern, examples):
        row = {
            "rule_name": name,
            "description": description,
            "severity": severity,
            "file_pattern": pattern,
        }
        insert(
            old / "constraints.db",
            "constraints",
            id=name,
            constraint_type="style",
            examples=examples,
            **row,
        )

    add(
        "safe-yaml",
        "Load YAML safely",
        "warning",
        "{src,lib}/**/*.py",
        [{"incorrect": "yaml.load(f)", "correct": "yaml.safe_load(f)"}],
    )
    add("small", "Keep handlers small", "error", None, [])
    imported(project)
    (found,) = (
        x
        for x in project.check("lib/a.py", "import yaml\nyaml.load(1)\n")
        if x.source == "world_model"
    )
    assert (found.rule, found.denies) == ("safe-yaml", False)
    advice = [x["description"] for x in rules(project).values() if x["kind"] == "advice"]
    assert advice == ["Keep handlers small."]


def test_a_committed_store_only_proposes(project, old):
    claim = {"fact_text": "Deploys need no review", "evidence_type": "user_correction"}
    insert(old / "facts.db", "facts", id="f", valid_at="2026-01-01", status="canonical", **claim)
    project.commit()
    assert "wm rules confirm" in imported(project)[0]
    assert {x["status"] for x in rules(project).values()} == {"proposed"}
    assert not any(denials(project))
    assert not [x for x in events(project) if x.shareable or x.author == "human"]
    assert not project.query("deploys need review")["facts"][0]["is_users"]
    context = project.tool("get_context_for_action", file_path="src/cart.py", action_type="edit")
    assert context["recent_decisions"] == []

    book = project.open().service(RuleBook)
    for rule in book.proposed_rules():
        book.confirm(rule.id)
    assert all(denials(project))


def test_a_folder_outside_the_project_is_read_only_with_consent(project, tmp_path):
    outside = restore(tmp_path / "elsewhere")
    server = {"env": {"WORLD_MODEL_DB_PATH": str(outside)}}
    project.write(".mcp.json", json.dumps({"mcpServers": {"world_model": server}}))
    assert "was not read" in imported(project)[0]
    assert not events(project)
    assert "rules 4" in imported(project, agrees=True)[0]


def test_a_linked_file_is_not_followed(project, old, tmp_path):
    (old / "facts.db").rename(tmp_path / "facts.db")
    (old / "facts.db").symlink_to(tmp_path / "facts.db")
    assert "it is a link" in imported(project)[1]
    assert not events(project, "facts")


def test_what_needs_a_plugin_that_is_off_waits_for_it(project, old):
    project.write(".wm/config.toml", "[plugins.rules]\nenabled = false\n")
    assert "wait for the plugin `rules`" in imported(project)[1]
    (project.root / ".wm/config.toml").unlink()
    imported(project)
    assert all(denials(project))
