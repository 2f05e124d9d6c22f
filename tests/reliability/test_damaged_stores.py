"""Caches rebuild themselves, and the journal gives up what can be read."""

import gc
import random
import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hardship import PAGE, SEED, amount, projections, tables_in, tools_of

import wm

NOTES = wm.Stream("notes")
RELEASED = Path(__file__).with_name("cases") / "released-journal.sql"


def note(text, subject="a"):
    return NOTES.event("noted", subject, {"text": text}, author="human")


def settle(data):
    """Move each database's log into its file, as the last process to close it does."""
    gc.collect()
    for file in data.rglob("*.db"):
        with closing(sqlite3.connect(file)) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def replace(file, content):
    """Under a new inode, so that no connection of this process has its pages in memory."""
    draft = file.with_name("draft")
    draft.write_bytes(content)
    for suffix in ("-wal", "-shm"):
        Path(f"{file}{suffix}").unlink(missing_ok=True)
    draft.replace(file)


def with_page(content, number, page):
    return content[: number * PAGE] + page + content[(number + 1) * PAGE :]


def page_of(content, word):
    return content.index(word) // PAGE


@pytest.fixture
def lived_in(guarded):
    """Has a rule, 300 notes of many sizes, and an erased note."""
    opened, chance = guarded.open(), random.Random(SEED)
    sizes = [chance.choice((10, 200, 200, 4000, 9000)) for _ in range(300)]
    opened.journal.append(*(note(f"<{n}> é" + "x" * size) for n, size in enumerate(sizes)))
    opened.journal.append(note("erased-words", "b"))
    opened.journal.erase("b", author="human")
    opened.journal.append(note("the last"))
    return opened


def plain(events):
    return [event._replace(position=0) for event in events]


DAMAGES = {
    "header": (lambda x, chance: chance.randbytes(100) + x[100:], 0),
    "schema": (lambda x, chance: with_page(x, 0, bytes(PAGE)), 0),
    "a name in the schema": (lambda x, chance: x.replace(b'"blank"', b'"blink"'), 0),
    "format number": (lambda x, chance: x[:60] + bytes(4) + x[64:], 0),
    "root of the events": (lambda x, chance: with_page(x, 2, chance.randbytes(PAGE)), 0),
    "an index": (lambda x, chance: with_page(x, 5, bytes(PAGE)), 0),
    "a page of events": (lambda x, chance: with_page(x, page_of(x, b"<150>"), bytes(PAGE)), 20),
    "a byte of a body": (lambda x, chance: x.replace(b'"<150>', b"\1<150>"), 1),
    "a byte of a letter": (lambda x, chance: x.replace(b"<150> \xc3", b"<150> \xff"), 1),
    "cut short": (lambda x, chance: x[: page_of(x, b"<290>") * PAGE + 99], 30),
}


def test_what_can_be_read_of_a_journal_is_recovered_and_the_file_is_kept(guarded, lived_in):
    file, events = lived_in.data / "journal.db", plain(lived_in.journal.read())
    settle(lived_in.data)
    sound = file.read_bytes()
    assert guarded.report("recover") == {"damaged": False} and file.read_bytes() == sound
    for name, (damage, most_lost) in DAMAGES.items():
        replace(file, damaged := damage(sound, random.Random(SEED)))
        report = guarded.report("recover")
        assert Path(report["kept"]).read_bytes() == damaged, name
        recovered = plain(lived_in.journal.read())  # as a server that kept running sees it
        assert recovered == [x for x in events if x in recovered], name
        lost = len(events) - len(recovered)
        assert bool(most_lost) <= lost <= most_lost, name
        assert report["lost"] == lost or name == "cut short"
        assert b"erased-words" not in file.read_bytes()
    assert guarded.propose("app/a.py", "print(1)\n")["permissionDecision"] == "deny"
    assert "systemMessage" not in guarded.hook("SessionStart")
    warnings = lived_in.plugins.collect(wm.hookspecs.wm_doctor, project=lived_in)
    assert sum(x.name == "recovery" for x in warnings) == len(DAMAGES)


def test_a_damaged_journal_is_left_as_it_is_and_every_surface_names_the_remedy(guarded):
    file = guarded.open().data / "journal.db"
    settle(file.parent)
    replace(file, damaged := b"rubbish" + file.read_bytes()[7:])
    assert "wm recover" in guarded.propose("app/a.py", "print(1)\n")["systemMessage"]
    for command in (["status"], ["remember", "It is lost"], ["doctor", "--fix"]):
        done = guarded.run(*command, status=1)
        assert "wm recover" in done.stdout + done.stderr
    assert file.read_bytes() == damaged


def test_events_that_are_only_in_the_log_are_recovered(guarded, lived_in):
    file, events = lived_in.data / "journal.db", plain(lived_in.journal.read())
    log, content = Path(f"{file}-wal").read_bytes(), file.read_bytes()
    assert b"the last" in log and b"the last" not in content
    replace(file, b"rubbish" + content[7:])
    Path(f"{file}-wal").write_bytes(log)
    assert guarded.report("recover")["lost"] == 0
    assert plain(lived_in.journal.read()) == events


