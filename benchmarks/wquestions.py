"""Times wm beside wquestions-mcp, both over stdio, on copies of one log.

uv venv PEER && uv pip install -p PEER wquestions-mcp==0.2.0 'mcp<2'
python benchmarks/wquestions.py PEER [--cpu] [SITUATIONS ...]

With --cpu (Linux), the times are the servers' processor time, which suits a busy machine.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

WM = [Path(sys.executable).with_name("wm"), "serve", "--only", "wquestions"]
BARE = "from {} as Server\ns = Server('bare')\ns.add_tool(lambda: '{{}}', 'reset')\ns.run()"
SITUATIONS_PER_PERSON = 10
RESTARTS, CALLS, SECONDS_PER_CALL = 5, 60, 10
CPU = "--cpu" in sys.argv


class Server:
    def __init__(self, command, log):
        environment = {"HOME": str(log.parent), "WQUESTIONS_LOG": str(log)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.born = 0 if CPU else time.perf_counter()
        self.process = subprocess.Popen(command, cwd=log.parent, env=environment, **pipes)
        client = {"capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
        self.send(id=0, method="initialize", params={"protocolVersion": "2025-06-18", **client})
        self.process.stdout.readline()
        self.send(method="notifications/initialized")

    def age(self):
        process_clock = ~self.process.pid << 3 | 2  # what clock_getcpuclockid gives
        return (time.clock_gettime(process_clock) if CPU else time.perf_counter()) - self.born

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def call(self, tool, arguments):
        """The answer, and the seconds until its last byte."""
        started = self.age()
        self.send(id=1, method="tools/call", params={"name": tool, "arguments": arguments})
        line = self.process.stdout.readline()
        seconds = self.age() - started
        answer = json.loads(json.loads(line)["result"]["content"][0]["text"])
        assert answer.get("ok", True), answer
        return answer, seconds

    def close(self):
        self.process.communicate()


def sale(person, price):
    amount = {"id": f"eur_{price}", "axis": "N", "value": price, "unit": {"id": "eur", "axis": "K"}}
    roles = {
        "agente": {"id": f"person_{person}", "axis": "Q", "label": f"Person {person}"},
        "lugar_de": {"id": f"shop_{person % 50}", "axis": "L"},
        "por_cuanto": amount,
    }
    return {"verb": "buy", "roles": roles, "valid_from": "2024-01-01"}


def write_log(path, size):
    prices = random.Random(size)
    with path.open("w") as log:
        for number in range(1, size + 1):
            arguments = sale(number % (size // SITUATIONS_PER_PERSON), prices.randrange(500))
            arguments |= {"extra": None, "valid_to": None, "_sit_id": f"action_buy_{number:06}"}
            print(json.dumps({"v": 1, "op": "assert_situation", "args": arguments}), file=log)


def calls(n):
    """By name: the tool, its arguments, and whether it writes. The last two end the universe."""
    question = {"type": "action_buy", "ask": ["por_cuanto"]}
    correction = {"situation_id": f"action_buy_{n + 1:06}", "role": "lugar_de", "value": "shop_1"}
    return {
        "selective ask": ("ask", {**question, "fixed": {"agente": f"person_{n}"}}, False),
        "ask for all": ("ask", question, False),
        "list_axes": ("list_axes", {}, False),
        "list_roles": ("list_roles", {}, False),
        "show_model": ("show_model", {}, False),
        "add_entity": ("add_entity", {"entity_id": f"new_{n}", "axis": "Q"}, True),
        "define_verb": ("define_verb", {"verb": f"v{n}", "situation_type": f"t{n}"}, True),
        "assert_situation": ("assert_situation", sale(n, n), True),
        "correct": ("correct", correction, True),
        "reset": ("reset", {}, True),
        "load_example": ("load_example", {"name": "spa"}, True),
    }


def time_to_answer(command, log, tool, arguments):
    with closing(Server(command, log)) as server:
        server.call(tool, arguments)
        return server.age()


def fsync_seconds(folder):
    times = []
    with (folder / "fsync").open("ab", buffering=0) as file:
        for _ in range(CALLS):
            file.write(b"x" * 500)
            started = time.perf_counter()
            os.fsync(file.fileno())
            times.append(time.perf_counter() - started)
    return median(times)


def row(name, theirs, ours):
    print(f"| {name} | {theirs * 1000:.1f} | {ours * 1000:.1f} | {theirs / ours:.2f} |", flush=True)


def compare_restarts(commands, bare, logs):
    first_call = ("add_entity", {"entity_id": "person_1", "axis": "Q"})
    first_open = time_to_answer(commands[1], logs[1], *first_call)
    whole, sdk = ([], []), ([], [])
    for _ in range(RESTARTS):
        for side in (0, 1):
            whole[side].append(time_to_answer(commands[side], logs[side], *first_call))
            sdk[side].append(time_to_answer(bare[side], logs[side], "reset", {}))
    row("first open", min(whole[0]), first_open)
    row("restart", *map(min, whole))
    row("restart, less the SDK's start", *(min(whole[x]) - min(sdk[x]) for x in (0, 1)))


def compare_calls(servers, fsync):
    for name in calls(0):
        times, deadline = ([], []), time.monotonic() + SECONDS_PER_CALL
        for n in range(CALLS):
            tool, arguments, writes = calls(n)[name]
            (theirs, first), (ours, second) = (x.call(tool, arguments) for x in servers)
            assert theirs.get("count") == ours.get("count")
            times[0].append(first)
            times[1].append(second - fsync * writes)
            if time.monotonic() > deadline:
                break
        row(f"{name}{', less one fsync' * writes}", *map(median, times))


def situations_kept(command, log):
    def write(server):
        for n in range(50):
            server.call("assert_situation", sale(n, n))

    with ExitStack() as stack, ThreadPoolExecutor(8) as threads:
        servers = [stack.enter_context(closing(Server(command, log))) for _ in range(8)]
        list(threads.map(write, servers))
    with closing(Server(command, log)) as server:
        return server.call("ask", {"type": "action_buy"})[0]["count"]


def main(peer, *sizes):
    peer = Path(peer).absolute() / "bin"
    commands = [[peer / "wquestions-mcp"], WM]
    bare = [
        [peer / "python", "-c", BARE.format("mcp.server.fastmcp import FastMCP")],
        [sys.executable, "-c", BARE.format("mcp.server.mcpserver import MCPServer")],
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for size in map(int, sizes or (1000, 100_000)):
            logs = [folder / f"{side}-{size}.jsonl" for side in ("theirs", "ours")]
            write_log(logs[0], size)
            shutil.copy(*logs)
            fsync = 0 if CPU else fsync_seconds(folder)
            print(f"\n{size:,} situations; one fsync takes {fsync * 1000:.2f} ms\n")
            print("| | wquestions-mcp, ms | wm, ms | Times faster |\n|---|---|---|---|")
            compare_restarts(commands, bare, logs)
            with ExitStack() as stack:
                servers = [closing(Server(*x)) for x in zip(commands, logs, strict=True)]
                compare_calls(list(map(stack.enter_context, servers)), fsync)
        kept = [situations_kept(x, folder / f"shared-{n}.jsonl") for n, x in enumerate(commands)]
        print("\nOf 400 situations from 8 servers, wquestions-mcp keeps {} and wm {}".format(*kept))


if __name__ == "__main__":
    main(*(x for x in sys.argv[1:] if x != "--cpu"))
