"""What wm keeps up to date, step by step, equals what it would make afresh."""

import shutil
import time
from contextlib import suppress
from itertools import count

import pytest
from hardship import examples, folded, tools_of
from hypothesis import given
from hypothesis import strategies as st
from local import Local

import wm

PATHS = ("a.py", "b.py", "pkg/__init__.py", "pkg/a.py", "é 日本/a.py", "a.ts", "pkg/b.ts", "a.txt")
# Some are of one size, so that only a file's times tell them apart.
TEXTS = (
    "",
    "def one(): ...\n",
    "def two(): ...\n",
    "from a import one\none()\n",
    "from pkg.a import *\ndef six(): two()\n",
    "class Box:\n    def one(self): ...\nBox().one()\n",
    "export function one() {}\n",
    "import { one } from '../a'\none()\n",
    "def two(:\n",
    b"\0binary",
)
TICK_SECONDS = 0.02
paths, texts = st.sampled_from(PATHS), st.sampled_from(TEXTS)
branches = st.sampled_from(["red", "green"])


class Checkouts:
    """A repository with a second worktree. Each public method is a step of a person's work."""

    def __init__(self, folder):
        self._main = self._here = Local(folder / "main")
        self._main.write_all({"a.py": TEXTS[1], "b.py": TEXTS[3], "pkg/a.py": TEXTS[2]})
        self._main.commit()
        self._side = folder / "side"
        self._opened = {self._main.root: self._main.open()}
        self._rebuilds = (folder / f"rebuilt{number}" for number in count())

    def write(self, path, text):
        if (self._here.root / path).is_symlink():
            self.delete(path)
        self._here.write(path, text)

    def delete(self, path):
        (self._here.root / path).unlink(missing_ok=True)

    def rename(self, path, other):
        with suppress(OSError):
            (self._here.root / path).replace(self._here.root / other)

    def link(self, path, other):
        self.delete(path)
        with suppress(OSError):
            (self._here.root / path).symlink_to(self._here.root / other)

    def ignore(self, pattern):
        self._here.write(".gitignore", pattern)

    def switch(self, branch):
        self._here.commit()
        if not self._here.git("branch", "--list", branch):
            self._here.git("branch", branch, "main")
        self._here.git("checkout", "-qf", "--ignore-other-worktrees", branch)

    def restore(self):
        self._here.git("reset", "-q", "--hard")
        self._here.git("clean", "-qfd")

    def change_worktree(self):
        if not self._side.exists():
            self._main.git("worktree", "add", "-qf", "--detach", str(self._side))
        is_main = self._here is self._main
        self._here = Local(self._side, git=False) if is_main else self._main

    def remove_worktree(self):
        self._here = self._main
        shutil.rmtree(self._side, ignore_errors=True)

    def look(self):
        """As a server that has run all along sees the code, once the files have settled."""
        time.sleep(TICK_SECONDS)
        root = self._here.root
        if root not in self._opened:
            self._opened[root] = wm.Project.open(root)
        return knowledge(self._opened[root])

    def rebuilt(self):
        location = wm.Project.open(self._here.root).location._replace(data=next(self._rebuilds))
        location.create_memory()
        return knowledge(wm.Project(location))


def knowledge(opened):
    # First without a walk of the tree, as a hook asks.
    change = wm.Change("new.py", None, "import a, pkg.a\na.one(), a.two(), pkg.a.one()\n")
    missing = [x.details["name"] for x in wm.check(opened, [change]) if x.source == "reference"]
    code, index = opened.code(), opened.index
    outlines = {path: getattr(code.source(path), "declarations", None) for path in code.paths()}
    found = {
        (field, name): index.search({field: name})
        for field in ("defines", "uses")
        for name in ("one", "two", "six", "Box")
    }
    answer = tools_of(opened)["query_fact"]("one")
    places = [(x.get("location"), x.get("callers")) for x in answer["facts"]]
    return missing, outlines, found, places, index.defined_names(), index.counts(), index.skipped()


def step(name, *arguments):
    return st.tuples(st.just(name), st.tuples(*arguments))


