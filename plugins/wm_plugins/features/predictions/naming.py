"""Finds the definitions of a file that a change is about."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

import wm
from wm.kit import words_in
from wm.kit.repository import head_commit, stored_texts

_MAX_DESCRIPTION = 20_000
_MAX_LINES_COMPARED = 5000


def shared_symbols(source: wm.Source) -> list[wm.Symbol]:
    """Without what is local to a function."""
    return [
        symbol
        for symbol in source.symbols()
        if not any(x.kind in wm.FUNCTION_KINDS for x in source.enclosing(symbol.definition.scope))
    ]


def described_in(source: wm.Source, description: str) -> list[wm.Symbol]:
    """A type stands for all its members, unless one of them is named too."""
    description = description[:_MAX_DESCRIPTION]
    tokens, prose = set(re.findall(r"[\w$]+", description)), f" {' '.join(words_in(description))} "

    def is_named(symbol: wm.Symbol) -> bool:
        if symbol.kind == "field" and symbol.name.isalpha() and symbol.name.islower():
            # Too often an ordinary word, unless it is written as code.
            return bool(re.search(rf"[.`]{symbol.name}\b", description))
        if symbol.name in tokens:
            return True
        words = words_in(symbol.name)
        is_spelled = len(words) > 1 and not tokens.isdisjoint((words[0], symbol.name.strip("_")))
        return is_spelled and f" {' '.join(words)} " in prose

    symbols = shared_symbols(source)
    named = list(filter(is_named, symbols))
    # By name, since Go and Rust declare methods outside their type.
    owners = set(map(_owner_of, named)) & {x.name for x in named}
    claimed = {x.name for x in named if _owner_of(x) in owners}
    named = [x for x in named if _owner_of(x) in owners or x.name not in owners | claimed]
    types = {x.name for x in named}
    return named + [x for x in symbols if _owner_of(x) in types]


def _owner_of(symbol: wm.Symbol) -> str | None:
    return symbol.parent.name if symbol.parent else None


def uncommitted_in(code: wm.Snapshot, source: wm.Source) -> list[wm.Symbol]:
    """The functions that differ from HEAD; none if anything else in the file does too."""
    head, path = head_commit(code.project), source.path
    (saved,) = stored_texts(code.project, [(path, f"{head}:{path}")]) if head else [None]
    text = code.text(source.file)
    if not saved or not text or saved == text or text.count("\n") > _MAX_LINES_COMPARED:
        return []
    lines = text.split("\n")
    functions = [x for x in shared_symbols(source) if x.kind in wm.FUNCTION_KINDS]
    changed: dict[wm.Symbol, None] = {}
    for verb, _, _, start, end in SequenceMatcher(None, saved.split("\n"), lines).get_opcodes():
        written = [n + 1 for n in range(start, end) if lines[n].strip()]
        for line in () if verb == "equal" else written or [start]:
            around = [x for x in functions if x.definition.line <= line <= x.definition.end_line]
            if not around:
                return []
            changed[around[0]] = None
    return list(changed)
