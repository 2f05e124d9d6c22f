"""wm beside its peers: the cold index beside codegraph, and the hook beside world-model-mcp's.

    python benchmarks/speed.py CORPORA [NAME...] [--peers DIR] [--runs N]

The peers are installed into DIR on the first run. Each tool gets its own copy of a corpus, an
empty HOME and a clean environment; the peers also get no network, where `unshare` allows that.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

WM = str(Path(sys.executable).with_name("wm"))
CODEGRAPH, WORLD_MODEL = "@colbymchenry/codegraph@1.6.1", "world-model-mcp==0.16.3"
QUIET = {
    **dict.fromkeys(["DO_NOT_TRACK", "WORLD_MODEL_TELEMETRY_DISABLE"], "1"),
    **{f"CODEGRAPH_NO_{name}": "1" for name in ("UPDATE_CHECK", "DOWNLOAD", "DAEMON")},
    "CODEGRAPH_TELEMETRY": "0",
}


def install_peers(folder):
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "i", "--prefix", folder, "--ignore-scripts", CODEGRAPH], check=True)
    if not (folder / "venv").exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        subprocess.run([folder / "venv/bin/pip", "install", "-q", WORLD_MODEL], check=True)


def leave_the_network():
    """Restart without one, so that no timed command pays for `unshare` itself."""
    has_unshare = (
        shutil.which("unshare") and not subprocess.run(["unshare", "-rn", "true"]).returncode
    )
    if has_unshare and "WM_BENCHMARK_OFFLINE" not in os.environ:
        os.environ["WM_BENCHMARK_OFFLINE"] = "1"
        os.execvp("unshare", ["unshare", "-rn", sys.executable, *sys.argv])


class Copy:
    def __init__(self, corpus, scratch):
        self.root = Path(
            shutil.copytree(corpus, Path(tempfile.mkdtemp(dir=scratch), "project"), symlinks=True)
        )
        home = tempfile.mkdtemp(dir=scratch)
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "CLAUDE_PROJECT_DIR": str(self.root),
            **QUIET,
        }

    def run(self, *command, stdin=b""):
        """Seconds taken, and the output."""
        started = time.perf_counter()
        done = subprocess.run(
            command, cwd=self.root, env=self.environment, input=stdin, capture_output=True
        )
        seconds = time.perf_counter() - started
        assert done.returncode == 0, done.stderr
        return seconds, done

    @contextmanager
    def serving(self, wm=WM):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(
            [wm, "serve"], cwd=self.root, env=self.environment, **pipes
        ) as server:
            server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
            server.stdin.flush()
            server.stdout.readline()
            yield


def cold_index(corpus, scratch, peers, runs):
    commands = {
        "wm": [WM, "seed"],
        "peer": [peers / "node_modules/.bin/codegraph", "init", "-y", "."],
    }
    times = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            copy = Copy(corpus, scratch)
            times[name].append(copy.run(*command)[0])
            shutil.rmtree(copy.root)
    ours, theirs = (statistics.median(times[name]) for name in commands)
    print(f"{corpus.name}: cold index {ours:.2f} s, codegraph {theirs:.2f} s: {theirs / ours:.1f}x")


def edits_of(root, attempts):
    """A one-line Edit of the source file nearest to 300 lines, different each time."""
    files = [x for x in sorted(root.rglob("*")) if x.suffix in (".py", ".ts", ".go", ".java")]
    file = min(files, key=lambda x: abs(x.read_bytes().count(b"\n") - 300))
    lines = file.read_text("utf-8").split("\n")
    line = next(x for x in lines[150:] if x.endswith((")", ";")) and "\n".join(lines).count(x) == 1)
    comment = "#" if file.suffix == ".py" else "//"
    for number in attempts:
        given = {
            "file_path": str(file),
            "old_string": line,
            "new_string": f"{line}  {comment} {number}",
        }
        event = {"hook_event_name": "PreToolUse", "session_id": "bench", "cwd": str(root)}
        yield json.dumps({**event, "tool_name": "Edit", "tool_input": given}).encode()


def hook(corpus, scratch, peers, runs):
    ours, theirs = Copy(corpus, scratch), Copy(corpus, scratch)
    ours.run(WM, "setup")
    settings = json.loads((ours.root / ".claude/settings.local.json").read_text())
    entry = settings["hooks"]["PreToolUse"][0]["hooks"][0]
    # The peer's hook is CommonJS, which crashes in a project that declares ES modules.
    (theirs.root / "package.json").unlink(missing_ok=True)
    theirs.environment["PATH"] = f"{peers}/venv/bin:{os.environ['PATH']}"
    # Its seeding, the last step, can fail on a lock of its own; the hook does not need it.
    setup = [peers / "venv/bin/world-model", "setup", "--no-prompt"]
    subprocess.run(setup, cwd=theirs.root, env=theirs.environment, capture_output=True)
    commands = [
        [entry["command"], *entry["args"]],
        ["node", ".claude/hooks/world-model-validate.js"],
    ]
    for label, server in (("server running", ours.serving()), ("no server", nullcontext())):
        times = ([], [])
        with server:
            edits = zip(*(edits_of(x.root, range(runs + 3)) for x in (ours, theirs)), strict=True)
            for payloads in edits:
                for copy, command, payload, spent in zip(
                    (ours, theirs), commands, payloads, times, strict=True
                ):
                    seconds, done = copy.run(*command, stdin=payload)
                    assert done.stdout.strip() in (b"", b"{}") and not done.stderr, done
                    spent.append(1000 * seconds)
        a, b = (statistics.median(spent[3:]) for spent in times)
        print(f"{corpus.name}: hook, {label}, {a:.0f} ms, world-model-mcp {b:.0f} ms: {b / a:.1f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("names", nargs="*", default=["django", "effect", "flask", "rxjs"])
    parser.add_argument("--peers", type=Path, default=Path(__file__).parent.parent / ".tools/peers")
    parser.add_argument(
        "--runs", type=int, default=3, help="cold runs; hooks get ten times as many"
    )
    parser.add_argument("--only", choices=["index", "hook"])
    args = parser.parse_args()
    peers = args.peers.resolve()
    install_peers(peers)
    leave_the_network()
    for name in args.names:
        with tempfile.TemporaryDirectory() as scratch:
            if args.only != "hook":
                cold_index(args.corpora / name, scratch, peers, args.runs)
            if args.only != "index":
                hook(args.corpora / name, scratch, peers, args.runs * 10)


if __name__ == "__main__":
    main()
