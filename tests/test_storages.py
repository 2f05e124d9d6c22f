"""The postgres storage, and moving a whole journal between storages."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import wm
from postgres import PASSWORD
from sharing import call, facts, opened, remember, rules, teach
from wm.testing import Scratch, StorageConformance


@pytest.fixture(scope="module")
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def server_named(postgres, database, home, monkeypatch):
    monkeypatch.setenv("WORLD_MODEL_POSTGRES_URL", postgres.url(database))


@pytest.mark.usefixtures("server_named")
class TestPostgres(StorageConformance):
    backend = "postgres"


@pytest.fixture
def lived_in(project):
    teach(project, "eval")
    teach(project, "exec", "inferred", session="one")
    remember(project, "Deploys are on 火曜日 \U0001f600")
    opened(project).erase(remember(project, "A regretted remark"), author="human")
    return project


def whole(project):
    return [event._replace(position=0) for event in opened(project).journal.whole()]


def test_export_and_import_carry_everything_through_each_storage(lived_in, tmp_path, server_named):
    file, source = tmp_path / "memory.jsonl", lived_in
    expected = whole(lived_in), rules(lived_in), facts(lived_in)
    for storage in ("postgres", "jsonl", "sqlite"):
        count = call(source, "export", file)["events"]
        assert b"regretted" not in file.read_bytes() and not file.stat().st_mode & 0o077
        wm.write_text(wm.user_folder() / "config.toml", f'storage = "{storage}"')
        source = Scratch(tmp_path / storage)
        assert call(source, "import", file)["imported"] == count
        assert call(source, "import", file)["imported"] == 0
        assert call(source, "storage", "show")["storage"] == storage
        assert (whole(source), rules(source), facts(source)) == expected
    assert "Imported 0" in source.run("import", "-", stdin=lived_in.run("export").stdout).stdout


def test_a_damaged_export_imports_nothing_and_another_file_is_not_replaced(lived_in, tmp_path):
    file, target = tmp_path / "memory.jsonl", Scratch(tmp_path / "target")
    call(lived_in, "export", file)
    header, first, *rest = file.read_bytes().splitlines(keepends=True)
    clockless = json.dumps(json.loads(first) | {"clock": "1"}).encode() + b"\n"
    for lines in (
        [header, first, *rest[:-1]],
        [header, *rest],
        [header, first[:40] + b"\n", *rest],
        [header, clockless, *rest],
        [header, first, *rest, first],
        [b'{"wm_export": 2}\n', first, *rest],
        [b"\xff\x00\xfe\x01"],
        [b"notes\n"],
    ):
        file.write_bytes(b"".join(lines))
        with pytest.raises(wm.WmError, match="Nothing was imported"):
            call(target, "import", file)
    assert whole(target) == []
    with pytest.raises(wm.WmError, match="is no export"):
        call(lived_in, "export", file)
    assert file.read_bytes() == b"notes\n"


def test_universes_that_went_different_ways_are_not_mixed(project, tmp_path):
    def add(scratch, id):
        scratch.tool("add_entity", entity_id=id, axis="Q")

    add(project, "first")
    copy = Scratch(shutil.copytree(project.root, tmp_path / "copy"), git=False)
    add(copy, "second")
    assert call(project, "migrate", copy.root)["sources"][0]["streams"] == {"wquestions": 1}
    add(project, "ours")
    add(copy, "theirs")
    remember(copy, "The rest arrives")
    call(project, "migrate", copy.root, problems=(problems := []))
    assert "1 events of wquestions were left out" in problems[0]
    assert "theirs" not in str(whole(project)) and facts(project) == ["The rest arrives"]


def test_a_changed_setting_strands_nothing_and_a_move_leaves_no_copy(
    lived_in, postgres, database, server_named, monkeypatch
):
    before, data = whole(lived_in), lived_in.root / ".git/wm"
    wm.write_text(wm.user_folder() / "config.toml", 'storage = "jsonl"')
    with wm.operation() as operation:
        assert whole(lived_in) == before
    assert "wm storage migrate jsonl" in operation.problems[0]

    def rows():
        return postgres.execute(database, "SELECT count(*) FROM wm_events")[0][0]

    call(lived_in, "storage", "migrate", "postgres", problems=[])
    monkeypatch.delenv("WORLD_MODEL_POSTGRES_URL")
    assert whole(lived_in) == before and not list(data.glob("journal*"))
    assert [x.denies for x in lived_in.check("a.py", "eval('1')\n")] == [True]
    assert not [x for x in data.rglob("*") if x.is_file() and PASSWORD.encode() in x.read_bytes()]
    with_it = rows()
    call(lived_in, "storage", "migrate", "sqlite")
    assert whole(lived_in) == before and rows() == with_it - len(before)


def test_a_write_during_a_move_is_in_the_new_storage(lived_in, monkeypatch):
    journal = lived_in.open().journal
    append = journal.storage.append

    def append_too_late(events, expect):
        call(lived_in, "storage", "migrate", "jsonl")
        append(events, expect)

    monkeypatch.setattr(journal.storage, "append", append_too_late)
    journal.append(wm.Stream("notes").event("noted", "late", {}, author="human"))
    assert [x.subject for x in lived_in.open().journal.read(["notes"])] == ["late"]


def test_a_garbled_row_in_sqlite_is_reported_as_damage(lived_in):
    with closing(sqlite3.connect(lived_in.root / ".git/wm/journal.db")) as db, db:
        db.execute("UPDATE events SET body = '{garbled' WHERE stream = 'rules'")
        ((subject,),) = db.execute("SELECT subject FROM events WHERE stream = 'rules'")
    journal = opened(lived_in).journal
    for read in (lambda: list(journal.read()), lambda: journal.about(subject)):
        with pytest.raises(wm.Damaged, match="wm recover"):
            read()
