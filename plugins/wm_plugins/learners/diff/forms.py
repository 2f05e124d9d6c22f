"""Finds a form of syntax that the user took out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any

import wm
from wm.kit import is_keyword, text_of, token_after
from wm_plugins.learners.diff.comparing import Comparison, Hunk
from wm_plugins.learners.diff.judging import speaks_against

if TYPE_CHECKING:
    from tree_sitter import Node

# Keywords that code can always do without. Taking out any other changes the logic.
_DISPENSABLE = {"any", "unsafe", "goto", "debugger", "NULL", "global", "assembly", "unchecked"}
# These too, if the user speaks against them.
_A_MATTER_OF_TASTE = {
    *("enum", "namespace", "typedef", "assert", "lambda", "del", "delete", "nonlocal", "switch"),
    *("interface", "yield", "auto", "instanceof", "synchronized", "volatile", "friend"),
}
_OLD_AND_NEW = {
    ("enum", "type"),
    ("typedef", "using"),
    ("enum", "const"),
    ("==", "==="),
    ("!=", "!=="),
}
# Where `var` is the old form of `let`, and not the only way to declare a variable.
_VAR_STATEMENTS = ("variable_declaration", "for_in_statement")
_NULLS = ("None", "null", "nil")
_AGAINST = "no|avoid|never|(?:never|don'?t|do not) (?:use|write)|stop using"
_EMPTY_ADJECTIVE = "raw|naked|plain|inline|c-style|ts|typescript"
_LABEL = "expression|statement|operator|block|loop|cast"
_END_OF_A_BAN = r"$|[,.;!]| please| in (?:this|our) (?:repo|project|codebase)"
# Constructs that no code does without, so that words against one are about one spot.
_TOO_GENERAL = {
    *("if", "for", "while", "return", "try", "throw", "raise", "call", "function", "import"),
    *("assignment", "variable", "field", "method", "await", "export", "break", "continue"),
}
_REQUIRE = r"""^[^'"`/*\n]*(?<![\w$.])require\(['"]"""
_DESCRIPTIONS = {
    "default_parameter": "Do not give a parameter a mutable default.",
    "for_in_statement": "Do not loop with `for ... in`.",
    "import_prefix": "Do not use relative imports.",
    "cast_expression": "Do not use this form of cast.",
}
_MAX_TOKENS = 1000
_LIKENESS_OF_A_REWRITE = 0.4


def rules(comparison: Comparison) -> Iterator[wm.Rule]:
    for hunk in comparison.hunks:
        old, new = comparison.before.tokens(hunk.old), comparison.after.tokens(hunk.new)
        if len(old) + len(new) <= _MAX_TOKENS:
            forms = list(_forms(old, new, comparison.reason))
            for token, match, instead in forms or _constructs(old, new, comparison.reason):
                examples = _examples(comparison, hunk, token)
                said = _DESCRIPTIONS.get(match.get("parent", ""), "")
                yield wm.Rule("syntax", match, description=said, instead=instead, **examples)
            yield from _old_imports(comparison, hunk)


def _old_imports(comparison: Comparison, hunk: Hunk) -> Iterator[wm.Rule]:
    """`require("a")` made an `import`. Files with another suffix may have no choice."""
    written = " ".join(comparison.after.lines[row] for row in hunk.new)
    for line in (comparison.before.lines[row] for row in hunk.old):
        found = re.search(rf"{_REQUIRE}([^'\"]+)", line)
        if found and re.search(rf"\bfrom ['\"](?:node:)?{re.escape(found[1])}", written):
            yield wm.Rule(
                "regex",
                {"pattern": _REQUIRE},
                description="Use `import`, not `require`.",
                scope=(f"*.{comparison.before.excerpt.path.rpartition('.')[2]}",),
                wrong=line.strip(),
            )


def _forms(old: list[Node], new: list[Node], reason: str) -> Iterator[tuple[Node, wm.Json, str]]:
    """Each with its token, and what replaces it."""
    old_texts, new_texts = (list(map(text_of, side)) for side in (old, new))
    matcher = SequenceMatcher(None, old_texts, new_texts, autojunk=False)
    names = {text_of(token) for token in old if "identifier" in token.type}
    is_one_line = bool(old) and old[0].start_point[0] == old[-1].end_point[0]
    is_rewrite = matcher.ratio() >= _LIKENESS_OF_A_REWRITE or (
        is_one_line and not names.isdisjoint(new_texts)
    )
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag == "insert" and old_texts[max(start - 1, 0) : start + 1] == ["except", ":"]:
            yield old[start - 1], {"keyword": "except", "next": ":"}, ""
        for token in filter(is_keyword, old[start:end] if tag != "equal" else ()):
            text = text_of(token)
            stands_first = token == old[start] and new_end > new_start
            successor = new_texts[new_start] if stands_first and is_keyword(new[new_start]) else ""
            is_named = speaks_against(reason, text) and not _is_qualified(text, reason)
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


def _pitfall(token: Node, replacement: list[str]) -> wm.Json | None:
    """A form that was swapped for the language's safer way to say the same."""
    text, parent = text_of(token), token.parent
    if parent is None:
        return None
    holder = parent.parent.type if parent.parent else ""
    if text in ("[", "{") and holder.endswith("default_parameter") and "None" in replacement:
        return {"keyword": "=", "parent": "default_parameter", "next": "[|{"}
    is_a_loop = (text, parent.type) == ("in", "for_in_statement") and "of" in replacement
    is_a_cast = parent.type == "cast_expression" and any(x.endswith("_cast") for x in replacement)
    if is_a_loop or is_a_cast:
        return {"keyword": "(" if is_a_cast else text, "parent": parent.type}
    return None


def _is_qualified(keyword: str, reason: str) -> bool:
    """ "No empty interfaces" leaves the others be."""
    adjective = rf"(?!(?:{_EMPTY_ADJECTIVE}|use|using|write|more|the|do|add|ever) )[\w-]+"
    return bool(
        re.search(
            rf"(?i)\b(?:{_AGAINST}|don'?t|do not|stop) {adjective} {re.escape(keyword)}", reason
        )
    )


def _constructs(
    old: list[Node], new: list[Node], reason: str
) -> Iterator[tuple[Node, wm.Json, str]]:
    """The engine drops those that the correction leaves in place."""
    replacement = list(map(text_of, new))
    for token in filter(is_keyword, old):
        is_unwrapped = token.parent and token.parent.end_byte > old[-1].end_byte
        if match := _pitfall(token, replacement) or _named_form(token, reason):
            yield token, match, ""
        elif is_unwrapped and token.parent and token.parent.type == "internal_module":
            match = {"keyword": "namespace"}
            yield token, match, ""


def _named_form(token: Node, reason: str) -> wm.Json | None:
    """Any construct that the user bans outright, by the name that its grammar has for it."""
    parent = token.parent
    if parent is None or not reason or token != next(filter(is_keyword, parent.children)):
        return None
    if parent.type == "except_clause" and (caught := token_after(token)).endswith("Exception"):
        is_too_wide = caught in ("Exception", "BaseException") and speaks_against(reason, caught)
        return {"keyword": "except", "next": caught} if is_too_wide else None
    if parent.type == "import_prefix":
        is_meant = re.search(r"(?i)\b(?:relative|absolute) imports\b", reason)
        return {"keyword": text_of(token), "parent": parent.type} if is_meant else None
    name = re.sub(r"_(?:expression|statement|declaration|operator)$", "", parent.type)
    plural = re.sub("y$", "(?:y|ie)", name).replace("_", "[ -]")
    banned = rf"(?:{_AGAINST}) (?:(?:{_EMPTY_ADJECTIVE}) )?`?{plural}s?`?"
    is_banned = re.search(rf"(?i)\b{banned}(?: (?:{_LABEL})s?)?(?:{_END_OF_A_BAN})", reason)
    is_whole = name not in _TOO_GENERAL and name != parent.type
    return {"keyword": text_of(token), "parent": parent.type} if is_banned and is_whole else None


def _examples(comparison: Comparison, hunk: Hunk, token: Node) -> dict[str, Any]:
    row = token.start_point[0]
    rows = hunk.new[row - hunk.old.start :][:1] or hunk.new[:1]
    right = "".join(comparison.after.lines[each] for each in rows)
    return {"wrong": comparison.before.lines[row].strip(), "right": right.strip()}
