"""What twenty plugins that an edit does not concern add to the hook's time.

    python benchmarks/plugins.py CORPUS [--runs N]

Each is a full copy of the plugin template with a language of its own, and also listens to every
check and agent event. Runs with and without them alternate, on two copies of the corpus.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from driving import WM, Copy

PLUGINS = 20
WARM_UP = 5
LISTENERS = """

@wm.hookimpl
def wm_check(check):
    for change in check.changes:
        if change.path.endswith(".lua"):
            yield wm.Finding("linter", "seen", "info", change.path, 1, "Seen.")


@wm.hookimpl
def wm_agent_event(event):
    return [wm.Reply(notice="bye")] if event.step == "session_end" else None
"""


def installation(copy, scratch, count):
    """Gives the copy a real environment that has wm and that many more plugins; returns its wm."""
    folder = Path(scratch, f"with-{count}")
    packages = [Path(__file__).parent.parent]
    for name in (f"extra{number}" for number in range(count)):
        packages.append(Path(scratch, name))
        copy.run(WM, "plugins", "new", name, packages[-1])
        module = packages[-1] / f"src/wm_{name}/__init__.py"
        code = module.read_text() + LISTENERS
        code = code.replace('.lua"', f'.{name}"').replace('"lua"', f'"{name}"')
        module.write_text(code.replace('"release', f'"{name}').replace('"package"', f'"{name}"'))
    uv = Path(WM).with_name("uv")
    subprocess.run([uv, "-q", "venv", "--python", sys.executable, folder], check=True)
    subprocess.run([uv, "-q", "pip", "install", "--compile", "-p", folder, *packages], check=True)
    wm = folder / "bin/wm"
    listed = json.loads(copy.run(wm, "plugins", "list", "--json")[1].stdout)
    assert sum(x["name"].startswith("extra") and not x["error"] for x in listed) == count
    return wm


def medians(copies, runs):
    commands = [copy.hook_command() for copy in copies]
    edits = [copy.pre_edit_events() for copy in copies]
    times = ([], [])
    for number in range(runs + WARM_UP):
        for side in (0, 1) if number % 2 else (1, 0):
            seconds, done = copies[side].run(*commands[side], stdin=next(edits[side]))
            assert done.stdout.strip() in (b"", b"{}") and not done.stderr, done
            times[side].append(1000 * seconds)
    return [statistics.median(spent[WARM_UP:]) for spent in times]


def report(label, plain, loaded):
    change = 100 * (loaded / plain - 1)
    print(f"{label}: {plain:.1f} ms, with {PLUGINS} more plugins {loaded:.1f} ms: {change:+.1f}%")


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--runs", type=int, default=200, help="without a server, a fifth of these")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copies = [Copy(args.corpus, scratch) for _ in range(2)]
        commands = [installation(x, scratch, n) for x, n in zip(copies, (0, PLUGINS), strict=True)]
        with ExitStack() as servers:
            for copy, wm in zip(copies, commands, strict=True):
                copy.run(wm, "setup", "--client", "claude")
                servers.enter_context(copy.serving(wm, "serve"))
            report("server running", *medians(copies, args.runs))
        report("no server", *medians(copies, args.runs // 5))


if __name__ == "__main__":
    main()
