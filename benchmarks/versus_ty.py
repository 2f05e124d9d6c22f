"""The type checker ty on the mutants of references.py: what it catches, and how long it takes.

python benchmarks/versus_ty.py CORPUS --ty PATH [--samples N] [--seed N]
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from common import seeded, share
from references import findings_for, mutants, near_500_lines, time_check


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--ty", required=True, type=Path)
    parser.add_argument("--samples", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with seeded(args.corpus) as project, tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(project.root, Path(scratch, "copy"), symlinks=True))

        def ty(path):
            started = time.perf_counter()
            command = [args.ty.resolve(), "check", "--output-format", "concise", path]
            output = subprocess.run(command, cwd=copy, capture_output=True, text=True).stdout
            return output, 1000 * (time.perf_counter() - started)

        code, counts = project.code(), Counter()
        paths = sorted(set(code.paths()) - project.index.skipped().keys())
        for kind, source, _, name, text in mutants(
            project, list(map(code.source, paths)), args.samples, args.seed
        ):
            original = project.read(source.path)
            (copy / source.path).write_text(text, "utf-8")
            theirs = f"`{name}`" in ty(source.path)[0]
            (copy / source.path).write_text(original, "utf-8")
            ours = any(
                x.details["name"] == name
                for x in findings_for(project, source.path, original, text)
            )
            counts.update(
                {
                    (kind, "all"): 1,
                    (kind, "wm"): ours,
                    (kind, "ty"): theirs,
                    (kind, "both"): ours and theirs,
                }
            )
        for kind in ("renamed", "swapped"):
            total, ours, theirs, both = (counts[kind, x] for x in ("all", "wm", "ty", "both"))
            print(
                f"{kind}: wm {share(ours, total)}, ty {share(theirs, total)}; "
                f"of ty's, wm {share(both, theirs)}"
            )
        times = [
            statistics.median(ty(path)[1] for _ in range(5))
            for path in near_500_lines(project, paths)
        ]
        print(f"ty on a 500-line file: {statistics.median(times):.1f} ms")
        time_check(project, paths)


if __name__ == "__main__":
    main()
