"""What the benchmarks share: a scratch memory for a corpus, and a table of results."""

import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import wm


@contextmanager
def seeded(corpus):
    """The corpus as a project, with its memory in a scratch folder so that it stays untouched."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WORLD_MODEL_DB_PATH"] = str(Path(scratch, "memory"))
        project = wm.Project.open(corpus)
        project.seed()
        yield project


def line_edits(project, path, chooser, count):
    """Changes of one line of code, each to a text that was never seen before."""
    text = project.read(path)
    lines = text.split("\n")
    used = [x.line - 1 for x in project.code().source(path).references] or [0]
    row = chooser.choice(used)
    comment = "#" if path.endswith(".py") else "//"
    edited = (
        [*lines[:row], f"{lines[row]} {comment} {n}", *lines[row + 1 :]] for n in range(count)
    )
    return [wm.Change(path, text, "\n".join(each)) for each in edited]


def cpu_seconds(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def share(part, whole):
    return f"{part}/{whole} ({100 * part / whole:.1f}%)" if whole else "0/0"
