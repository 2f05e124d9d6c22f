"""A throwaway clone of a repository, for benchmarks that move through its history."""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import wm


def git(root, *arguments):
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


@contextmanager
def cloned(repository):
    with tempfile.TemporaryDirectory() as scratch:
        git(scratch, "clone", "-q", "--shared", Path(repository).resolve(), "clone")
        project = wm.Project.open(Path(scratch, "clone"))
        project.seed()
        yield project
