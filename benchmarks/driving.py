"""Runs wm and its peers as a client would, each on a copy of a corpus with an empty HOME."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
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
        self.run("git", "update-index", "-q", "--refresh")  # or git rereads each copied file

    def run(self, *command, stdin=b"", ok=(0,)):
        """Seconds taken, and the output."""
        started = time.perf_counter()
        done = subprocess.run(
            command, cwd=self.root, env=self.environment, input=stdin, capture_output=True
        )
        seconds = time.perf_counter() - started
        assert done.returncode in ok, done.stderr
        return seconds, done

    def peak_memory(self, *command):
        """Bytes, of all of the command's processes at once. Shared pages count once."""
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen(command, cwd=self.root, env=self.environment, **quiet) as process:
            peak = 0
            while process.poll() is None:
                peak = max(peak, sum(map(_memory_of, _family(process.pid))))
                time.sleep(0.05)
        return peak

    @contextmanager
    def serving(self, *command):
        """A server that has listed its tools."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        command, started = command or (WM, "serve"), time.perf_counter()
        with subprocess.Popen(command, cwd=self.root, env=self.environment, **pipes) as process:
            try:
                server = Server(process)
                server.start_seconds = time.perf_counter() - started
                yield server
            finally:
                process.terminate()

    def hook_command(self):
        settings = json.loads((self.root / ".claude/settings.local.json").read_text())
        entry = settings["hooks"]["PreToolUse"][0]["hooks"][0]
        return [entry["command"], *entry["args"]]

    def event(self, name, **fields):
        """A payload as Claude Code sends it."""
        common = {"hook_event_name": name, "session_id": "bench", "cwd": str(self.root)}
        return json.dumps({**common, **fields}).encode()

    def middling_file(self):
        """The source file nearest to 300 lines."""
        suffixes = (".py", ".ts", ".go", ".java")
        files = [x for x in sorted(self.root.rglob("*")) if x.suffix in suffixes and x.is_file()]
        return min(files, key=lambda x: abs(x.read_bytes().count(b"\n") - 300))

    def edits(self):
        """Inputs for a one-line Edit of that file, different each time."""
        file = self.middling_file()
        text = file.read_text("utf-8")
        lines = text.split("\n")[150:]
        line = next(x for x in lines if x.endswith((")", ";")) and text.count(x) == 1)
        comment = "#" if file.suffix == ".py" else "//"
        for number in itertools.count():
            new = f"{line}  {comment} {number}"
            yield {"file_path": str(file), "old_string": line, "new_string": new}

    def pre_edit_events(self):
        return (self.event("PreToolUse", tool_name="Edit", tool_input=x) for x in self.edits())


class Server:
    """MCP by hand, so that no client library's time is counted."""

    def __init__(self, process):
        self._process, self._ids = process, itertools.count(1)
        client = {"name": "bench", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")
        self.tools = self._ask("tools/list")["tools"]

    def call(self, name, /, **arguments):
        """Seconds taken, and the result."""
        started = time.perf_counter()
        result = self._ask("tools/call", name=name, arguments=arguments)
        assert not result.get("isError"), result
        return time.perf_counter() - started, result

    def _send(self, **message):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def _ask(self, method, **params):
        self._send(id=(number := next(self._ids)), method=method, params=params)
        messages = map(json.loads, self._process.stdout)
        return next(x for x in messages if x.get("id") == number and "method" not in x)["result"]


def _family(pid):
    yield pid
    with suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            yield from (x for child in children.read_text().split() for x in _family(child))


def _memory_of(pid):
    with suppress(OSError, IndexError):
        return 1024 * int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return 0
