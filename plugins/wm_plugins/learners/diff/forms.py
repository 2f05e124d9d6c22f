"""Finds a form of syntax that the user took out."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any

import wm
from wm.kit import is_keyword, text_of, token_after
from wm_plugins.learners.diff.comparing import Comparison, Hunk
from wm_plugins.learners.diff.judging import is_ban, mentions

if TYPE_CHECKING:
    from tree_sitter import Node

# Keywords that code can always do without. Taking out any other changes the logic.
_DISPENSABLE = {"any", "unsafe", "goto", "debugger", "NULL", "global", "assembly", "unchecked"}
# These too, if the user speaks against them.
_A_MATTER_OF_TASTE = {
    *("enum", "namespace", "typedef", "assert", "lambda", "del", "delete", "nonlocal", "switch"),
}
_OLD_AND_NEW = {("enum", "type"), ("typedef", "using"), ("==", "==="), ("!=", "!==")}
# Where `var` is the old form of `let`, and not the only way to declare a variable.
_VAR_STATEMENTS = ("variable_declaration", "for_in_statement")
_NULLS = ("None", "null", "nil")
_MAX_TOKENS = 1000
_LIKENESS_OF_A_REWRITE = 0.4


def rules(comparison: Comparison) -> Iterator[wm.Rule]:
    for hunk in comparison.hunks:
        old, new = comparison.before.tokens(hunk.old), comparison.after.tokens(hunk.new)
        if len(old) + len(new) <= _MAX_TOKENS:
            for token, match, instead in _forms(old, new, comparison.reason):
                examples = _examples(comparison, hunk, token)
                yield wm.Rule("syntax", match, instead=instead, **examples)


def _forms(old: list[Node], new: list[Node], reason: str) -> Iterator[tuple[Node, wm.Json, str]]:
    """Each with its token, and what replaces it."""
    old_texts, new_texts = (list(map(text_of, side)) for side in (old, new))
    matcher = SequenceMatcher(None, old_texts, new_texts, autojunk=False)
    is_rewrite = matcher.ratio() >= _LIKENESS_OF_A_REWRITE
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag == "insert" and old_texts[max(start - 1, 0) : start + 1] == ["except", ":"]:
            yield old[start - 1], {"keyword": "except", "next": ":"}, ""
        for token in filter(is_keyword, old[start:end] if tag != "equal" else ()):
            text = text_of(token)
            stands_first = token == old[start] and new_end > new_start
            successor = new_texts[new_start] if stands_first and is_keyword(new[new_start]) else ""
            is_named = mentions(reason, text) and is_ban(reason)
            is_meant = is_rewrite or is_named or text in ("debugger", "using")
            if is_meant and (match := _loose_form(token, successor, is_named)):
                is_alike = match.keys() == {"keyword"} and text not in _A_MATTER_OF_TASTE
                yield token, match, successor if is_alike else ""


def _loose_form(token: Node, successor: str, is_named: bool) -> wm.Json | None:
    text, parent = text_of(token), token.parent.type if token.parent else ""
    following = token_after(token)
    if text == "using" or (text == "namespace" and "using" in parent):
        return {"keyword": "using", "next": "namespace"} if following == "namespace" else None
    if text in _DISPENSABLE or (text, successor) in _OLD_AND_NEW:
        return {"keyword": text}
    if (text in _A_MATTER_OF_TASTE and is_named) or (
        text == "var" and successor and parent in _VAR_STATEMENTS
    ):
        return {"keyword": text}
    if text in ("==", "!=") and successor == "is" and following in _NULLS:
        return {"keyword": text, "next": following}
    if text == "default" and "export" in parent:
        return {"keyword": "export", "next": "default"}
    if text == "interface" and token.parent and text_of(token.parent) == "interface{}":
        return {"keyword": text, "next": "{}"}
    is_wildcard = text == "*" and ("wildcard" in parent or parent == "asterisk")
    is_assertion = text == "!" and "non_null" in parent
    return {"keyword": text, "parent": parent} if is_wildcard or is_assertion else None


def _examples(comparison: Comparison, hunk: Hunk, token: Node) -> dict[str, Any]:
    row = token.start_point[0]
    rows = hunk.new[row - hunk.old.start :][:1] or hunk.new[:1]
    right = "".join(comparison.after.lines[each] for each in rows)
    return {"wrong": comparison.before.lines[row].strip(), "right": right.strip()}
