"""Writers that are killed, or whose disk is full, lose nothing that they acknowledged."""

import json
import os
import random
import re
import resource
import signal
import sqlite3
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest
from hardship import SEED, UNEXPECTED, amount, apart, folded, start, status_of, tools_of
from local import Local

import wm
import wm_hook
from wm.testing import WM, Scratch

NOTES = wm.Stream("notes")
PARTS = 3


def correction(name):
    return {
        "claude_action": {"file_path": "app/a.py", "content": f"{name}(1)"},
        "user_correction": {"content": f"new_{name}(1)"},
    }


def landed_edit(root, name):
    (file := root / f"{name}.py").write_text("x = 1\n")
    given = {"file_path": str(file), "content": "x = 1\n"}
    return {"tool_name": "Write", "tool_use_id": name, "tool_input": given}


def append_parts(opened, name):
    padding = "x" * 3000  # so that one action spans several pages
    opened.journal.append(
        *(NOTES.event("part", name, {"padding": padding}, author="agent") for _ in range(PARTS))
    )


def names_stored(opened):
    """How often each write is there. Fails on one that is there in part."""
    events = list(opened.journal.read())
    of = lambda type: [x for x in events if x.type == type]  # noqa: E731
    parts = Counter(x.subject for x in of("part"))
    assert set(parts.values()) <= {PARTS}
    assert {x.cause["event"] for x in of("rule.learned")} == {x.id for x in of("correction.made")}
    corrected = [re.search(r"(\w+)\(", str(x.body))[1] for x in of("correction.made")]
    return Counter([*parts, *corrected, *(x.cause["tool_use"] for x in of("file.edited"))])


def assert_whole(project, acknowledged):
    with wm.operation() as operation:
        opened = project.open()
        stored = names_stored(opened)
        assert set(stored.values()) == {1} and set(acknowledged) <= set(stored)
        tables = folded(opened)
        opened.refold()
        assert folded(opened) == tables
    assert [x for x in operation.problems if "incomplete and was skipped" not in x] == []
    for file in opened.data.rglob("*.db"):
        with closing(sqlite3.connect(file, timeout=0)) as db:
            db.execute("BEGIN IMMEDIATE")
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], file


def write_for_ever(root, prefix, receipts):
    opened = wm.Project.open(root)
    tools = tools_of(opened)
    for number in count():
        name = f"{prefix}_{number}"
        if number % 4 == 3:
            tools["record_correction"](**correction(name))
        else:
            append_parts(opened, name)
        with open(receipts, "a") as file:
            file.write(f"{name}\n")
        if number % 8 == 1:
            (root / f"{prefix}.py").write_text(f"def {name}(): ...\n")
            opened.index.refresh()
        time.sleep(
            0.002
        )  # SQLite's lock is not fair, and a writer that never pauses starves others


