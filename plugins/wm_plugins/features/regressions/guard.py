"""What a fix changed, in a form that can be recognised after the code around it has moved on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import wm

LOCAL, LITERAL = "`", '"'
"""The first character of a token that is a local's name, or a checksum of a literal."""


IMPORTS = "<imports>"
"""The name of the unit that holds a file's imports."""
IMPORT_KINDS = ("import", "wildcard")


def is_local(token: str) -> bool:
    return token[0] == LOCAL


def is_word(token: str) -> bool:
    return token[0].isalpha() or token[0] in "_$"


class Guard(NamedTuple):
    """In a unit, between `left` and `right`, the fix replaced `old` by `new`."""

    unit: str
    left: Sequence[str]
    old: Sequence[str]
    new: Sequence[str]
    right: Sequence[str]
    needs: Sequence[str]
    """Names in `new` that were there before the fix. When one goes, the fix goes with it."""
    is_essential: bool
    """False for an import or a whole definition, which counts only with the rest of the fix."""

    @property
    def key(self) -> str:
        """The same for one fix, whether git, a test or a person told of it."""
        return wm.content_id(self.unit, self.old, self.new)[:12]
