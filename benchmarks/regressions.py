"""How many undone fixes the regression guard flags, and how many ordinary edits.

    python benchmarks/regressions.py REPOSITORY [--fixes N] [--replay N] [--back N] [--show]

A fix is a commit among the last 1,000 whose subject has the word "fix" and that changes code
outside tests, docs and examples. Each file is proposed on its own, as an agent's edit is. Put
prettier on the PATH for TypeScript. The repository is cloned and left untouched.
"""

import argparse
import re
import subprocess
from collections import Counter
from itertools import islice
from pathlib import Path

import wm
from clones import cloned, git
from common import share
from disguises import differ_in_code, grammar_of, reformatted, renamed, rewritten
from wm_plugins.features import regressions

NOT_PRODUCT = re.compile(r"(?i)(?:^|[/._-])(?:tests?|docs?|examples?|spec|vendor)[/._-]|__tests__")
DISGUISES = {
    "plain": lambda path, text: text,
    "renamed": renamed,
    "reformatted": reformatted,
    "rewritten": rewritten,
}


def flagged(project, path, after):
    check = wm.Check(project, [wm.Change(path, project.read(path), after)], None, False)
    return list(regressions.wm_check(project, check))


def text_at(root, commit, path):
    return wm.normalise(git(root, "show", f"{commit}:{path}"))


def modified(root, commit):
    options = ("--name-only", "--no-renames", "--diff-filter=M")
    return list(filter(grammar_of, git(root, "diff", *options, f"{commit}^", commit).splitlines()))


def real_fixes(root):
    for line in git(
        root, "log", "--no-merges", "--min-parents=1", "-999", "--format=%H %s"
    ).splitlines():
        commit, subject = line.split(" ", 1)
        if re.search(r"(?i)\bfix(?:e[sd])?\b", subject) and not subject.startswith("Revert"):
            paths = [
                path
                for path in modified(root, commit)
                if not NOT_PRODUCT.search(path)
                and differ_in_code(path, *(text_at(root, commit + x, path) for x in ("", "^")))
            ]
            if paths:
                yield commit, subject, paths


def reversed_today(root, commit, path):
    """Today's file with the commit's patch reversed; None if it no longer applies."""
    if not (root / path).exists():
        return None
    patch = git(root, "diff", f"{commit}^", commit, "--", path).encode()
    if subprocess.run(
        ["git", "apply", "-R"], cwd=root, input=patch, capture_output=True
    ).returncode:
        return None
    text = wm.read_text(root / path)
    git(root, "checkout", "--", path)
    return text


def undo(project, counts, label, texts, subject, show):
    for name, disguise in DISGUISES.items():
        found = [flagged(project, path, disguise(path, text)) for path, text in texts.items()]
        counts[label, name, "all"] += 1
        counts[label, name, "flagged"] += any(found)
        counts[label, name, "denied"] += any(x.denies for each in found for x in each)
        if show and not any(found):
            print(f"missed ({label}, {name}): {subject}")


def undo_fixes(project, limit, show):
    root, counts = project.root, Counter()
    fixes, tip = list(islice(real_fixes(root), limit)), git(root, "rev-parse", "HEAD").strip()
    for commit, subject, paths in fixes:
        texts = {path: reversed_today(root, commit, path) for path in paths}
        if None not in texts.values():
            undo(project, counts, "today", texts, f"{commit[:8]} {subject}", show)
    for path in sorted({x for _, _, paths in fixes for x in paths if (root / x).exists()}):
        for disguise in (renamed, reformatted, rewritten):
            found = flagged(project, path, disguise(path, project.read(path)))
            counts.update({"harmless": 1, "alarms": bool(found)})
            if show:
                print(*(f"false alarm ({disguise.__name__}): {x}\n" for x in found), end="")
    for commit, subject, paths in fixes:
        git(root, "checkout", "-q", commit)
        texts = {path: text_at(root, f"{commit}^", path) for path in paths}
        undo(project, counts, "at once", texts, f"{commit[:8]} {subject}", show)
    git(root, "checkout", "-q", tip)
    for label in ("at once", "today"):
        for name in DISGUISES:
            whole, found, denied = (counts[label, name, x] for x in ("all", "flagged", "denied"))
            print(f"Undone {label}, {name}: {share(found, whole)} flagged, {denied} denied")
    print(f"The disguises alone: {share(counts['alarms'], counts['harmless'])} flagged")


def replay(project, count, back, show):
    """Real commits on the first-parent line that change source, each from its parent."""
    root, counts = project.root, Counter()
    commits = git(root, "rev-list", "--first-parent", "--min-parents=1", f"--skip={back}", "HEAD")
    for commit in commits.split():
        if counts["commits"] == count:
            break
        if paths := modified(root, commit):
            counts["commits"] += 1
            git(root, "checkout", "-q", f"{commit}^")
        for path in paths:
            found = flagged(project, path, text_at(root, commit, path))
            counts.update(edits=1, flagged=bool(found), denied=any(x.denies for x in found))
            if show:
                print(*(f"flagged in {commit[:8]}: {x.severity} {x}\n" for x in found), end="")
    print(
        f"Replay of {counts['commits']} commits: {share(counts['flagged'], counts['edits'])} "
        f"file edits flagged, {counts['denied']} denied"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--fixes", type=int, default=60)
    parser.add_argument("--replay", type=int, default=80)
    parser.add_argument("--back", type=int, default=0, help="Replay from this many commits back.")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    with cloned(options.repository) as project:
        if options.fixes:
            undo_fixes(project, options.fixes, options.show)
        replay(project, options.replay, options.back, options.show)


if __name__ == "__main__":
    main()
