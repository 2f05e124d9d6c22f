"""Teaches each case's correction to a new project, then offers its repeats and its clean files.

python benchmarks/corrections.py [CASES.jsonl ...]
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from common import share
from wm.testing import Scratch

HERE = Path(__file__).parent
CASES = [HERE.parent / "tests/cases/corrections.jsonl", *sorted(HERE.glob("corrections-*.jsonl"))]


def outcome(case, project):
    """The rules learned, and what became of each repeat and each clean file."""
    learned = project.correct(case["path"], case["before"], case["after"], case["reasoning"])

    def verdict(file):
        found = [
            x for x in project.check(file["path"], file["content"]) if x.source == "world_model"
        ]
        return "denied" if any(x.denies for x in found) else "warned" if found else None

    repeats, clean = ([verdict(file) for file in case[key]] for key in ("violations", "clean"))
    return [rule["description"] for rule in learned["learned"]], repeats, clean


def flagged(verdicts):
    denied, warned = verdicts.count("denied"), verdicts.count("warned")
    return f"{share(denied + warned, len(verdicts))}, {denied} of them denied"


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
            f"{Path(file).name}: repeats flagged {flagged(caught)}; clean files flagged "
            f"{flagged(alarms)}; one-off fixes that taught {share(sum(needless), len(needless))}"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
