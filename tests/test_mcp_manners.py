"""How the server treats any tool, and any client."""

import json
import os
import subprocess
import sys
import threading

import anyio
import pytest
from mcp import Client

import wm
from wm.reading_ahead import read_ahead
from wm.server import Server, upkeep

pytestmark = pytest.mark.anyio

SHOP = '''
import time
from typing import Annotated, Literal
import wm

@wm.hookimpl
def wm_tools():
    print("noise")
    yield wm.Tool(order, read_only=True, instruction="Call order first.")
    yield from map(wm.Tool, (misbehave, flood, work, wait))

def order(project, title: Annotated[str, "What."], size: Literal["s", "l"] | None = None, limit: int = 0):
    """Order a thing."""
    print("noise", end="")
    return {"title": title, "size": size, "limit": limit}

def misbehave(project, how: str):
    if how == "exit":
        raise SystemExit(1)
    return {"list": [1], "object": {"a": object()}}[how]

def flood(project):
    return {"total": 50_000, "rows": [{"n": n} for n in range(50_000)]}

def work(project):
    for done in (5, 10, 1, 2):
        wm.current_operation().progress(done, 10)
        time.sleep(0.15)
    return "done"

def wait(project):
    while wm.current_operation().time_left() > 0:
        time.sleep(0.01)
    (project.root / "stopped").touch()
'''


def client_of(project, *only):
    opened = wm.Project.open(project.root)
    return Client(Server(lambda: opened, only))


@pytest.fixture
async def shop(project, install):
    install("shop", SHOP)
    async with client_of(project, "shop") as client:
        yield client


async def test_the_whole_tool_list_is_small_and_says_what_each_tool_does(project):
    async with client_of(project) as client:
        listed = await client.list_tools()
        assert "query_fact" in client.instructions and "record_correction" in client.instructions
    assert len(listed.model_dump_json(by_alias=True, exclude_none=True).encode()) < 20_000
    for tool in listed.tools:
        assert 20 < len(tool.description) < 300, tool.name
        for name, schema in tool.input_schema.get("properties", {}).items():
            assert schema.keys() & {"type", "anyOf", "enum", "$ref"}, (tool.name, name)
        assert tool.annotations.read_only_hint or tool.annotations.destructive_hint is not None


async def test_a_schema_is_lean_and_null_stands_for_the_default(shop):
    assert (await shop.list_tools()).tools[0].input_schema == {
        "type": "object",
        "required": ["title"],
        "properties": {
            "title": {"type": "string", "description": "What."},
            "size": {"type": "string", "enum": ["s", "l"]},
            "limit": {"type": "integer", "default": 0},
        },
    }
    result = await shop.call_tool("order", {"title": "a", "size": None, "limit": None})
    assert result.structured_content == {"title": "a", "size": None, "limit": 0}


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("ordr", {}, "did you mean `order`?"),
        ("order", {"titel": "a"}, "did you mean `title`?"),
        (
            "order",
            {"size": "m"},
            "title: Field required; size: Input should be 's' or 'l'. Its arguments",
        ),
        ("misbehave", {"how": "raise"}, "plugin shop failed: KeyError"),
        ("misbehave", {"how": "exit"}, "plugin shop failed: SystemExit"),
        ("misbehave", {"how": "list"}, "must return a mapping or a string"),
        ("misbehave", {"how": "object"}, "plugin shop failed: TypeError"),
    ],
)
async def test_an_error_says_what_to_do_and_the_server_goes_on(shop, tool, arguments, advice):
    result = await shop.call_tool(tool, arguments)
    assert result.is_error and advice in result.content[0].text
    assert not (await shop.call_tool("order", {"title": "a"})).is_error


