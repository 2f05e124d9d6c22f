"""wm beside its peers: the index beside codegraph's, and the hook beside world-model-mcp's.

    python benchmarks/speed.py CORPORA [NAME...] [--only PART] [--peers DIR] [--runs N]

The peers are installed into DIR on the first run. Each tool gets its own copy of a corpus, an
empty HOME, a clean environment and, where `unshare` allows that, no network.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import nullcontext
from pathlib import Path
from statistics import median, quantiles

import wm
from driving import WM, Copy, install_peers, leave_the_network

EMPTY_SERVER = "from mcp.server.mcpserver import MCPServer; MCPServer('empty').run()"
TRIVIAL_TOOL = "list_axes"
SETTLING_SECONDS = 2.1  # wm rereads a file that is younger than the coarsest file clock


def say(corpus, what, ours, other, theirs, unit="ms", scale=1000):
    figures = f"{ours * scale:.1f} {unit}, {other} {theirs * scale:.1f} {unit}"
    print(f"{corpus.name}: {what}: {figures}: {theirs / ours:.2f}x", flush=True)


def size_of(folder):
    return sum(x.stat().st_size for x in folder.rglob("*") if x.is_file())


def walk_of(folder):
    """The plainest walk of a tree: `scandir`, and `stat` for each file."""
    for entry in os.scandir(folder):
        if not entry.is_dir(follow_symlinks=False):
            entry.stat(follow_symlinks=False)
        elif entry.name != ".git":
            walk_of(entry.path)


def called_names(copy, count):
    """A sample of the project's functions and methods."""
    code, chooser = wm.Project.open(copy.root).code(), random.Random(7)
    paths = [x for x in sorted(code.paths()) if "test" not in x]
    sources = map(code.source, chooser.sample(paths, min(len(paths), 3 * count)))
    symbols = [x for source in sources for x in source.symbols() if x.kind in wm.FUNCTION_KINDS]
    return chooser.sample(sorted({x.qualified_name for x in symbols if x.name}), count)


def index(corpus, scratch, peers, runs):
    codegraph = peers / "node_modules/.bin/codegraph"
    building = ([WM, "seed"], [codegraph, "init", "-y", "."])
    peaks = [Copy(corpus, scratch).peak_memory(*command) for command in building]
    times, copies = ([], []), []
    for _ in range(runs):
        for copy in copies:
            shutil.rmtree(copy.root)
        copies = [Copy(corpus, scratch) for _ in building]
        for copy, command, spent in zip(copies, building, times, strict=True):
            spent.append(copy.run(*command)[0])
    ours, theirs = copies
    disks = size_of(ours.root / ".git/wm"), size_of(theirs.root / ".codegraph")
    say(corpus, "cold index", median(times[0]), "codegraph", median(times[1]), "s", 1)
    say(corpus, "memory", peaks[0], "codegraph", peaks[1], "MB", 1e-6)
    say(corpus, "disk", disks[0], "codegraph", disks[1], "MB", 1e-6)
    first_callers(corpus, ours, theirs, codegraph)
    updates(corpus, copies, ([WM, "seed"], [codegraph, "sync", "."]), 3 * runs)


def first_callers(corpus, ours, theirs, codegraph):
    times = ([], [])
    for name in called_names(ours, 7):
        with ours.serving() as server:
            times[0].append(server.call("query_fact", query=f"who calls {name}")[0])
        with theirs.serving(codegraph, "serve", "--mcp", "--path", ".") as server:
            times[1].append(server.call("codegraph_explore", query=name)[0])
    say(corpus, "first callers", median(times[0]), "codegraph's first lookup", median(times[1]))


def updates(corpus, copies, commands, runs):
    files = [copy.middling_file() for copy in copies]
    for what in ("nothing changed", "one file changed"):
        times = ([], [])
        for _ in range(runs):
            for copy, file, command, spent in zip(copies, files, commands, times, strict=True):
                if what == "one file changed":
                    file.write_bytes(file.read_bytes() + b"\n")
                spent.append(copy.run(*command)[0])
        say(corpus, f"seed, {what}", median(times[0]), "codegraph", median(times[1]))


