"""The parts of a test's name."""

from __future__ import annotations

import re

_SEPARATORS = re.compile(r"::| > |[./#]")


def key_of(name: str) -> str:
    """The same for `Calc::adds`, `Calc.adds` and `Calc > adds`, as reports differ in this."""
    return _SEPARATORS.sub(" ", name)


def function_of(name: str) -> str:
    """The part of a test's name that is written in its file."""
    last = re.split(r"::| > ", re.sub(r"[\[(].*", "", name))[-1].strip()
    return last if " " in last else last.rpartition(".")[2]
