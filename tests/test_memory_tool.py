"""Anthropic's memory tool, through the SDK's own `call`."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from anthropic.lib.tools import ToolError

from wm_plugins.features.memory_tool import MemoryTool

NOTES = "/memories/work/notes é.md"


@pytest.fixture
def call(project):
    tool = MemoryTool(project.root)
    tool.call({"command": "create", "path": NOTES, "file_text": "one\ntwo\n"})
    return lambda command, **arguments: tool.call({"command": command, **arguments})


def lines(view):
    return [line.split("\t", 1)[1] for line in view.split("\n")[1:]]


def test_files_are_edited_moved_and_deleted_and_outlast_the_program(call, project):
    call("str_replace", path=NOTES, old_str="two", new_str="three")
    call("insert", path=NOTES, insert_line=1, insert_text="two\n")
    call("create", path="/memories//workshop/./a", file_text="first")
    call("create", path="/memories/workshop/a", file_text="second")
    assert lines(call("view", path=NOTES, view_range=[2, -1])) == ["two", "three"]
    assert lines(call("view", path="/memories/work/")) == [NOTES]
    call("rename", old_path="/memories/work", new_path="/memories/old")
    assert lines(call("view", path="/memories/workshop/a")) == ["second"]
    call("delete", path="/memories/workshop")

    later = MemoryTool(project.root)
    assert later.to_dict()["name"] == "memory"
    (path,) = lines(later.call({"command": "view", "path": "/memories"}))
    assert path == "/memories/old/notes é.md"
    assert lines(later.call({"command": "view", "path": path})) == ["one", "two", "three"]


def test_a_mistake_is_a_tool_error_and_changes_nothing(call, project):
    outside = ("/other", "/memories2/a", "memories/a", "/memories/../a", "/memories/%2e%2e/a")
    paths = (*outside, "/memories/..\\a", "/memories/a\0", "", None, 3)
    mistakes = [
        *(("create", {"path": path, "file_text": "x"}) for path in paths),
        *(("rename", {"old_path": NOTES, "new_path": path}) for path in paths),
        *((command, {"path": path}) for command in ("view", "delete") for path in paths),
        *(("create", {"path": x, "file_text": ""}) for x in ("/memories", f"{NOTES}/a")),
        ("create", {"path": "/memories/work", "file_text": ""}),
        ("create", {"path": "/memories/a"}),
        ("create", {"path": "/memories/a", "file_text": "x" * 1_000_001}),
        *(("view", {"path": NOTES, "view_range": x}) for x in ([0, 1], [3, 4], [2, 1], [1], "1")),
        ("view", {"path": "/memories/absent"}),
        *(("str_replace", {"path": NOTES, "old_str": x, "new_str": ""}) for x in ("o", "z", "")),
        ("str_replace", {"path": "/memories/work", "old_str": "one", "new_str": ""}),
        *(("insert", {"path": NOTES, "insert_line": x, "insert_text": ""}) for x in (-1, 3, None)),
        ("rename", {"old_path": "/memories/work", "new_path": "/memories/work/in"}),
        ("rename", {"old_path": NOTES, "new_path": "/memories/work"}),
        ("delete", {"path": "/memories"}),
        ("format", {"path": NOTES}),
    ]
    for command, arguments in mistakes:
        with pytest.raises(ToolError):
            call(command, **arguments)
    assert len(list(project.open().journal.read(["memories"]))) == 1


def test_writers_at_once_lose_nothing(call):
    def add(number):
        call("insert", path=NOTES, insert_line=0, insert_text=str(number))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add, range(12)))
    assert len(set(lines(call("view", path=NOTES)))) == 14


def test_credentials_are_masked_and_clearing_leaves_no_version(call, project):
    secret = "postgres://app:hunter2hunter2@db/app"
    assert "masked" in call("create", path=NOTES, file_text=f"a distinctive phrase {secret}")
    assert "hunter2" not in call("view", path=NOTES)
    call("delete", path=NOTES)
    MemoryTool(project.root).clear_all_memory()
    files = [file for file in (project.root / ".git/wm").rglob("*") if file.is_file()]
    assert not [file for file in files if b"distinctive" in file.read_bytes()]
