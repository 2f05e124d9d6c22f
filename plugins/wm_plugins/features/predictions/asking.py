"""What the four questions share."""

from __future__ import annotations

import math
import os
import posixpath

import wm
from wm.kit import words_in

_TEST_WORDS = frozenset({"test", "tests", "spec", "unittest"})
_NAMED_BY_FOLDER = ("__init__", "index", "mod", "tests", "test")


def file_in(project: wm.Project, given: str) -> str:
    path = project.relative(given)
    if os.path.isdir(project.root / path):
        raise wm.WmError(f"{given} is a folder. Name a file in it.")
    return path


def absence_of(project: wm.Project, *paths: str) -> list[str]:
    """A mistyped path must not pass for a file that nothing depends on."""
    return [f"There is no file {x}." for x in paths if not os.path.lexists(project.root / x)]


def topic_of(path: str) -> frozenset[str]:
    """The same for `user.py`, `test_user.py`, `user/tests.py` and `User.spec.ts`."""
    folder, name = posixpath.split(path)
    stem = name.lstrip(".").partition(".")[0]
    if stem in _NAMED_BY_FOLDER:
        stem = posixpath.basename(folder)
    return frozenset(words_in(stem)) - _TEST_WORDS


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def logistic(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