async def test_a_languages_crash_is_not_laid_on_the_tool_that_met_it(project, install):
    install(
        "lang",
        """
        import wm

        class Broken(wm.Resolver):
            def __init__(self, *arguments): 1 / 0

        @wm.hookimpl
        def wm_languages():
            yield wm.Language("x", (".x",), "wm_plugins.languages.python.outliner:PythonOutliner", "wm_lang:Broken")
    """,
    )
    project.write("a.x", "def start(): ...\nstart()")
    project.open()
    async with client_of(project) as client:
        result = await client.call_tool("query_fact", {"query": "start"})
    assert "plugin lang failed: ZeroDivisionError" in result.content[0].text


async def test_a_huge_result_is_cut_and_says_so(shop):
    text = (await shop.call_tool("flood", {})).content[0].text
    answer = json.loads(text)
    assert 90_000 < len(text) < 101_000 and answer["total"] == 50_000
    assert "`rows` was cut" in answer["problems"][0]


async def test_progress_rises_through_a_calls_stages(shop):
    told = []

    async def hear(progress, total, message):
        told.append(progress)

    await shop.call_tool("work", {}, progress_callback=hear)
    assert len(told) > 1 and told == sorted(set(told)) and told[-1] == 12


async def test_a_cancelled_call_stops(shop, project):
    with anyio.move_on_after(0.3):
        await shop.call_tool("wait", {})
    with anyio.fail_after(30):
        while not (project.root / "stopped").exists():
            await anyio.sleep(0.02)


async def test_one_plugins_tools_are_served_with_no_project(project, install, tmp_path):
    install("shop", SHOP)
    nowhere = type(project)(tmp_path / "nowhere", git=False)
    async with nowhere.server("--only", "shop") as client:
        assert len((await client.list_tools()).tools) == 5
        assert client.instructions == "Call order first."
        assert (await client.call_tool("order", {"title": "a"})).structured_content["title"] == "a"
    assert list(nowhere.root.iterdir()) == []
    assert "did you mean `shop`?" in nowhere.run("serve", "--only", "shp", status=1).stderr


async def test_upkeep_waits_for_a_memory_and_its_failure_is_told(project, install, monkeypatch):
    install("shop", f"{SHOP}\n@wm.hookimpl\ndef wm_upkeep(): 1 / 0")
    monkeypatch.setattr(upkeep, "_FIRST_SECONDS", 0)
    monkeypatch.setattr(upkeep, "_EVERY_SECONDS", 0.01)
    opened, rounds = wm.Project.open(project.root), threading.Semaphore(0)

    def let_two_rounds_start():
        while rounds.acquire(blocking=False):
            pass
        assert rounds.acquire(timeout=60) and rounds.acquire(timeout=60)

    with upkeep.keeping_up(lambda: rounds.release() or opened):
        let_two_rounds_start()
        assert not opened.problems and not opened.location.has_memory
        opened.location.create_memory()
        let_two_rounds_start()
    async with Client(Server(lambda: opened, ["shop"])) as client:
        result = await client.call_tool("order", {"title": "a"})
    assert "in the background, plugin shop failed" in result.structured_content["problems"][0]


def test_a_failure_in_reading_ahead_names_its_plugin(project, install):
    install("shop", "import wm\n@wm.hookimpl\ndef wm_read_ahead(): print('noise'); 1 / 0")
    project.open().seed()
    (problem,) = read_ahead(project.root)
    assert problem.startswith("plugin shop failed")


def test_reading_ahead_ends_when_its_server_is_killed(project, install, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    waiting = f"with open({str(pipe)!r}, 'w') as out: time.sleep(30); print(1, file=out)"
    install("shop", f"import time, wm\n@wm.hookimpl\ndef wm_read_ahead():\n    {waiting}")
    project.open().seed()
    command = [sys.executable, "-m", "wm", "serve"]
    with (
        subprocess.Popen(command, cwd=project.root, stdin=subprocess.PIPE) as server,
        pipe.open() as reader,
    ):
        server.kill()
        assert reader.read() == ""  # returns once no process holds the other end
