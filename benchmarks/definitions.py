"""The index and `query_fact` against an oracle: Python's `ast`, or the TypeScript compiler.

    python benchmarks/definitions.py CORPUS [--typescript DIR] [--samples N] [--seed N] [--show]

A class is fully known if every class of its name has only such bases in the project, and nothing
in it makes members at run time (a metaclass, a decorator, `__getattr__`, `setattr`, `__dict__`).
"""

import argparse
import ast
import json
import random
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import wm
from common import seeded, share

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DYNAMIC = re.compile(r"__getattr|setattr\(|__dict__|vars\(")


def python_oracle(files):
    definitions, by_name = [], defaultdict(list)
    for file in files:
        try:
            tree = ast.parse(Path(file).read_bytes())
        except SyntaxError:
            continue
        for node in ast.walk(tree):
            if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                definitions.append((file, node.name, node.lineno))
            if isinstance(node, ast.ClassDef):
                by_name[node.name].append(node)

    def only_bases(node):
        names = (ast.unparse(base).rpartition(".")[2] for base in node.bases)
        return [by_name[x][0] if len(by_name.get(x, ())) == 1 else None for x in names]

    def is_known(node, seen=()):
        if node is None or node in seen or node.keywords or node.decorator_list:
            return False
        bases = only_bases(node)
        return not DYNAMIC.search(ast.unparse(node)) and all(
            is_known(x, (*seen, node)) for x in bases
        )

    def methods(node):
        own = [each.name for each in node.body if isinstance(each, FUNCTIONS)]
        return (
            own + [x for base in only_bases(node) for x in methods(base)] if is_known(node) else own
        )

    nodes = [node for same in by_name.values() for node in same]
    classes = [{"name": x.name, "methods": methods(x), "known": is_known(x)} for x in nodes]
    return {"definitions": definitions, "classes": classes}


def typescript_oracle(files, typescript):
    command = ["node", Path(__file__).with_suffix(".js"), Path(typescript).resolve(), *files]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def invent(name, taken, rng):
    """A typo, an abbreviation, or a plausible relative of a real name."""
    cut = rng.randrange(1, max(len(name) - 1, 2))
    options = [name[:cut] + name[cut + 1 :], name[:-2], f"{name}_all", f"{name}ById", f"try_{name}"]
    return rng.choice([x for x in options if x.isidentifier() and x not in taken] or [f"{name}Z"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--typescript", help="the `typescript` package, for a TypeScript corpus")
    parser.add_argument("--samples", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="list the misses")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    with seeded(args.corpus) as project:
        code = project.code()
        files = [
            code.file(x) for x in code.paths() if x.endswith(".ts" if args.typescript else ".py")
        ]
        oracle = (
            typescript_oracle(files, args.typescript) if args.typescript else python_oracle(files)
        )
        tools = project.plugins.collect(wm.hookspecs.wm_tools)
        query = next(x.function for x in tools if x.function.__name__ == "query_fact")

        def is_found(definition):
            file, name, line = definition
            spans = (x.definition for x in code.source(file).symbols(name))
            return any(each.line <= line <= each.end_line for each in spans)

        def report(label, items, passes):
            misses = [item for item in items if not passes(item)]
            print(
                f"{label}: {share(len(items) - len(misses), len(items))}", *misses[: 30 * args.show]
            )

        def sample(pairs):
            return rng.sample(sorted(pairs), min(args.samples, len(pairs)))

        real = {(each["name"], method) for each in oracle["classes"] for method in each["methods"]}
        unknown = {each["name"] for each in oracle["classes"] if not each["known"]}
        known = {pair for pair in real if pair[0] not in unknown and pair[1][:2] != "__"}
        taken = {name for _, name, _ in oracle["definitions"]} | project.index.defined_names()
        report("definitions found", oracle["definitions"], is_found)
        names = [f"{owner}.{method}" for owner, method in sample(real)]
        report("real methods confirmed", names, lambda x: query(project, x)["exists"] is True)
        names = [f"{owner}.{invent(method, taken, rng)}" for owner, method in sample(known)]
        report("invented methods refused", names, lambda x: query(project, x)["exists"] is False)


if __name__ == "__main__":
    main()
