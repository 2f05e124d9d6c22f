"""What the outliner writes and the resolver reads, beyond the core's own forms."""

from __future__ import annotations

from typing import Final

import wm

# A MEMBER has one of these as a fourth item, unless it is written with a dot.
SCOPED: Final = "::"
ARROW: Final = "->"

POINTER: Final = "*"
"""(POINTER, target): a pointer or an array. Also the kind of its container."""
ADDRESS: Final = "&"
"""(ADDRESS, target): a pointer to it, unless its class overloads the operator."""
GLOBAL: Final = "global"
"""(GLOBAL,): the namespace before a leading `::`."""

# Names of definitions that no code can spell.
INCLUDE: Final = "#include"
"""Its value is the header, with the opening quote or bracket."""
EXPANSION: Final = "#expansion"
"""A macro used where it could declare something. Its keywords are the words of its arguments."""
FRIEND: Final = "#friend"
"""Its keywords are the words of the declaration."""

PASTE: Final = "##"
"""Among the keywords of a macro, which are the words of its body, if it joins tokens."""
IN_MACRO: Final = ("macro",)
"""The keywords of a reference within a macro's arguments, where it may mean anything."""


def separator(expr: wm.Expr) -> str:
    """How a member is reached; empty for anything but a member."""
    if not isinstance(expr, tuple) or expr[0] != wm.Op.MEMBER:
        return ""
    return str(expr[3]) if len(expr) > 3 else "."


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
