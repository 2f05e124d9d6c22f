"""Offers a repository's last commits to every checker, with the rules of its own AGENTS.md.

    python benchmarks/real_commits.py REPOSITORY [--commits N]

Each changed file is one edit, and the whole commit is a turn. Maintainers accepted these changes,
so whatever is denied or held is printed, to be read as a possible wrong block.
"""

import argparse
from collections import Counter
from pathlib import Path

import wm
from clones import cloned
from common import share
from wm.kit import RuleBook

LARGEST_COMMIT = 30


def changes_of(project, commit):
    def text(revision, path):
        data = wm.git(project.root, "cat-file", "blob", f"{revision}:{path}", ok=(0, 128))
        return wm.normalise(data.decode(errors="replace").replace("\0", "")) or None

    paths = wm.git_paths(project.root, "diff", "--name-only", "--no-renames", f"{commit}^", commit)
    paths = paths if len(paths) <= LARGEST_COMMIT else []
    return [wm.Change(x, text(f"{commit}^", x), text(commit, x)) for x in paths]


def replay(project, count):
    root, tally = project.root, Counter()
    listed = wm.git(root, "rev-list", "--first-parent", "--reverse", f"-n{count}", "HEAD")
    for commit in listed.decode().split():
        wm.git(root, "checkout", "-qf", f"{commit}^")
        project.seed()
        changes = changes_of(project, commit)
        denied = [[x for x in wm.check(project, [change]) if x.denies] for change in changes]
        wm.git(root, "checkout", "-qf", commit)
        wm.git(root, "reset", "-q", f"{commit}^")  # as when a turn ends, nothing is committed
        held = [x for x in wm.check(project, changes, thorough=True, landed=True) if x.holds]
        wm.git(root, "reset", "-q", "--hard", commit)
        tally.update(edits=len(changes), denied=sum(map(bool, denied)))
        tally.update(turns=bool(changes), held=bool(held))
        for finding in dict.fromkeys(map(str, (*(x for each in denied for x in each), *held))):
            print(f"  {commit[:9]} {finding[:300]}", flush=True)
    rules = [x for x in project.service(RuleBook).rules_in_force() if x.kind != "advice"]
    print(
        f"{len(rules)} rules; edits denied {share(tally['denied'], tally['edits'])}, "
        f"turns held {share(tally['held'], tally['turns'])}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    args = parser.parse_args()
    with cloned(args.repository) as project:
        replay(project, args.commits)


if __name__ == "__main__":
    main()
