"""Breaks sampled functions one at a time, runs the suite, and records which test files fail.

    python benchmarks/breakages.py CHECKOUT FOLDER OUT.json [--python PYTHON] [--count 100]

The functions come from FOLDER. A Python project needs --python, an interpreter that has pytest
and the checkout installed as editable; a Go project needs `go` on PATH. Files are changed in place
and put back, so use a spare clone. `ranked_tests.py` scores the result.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import wm
from wm.kit.outliner import grammar

FUNCTIONS = ("function_definition", "function_declaration", "method_declaration")
TIMEOUT = 600


def breakages(root, path):
    """For each function, a statement that fails and the byte at which to insert it."""
    from tree_sitter import Parser

    is_go = path.endswith(".go")
    tree = Parser(grammar("go" if is_go else "python")).parse((root / path).read_bytes())
    pending = [tree.root_node]
    while pending:
        node = pending.pop()
        pending += node.named_children
        body = node.child_by_field_name("body") if node.type in FUNCTIONS else None
        if body is None or body.text == b"...":
            continue
        name = node.child_by_field_name("name").text.decode()
        if is_go:
            at, text = body.start_byte + 1, 'panic("broken");'
        elif body.start_point.row > node.start_point.row:
            at, text = body.start_byte, "raise RuntimeError\n" + " " * body.start_point.column
        else:
            at, text = body.start_byte, "raise RuntimeError; "
        yield {"path": path, "function": name, "at": at, "text": text}


@contextmanager
def broken(root, breakage):
    file, at = root / breakage["path"], breakage["at"]
    original = file.read_bytes()
    file.write_bytes(original[:at] + breakage["text"].encode() + original[at:])
    try:
        yield
    finally:
        file.write_bytes(original)


def run(folder, *command):
    environment = {**os.environ, "COLUMNS": "500"}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=TIMEOUT
    )


def failing_in_python(root, python, files):
    options = ["-q", "--tb=no", "-rfE", "--continue-on-collection-errors", "-p", "no:cacheprovider"]
    done = run(root, python, "-m", "pytest", *options)
    if done.returncode not in (0, 1):  # nothing could be loaded
        return {(file, "") for file in files}
    return set(re.findall(r"^(?:FAILED|ERROR) ([^\s:]+)(\S*)", done.stdout, re.MULTILINE))


def failing_in_go(root, files):
    """A panic ends the whole run, so each file's tests run by themselves."""
    failing = set()
    for folder in {(root / file).parent for file in files}:
        with tempfile.TemporaryDirectory() as scratch:
            binary = Path(scratch, f"{folder.name}.test")  # as `go test` names it
            built = run(folder, "go", "test", "-c", "-vet=off", "-o", binary).returncode == 0
            for file in (x for x in files if (root / x).parent == folder):
                names = re.findall(r"^func (Test\w*)", (root / file).read_text(), re.MULTILINE)
                if not built or run(folder, binary, f"-test.run=^({'|'.join(names)})$").returncode:
                    failing.add((file, ""))
    return failing


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("folder")
    parser.add_argument("out", type=Path)
    parser.add_argument("--python")
    parser.add_argument("--count", type=int, default=100)
    args = parser.parse_args()
    root, suffix = args.checkout.resolve(), ".py" if args.python else ".go"

    def failing():
        if args.python:
            return failing_in_python(root, args.python, tests)
        return failing_in_go(root, tests)

    if args.python:
        listed = run(root, args.python, "-m", "pytest", "--collect-only", "-q").stdout
        tests = sorted(set(re.findall(r"^(\S+\.py)::", listed, re.MULTILINE)))
    else:
        tests = wm.git_paths(root, "ls-files", "*_test.go")
    failing_anyway = failing()
    tests = [x for x in tests if (x, "") not in failing_anyway]
    paths = wm.git_paths(root, "ls-files", args.folder)
    sources = [x for x in paths if x.endswith(suffix) and not x.endswith("_test.go")]
    every = [breakage for path in sources for breakage in breakages(root, path)]
    done = []
    for breakage in random.Random(0).sample(every, min(args.count, len(every))):
        with broken(root, breakage):
            files = {file for file, _ in failing() - failing_anyway}
        done.append({**breakage, "failing": sorted(files)})
        args.out.write_text(json.dumps({"tests": tests, "breakages": done}, indent=1))


if __name__ == "__main__":
    main()
