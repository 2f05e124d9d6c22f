"""Teaches each case's correction to a new project, then offers its repeats and its clean files.

python benchmarks/corrections.py [CASES.jsonl ...]
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from wm.testing import Scratch

HERE = Path(__file__).parent
CASES = [HERE.parent / "tests/cases/corrections.jsonl", HERE / "corrections-more.jsonl"]


def outcome(case, project):
    """The rules learned, and whether each repeat and each clean file was flagged."""
    learned = project.correct(case["path"], case["before"], case["after"], case["reasoning"])

    def is_flagged(file):
        return any(x.source == "world_model" for x in project.check(file["path"], file["content"]))

    repeats, clean = ([is_flagged(file) for file in case[key]] for key in ("violations", "clean"))
    return [rule["description"] for rule in learned["learned"]], repeats, clean


def main(files):
    for file in files or CASES:
        caught, alarms, needless = [], [], []
        for case in map(json.loads, Path(file).read_text("utf-8").splitlines()):
            with tempfile.TemporaryDirectory() as folder:
                os.environ["HOME"] = folder
                rules, repeats, clean = outcome(case, Scratch(Path(folder, "project")))
            caught += repeats
            alarms += clean
            needless += [] if repeats else [bool(rules)]
            if not all(repeats) or any(clean) or (rules and not repeats):
                print(f"  {case['id']}: {rules}, repeats {repeats}, clean {clean}")
        print(
            f"{Path(file).name}: {sum(caught)} of {len(caught)} repeats flagged, {sum(alarms)} of "
            f"{len(alarms)} clean files flagged, {sum(needless)} of {len(needless)} one-off fixes "
            "taught a rule"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