def hook(corpus, scratch, peers, runs):
    ours, theirs = Copy(corpus, scratch), Copy(corpus, scratch)
    ours.run(WM, "setup", "--client", "claude")
    # The peer's hook is CommonJS, which crashes in a project that declares ES modules.
    (theirs.root / "package.json").unlink(missing_ok=True)
    theirs.environment["PATH"] = f"{peers}/venv/bin:{os.environ['PATH']}"
    # Its seeding, the last step, can fail on a lock of its own; the hook does not need it.
    setup = [peers / "venv/bin/world-model", "setup", "--no-prompt"]
    subprocess.run(setup, cwd=theirs.root, env=theirs.environment, capture_output=True)
    commands = [ours.hook_command(), ["node", ".claude/hooks/world-model-validate.js"]]
    sides = list(zip((ours, theirs), commands, strict=True))
    events = [copy.pre_edit_events() for copy in (ours, theirs)]
    for what, server, count in (
        ("server running", ours.serving(), 34 * runs),
        ("no server", nullcontext(), 10 * runs),
    ):
        times = ([], [])
        with server:
            time.sleep(2 * SETTLING_SECONDS)  # an agent thinks before its first edit
            for _ in range(count):
                for (copy, command), payloads, spent in zip(sides, events, times, strict=True):
                    seconds, done = copy.run(*command, stdin=next(payloads))
                    assert done.stdout.strip() in (b"", b"{}") and not done.stderr, done
                    spent.append(seconds)
        say(corpus, f"hook, {what}", median(times[0]), "world-model-mcp", median(times[1]))
        slow = quantiles(times[0], n=100, method="inclusive")[-1] / median(times[0])
        print(
            f"  the first took {1000 * times[0][0]:.0f} ms; 99th percentile {slow:.1f}x the median"
        )


def server(corpus, scratch, peers, runs):
    copy = Copy(corpus, scratch)
    copy.run(WM, "seed")
    starts = ([], [])
    for _ in range(3 * runs):
        for command, spent in zip(((), (sys.executable, "-c", EMPTY_SERVER)), starts, strict=True):
            with copy.serving(*command) as started:
                spent.append(started.start_seconds)
    say(corpus, "spawn to tools/list", median(starts[0]), "empty", median(starts[1]))
    names = called_names(copy, 40)
    time.sleep(SETTLING_SECONDS)
    status = median(copy.run("git", "status", "--short")[0] for _ in names)
    walk = median(timeit.repeat(lambda: walk_of(copy.root), number=1, repeat=20))
    with copy.serving() as running:
        time.sleep(2 * SETTLING_SECONDS)
        trivial = median(running.call(TRIVIAL_TOOL)[0] for _ in names)
        say(corpus, f"trivial call {1000 * trivial:.1f} ms; a walk", walk, "git status", status)
        for what, queries in (
            ("a name with its callers, first", names),
            ("a name with its callers, again", names),
            ("a miss", [f"noSuchName{number}" for number in range(len(names))]),
        ):
            spent = median(running.call("query_fact", query=x)[0] for x in queries)
            say(corpus, what, spent, "two trivial calls and a walk", 2 * trivial + walk)


PARTS = {part.__name__: part for part in (index, hook, server)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("names", nargs="*", default=["django", "effect", "go", "java"])
    parser.add_argument("--peers", type=Path, default=Path(__file__).parent.parent / ".tools/peers")
    parser.add_argument("--runs", type=int, default=3, help="cold runs; quicker work gets more")
    parser.add_argument("--only", choices=PARTS, action="append")
    args = parser.parse_args()
    peers = args.peers.resolve()
    install_peers(peers)
    leave_the_network()
    for name in args.names:
        for part in args.only or PARTS:
            with tempfile.TemporaryDirectory() as scratch:
                PARTS[part](args.corpora / name, scratch, peers, args.runs)


if __name__ == "__main__":
    main()
