import pytest

import in_process
import wm
from wm.kit import History
from wm.testing import Scratch

project = in_process.project

BODY = "(self, address):\n        rows = self.db.select(address.lower())\n        return rows[0]\n"
USERS = "class Users:\n    def %s" + BODY + "\n    def count(self):\n        return 0\n"


@pytest.fixture
def story(project):
    project.write("users.py", USERS % "find_by_email")
    project.write("util.py", "def shout(text):\n    return text.upper()\n\n\ndef keep(): ...\n")
    project.write("main.py", "import util\n\nprint(util.shout('a'))\n")
    project.first = project.commit("Start", "2026-01-10T12:00:00Z")
    project.write("users.py", USERS % "lookup")
    project.renaming = project.commit("Shorten the name", "2026-02-10T12:00:00Z")
    project.write("util.py", "def keep(): ...\n")
    project.write("main.py", "import util\n\nprint(util.keep('a'))\n")
    project.removal = project.commit("Stop shouting", "2026-03-10T12:00:00Z")
    project.git("mv", "users.py", "people.py")
    project.commit("Move users", "2026-04-10T12:00:00Z")
    return project


def history_of(project):
    return project.open().service(History)


def test_a_name_is_looked_up_at_a_date_a_time_or_a_commit(story):
    moments = {
        "2025-12-31": False,
        "2026-01-20": True,
        "2026-02-10T11:59:00Z": True,
        "2026-02-10T12:00:00Z": False,
        story.first[:8]: True,
        "HEAD": False,
    }
    assert {x: story.query("Users.find_by_email", as_of=x)["exists"] for x in moments} == moments
    (fact,) = story.query("lookup", as_of="2026-03-01")["facts"]
    assert fact["location"] == "users.py:2"
    assert story.query("users.py", as_of="2026-03-01")["exists"] is True
    assert story.query("os.path.join", as_of="2026-03-01")["exists"] is None
    with pytest.raises(wm.WmError, match="neither a date"):
        story.query("lookup", as_of="--all")


def test_the_past_follows_first_parents_and_bases(story):
    story.git("checkout", "-qb", "side")
    story.write("admin.py", "from people import Users\n\n\nclass Admins(Users): ...\n")
    story.commit("Add admins", "2026-05-01T12:00:00Z")
    story.git("checkout", "-q", "main")
    story.git("merge", "--no-ff", "-qm", "Merge", "side", GIT_COMMITTER_DATE="2026-06-01T12:00:00Z")
    assert story.query("Admins", as_of="2026-05-15")["exists"] is False
    assert story.query("Admins.lookup", as_of="2026-06-15")["exists"] is True
    assert story.query("Admins.drop", as_of="2026-06-15")["exists"] is False


def test_a_removed_name_says_when_where_and_what_replaced_it(story):
    answer = story.query("Users.find_by_email")
    assert answer["exists"] is False
    assert (
        f"renamed to `Users.lookup` on 2026-02-10 in commit {story.renaming[:7]}"
        in answer["answer"]
    )
    assert answer["alternatives"][0] == answer["removed"]["replaced_by"] == "Users.lookup"
    removed = story.query("shout")["removed"]
    assert (removed["commit"], removed["replaced_by"]) == (story.removal, "keep")
    assert "removed" not in story.query("whisper")


def test_reference_findings_say_so_too(story):
    code = "import util\nfrom people import Users\n\nUsers().find_by_email('a')\nutil.shout('a')\n"
    renamed, removed = story.check("new.py", code)
    assert "renamed to `Users.lookup`" in renamed.description
    assert story.removal[:7] in removed.description


def test_the_log_follows_renames_and_moves(story):
    story.open()
    log = story.report("log", "Users.lookup")
    assert [x["event"] for x in log["entries"]] == ["moved", "renamed", "added"]
    assert [(x["name"], x["path"], x["to"] and x["to"][:7]) for x in log["intervals"]] == [
        ("Users.find_by_email", "users.py", "2026-02"),
        ("Users.lookup", "users.py", "2026-04"),
        ("Users.lookup", "people.py", None),
    ]
    printed = story.run("log", "people.py").stdout
    assert "Shorten the name" in printed
    assert "Stop shouting" not in printed
    assert "existed" in story.run("query", "shout", "--as-of", "2026-02-01").stdout


def test_a_renamed_class_takes_its_members_along(story):
    story.write("people.py", (USERS % "lookup").replace("Users", "People"))
    story.commit("Call them people")
    assert story.query("Users.find_by_email")["removed"]["replaced_by"] == "People.lookup"