def test_random_damage_never_makes_up_an_event_or_stops_the_recovery(guarded, lived_in):
    file, events = lived_in.data / "journal.db", {x.id: x for x in plain(lived_in.journal.read())}
    settle(lived_in.data)
    sound, chance = file.read_bytes(), random.Random(SEED)
    for _ in range(amount(3, 150)):
        damaged = bytearray(b"rubbish" + sound[7:])
        for _ in range(5):
            at, size = chance.randrange(len(sound) - 600), chance.randrange(64, 600)
            damaged[at : at + size] = chance.randbytes(size)
        replace(file, damaged)
        Path(guarded.report("recover")["kept"]).unlink()
        recovered = plain(lived_in.journal.read())
        assert all(x == events[x.id] for x in recovered) and len(recovered) > len(events) - 100


def test_a_writer_that_waits_while_the_journal_is_swapped_writes_to_the_new_one(project):
    opened = project.open()
    file = opened.data / "journal.db"
    settle(opened.data)
    content = file.read_bytes()
    with closing(wm.Database(file)) as database, database.write():
        writer = threading.Thread(target=opened.journal.append, args=[note("waited")])
        writer.start()
        writer.join(0.2)
        replace(file, content)
    writer.join()
    assert [x.body["text"] for x in project.open().journal.read(["notes"])] == ["waited"]


def test_a_newer_journal_is_not_taken_for_a_damaged_one(guarded):
    file = guarded.open().data / "journal.db"
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 2")
    before = tables_in(file)
    assert "Upgrade wm" in guarded.run("recover", status=1).stderr
    assert "Upgrade wm" in guarded.propose("app/a.py", "print(1)\n")["systemMessage"]
    assert tables_in(file) == before


def answers(project):
    """Questions that reach the index, the history, the graph and several projections."""
    tools = tools_of(wm.Project.open(project.root))
    found = tools["query_fact"]("total")
    return (
        [(x.get("location"), x.get("callers")) for x in found["facts"]],
        tools["query_fact"]("totals_gone")["exists"],
        tools["get_constraints"]("app/a.py")["constraints"],
        len(tools["get_related_bugs"]("app/cart.py")["bugs"]),
        tools["simulate_change"]("app/cart.py")["blast_radius"],
        tools["get_decision_log"]()["decisions"],
    )


def test_any_damage_to_a_cache_mends_itself(guarded):
    cart = "def total(xs):\n    return sum(xs) / len(xs)\n"
    guarded.write_all(
        {"app/cart.py": cart, "app/pay.py": "from app.cart import total\ntotal([])\n"}
    )
    guarded.commit()
    guarded.write("app/cart.py", cart.replace(":\n", ":\n    if not xs:\n        return 0\n"))
    guarded.commit("Fix crash on an empty list")
    guarded.tool("remember", text="The total is in cents", about=["total"])
    expected, data, chance = answers(guarded), guarded.open().data, random.Random(SEED)
    settle(data)
    caches = {x: x.read_bytes() for x in sorted(data.rglob("*.db")) if x.name != "journal.db"}
    assert {"index.db", "history.db", "rules.db", "facts.db"} <= {x.name for x in caches}
    for number in range(amount(3, 100)):
        for file, sound in caches.items():
            page = chance.randrange(len(sound) // PAGE)
            damaged = (
                with_page(sound, page, bytes(PAGE)),
                with_page(sound, page, chance.randbytes(PAGE)),
                sound[: page * PAGE],
            )
            replace(file, damaged[number % 3])
        with suppress(wm.WmError):  # the question that meets the damage may fail
            assert answers(guarded) == expected, number
        with wm.operation() as operation:
            assert answers(guarded) == expected, number
        assert operation.problems == []


def test_the_released_journal_opens_whole(project):
    location = wm.Project.open(project.root).location
    location.create_memory()
    with closing(sqlite3.connect(location.data / "journal.db")) as db:
        db.executescript(RELEASED.read_text("utf-8"))
        stored = db.execute("SELECT id FROM events WHERE NOT blank ORDER BY position").fetchall()
    project.write("app/__init__.py", "")
    with wm.operation() as operation:
        opened = project.open()
        assert [(x.id,) for x in opened.journal.read()] == stored
        for projection in projections():
            opened.view(projection).catch_up()
    assert operation.problems == []
    status = project.report("status")
    assert (status["rules"], status["sessions"], status["findings"]) == (1, 1, 2)  # as it counted
    assert project.propose("app/a.py", "print(1)\n")["permissionDecision"] == "deny"
    assert "we never print, olé" in str(project.report("rules", "list"))
    assert project.propose("app/b.py", "import os\nos.system('ls')\n") == {}  # it was retired


def test_damage_inside_an_outline_is_named_once_and_mended(project):
    project.write("a.py", "def total(): ...\n")
    with closing(sqlite3.connect(project.open().data / "index.db")) as db, db:
        db.execute("UPDATE outlines SET declarations = zeroblob(50)")
    assert "index was damaged" in project.run("query", "total", status=1).stderr
    assert project.report("query", "total")["exists"]
