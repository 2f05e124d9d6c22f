"""One result of `wm doctor`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple


class Diagnosis(NamedTuple):
    name: str
    status: Literal["PASS", "WARN", "FAIL"]
    detail: str
    fix_hint: str = ""
    mend: Callable[[], object] | None = None
    """What `--fix` runs. Give one only where it can lose nothing."""
