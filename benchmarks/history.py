"""Whether `as_of` agrees with a checkout of that date, and what reading history costs.

    python benchmarks/history.py REPOSITORY [--dates N] [--names N] [--show]

The oracle lists the functions, methods and types in the files of each date, with Python's `ast`
or else with a plain walk of the syntax tree. Names are drawn from all dates together. One that is a
field on the date asked about exists too.
"""

import argparse
import ast
import gc
import io
import os
import random
import statistics
import subprocess
import tarfile
import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import wm
from clones import cloned, git
from common import share
from disguises import grammar_of, parse, walk
from wm.kit import History
from wm_plugins.features.query.answering import query_fact

DEFINITIONS = (
    *("function_declaration", "method_declaration", "type_spec", "class_declaration"),
    *("abstract_class_declaration", "interface_declaration", "type_alias_declaration"),
    *("function_item", "struct_item", "enum_item", "trait_item", "enum_declaration"),
    *("function_definition", "class_definition", "method_definition"),
)
FIELDS = ("public_field_definition", "property_signature", "method_signature", "field_declaration")


@cache
def defined_in(path, data):
    """Each name, with whether it is a field's."""
    if path.endswith(".py"):
        try:
            kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
            return {(x.name, False) for x in ast.walk(ast.parse(data)) if isinstance(x, kinds)}
        except SyntaxError:
            pass  # Python 2
    return {
        (name.text.decode(), x.type in FIELDS)
        for x in walk(parse(path, data.decode(errors="replace")))
        if x.type in DEFINITIONS + FIELDS and (name := x.child_by_field_name("name"))
    }


def checkout_names(root, day):
    commit = git(root, "rev-list", "-1", "--first-parent", f"--before={day} 23:59:59", "HEAD")
    archive = subprocess.run(["git", "archive", commit.strip()], cwd=root, capture_output=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        sources = (
            x for x in files if x.isfile() and grammar_of(x.name) and "vendor/" not in x.name
        )
        return set().union(*(defined_in(x.name, files.extractfile(x).read()) for x in sources))


def agreement(project, dates, count, show):
    chance = random.Random(1)
    times = git(project.root, "log", "--first-parent", "--format=%ct").split()
    days = {datetime.fromtimestamp(int(x), UTC).date() for x in chance.sample(times[:-5], dates)}
    names = {day: checkout_names(project.root, day) for day in sorted(days)}
    pool = sorted({name for each in names.values() for name, is_field in each if not is_field})
    agreed, seconds = [], []
    for day, present in names.items():
        for name in chance.sample(pool, count):
            started = time.perf_counter()
            answer = query_fact(project, name, as_of=str(day))
            seconds.append(time.perf_counter() - started)
            agreed.append(answer["exists"] == bool(present & {(name, False), (name, True)}))
            if show and not agreed[-1]:
                print(day, answer["answer"], *(x["fact_text"][:120] for x in answer["facts"][:1]))
    print(f"as_of agrees: {share(sum(agreed), len(agreed))}, median {median_ms(seconds)}")


def cpu_seconds(work):
    """Of this process and of those that it starts."""
    before = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - before


def median_ms(seconds):
    return f"{1000 * statistics.median(seconds):.1f} ms"


def reading(project):
    plain = cpu_seconds(lambda: git(project.root, "log", "-p", "--no-merges", "-1000"))
    ours = cpu_seconds(project.service(History).commits)
    print(f"Reading: {ours:.2f} s of CPU, {ours / plain:.1f}x git log -p ({plain:.2f} s)")


def checking(project):
    """The latest commits' edits, checked with and without the two plugins, in turn."""
    root = project.root
    git(root, "checkout", "-q", "HEAD~40")
    (root / ".wm").mkdir(exist_ok=True)
    settings = root / ".wm/config.toml"
    settings.write_text(
        "[plugins.history]\nenabled = false\n[plugins.regressions]\nenabled = false"
    )
    projects = (wm.Project.open(root), wm.Project.open(root), project)
    settings.unlink()
    project.plugins.notify(wm.hookspecs.wm_upkeep, project=project)
    plain, added = [], []
    for commit in git(root, "rev-list", "--first-parent", "--reverse", "HEAD..@{1}").split():
        changed = git(root, "diff", "--name-only", "--diff-filter=M", "HEAD", commit).splitlines()
        for each in projects:
            each.seed()
        project.plugins.notify(wm.hookspecs.wm_upkeep, project=project)
        for path in filter(grammar_of, changed[:10]):
            change = wm.Change(path, project.read(path), git(root, "show", f"{commit}:{path}"))
            # The first check parses the texts for the other two, which then start alike.
            first, again, ours = (check_seconds(x, change) for x in projects)
            plain.append(first)
            added.append(ours - again)
        git(root, "checkout", "-q", commit)
    print(
        f"Check of {len(plain)} real edits: median {median_ms(plain)} without history, which adds "
        f"{median_ms(added)}; in total {100 * sum(added) / sum(plain):+.0f}%"
    )


def check_seconds(project, change):
    wm.kit.syntax_tree.cache_clear()
    gc.collect()  # or a collection lands in one check and swamps the difference
    started = time.process_time()
    wm.check(project, [change])
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--dates", type=int, default=8)
    parser.add_argument("--names", type=int, default=40, help="For each date.")
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--no-checks", action="store_true", help="Leave out the cost to a check.")
    options = parser.parse_args()
    with cloned(options.repository) as project:
        reading(project)
        if options.names:
            agreement(project, options.dates, options.names, options.show)
        if not options.no_checks:
            checking(project)


if __name__ == "__main__":
    main()