class Writers:
    """Each method lives one life, which ends with `kill -9`, and gives what it had acknowledged."""

    def __init__(self, project, folder):
        self._project, self._folder = project, folder
        self.groups = []

    def library(self, prefix, chance):
        (receipts := self._folder / prefix).touch()
        child, pipe = start(write_for_ever, self._project.root, prefix, receipts)
        is_early = chance.random() < 0.2  # while it starts
        while not (is_early or receipts.stat().st_size or pipe.poll(0.01)):
            pass
        time.sleep(chance.uniform(0, 0.25))
        child.kill()
        assert status_of(child) == -signal.SIGKILL, pipe.recv()
        return receipts.read_text().split("\n")[:-1]

    def hook(self, prefix, chance):
        acknowledged, patience = [], None
        while True:
            name = f"{prefix}_{os.urandom(4).hex()}"
            edit = landed_edit(self._project.root, name)
            payload = {"hook_event_name": "PostToolUse", "session_id": name, **edit}
            started = time.monotonic()
            with self._started(self._project.hook_command()) as hook:
                try:
                    answer, _ = hook.communicate(json.dumps(payload), patience)
                except subprocess.TimeoutExpired:
                    hook.kill()
                    answer = "systemMessage"
            if hook.returncode == -signal.SIGKILL:
                return acknowledged
            assert hook.returncode == 0 and not UNEXPECTED.search(answer), answer
            if "systemMessage" not in answer:  # or the user was told that it ran out of time
                acknowledged.append(name)
            patience = chance.uniform(0.3, 1) * (time.monotonic() - started)

    def server(self, prefix, chance):
        acknowledged = []
        with suppress(BrokenPipeError), self.serving() as (server, ask):
            for number in count():
                call = {"name": "record_correction", "arguments": correction(f"{prefix}_{number}")}
                if not (result := ask("tools/call", call)):
                    break
                assert not result.get("isError"), result
                acknowledged.append(f"{prefix}_{number}")
                if number == 0:
                    threading.Timer(chance.uniform(0, 0.5), server.kill).start()
        assert server.wait() == -signal.SIGKILL
        return acknowledged

    @contextmanager
    def serving(self):
        def ask(method, parameters):
            request = {"jsonrpc": "2.0", "id": next(ids), "method": method, "params": parameters}
            print(json.dumps(request), file=server.stdin, flush=True)
            line = server.stdout.readline()
            return json.loads(line)["result"] if line.endswith("\n") else None

        ids = count()
        with self._started([WM, "serve"]) as server:
            client = {"name": "test", "version": "1"}
            hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
            ask("initialize", hello)
            print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin)
            yield server, ask

    def _started(self, command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        process = subprocess.Popen(command, cwd=self._project.root, process_group=0, **pipes)
        self.groups.append(process.pid)
        return process


def wait_for_the_end_of(groups):
    for _ in range(600):
        listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat=,args="], text=True)
        rows = [line.split(None, 2) for line in listing.splitlines()]
        if not (left := [x for x in rows if int(x[0]) in groups and x[1][0] != "Z"]):
            return
        time.sleep(0.1)
    pytest.fail(f"still running: {left}")


@pytest.mark.parametrize("storage", amount(["sqlite"], ["sqlite", "jsonl"]))
def test_killed_writers_lose_nothing_and_leave_nothing(tmp_path, storage, record_property):
    wm.write_text(wm.user_folder() / "config.toml", f'storage = "{storage}"\n')
    project = Scratch(tmp_path / "my project é")
    project.run("setup")
    writers = Writers(project, tmp_path)
    lives = amount(
        [(writers.library, 4)] * 2 + [(writers.hook, 3), (writers.server, 1)],
        [(writers.library, 14)] * 6 + [(writers.hook, 14)] * 6 + [(writers.server, 8)] * 4,
    )

    def live(number):
        (write, times), chance = lives[number], random.Random(f"{SEED} {number}")
        return [name for life in range(times) for name in write(f"w{number}_{life}", chance)]

    with ThreadPoolExecutor(len(lives)) as pool:
        acknowledged = [name for names in pool.map(live, range(len(lives))) for name in names]
    record_property("acknowledged", len(acknowledged))
    with writers.serving():  # the next server clears away the sockets of dead ones
        pass
    wait_for_the_end_of(writers.groups)
    prefix = wm_hook.socket_prefix(str(project.root))
    assert not list(Path(wm_hook.runtime_folder()).glob(f"{prefix}*"))
    assert_whole(project, acknowledged)
    index = project.open().index
    names = index.defined_names()
    index.refresh(force=True)
    assert index.defined_names() == names


def test_a_server_ends_when_its_client_is_killed(project):
    project.open()
    client = subprocess.Popen(["sleep", "600"], stdout=subprocess.PIPE)
    server = subprocess.Popen([WM, "serve"], cwd=project.root, stdin=client.stdout, process_group=0)
    client.stdout.close()
    sockets = f"{wm_hook.socket_prefix(str(project.root))}*"
    while not list(Path(wm_hook.runtime_folder()).glob(sockets)):
        assert server.poll() is None
        time.sleep(0.05)
    client.kill()
    client.wait()
    wait_for_the_end_of([server.pid])
    assert server.wait() == 0 and not list(Path(wm_hook.runtime_folder()).glob(sockets))


@pytest.fixture
def small_disk(tmp_path):
    """A small file system where this user may mount one, and else a plain folder."""
    (folder := tmp_path / "disk").mkdir()
    subprocess.run(
        ["mount", "-t", "tmpfs", "-o", amount("size=8m", "size=96m"), "tmpfs", folder],
        capture_output=True,
    )
    yield folder
    if folder.is_mount():
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def only_room_for(size, disk):
    ballast, unlimited = disk / "ballast", resource.getrlimit(resource.RLIMIT_FSIZE)
    if disk.is_mount():
        status = os.statvfs(disk)
        ballast.write_bytes(bytes(max(status.f_bavail * status.f_frsize - size, 0)))
    else:
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, unlimited[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
        ballast.unlink(missing_ok=True)


def write_on_a_full_disk(disk, root, sizes):
    project, acknowledged, complaints = Local(root, git=False), [], []
    for size in sizes:
        names = [f"{kind}_{size}" for kind in ("parts", "rule", "edit")]
        edit = landed_edit(root, names[2])
        with only_room_for(size, disk):
            opened = wm.Project.open(root)
            for name, write in (
                (names[0], lambda name, opened=opened: append_parts(opened, name)),
                (
                    names[1],
                    lambda name, x=opened: tools_of(x)["record_correction"](**correction(name)),
                ),
            ):
                try:
                    write(name)
                    acknowledged.append(name)
                except wm.WmError as error:
                    complaints.append(str(error))
            if notice := project.hook("PostToolUse", names[2], **edit).get("systemMessage"):
                complaints.append(notice)
            else:
                acknowledged.append(names[2])
            answer = project.propose("app/b.py", "print(1)\n", f"proposal_{size}")
            assert answer.get("permissionDecision") == "deny" or answer["systemMessage"]
            for command in (
                ["seed"],
                ["rules", "share"],
                ["plugins", "enable", "spa", "--shared"],
            ):
                complaints.append(project.run(*command, status=None).stderr)
    return acknowledged, [x for x in complaints if x]


@pytest.mark.parametrize("storage", ["sqlite", "jsonl"])
def test_a_full_disk_is_named_and_costs_only_what_was_refused(small_disk, storage):
    wm.write_text(wm.user_folder() / "config.toml", f'storage = "{storage}"\n')
    project = Local(small_disk / "project")
    project.write(".wm/config.toml", settings := "# ours\n")
    apart(project.correct, "app/sync.py", "print('done')", "logger.info('done')")
    sizes = amount([0, 40_000, 150_000, 2_000_000], [*range(0, 600_000, 12_288), 2_000_000])
    acknowledged, complaints = apart(write_on_a_full_disk, small_disk, project.root, sizes)
    assert "parts_0" not in acknowledged and "parts_2000000" in acknowledged
    causes = ("disk is full", "No space left", "File too large")
    assert complaints and [x for x in complaints if not any(cause in x for cause in causes)] == []
    assert (project.root / ".wm/config.toml").read_text().startswith(settings)
    assert project.propose("app/b.py", "print(1)\n")["permissionDecision"] == "deny"
    append_parts(project.open(), "afterwards")
    assert_whole(project, [*acknowledged, "afterwards"])
