"""Memory across the projects on one machine."""

import shutil

import pytest

import wm
from sharing import call, facts, remember, retire, rules, teach
from wm.testing import Scratch


@pytest.fixture
def make(tmp_path):
    def registered(name, files=None, **options):
        project = Scratch(tmp_path / name, **options)
        project.write_all(files or {})
        call(project, "register")
        return project

    return registered


def listed(project):
    return {x["name"]: x for x in call(project, "projects")}


def test_a_search_reaches_the_code_rules_and_facts_of_registered_projects(make, project):
    assert "wm register" in project.tool("search_global", query="invoice")["message"]
    shop = make("shop", {"invoices.py": "class Invoice:\n    def send_invoice(self, to): ...\n"})
    make("site é", {"a.ts": "export function invoice(id: number) {}\n"}, git=False)
    project.write("private.py", "def invoice(): ...\n")
    teach(shop, "raw_invoice")
    remember(shop, "Invoices are numbered by year")

    def search(query, **more):
        found = project.tool("search_global", query=query, **more)
        assert (found["query"], found["count"]) == (query, len(found["results"]))
        return [(x["project"], x["entity_type"], x["file_path"]) for x in found["results"]]

    assert search("invoice") == [
        ("shop", "class", "invoices.py"),
        ("site é", "function", "a.ts"),
        ("shop", "file", "invoices.py"),
        ("shop", "method", "invoices.py"),
        ("shop", "constraint", None),
        ("shop", "fact", None),
    ]
    assert search("invoice", limit=2) == search("invoice")[:2]
    assert search("Invoice.send")[0] == ("shop", "method", "invoices.py")
    assert search("Other.send") == search('" OR * %') == []
    shop.write("late.py", "def written_since(day): ...\n")
    (late,) = call(project, "search-global", "written", "since")["results"]
    assert (late["name"], late["line"]) == ("written_since", 1) and "day" in late["signature"]
    with pytest.raises(wm.WmError, match="Give a name"):
        project.tool("search_global", query=" ")


def test_a_moved_project_is_followed_and_a_lost_one_breaks_nothing(make, tmp_path):
    files = {"a.py": "def shared(): ...\n"}
    home, moving, doomed, damaged = (make(x, files) for x in ("a/app", "b/app", "doomed", "bad"))
    teach(moving, "eval")
    before = listed(home)
    assert before.keys() == {"app", "b/app", "doomed", "bad"}
    assert len({x["project_id"] for x in before.values()}) == 4

    moved = Scratch(moving.root.rename(tmp_path / "elsewhere"), git=False)
    shutil.rmtree(doomed.root)
    Scratch(doomed.root).open()  # another project in its place was never registered
    for file in (damaged.root / ".git/wm").glob("journal.db*"):
        file.unlink()
    (damaged.root / ".git/wm/journal.db").write_bytes(b"damaged" * 1000)
    assert listed(home)["b/app"]["status"] == "missing"
    moved.open()
    after = listed(home)
    assert after["b/app"]["project_id"] == before["b/app"]["project_id"]
    assert (after["b/app"]["path"], after["doomed"]["status"]) == (str(moved.root), "missing")
    assert rules(moved) == ["no-eval"]

    found = call(home, "search-global", "shared")
    assert [x["project"] for x in found["results"]] == ["app", "b/app"]
    assert [x["project"] for x in found["skipped"]] == ["bad", "doomed"]
    call(home, "unregister", "doomed")
    call(moved, "register", "--name", "renamed")
    assert listed(home).keys() == {"app", "renamed", "bad"}
    with pytest.raises(wm.WmError, match="Another project"):
        call(home, "register", "--name", "renamed")


def test_a_promoted_rule_is_enforced_unless_that_project_decided_otherwise(make):
    source, fresh, refusing, gone = map(make, ("source", "fresh", "refusing", "gone"))
    id = teach(source, "eval")
    retire(refusing, teach(refusing, "eval"))
    shutil.rmtree(gone.root)

    done = source.tool("promote_constraint", constraint_id=id)
    statuses = {x["project"]: x["status"] for x in done["results"]}
    assert statuses == {"fresh": "success", "refusing": "skipped", "gone": "error"}
    assert [done[f"{x}_count"] for x in ("promoted", "skipped", "error")] == [1, 1, 1]
    assert [x.denies for x in fresh.check("a.py", "eval('1')\n")] == [True]
    assert rules(refusing) == []
    again = source.tool("promote_constraint", constraint_id=id, target_projects=["fresh", "typo"])
    assert [x["status"] for x in again["results"]] == ["skipped", "error"]

    guess = teach(source, "exec", "inferred")
    for constraint_id, refusal in ((guess, "wm rules confirm"), ("nothing", "No rule")):
        with pytest.raises(wm.WmError, match=refusal):
            source.tool("promote_constraint", constraint_id=constraint_id)
    assert rules(fresh) == ["no-eval"]


def test_clones_and_copies_are_merged_and_other_projects_are_not(tmp_path):
    def with_origin(folder, url):
        project = Scratch(tmp_path / folder)
        project.git("config", "remote.origin.url", url)
        call(project, "register", "--name", folder)
        remember(project, f"Known in {folder}")
        return project

    one = with_origin("one", "git@git.example.invalid:Team/app.git")
    two = with_origin("two", "https://me:token@git.example.invalid/team/app")
    with_origin("fork", "https://git.example.invalid/someone/app")
    shutil.copytree(one.root, tmp_path / "offshoot")
    with_origin("offshoot", "https://git.example.invalid/team/other")
    teach(two, "eval")
    ids = {name: x["project_id"] for name, x in listed(one).items()}
    assert ids["one"] == ids["two"] != ids["fork"]

    (source,) = call(one, "migrate", "--dry-run")["sources"]
    assert source["streams"] == {"facts": 1, "rules": 1} and rules(one) == []
    assert len(call(one, "migrate")["rules"]) == 1
    assert (rules(one), facts(one)) == (["no-eval"], ["Known in one", "Known in two"])
    assert facts(two) == ["Known in two"]
    assert call(one, "migrate")["sources"][0]["events"] == 0
    call(one, "migrate", str(tmp_path / "fork"))
    assert "Known in fork" in facts(one)
    with pytest.raises(wm.WmError, match="already"):
        call(one, "migrate", str(one.root))


def test_without_an_origin_local_clones_copies_and_worktrees_are_recognised(project, tmp_path):
    project.commit()
    remember(project, "From the first")
    project.git("clone", "-q", ".", str(tmp_path / "clone"))
    project.git("worktree", "add", "-q", str(tmp_path / "tree"))
    shutil.copytree(project.root, tmp_path / "copy")
    for name in ("clone", "copy", "tree"):
        other = Scratch(tmp_path / name, git=False)
        call(other, "register")
        remember(other, f"From the {name}")
    assert listed(project).keys() == {"clone", "copy", project.root.name}
    assert len(project.report("migrate")["sources"]) == 2
    assert len(facts(project)) == 4
