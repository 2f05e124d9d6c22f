"""What ten times the code, the rules or the events cost.

    python benchmarks/growth.py CORPUS [--only code|rules|events]

Two servers take turns: one on the corpus, and one on a memory or a tree of ten times the size.
"""

import argparse
import random
import re
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import wm
from driving import WM, Copy
from many_rules import add_rules, rules_about
from speed import SETTLING_SECONDS, called_names
from working import age

RULES, EVENTS = 1000, 100_000
RUNS = 40
LETTERS = "abcdefghijklmnopqrstuvwxyz"


def more_code(copy, times):
    """Copies of the tree in which the project's own names differ, as other code's would."""
    code = wm.Project.open(copy.root).code()
    paths, names = code.paths(), code.project.index.defined_names()
    for letter in LETTERS[: times - 1]:
        for path in paths:
            file = copy.root / f"part_{letter}" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(renamed(code.text(code.file(path)) or "", names, letter), "utf-8")
    copy.run("git", "add", "--all")
    shutil.rmtree(copy.root / ".git/wm")
    return copy.run(WM, "seed")[0]


def renamed(text, names, letter):
    return re.sub(r"\w{4,}", lambda word: word[0] + letter * (word[0] in names), text)


def more_rules(copy, times):
    """The first thousand are about names in the corpus; a corpus has too few for the rest."""
    project = wm.Project.open(copy.root)
    names = sorted(x for x in project.index.defined_names() if x.isidentifier())
    names = random.Random(1).sample(names, min(RULES, len(names)))
    add_rules(project, rules_about([x + "z" * n for n in range(times) for x in names]))
    return copy.run(WM, "seed")[0]


def more_events(copy, times):
    age(copy, times * EVENTS)
    return copy.run(WM, "seed")[0]


GROWTHS = {"code": more_code, "rules": more_rules, "events": more_events}


def compare(corpus, scratch, what):
    copies = [Copy(corpus, scratch) for _ in range(2)]
    for copy in copies:
        copy.run(WM, "setup", "--client", "claude")
    names, events = called_names(copies[0], RUNS), [copy.pre_edit_events() for copy in copies]
    for each in events:
        next(each)  # chooses the file, before there are more
    built = [GROWTHS[what](copy, times) for copy, times in zip(copies, (1, 10), strict=True)]
    times = {"hook": ([], []), "lookup with callers": ([], [])}
    with ExitStack() as stack:
        servers = [stack.enter_context(copy.serving()) for copy in copies]
        time.sleep(5 * SETTLING_SECONDS)
        for name in names:
            for side, (copy, server) in enumerate(zip(copies, servers, strict=True)):
                spent = copy.run(*copy.hook_command(), stdin=next(events[side]))[0]
                times["hook"][side].append(spent)
                times["lookup with callers"][side].append(server.call("query_fact", query=name)[0])
    medians = {label: [*map(median, sides)] for label, sides in times.items()}
    for label, (small, large) in {**medians, "building": built}.items():
        print(f"{what}: {label} {1000 * small:.1f} ms, {1000 * large:.1f} ms: {large / small:.2f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=GROWTHS, action="append")
    args = parser.parse_args()
    for what in args.only or GROWTHS:
        with tempfile.TemporaryDirectory() as scratch:
            compare(args.corpus, scratch, what)


if __name__ == "__main__":
    main()
