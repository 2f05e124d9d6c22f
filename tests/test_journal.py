import multiprocessing
import shutil
import sqlite3

import pytest

import in_process
import wm
from wm_plugins.storage.sqlite import SqliteStorage

project = in_process.project

NOTES = wm.Stream("notes")


class Notes(wm.Projection):
    name, version, streams = "notes", 1, ("notes",)

    def create(self, db):
        db.table("notes").create({"subject": str, "text": str})

    def fold(self, db, event):
        db.execute("INSERT INTO notes VALUES (?, ?)", (event.subject, event.body["text"]))

    def forget(self, db, subject):
        db.execute("DELETE FROM notes WHERE subject = ?", (subject,))


def note(text, subject="a", **more):
    return NOTES.event("noted", subject, {"text": text}, author="human", **more)


def texts(project, projection=Notes):
    return [row["text"] for row in project.view(projection).rows("SELECT text FROM notes")]


def stored_bytes(project):
    return b"".join(file.read_bytes() for file in project.data.rglob("*") if file.is_file())


def test_a_journal_opens_without_a_project_and_appends_are_idempotent(tmp_path):
    journal = wm.Journal(SqliteStorage(tmp_path))
    journal.append(note("one", key="k"), note("two"))
    journal.append(note("one again", key="k"))
    events = list(journal.read())
    assert [(x.body["text"], x.clock, x.position) for x in events] == [("one", 1, 1), ("two", 2, 2)]


def test_an_append_is_all_or_nothing(tmp_path):
    journal = wm.Journal(SqliteStorage(tmp_path))
    head = journal.head("notes")
    journal.append(note("first"))
    with pytest.raises(wm.HeadMoved):
        journal.append(note("late"), expect=head)
    with pytest.raises(wm.WmError):
        journal.append(note("good"), note("bad")._replace(type=None))
    assert journal.storage.count() == 1


def mint(root):
    project = wm.Project.open(root)
    project.location.create_memory()
    for _ in range(40):
        project.view(Notes).decide(lambda: [note(str(len(texts(project))))])


def test_writers_in_many_processes_lose_nothing_and_never_decide_alike(project):
    with multiprocessing.get_context("spawn").Pool(3) as pool:
        pool.map(mint, [project.root] * 3)
    assert texts(project.open()) == [str(number) for number in range(120)]


def test_erasing_leaves_no_copy(project):
    opened = project.open()
    opened.journal.append(note("kept", "a"), note("the-erased-words", "b"))
    assert len(texts(opened)) == 2
    opened.journal.erase("b", author="human")
    assert texts(opened) == ["kept"]
    assert b"the-erased-words" not in stored_bytes(opened)


def test_a_projection_is_rebuilt_when_its_schema_changes_or_its_file_is_damaged(project):
    class Shouted(Notes):
        version = 2

        def fold(self, db, event):
            super().fold(db, event._replace(body={"text": event.body["text"].upper()}))

    opened = project.open()
    opened.journal.append(note("one"))
    assert (texts(opened), texts(opened, Shouted)) == (["one"], ["ONE"])
    for file in opened.data.glob("projections/notes.db*"):
        file.unlink()
    (opened.data / "projections/notes.db").write_bytes(b"rubbish" * 1000)
    assert texts(opened) == ["one"]


def test_a_projection_follows_a_journal_that_is_restored_from_a_backup(project, tmp_path):
    opened = project.open()
    opened.journal.append(note("one"))
    opened.journal.storage.close()
    shutil.copy(opened.data / "journal.db", tmp_path / "backup")
    opened.journal.append(note("lost"))
    assert texts(opened) == ["one", "lost"]
    opened.journal.storage.close()
    shutil.copy(tmp_path / "backup", opened.data / "journal.db")
    opened.journal.append(note("two"))
    assert texts(opened) == ["one", "two"]


def test_an_event_that_makes_no_sense_is_skipped_whole_and_reported(project):
    class Twice(Notes):
        def fold(self, db, event):
            super().fold(db, note("half"))
            super().fold(db, event)

    opened = project.open()
    odd = note("")._replace(body={"words": "from a newer wm"})
    opened.journal.append(note("one"), odd, note("two"))
    with wm.operation() as operation:
        assert texts(opened, Twice) == ["half", "one", "half", "two"]
    assert odd.id in operation.problems[0]


def test_a_projection_keeps_what_a_late_tombstone_spares(project):
    opened = project.open()
    opened.journal.append(note("old")._replace(clock=1), note("newer")._replace(clock=9))
    assert texts(opened) == ["old", "newer"]
    opened.journal.append(NOTES.event(wm.ERASED, "a", {}, author="human")._replace(clock=5))
    assert texts(opened) == ["newer"]


def test_an_emptied_journal_is_not_passed_over_in_silence(guarded):
    guarded.run("status")
    for file in (guarded.root / ".git/wm").glob("journal.db*"):
        file.write_bytes(b"")
    assert "emptied or replaced" in guarded.hook("SessionStart")["systemMessage"]


def test_a_journal_from_a_newer_wm_is_refused(project):
    project.run("seed")
    sqlite3.connect(project.root / ".git/wm/journal.db").execute("PRAGMA user_version = 99")
    assert "newer wm" in project.run("status", status=1).stderr


SECRET = "Zq8vK2mW9xLp4Tr7Yb3Nc6Hd1Fg5Js0Au"
CARRIERS = [
    "sk-ant-api03-{}",
    "ghp_{}",
    "github_pat_11A_{}",
    "xoxb-123-{}",
    "sk_live_{}",
    "export DB_PASSWORD={}",
    "AWS_SECRET_ACCESS_KEY={}",
    "aws_secret_access_key = {}",
    'api_key = "{}"',
    'const apiKey: string = "{}"',
    '{{"password": "{}"}}',
    "password: {}",
    'SECRET_KEY = (\n    "{}"\n)',
    'PASSWORD = """{}"""',
    'os.environ.get("DB_PASSWORD", "{}")',
    'process.env.JWT_SECRET || "{}"',
    'STRIPE_KEY = "{}"',
    'API_KEYS = ["first", "{}"]',
    'password: Optional[str] = "{}"',
    'password = SecretStr("{}")',
    'auth=("admin", "{}")',
    '{{pass:"{}"}}',
    "DB_PW={}",
    "the password is {}",
    "postgres://app:{}@db/app",
    "https://x.test/?access_token={}&a=1",
    "curl -H 'Authorization: Bearer {}'",
    "curl -u admin:{} https://x.test",
    "mysql -u root -p{}",
    "deploy --api-token {}",
    "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}",
]


@pytest.mark.parametrize("carrier", CARRIERS)
def test_credentials_are_masked(carrier):
    assert SECRET not in wm.mask_text(f"see {carrier.format(SECRET)} here")


@pytest.mark.parametrize(
    "code",
    [
        "token = lexer.next_token2()",
        "def login(user, password: str, token=None):",
        "password = sha256(raw)",
        'print("token:" + value + "!")',
        "DB_PASSWORD=os.getenv(name)",
        'author = "someone"',
        "    password: string",
        "secret = os.environ['SECRET']",
        "class task-runner-configuration-file",
        "https://example.test:8080/a@b",
    ],
)
def test_ordinary_code_is_not_masked(code):
    assert wm.mask_text(code) == code
