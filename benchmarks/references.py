"""How many invented calls wm catches in a corpus, and how often it objects to the real code.

    python benchmarks/references.py CORPUS [--samples N] [--files N] [--seed N] [--show]

Calls are sampled by name alone, so the sample does not favour what wm can resolve: a call counts
if the project defines a function or method of that name and no library of the file has the word.
"""

import argparse
import random
import re
import statistics
import time
from collections import defaultdict

import wm
from common import seeded, share


def findings_for(project, path, before, after):
    with wm.operation() as operation:
        found = wm.check(project, [wm.Change(path, before, after)])
    assert not operation.problems, f"{path}: {operation.problems}"
    return [finding for finding in found if finding.source == "reference"]


def offer_again(project, paths, show):
    """Each file is taken out and proposed as new. Any finding is a false alarm."""
    denied = noted = 0
    for path in paths:
        found = findings_for(project, path, None, project.read(path))
        denied += any(finding.denies for finding in found)
        noted += bool(found)
        for finding in found[:3] if show else ():
            print("  DENIED" if finding.denies else "  noted ", str(finding)[:260])
    print(f"offered again: denied {share(denied, len(paths))}, noted {share(noted, len(paths))}")


def sample_calls(code, sources, rng):
    """Real calls of the project's functions and methods, in random order."""
    names = {x.name for source in sources for x in source.symbols() if x.kind in wm.FUNCTION_KINDS}
    calls = [
        (source, reference)
        for source in sources
        for reference in source.references
        if reference.use == "call" and reference.name in names and reference.name[:2] != "__"
    ]
    rng.shuffle(calls)
    for source, reference in calls:
        resolver = code.resolver(source.language)
        libraries = resolver.libraries(source) or ()
        line = code.project.read(source.path).split("\n")[reference.line - 1]
        is_only_one = len(re.findall(rf"(?<![\w$]){re.escape(reference.name)}\b", line)) == 1
        if is_only_one and not any(wm.libraries_with(reference.name, libraries, code)):
            yield source, reference


def method_owners(sources):
    owners = defaultdict(set)
    for symbol in (x for source in sources for x in source.symbols()):
        owners[symbol.name].add((symbol.kind, symbol.parent and symbol.parent.name))
    return owners


def families(sources):
    """Maps a type's name to the set of names that inheritance links it with, however far."""
    family = defaultdict(set)
    types = {x.name for source in sources for x in source.definitions if x.kind in wm.TYPE_KINDS}
    for definition in (x for source in sources for x in source.definitions):
        for base in {wm.last_name(base) for base in definition.bases} & types:
            if definition.name and base not in family[definition.name]:
                merged = family[base] | family[definition.name] | {base, definition.name}
                family.update(dict.fromkeys(merged, merged))
    return family


def mutate(project, source, reference, name):
    lines = project.read(source.path).split("\n")
    old = rf"(?<![\w$]){re.escape(reference.name)}\b"
    lines[reference.line - 1] = re.sub(old, name, lines[reference.line - 1])
    return "\n".join(lines)


def mutants(project, sources, count, seed):
    """Yields the kind of mutation, the file, the call, the new name and the new text."""
    rng, owners = random.Random(seed), method_owners(sources)
    unique = {
        name: kinds
        for name, kinds in owners.items()
        if len(kinds) == 1 and re.fullmatch(r"[a-zA-Z]\w*", name)
    }
    methods = sorted(name for name, kinds in unique.items() if next(iter(kinds))[0] == "method")
    family = families(sources)
    done = {"renamed": 0, "swapped": 0}
    for source, reference in sample_calls(project.code(), sources, rng):
        names = {"renamed": f"{reference.name}{''.join(rng.choices('qzxjk', k=4))}"}
        own_types = {owner for kind, owner in owners[reference.name] if kind == "method"}
        other = rng.choice(methods)
        other_type = next(iter(unique[other]))[1]
        is_related = own_types & {other_type, *family[other_type]} or source.symbols(other)
        if isinstance(reference.expr, tuple) and own_types and not is_related:
            names["swapped"] = other
        for kind, name in names.items():
            if done[kind] < count:
                done[kind] += 1
                yield kind, source, reference, name, mutate(project, source, reference, name)
        if min(done.values()) >= count:
            return


def catch_mutants(project, sources, count, seed, show):
    caught = {"renamed": [], "swapped": []}
    for kind, source, reference, name, text in mutants(project, sources, count, seed):
        found = findings_for(project, source.path, project.read(source.path), text)
        caught[kind].append(any(finding.details["name"] == name for finding in found))
        if show and not caught[kind][-1]:
            line = text.split("\n")[reference.line - 1].strip()
            print(f"  missed {kind} {source.path}:{reference.line}: {line[:140]}")
    for kind, results in caught.items():
        print(f"{kind}: caught {share(sum(results), len(results))}")


def near_500_lines(project, paths):
    return sorted(paths, key=lambda path: abs(project.read(path).count("\n") - 500))[:10]


def time_check(project, paths):
    """The ten files nearest to 500 lines, on a warm project: with a line added, and as new."""
    chosen = near_500_lines(project, paths)
    texts = {path: project.read(path) for path in chosen}

    def milliseconds(path, before, first_attempt):
        runs = []
        for attempt in range(first_attempt, first_attempt + 6):
            lines = texts[path].split("\n")
            lines.insert(len(lines) // 2, " " * attempt)  # a text that no cache has seen
            started = time.perf_counter()
            findings_for(project, path, before, "\n".join(lines))
            runs.append(1000 * (time.perf_counter() - started))
        return statistics.median(runs[1:])

    edited = statistics.median(milliseconds(path, texts[path], 0) for path in chosen)
    new = statistics.median(milliseconds(path, None, 6) for path in chosen)
    print(f"warm check of a 500-line file: {edited:.1f} ms edited, {new:.1f} ms as new")


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--samples", type=int, default=300, help="mutants of each kind")
    parser.add_argument("--files", type=int, help="offer only this many files again")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="list the misses and false alarms")
    args = parser.parse_args()
    with seeded(args.corpus) as project:
        code, skipped = project.code(), project.index.skipped()
        paths = sorted(path for path in code.paths() if path not in skipped)
        offered = random.Random(args.seed).sample(paths, min(args.files or len(paths), len(paths)))
        offer_again(project, offered, args.show)
        if args.samples:
            catch_mutants(
                project, list(map(code.source, paths)), args.samples, args.seed, args.show
            )
        time_check(project, offered)


if __name__ == "__main__":
    main()
