"""Words that most languages spell alike. One that spells them otherwise only gets fewer excuses."""

from __future__ import annotations

from collections.abc import Sequence

from wm_plugins.features.regressions.guard import is_local, is_word
from wm_plugins.features.regressions.locating import Site

CHECKS = frozenset({"if", "unless", "guard", "assert", "require"})
CONDITIONS = CHECKS | {"elif", "and", "&&", "or", "||", "??", "?.", "?", "match", "switch"}
WRAPPERS = frozenset({"try", "except", "catch", "finally", "with", "using", "defer", "@"})
PROTECTIONS = CONDITIONS | WRAPPERS | {"while", "case"}
_KEYWORDS = PROTECTIONS | {
    *("self", "this", "`self", "not", "is", "in", "None", "null", "nil", "undefined", "nullptr"),
    *("true", "false", "True", "False", "return", "else", "let", "const", "var", "typeof", "new"),
    *("raise", "throw", "continue", "break", "NULL", "then", "end", "for"),
}


def is_name(token: str) -> bool:
    return (is_word(token) or is_local(token)) and token not in _KEYWORDS


def values_in(tokens: Sequence[str]) -> set[str]:
    """The names that end a chain, as `b` in `a.b` and `a` in `a.b()`."""
    values, padded = set(), [*tokens, "", "", ""]
    for at, token in enumerate(tokens):
        is_receiver = padded[at + 1] in (".", "->")
        if is_name(token) and padded[at + 1] != "(" and (not is_receiver or padded[at + 3] == "("):
            values.add(token)
    return values


def subjects_of(site: Site) -> set[str]:
    """What a fix looks at: its own values on its first line, or else those of that line."""
    unit, line = site.unit, site.lines[0]
    on_line = [at for at, each in enumerate(unit.lines) if each == line]
    own = [unit.tokens[at] for at in on_line if site.start <= at < site.end]
    return values_in(own) or values_in([unit.tokens[at] for at in on_line])
