"""What comes from another journal, or from world-model-mcp, is held to the same promises."""

import json
import sqlite3
from contextlib import closing, suppress
from itertools import count

import pytest
from hardship import amount, folded, tools_of
from local import Local
from mangling import ODD_VALUES, TESTS, WAYS, mangled, survive, warped

import wm


@pytest.fixture
def export(guarded, opened):
    """Of a journal with rules, a fact, a fix, a decision, a test run and a session."""
    tools = tools_of(opened)
    tools["remember"]("The café is closed", ["app/a.py"])
    tools["record_decision"]("approval", "one", file_path="app/a.py")
    tools["record_test_outcome"]([{"name": "test_a", "passed": False}], "one")
    guarded.write("app/a.py", "def f():\n    return 1\n\n\ndef g():\n    return max(2, f())\n")
    guarded.run("fixes", "record", "It was too small", "app/a.py")
    guarded.hook("SessionStart")
    guarded.propose("app/b.py", "print(1)\n")
    return guarded.run("export").stdout


def test_a_spoilt_export_is_refused_or_leaves_a_memory_that_works(export, chance, tmp_path):
    header, *events, end = export.splitlines()
    folders = (tmp_path / str(number) for number in count())

    def spoilt():
        if chance.random() < 0.15:
            return mangled(export, chance)
        records = map(json.loads, events)
        bodies = ({**x, "body": warped(x["body"], chance)} for x in records)
        sound = (x if isinstance(x["body"], dict) else {**x, "body": {}} for x in bodies)
        return "\n".join([header, *map(json.dumps, sound), end])

    def read(text):
        project = Local(next(folders), git=False)
        project.write_all({"export": text.encode(errors="replace"), "app/a.py": "def g(): ..."})
        if project.run("import", "export", status=None).returncode == 0:
            for command in ("status", "rules list", "facts", "decisions", "context app/a.py"):
                project.run(*command.split(), status=None)
            project.hook("SessionStart")
            project.propose("app/a.py", "def g():\n    print(2)\n")

    survive(read, (spoilt() for _ in range(amount(3, 100))))


def test_one_malformed_rule_from_elsewhere_stops_no_other(guarded, opened):
    [learned] = opened.journal.read(["rules"])
    faults = (
        {"severity": "fatal"},
        {"scope": [""]},
        {"match": {"names": [1]}},
        {"description": []},
    )
    for number, fault in enumerate(faults):
        id = f"odd{number}"
        opened.journal.append(learned._replace(id=id, subject=id, body={**learned.body, **fault}))
    answer = guarded.propose("app/b.py", "print(1)\n")
    assert answer["permissionDecision"] == "deny"
    assert answer["systemMessage"].count("was skipped") == len(faults)


def test_an_export_reads_the_same_however_it_was_saved(export, opened, tmp_path):
    for name, save in WAYS.items():
        project = Local(tmp_path / name, git=False)
        project.write("export", save(export))
        project.run("import", "export")
        assert project.run("export").stdout == export, name


def test_an_export_fills_the_gaps_of_a_recovered_journal(guarded, export, opened):
    events = {x.id for x in opened.journal.read()}
    with closing(sqlite3.connect(opened.data / "journal.db")) as db:
        db.executescript("""
            UPDATE events SET body = 'rubbish' WHERE type = 'rule.learned';
            PRAGMA wal_checkpoint(TRUNCATE);
        """)
    assert "wm recover" in guarded.run("export", status=1).stderr
    assert guarded.report("recover")["lost"] == 1
    guarded.write("export", export)
    guarded.run("import", "export")
    assert {x.id for x in opened.journal.read()} == events and folded(opened)
    assert guarded.propose("app/c.py", "print(3)\n")["permissionDecision"] == "deny"


def test_the_predecessors_store_may_hold_anything(chance, tmp_path):
    dumps = sorted(TESTS.glob("switching/cases/world-model/*.sql"))
    folders = (tmp_path / str(number) for number in count())

    def spoil(value):
        try:
            value = json.dumps(warped(json.loads(value), chance))
        except (TypeError, ValueError):
            value = (
                mangled(str(value), chance) if chance.random() < 0.5 else chance.choice(ODD_VALUES)
            )
        return (
            value if value in (None, 0, -1, 1e308) else str(value).encode(errors="replace").decode()
        )

    def stores():
        project = Local(next(folders))
        (folder := project.root / ".claude/world-model").mkdir(parents=True)
        for dump in dumps:
            with closing(sqlite3.connect(folder / f"{dump.stem}.db")) as db, db:
                db.executescript(f"PRAGMA synchronous = OFF; {dump.read_text('utf-8')}")
                db.create_function("spoil", 1, spoil)
                tables = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
                for (table,) in db.execute(tables).fetchall():
                    column = chance.choice(db.execute(f"PRAGMA table_info({table})").fetchall())[1]
                    with suppress(sqlite3.IntegrityError):  # a rowid takes only numbers
                        db.execute(f"UPDATE OR IGNORE {table} SET {column} = spoil({column})")
        return project

    def read(project):
        opened = project.open()
        opened.plugins.collect(wm.hookspecs.wm_setup, project=opened, confirm=lambda _: False)
        assert opened.journal.storage.count()

    survive(read, (stores() for _ in range(amount(3, 100))))