def test_new_and_rewritten_commits_are_picked_up(story):
    history = history_of(story)
    assert [len(history.commits()), len(history.commits("people.py"))] == [4, 3]
    story.write("util.py", "def keep():\n    return 1\n")
    story.commit("Fix keep")
    assert history.commits()[0].fixed_paths == ("util.py",)
    story.git("reset", "-q", "--hard", story.first)
    story.git("pack-refs", "--all")
    assert [x.id for x in history.commits()] == [story.first]
    assert history.fate("shout") == []


def test_older_commits_load_when_asked_for_and_read_ones_stay(story):
    story.write(".wm/config.toml", "[plugins.history]\ncommits = 1\n")
    history = history_of(story)
    assert len(history.commits()) == 1
    assert history.limits() == ["Only the last 1 commits were read."]
    assert story.query("find_by_email")["removed"]["commit"] == story.renaming
    story.commit()
    assert len(history.commits()) == 2


def test_a_shallow_clone_says_what_it_cannot_know(story, tmp_path):
    story.git("commit", "--amend", "-qm", "Fix everything")
    story.git("clone", "-q", "--depth=1", story.root.as_uri(), str(tmp_path / "shallow"))
    clone = Scratch(tmp_path / "shallow", git=False)
    answer = clone.query("shout", as_of="2026-02-01")
    assert answer["exists"] is None
    assert "shallow" in answer["answer"]
    bugs = clone.tool("get_related_bugs", file_path="people.py")
    assert bugs["bugs"] == []
    assert "shallow" in bugs["warnings"][0]
    assert "shallow" in clone.query("shout")["history_limits"][0]
    clone.git("fetch", "-q", "--unshallow")
    assert clone.query("shout")["removed"]["commit"] == story.removal


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_is_never_fetched_from(story, tmp_path, left_out):
    story.git("config", "uploadpack.allowFilter", "true")
    story.git("clone", "-q", f"--filter={left_out}", story.root.as_uri(), str(tmp_path / "part"))
    clone = Scratch(tmp_path / "part", git=False)
    objects = clone.git("count-objects", "-v")
    assert len(history_of(clone).commits()) == 4
    assert "lacks the contents" in history_of(clone).limits()[0]
    assert clone.query("shout", as_of="2026-02-01")["exists"] is None
    assert clone.git("count-objects", "-v") == objects


def test_one_missing_object_costs_only_its_own_commits(story):
    story.write("notes.txt", "large and lost")
    story.commit("Add notes")
    blob = story.git("rev-parse", "HEAD:notes.txt").strip()
    story.git("rm", "-q", "notes.txt")
    story.commit("Drop notes")
    story.commit("Nothing")
    (story.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert story.query("shout")["removed"]["commit"] == story.removal
    assert "contents of 2 commits" in history_of(story).limits()[0]


def test_git_runs_no_program_from_its_settings(story):
    story.write(".gitattributes", "*.py diff=mine\n")
    for key in ("diff.external", "diff.mine.textconv", "diff.mine.command", "gpg.program"):
        story.git("config", key, "touch ran")
    story.git("config", "log.showSignature", "true")
    assert story.query("shout")["removed"]
    assert story.query("shout", as_of="2026-02-01")["exists"]
    assert not (story.root / "ran").exists()


@pytest.mark.parametrize("git", [True, False])
def test_no_history_is_unknown(tmp_path, git):
    project = Scratch(tmp_path / "new", git=git)
    project.write("a.py", "def f(): ...\n")
    assert project.query("f", as_of="2026-01-01")["exists"] is None
    assert "no git history" in project.tool("get_related_bugs", file_path="a.py")["warnings"][0]


def test_a_damaged_cache_is_read_again(story):
    project = story.open()
    project.service(History).commits()
    for file in project.data.glob("history.db*"):
        file.unlink()
    (project.data / "history.db").write_bytes(b"not a database" * 500)
    assert len(project.service(History).commits()) == 4


def test_stored_facts_come_with_the_answer(story):
    story.tool("remember", text="Mail addresses are compared in lower case")
    answer = story.query("how are mail addresses compared", content_type="fact", context={})
    assert answer["exists"] is True
    assert answer["facts"][0]["fact_text"] == "Mail addresses are compared in lower case"
    assert story.query("mail addresses compared", as_of="2026-02-01")["facts"] == []
