"""How often a test file that a breakage fails is in the first third of `predict_test_failures`.

    python benchmarks/ranked_tests.py CHECKOUT BREAKAGES.json [--show]

`breakages.py` makes the second file. A third is of all the project's test files, rounded down. wm
is asked before the edit, knowing only the file, and after it. The baseline puts the files that are
named like the broken one first, and then the largest.
"""

import argparse
import json
from pathlib import Path

from breakages import broken
from common import seeded, share
from wm_plugins.features.predictions.ranking import predict_test_failures


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("breakages", type=Path)
    parser.add_argument("--show", action="store_true", help="list the misses")
    args = parser.parse_args()
    recorded = json.loads(args.breakages.read_text())
    tests, third = recorded["tests"], len(recorded["tests"]) // 3
    caught = [breakage for breakage in recorded["breakages"] if breakage["failing"]]
    hits = {"before the edit": 0, "after the edit": 0, "by name and size": 0}
    with seeded(args.checkout) as project:

        def ranked(path):
            answer = predict_test_failures(project, [path])
            return [test["test_file"] for test in answer["likely_failing_tests"]]

        def plain(path):
            name = Path(path).stem.strip("_")
            return sorted(tests, key=lambda x: (name not in x, -(project.root / x).stat().st_size))

        befores = {path: ranked(path) for path in {breakage["path"] for breakage in caught}}
        for breakage in caught:
            path = breakage["path"]
            with broken(project.root, breakage):
                rankings = (befores[path], ranked(path), plain(path))
            for label, ranking in zip(hits, rankings, strict=True):
                is_hit = any(file in breakage["failing"] for file in ranking[:third])
                hits[label] += is_hit
                if args.show and not is_hit:
                    print(label, path, breakage["function"], breakage["failing"][:3])
    figures = "; ".join(f"{label} {share(count, len(caught))}" for label, count in hits.items())
    print(f"{args.checkout.name}, first {third} of {len(tests)} test files: {figures}")


if __name__ == "__main__":
    main()
