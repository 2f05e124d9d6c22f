"""Syntax trees in any language, for what an outline leaves out."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from wm.code.language import Language, load
from wm.kit.outliner import Outliner

if TYPE_CHECKING:
    from tree_sitter import Language as Grammar
    from tree_sitter import Node


@lru_cache(16)  # several checkers ask for the two texts of one edit
def syntax_tree(language: Language, path: str, text: str) -> Node | None:
    """The root of a text's tree; None for a language that is not built on `Outliner`."""
    outliner = load(language.outliner)(text, language.suffix_of(path))
    return outliner.parse() if isinstance(outliner, Outliner) else None


def grammar_of(language: Language, path: str) -> Grammar | None:
    outliner = load(language.outliner)("", language.suffix_of(path))
    return outliner.choose_grammar() if isinstance(outliner, Outliner) else None


def tokens(node: Node) -> Iterator[Node]:
    """The leaves under a node, in order, without comments."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.is_extra and not node.is_error:
            continue
        if children := node.children:
            pending += children[::-1]
        else:
            yield node


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def tokens_on_line(root: Node, line: int) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if not node.children:
            yield node
        pending += [x for x in node.children[::-1] if x.start_point[0] < line <= x.end_point[0] + 1]


def node_after(node: Node) -> Node | None:
    """The largest node that starts with the next token."""
    following: Node | None = node
    while following and (following is node or following.is_extra):
        while following.next_sibling is None and following.parent:
            following = following.parent
        following = following.next_sibling
    return following


def token_after(node: Node) -> str:
    following = node_after(node)
    return text_of(next(tokens(following), following)) if following else ""


def is_keyword(token: Node) -> bool:
    """Whether a token is the grammar's own word or sign, and not a name or part of a literal."""
    if token.child_count:
        return False
    if not token.is_named:
        parent = token.parent
        return not (parent and ("identifier" in parent.type or "string" in parent.type))
    return token.type == text_of(token).lower()