WORK = st.one_of(
    step("write", paths, texts),
    step("write", st.sampled_from(["a.py", "pkg/a.py"]), st.sampled_from(TEXTS[1:3])),
    step("delete", paths),
    step("rename", paths, paths),
    step("rename", *[st.sampled_from(["pkg", "é 日本", "other"])] * 2),
    step("link", paths, paths),
    step("ignore", st.sampled_from(["", "pkg/", "*.ts"])),
    step("switch", branches),
    *map(step, ("restore", "change_worktree", "remove_worktree")),
)


def test_an_updated_index_equals_a_rebuilt_one(tmp_path, monkeypatch):
    # Otherwise every file here would be too fresh for its stamp to be trusted.
    monkeypatch.setattr("wm.files._COARSEST_TIMESTAMP_NS", int(TICK_SECONDS * 1e9))
    numbers = count()

    @examples(5, 150)
    @given(st.lists(st.tuples(WORK, st.booleans()), min_size=8, max_size=14))
    def check(steps):
        checkouts = Checkouts(tmp_path / str(next(numbers)))
        for (name, arguments), is_seen in steps:
            getattr(checkouts, name)(*arguments)
            if is_seen:
                checkouts.look()
        with wm.operation() as operation:
            assert checkouts.look() == checkouts.rebuilt()
        assert operation.problems == []

    check()


class Memory:
    """Each public method is something that an agent or its user does."""

    def __init__(self, project):
        self._project, self.opened = project, project.open()
        self._tools = tools_of(self.opened)

    def correct(self, path, old, new, session):
        action = {"file_path": path, "content": f"{old}(1)"}
        self._tools["record_correction"](action, {"content": f"{new}(1)"}, "why", session)

    def remember(self, text, path, session):
        self._tools["remember"](text, [path], session_id=session)

    def decide(self, path, session):
        self._tools["record_decision"]("approval", session, file_path=path)

    def run_tests(self, passed, session):
        self._tools["record_test_outcome"]([{"name": "test_a", "passed": passed}], session)

    def edit(self, path, name, session):
        self._project.propose(path, text := f"{name}(2)\n", session)
        self._project.write(path, text)
        given = {"file_path": str(self._project.root / path), "content": text}
        self._project.hook("PostToolUse", session, tool_name="Write", tool_input=given)

    def begin_or_end(self, event, session):
        self._project.hook(event, session)

    def model(self, name):
        self._tools["add_entity"](entity_id=name, axis="Q")

    def retire(self, number):
        if rules := self._tools["get_constraints"]("app/a.py")["constraints"]:
            self._project.run("rules", "retire", rules[number % len(rules)]["id"])

    def erase(self, number):
        """As a teammate's tombstone does: the projections must follow by themselves."""
        if subjects := list(dict.fromkeys(x.subject for x in self.opened.journal.read())):
            self.opened.journal.erase(subjects[number % len(subjects)], author="human")

    def look(self):
        folded(self.opened)


files, names = st.sampled_from(["app/a.py", "app/b.py"]), st.sampled_from(["red", "tan", "sky"])
sessions = st.sampled_from(["one", "two"])
DEEDS = st.one_of(
    step("correct", files, names, names, sessions),
    step("remember", st.sampled_from(["It is in cents", "It is not in cents"]), files, sessions),
    step("decide", files, sessions),
    step("run_tests", st.booleans(), sessions),
    step("edit", files, names, sessions),
    step("begin_or_end", st.sampled_from(["SessionStart", "Stop", "SessionEnd"]), sessions),
    step("model", names),
    step("retire", st.integers(0, 9)),
    step("erase", st.integers(0, 9)),
    step("look"),
)


@pytest.mark.parametrize("storage", ["sqlite", "jsonl"])
def test_replaying_the_journal_gives_the_same_projections(tmp_path, storage):
    wm.write_text(wm.user_folder() / "config.toml", f'storage = "{storage}"\n')
    numbers = count()

    @examples(3, 50)
    @given(st.lists(DEEDS, min_size=12, max_size=20))
    def check(steps):
        project = Local(tmp_path / str(next(numbers)))
        project.write_all({"app/a.py": "", "app/b.py": ""})
        with wm.operation() as operation:
            memory = Memory(project)
            for name, arguments in steps:
                getattr(memory, name)(*arguments)
            step_by_step = folded(memory.opened)
            shutil.rmtree(memory.opened.data / "projections")
            assert folded(memory.opened) == step_by_step
        assert operation.problems == []

    check()
