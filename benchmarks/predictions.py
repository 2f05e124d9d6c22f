"""Co-edits and risk on real histories, split in time, each beside its plain baseline.

    python benchmarks/predictions.py REPOSITORY... [--splits 3]

A clone is taken back by 150, 300, ... commits. wm sees only what came before, and is judged on the
150 commits that follow. The baselines count over the whole earlier history.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import wm
from common import seeded

WINDOW = 150
MAX_FILES = 20
FIX = re.compile(r"\b(?:fix(?:e[sd])?|bug)\b", re.IGNORECASE)


def commits(root, *revisions):
    """Oldest first, as subjects and paths."""
    options = ("--no-merges", "--no-renames", "--reverse", "--name-only", "--format=%x00%s")
    log = wm.git(root, "-c", "core.quotePath=false", "log", *options, *revisions)
    entries = (entry.split("\n") for entry in log.decode(errors="replace").split("\0")[1:])
    return [(subject, [x for x in paths if x]) for subject, *paths in entries]


def splits(repository, count):
    """For each split: a checkout at that point, the commits before it and those after."""
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "-qsn", repository, clone], check=True)
        root = Path(clone)
        mainline = wm.git(root, "rev-list", "--first-parent", "HEAD").decode().split()
        head, older = mainline[0], iter(mainline)
        for number in range(1, count + 1):
            for point in older:
                after = wm.git(root, "rev-list", "--count", "--no-merges", f"{point}..{head}")
                if int(after) >= number * WINDOW:
                    wm.git(root, "checkout", "-qf", point)
                    yield root, commits(root, point), commits(root, f"{point}..{head}")[:WINDOW]
                    break


def counted_co_edits(past):
    together = defaultdict(Counter)
    for _, paths in past:
        for path in paths if len(paths) <= MAX_FILES else ():
            together[path].update(x for x in paths if x != path)
    return together


def co_edit_questions(future, present):
    """Each file of a commit, with the others that were there to be suggested."""
    for _, paths in future:
        known = present.intersection(paths)
        if len(known) > 1 and len(paths) <= MAX_FILES:
            yield from ((path, known - {path}) for path in sorted(known))


def fixed_in(future):
    return {path for subject, paths in future if FIX.search(subject) for path in paths}


def auc(scores, positives):
    yes = [score for path, score in scores.items() if path in positives]
    no = [score for path, score in scores.items() if path not in positives]
    return mean(sum((a > b) + (a == b) / 2 for b in no) / len(no) for a in yes)


def measure(repository, count):
    from wm_plugins.features.predictions.co_edits import get_co_edit_suggestions
    from wm_plugins.features.predictions.risk import predict_regression

    hits, aucs, forecasts = [], [], []
    for root, past, future in splits(repository, count):
        present, together = set(wm.git_paths(root, "ls-files")), counted_co_edits(past)
        with seeded(root) as project:
            for path, others in co_edit_questions(future, present):
                ours = get_co_edit_suggestions(project, path, 3)["suggestions"]
                plain = [x for x, _ in together[path].most_common() if x in present][:3]
                hits.append(
                    [not others.isdisjoint(x) for x in ([y["file_path"] for y in ours], plain)]
                )
            risks = {
                x: predict_regression(project, x)["risk_score"] for x in project.code().paths()
            }
        fixed, changes = fixed_in(future), Counter(x for _, paths in past for x in paths)
        if fixed & risks.keys() and risks.keys() - fixed:
            aucs.append((auc(risks, fixed), auc({x: changes[x] for x in risks}, fixed)))
        forecasts += [(risk, path in fixed) for path, risk in risks.items()]
    top_three, area = ([mean(x) for x in zip(*rows, strict=True)] for rows in (hits, aucs))
    print(
        f"{repository}: co-edits {top_three[0]:.1%}, counting {top_three[1]:.1%} ({len(hits)} "
        f"questions); risk AUC {area[0]:.3f}, commit count {area[1]:.3f}",
        flush=True,
    )
    return (*top_three, *area), forecasts


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--splits", type=int, default=3)
    args = parser.parse_args()
    figures, forecasts = zip(*(measure(x, args.splits) for x in args.repositories), strict=True)
    means = (mean(column) for column in zip(*figures, strict=True))
    print("mean: co-edits {:.1%}, counting {:.1%}; risk AUC {:.3f}, {:.3f}".format(*means))
    for low, high in ((0, 0.1), (0.1, 0.3), (0.3, 0.6), (0.6, 1.01)):
        if band := [x for each in forecasts for x in each if low <= x[0] < high]:
            said, happened = (mean(column) for column in zip(*band, strict=True))
            print(f"risk from {low}: {len(band)} files, {said:.0%} foretold, {happened:.0%} fixed")


if __name__ == "__main__":
    main()
