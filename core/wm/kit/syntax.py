"""Syntax trees in any language, for what an outline leaves out."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from wm.code.language import Language, load
from wm.kit.outliner import Outliner

if TYPE_CHECKING:
    from tree_sitter import Node


@lru_cache(16)  # several checkers ask for the two texts of one edit
def syntax_tree(language: Language, path: str, text: str) -> Node | None:
    """The root of a text's tree; None for a language that is not built on `Outliner`."""
    outliner = load(language.outliner)(text, language.suffix_of(path))
    return outliner.parse() if isinstance(outliner, Outliner) else None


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
