import os
import pty
import subprocess

import pytest

from wm.testing import WM, Scratch


@pytest.fixture(params=[True, False], ids=["git", "no git"])
def either(request, tmp_path):
    return Scratch(tmp_path / "a project", git=request.param)


def test_ignored_files_and_dependencies_are_left_out(either):
    either.write_all(
        {
            ".gitignore": "build/\n*.gen.py\n",
            "sub/.gitignore": "!keep.gen.py\n",
            **dict.fromkeys(["a.py", "sub/keep.gen.py", "日本 語/b.tsx"], ""),
            **dict.fromkeys(["build/c.py", "d.gen.py", "node_modules/e/index.js"], ""),
        }
    )
    assert sorted(either.open().code().paths()) == ["a.py", "sub/keep.gen.py", "日本 語/b.tsx"]


def test_a_vendor_folder_is_the_projects_own_unless_a_tool_made_it(either):
    either.write_all({"web/vendor/a.js": "", "api/vendor/b/b.go": "", "api/vendor/modules.txt": ""})
    assert either.open().code().paths() == ["web/vendor/a.js"]


def test_answers_follow_the_files_without_a_seed(either):
    either.write("a.py", "def one(): ...\n")
    either.run("seed")

    def exists(name):
        return either.report("query", name)["exists"]

    either.write("a.py", "def two(): ...\n")
    assert (exists("one"), exists("two")) == (False, True)
    (either.root / "a.py").rename(either.root / "b.py")
    assert either.report("query", "two")["facts"][0]["location"] == "b.py:1"
    (either.root / "b.py").unlink()
    assert exists("two") is False


def test_only_new_content_is_parsed(project):
    project.write_all({f"m{number}.py": f"x{number} = 1\n" for number in range(5)})
    assert project.report("seed")["files_seeded"] == 5
    project.write("m0.py", "y = 1\n")
    assert project.report("seed")["files_seeded"] == 1
    project.write("m0.py", "x0 = 1\n")
    assert project.report("seed")["files_seeded"] == 0
    assert project.report("seed", "--force")["files_seeded"] == 5


def test_a_cold_index_in_parallel_shows_progress_on_a_terminal(project):
    body = "".join(f"def function_{number}(argument):\n    pass\n" for number in range(300))
    project.write_all({f"m{number}.py": f"# {number}\n{body}" for number in range(100)})
    screen, terminal = pty.openpty()
    subprocess.run([WM, "seed"], cwd=project.root, stderr=terminal, check=True)
    assert b"100/100" in os.read(screen, 65536)
    assert project.report("status")["symbols"] == 30_000


def test_what_cannot_be_read_is_listed_and_never_called_missing(either, tmp_path):
    (tmp_path / "outside.py").write_text("def outside(): ...\n")
    either.write_all(
        {
            "binary.py": b"\x7fELF\0\0",
            "huge.py": "def buried(): ...\n" + "# padding\n" * 500_000,
            "bundle.js": "function squeezed(){};" * 2000,
            "deep.py": "x = " + "f(" * 2000 + ")" * 2000 + "\n" * 100,
        }
    )
    for name, target in {
        "out.py": tmp_path / "outside.py",
        "loop.py": "loop.py",
        "here": ".",
    }.items():
        (either.root / name).symlink_to(target)
    skipped = either.report("seed")["skipped"]
    assert set(skipped) == {"binary.py", "huge.py", "bundle.js", "deep.py", "out.py", "loop.py"}
    assert [either.exists(name) for name in ("buried", "squeezed", "outside")] == [
        None,
        None,
        False,
    ]
    assert either.missing("a.py", "from huge import buried\nfrom out import anything\n") == []


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("plain", "coding: latin-1").encode("latin-1"),
    ],
    ids=["BOM", "UTF-16", "CRLF", "CR", "declared"],
)
def test_a_file_reads_the_same_however_it_was_saved(project, saved):
    project.write("a.py", saved("# plain\ndef café(size='é'):\n    pass\n"))
    (fact,) = project.query("café")["facts"]
    assert (fact["location"], fact["signature"]) == ("a.py:2", "def café(size='é')")


def test_a_query_reads_the_same_in_an_ascii_locale(project):
    project.write("a.py", "def café(): ...")
    project.run("seed")
    assert project.report("query", "café", LC_ALL="C", PYTHONUTF8="0")["exists"]


def test_an_unsaved_file_stays_one_source_however_many_others_are_read(project):
    project.write_all({f"m{number}.py": f"x = {number}" for number in range(200)})
    code = project.open().code().with_texts({"new.py": "y = 1"})
    first = code.source("new.py")
    assert all(map(code.source, code.paths())) and code.source("new.py") is first


def test_a_damaged_index_rebuilds_itself(project):
    project.write("a.py", "def hello(): ...\n")
    project.run("seed")
    for file in (project.root / ".git/wm").glob("index.db*"):
        file.write_bytes(b"rubbish" * 1000)
    assert project.report("query", "hello")["exists"]


def test_a_large_tree_that_was_walked_before_shows_each_change(project):
    project.write_all({f"m{n}.py": f"def f{n}(): ...\n" for n in range(520)})
    for file in project.root.glob("*.py"):
        os.utime(file, (0, 0))
    opened = project.open()
    assert len(opened.code().paths()) == 520
    project.write_all({"m1.py": "def changed(): ...\n", "new.py": "def changed(): ...\n"})
    (project.root / "m2.py").unlink()
    code = opened.code()
    assert {x.path for x in code.search(defines="changed")} == {"m1.py", "new.py"}
    assert "m2.py" not in code.paths()
