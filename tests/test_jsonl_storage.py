"""What a journal in a text file must survive, beyond the suite for every storage."""

import pytest

import in_process
import wm
from wm_plugins.storage.jsonl.storage import JsonlStorage

project = in_process.project

NOTES = wm.Stream("notes")


def note(text, subject="a"):
    return NOTES.event("noted", subject, {"text": text}, author="human")


def texts(journal):
    return [event.body.get("text") for event in journal.read()]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "journal.jsonl"


@pytest.fixture
def journal(file):
    return wm.Journal(JsonlStorage(file, file.parent))


def test_an_append_that_is_torn_anywhere_is_absent_and_harms_no_other(journal, file):
    journal.append(note("one"))
    before = file.read_bytes()
    journal.append(note("twö"), note("three"))
    whole = file.read_bytes()
    for size in range(len(before) + 1, len(whole) - 1, 37):
        file.write_bytes(whole[:size])
        journal.append(note("next"))
        assert texts(journal) == ["one", "next"] and journal.storage.count() == 2
        assert file.read_bytes().startswith(whole[:size])


def test_erasing_reaches_torn_lines_and_spares_other_programs(journal, file):
    journal.append(note("erased-words", "b"), note("kept"))
    journal.append(note("erased-words", "b"))
    foreign = b'{"v": 1, "subject": "b"}\r\n\xff\n'
    file.write_bytes(file.read_bytes()[:-9] + b"\n" + foreign)
    journal.erase("b", author="human")
    assert texts(journal) == ["kept", None]
    assert b"erased-words" not in file.read_bytes() and foreign in file.read_bytes()


@pytest.mark.parametrize("damage", [b"", b"rubbish" * 1000], ids=["emptied", "overwritten"])
def test_the_index_is_only_a_cache(journal, file, damage):
    journal.append(note("erased", "b"), note("one"))
    journal.erase("b", author="human")
    before = journal.storage.identity(), list(journal.read())
    for use in (journal.storage.count, journal.append):
        journal.storage.close()
        file.with_name("journal-index.db").write_bytes(damage)
        use()
        assert (journal.storage.identity(), list(journal.read())) == before


def test_a_line_from_a_newer_wm_is_refused(journal, file):
    file.write_text('{"wm": 2}\n')
    with pytest.raises(wm.WmError, match="newer wm"):
        journal.append(note("one"))
    assert file.read_text() == '{"wm": 2}\n'


def test_a_project_can_keep_its_journal_there(project):
    wm.write_text(wm.user_folder() / "config.toml", 'storage = "jsonl"\n')
    project.correct("a.py", "print('a')", "log.info('a')", "we never print")
    assert project.check("b.py", "print('b')")
    opened = project.open()
    with (opened.data / "journal.jsonl").open("a") as file:
        file.write('{"wm": 1, "ev')
    assert "incomplete" in project.run("status").stderr
    diagnoses = opened.plugins.collect(wm.hookspecs.wm_doctor, project=opened)
    assert any("1 unreadable" in x.detail for x in diagnoses)
    assert not (opened.data / "journal.db").exists()
