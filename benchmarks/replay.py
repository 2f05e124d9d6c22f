"""Replays real commits as if each were a person's unasked correction of an agent's code.

python benchmarks/replay.py REPOSITORY [--commits 300] [--skip 0] [--show]

Every line of a commit's parent counts as the agent's. A correction is planted three times among
the commits, in a file of its own.
"""

import argparse
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import wm
from wm.kit import RuleBook

PLANTED = {
    ".py": "import {0}\n\n\ndef wait_{2}(job):\n    {0}.{1}(job)\n",
    ".ts": 'import {0} from "{0}";\n\nfunction wait{2}(job: number) {{\n  {0}.{1}(job);\n}}\n',
    ".go": 'package main\n\nimport "x.test/{0}"\n\nfunc wait{2}(job int) {{\n\t{0}.{1}(job)\n}}\n',
    ".rs": "fn wait_{2}(job: u8) {{\n    {0}::{1}(job);\n}}\n",
    ".java": "import x.{0};\n\nclass W{2} {{\n  void f(int job) {{\n    {0}.{1}(job);\n  }}\n}}\n",
}
MAX_FILES = 40


def changes_of(project, commit):
    paths = wm.git_paths(project.root, "diff", "--name-only", "--no-renames", "HEAD", commit)
    paths = [path for path in paths if project.languages.of(path)][:MAX_FILES]
    before = {path: read(project, path) for path in paths}
    wm.git(project.root, "checkout", "-qf", commit)
    return [wm.Change(path, before[path], read(project, path)) for path in paths]


def read(project, path):
    try:
        return project.read(path)
    except wm.WmError:
        return None


def learn(project, changes, occasion):
    evidence = wm.Evidence("edit", "inferred", key=occasion)
    corrections = [wm.Correction(*change) for change in changes if change.before and change.after]
    return [x for each in corrections for x in project.service(RuleBook).learn(each, evidence)]


def replay(project, commits, show):
    suffixes = Counter(Path(path).suffix for path in project.code().paths())
    suffix = max(PLANTED, key=suffixes.__getitem__)

    def planted(name, number):
        return PLANTED[suffix].format("clockwork", name, number)

    wrong_blocks, warned = [], 0
    for number, commit in enumerate(commits):
        changes = changes_of(project, commit)
        findings = [x for x in wm.check(project, changes) if x.source == "world_model"]
        wrong_blocks += [(commit, finding) for finding in findings if finding.denies]
        warned += bool(findings)
        if number in (len(commits) // 4, len(commits) // 2, 3 * len(commits) // 4):
            texts = planted("Snooze", number), planted("SnoozeSafely", number)
            changes.append(wm.Change(f"planted{number}{suffix}", *texts))
        for lesson in learn(project, changes, commit):
            if show:
                print(f"  {commit[:8]} {lesson.message}")
    repeat = wm.Change(f"repeat{suffix}", None, planted("Snooze", 0))
    is_blocked = any(x.denies and x.source == "world_model" for x in wm.check(project, [repeat]))
    for commit, finding in wrong_blocks:
        print(f"  broken by {commit[:8]}: {finding}")
    severities = Counter(x.severity for x in project.service(RuleBook).rules_in_force())
    print(
        f"{len(commits)} commits: {len(wrong_blocks)} breaks of a blocking rule; the planted rule "
        f"blocks: {is_blocked}; rules in force: {dict(severities)}; commits with a note: {warned}"
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("repository")
    parser.add_argument("--commits", type=int, default=300)
    parser.add_argument("--skip", type=int, default=0, help="Leave out the newest commits.")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = scratch
        root = Path(scratch, "clone")
        subprocess.run(["git", "clone", "-q", options.repository, root], check=True)
        span = (f"--skip={options.skip}", f"-n{options.commits + 1}")
        listed = wm.git(root, "rev-list", "--first-parent", "--reverse", *span, "HEAD")
        first, *commits = listed.decode().split()
        wm.git(root, "checkout", "-q", first)
        project = wm.Project.open(root)
        project.seed()
        for plugin in ("references", "regressions", "history", "words"):
            project.config.choose(plugin, "enabled", False)
        with wm.operation() as operation:
            replay(wm.Project.open(root), commits, options.show)
        print(*operation.problems, sep="\n", end="")


if __name__ == "__main__":
    main()
