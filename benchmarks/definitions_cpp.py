"""How many of the definitions that ctags finds in a C++ corpus are in wm's index.

    python benchmarks/definitions_cpp.py CORPUS [--show]

Needs Universal Ctags. A tag counts as recovered if the same file has a definition of that name
whose lines hold the tag's. Every named tag counts, even where ctags took a macro for a function.
"""

import argparse
import json
import subprocess
from collections import Counter

from common import seeded, share

# Classes, macros, enumerators, functions, enums, members, namespaces, prototypes, structs,
# typedefs, unions and variables.
KINDS = "cdefgmnpstuv"


def tags_of(corpus, paths):
    command = ["ctags", "--options=NONE", "--quiet", "--language-force=C++", f"--kinds-C++={KINDS}"]
    command += [
        "--extras=-{anonymous}",
        "--fields=+nK",
        "--output-format=json",
        "-L",
        "-",
        "-f",
        "-",
    ]
    done = subprocess.run(
        command, cwd=corpus, input="\n".join(paths), capture_output=True, text=True, check=True
    )
    tags = map(json.loads, done.stdout.splitlines())
    return [tag for tag in tags if tag["_type"] == "tag" and not tag["name"].startswith("__anon")]


def is_recovered(tag, source):
    name = tag["name"].replace(" ", "")
    return any(
        each.line <= tag["line"] <= each.end_line and each.name.replace(" ", "") == name
        for each in source.definitions
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--show", action="store_true", help="list the tags that were missed")
    args = parser.parse_args()
    total, recovered = Counter(), Counter()
    with seeded(args.corpus) as project:
        code = project.code()
        paths = [path for path in code.paths() if project.languages.of(path).name == "cpp"]
        for tag in tags_of(args.corpus, paths):
            total[tag["kind"]] += 1
            if is_recovered(tag, code.source(tag["path"])):
                recovered[tag["kind"]] += 1
            elif args.show:
                print(f"  missed {tag['kind']} {tag['name']} {tag['path']}:{tag['line']}")
    for kind, count in total.most_common():
        print(f"{kind}: {share(recovered[kind], count)}")
    print(f"definitions recovered: {share(recovered.total(), total.total())}")


if __name__ == "__main__":
    main()
