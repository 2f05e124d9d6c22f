"""Times `wm check` on a repository, as in a fresh clone and with a memory.

python benchmarks/checking.py REPOSITORY [COMMITS]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WM = Path(sys.executable).with_name("wm")


def measure(label, repository, *arguments):
    started, before = time.monotonic(), os.times()
    done = subprocess.run([WM, "check", "--json", *arguments], cwd=repository, capture_output=True)
    processor = sum(os.times()[2:4]) - sum(before[2:4])
    report = json.loads(done.stdout)
    counts = (report["files"], report["errors"], report["warnings"], len(report["problems"]))
    seconds = (f"{time.monotonic() - started:.1f}", f"{processor:.1f}")
    print("|", " | ".join(map(str, (label, *counts, *seconds))), "|", flush=True)


def main(repository, commits="1"):
    since = ("--since", f"HEAD~{commits}")
    print("| Run | Files | Errors | Warnings | Problems | Seconds | CPU seconds |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WORLD_MODEL_DB_PATH"] = str(Path(scratch, "memory"))
        measure(f"`{' '.join(since)}`, no memory", repository, *since)
        subprocess.run([WM, "seed"], cwd=repository, capture_output=True, check=True)
        measure(f"`{' '.join(since)}`", repository, *since)
        measure("Whole project", repository)


if __name__ == "__main__":
    main(*sys.argv[1:])
