"""What the benchmarks share: a scratch memory for a corpus, and a table of results."""

import os
import tempfile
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


def share(part, whole):
    return f"{part}/{whole} ({100 * part / whole:.1f}%)" if whole else "0/0"
