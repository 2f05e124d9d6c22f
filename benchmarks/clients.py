"""What an idle hook costs, and whether wm applies patches as Codex does.

python benchmarks/clients.py REPOSITORY...
"""

import json
import os
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import wm
from wm.kit.clients.edits import combined, patched
from wm.testing import Scratch

TOOLS = Path(__file__).resolve().parent.parent / ".tools/node_modules"
RUNS, COMMITS = 30, 150


def cpu_ms(command: list[str], folder: Path, payload: object) -> float:
    """The median processor time, which a busy machine hardly changes."""

    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    for _ in range(RUNS):
        before = spent()
        subprocess.run(command, cwd=folder, input=json.dumps(payload).encode(), check=True)
        times.append(1000 * (spent() - before))
    return statistics.median(times)


def idle_batch(folder: Path) -> None:
    project = Scratch(folder / "project")
    project.run("setup", "--client", "claude")
    hook = project.hook_command()
    batch = {"hook_event_name": "PostToolBatch", "tool_calls": [{"tool_response": "x" * 10_000}]}
    cases = {
        "an empty Python": ([sys.executable, "-E", "-S", "-c", ""], batch),
        "a batch without a rejection": (hook, batch),
        "an event that loads wm": (hook, {"hook_event_name": "Notification"}),
    }
    for name, (command, payload) in cases.items():
        print(f"{name}: {cpu_ms(command, project.root, payload):.1f} ms")


def as_patch(diff: str, chance: random.Random) -> str:
    """A commit's diff as a model might give it: some context lines are carelessly spaced."""
    lines = []
    for line in diff[diff.index("\n@@") + 1 :].removesuffix("\n").split("\n"):
        if line.startswith("@@"):
            lines.append(re.sub(r"^@@.*?@@", "@@", line) if chance.random() < 0.3 else "@@")
        elif line.startswith(" ") and chance.random() < 0.05:
            lines.append(chance.choice([f" {line.strip()}", f"{line} "]))
        elif not line.startswith("\\"):
            lines.append(line)
    return "\n".join(["*** Begin Patch", "*** Update File: file", *lines, "*** End Patch"])


def patches(repository: Path, folder: Path) -> None:
    def git(*arguments: str) -> str:
        return wm.git(repository, *arguments).decode(errors="replace")

    chance, file = random.Random(0), folder / "file"
    total = agreed = refused = 0
    for commit in git("rev-list", "--no-merges", "--min-parents=1", f"-{COMMITS}", "HEAD").split():
        changed = wm.git_paths(repository, "diff", "--name-only", "--diff-filter=M", f"{commit}^!")
        for path in changed[:2]:
            diff, before = git("diff", f"{commit}^!", "--", path), git("show", f"{commit}^:{path}")
            if "\n@@" not in diff or "\r" in before + diff:
                continue
            patch = as_patch(diff, chance)
            file.write_text(before, "utf-8")
            options = {"cwd": folder, "env": {"HOME": str(folder)}, "capture_output": True}
            done = subprocess.run([folder / "apply_patch"], input=patch.encode(), **options)
            (edit,) = combined(patched(folder, patch, landed=False))
            total += 1
            refused += bool(done.returncode)
            agreed += edit.apply(before) == file.read_text("utf-8")
    print(f"{repository}: {agreed} of {total} results equal Codex's, which refused {refused}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ["HOME"] = name
        idle_batch(Path(name))
        Path(name, "apply_patch").symlink_to(next(TOOLS.glob("@openai/codex-*/vendor/*/bin/codex")))
        for argument in sys.argv[1:]:
            patches(Path(argument), Path(name))
