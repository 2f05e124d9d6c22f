"""Cuts a change down to the definitions that it touches, since outlining is what takes time."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from typing import TYPE_CHECKING

import wm
from wm.kit import syntax_tree
from wm_plugins.features.regressions.differing import differences

if TYPE_CHECKING:
    from tree_sitter import Node

_CONTAINER = re.compile("class|impl|contract|namespace")
_FUNCTION = re.compile("function|method|decorated_definition")
_WORTH_PRUNING = 8000


def pruned(project: wm.Project, change: wm.Change) -> wm.Change:
    language, text = project.languages.of(change.path), change.before or ""
    root = language and len(text) > _WORTH_PRUNING and syntax_tree(language, change.path, text)
    if not root or root.has_error:
        return change
    before, after = text.split("\n"), (change.after or "").split("\n")
    parts = differences(before, after)
    touched = {row for part in parts for row in range(part.start - 1, part.end + 1)}
    dropped = {row for rows in _untouched(root, touched, is_top=True) for row in rows}
    old, new, at = list[str](), list[str](), 0
    for part in parts:
        same = [before[row] for row in range(at, part.start) if row not in dropped]
        old += same + before[part.start : part.end]
        new += same + after[part.new_start : part.new_end]
        at = part.end
    rest = [before[row] for row in range(at, len(before)) if row not in dropped]
    return wm.Change(change.path, "\n".join(old + rest), "\n".join(new + rest))


def _untouched(parent: Node, touched: Set[int], *, is_top: bool) -> Iterator[range]:
    """The rows of definitions that may go. Neighbours of a change stay, as its context."""
    nodes = [node for node in parent.named_children if not node.is_extra]
    spans = [range(node.start_point[0], node.end_point[0] + 1) for node in nodes]
    for number, (node, rows) in enumerate(zip(nodes, spans, strict=True)):
        if not touched.isdisjoint(rows):
            body = _CONTAINER.search(node.type) and node.child_by_field_name("body")
            yield from _untouched(body, touched, is_top=False) if body else ()
        elif 0 < number < len(nodes) - 1 and (is_top or _FUNCTION.search(node.type)):
            previous, following = spans[number - 1], spans[number + 1]
            has_own_lines = previous[-1] < rows[0] and rows[-1] < following[0]
            is_decorated = (
                "attribute" in nodes[number - 1].type or "decorator" in nodes[number - 1].type
            )
            is_far = touched.isdisjoint(range(previous[0], following[-1] + 1))
            if has_own_lines and is_far and not is_decorated and len(rows) > 2:
                yield rows
