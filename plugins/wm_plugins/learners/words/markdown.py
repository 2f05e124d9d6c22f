"""Cuts an instruction file into passages. Code, quotations and wm's own block are left out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

import wm
from wm_plugins.learners.words.passages import Passage, plainly_spaced

MAX_LENGTH = 200_000

_EXPORTED = re.compile(r"<!-- wm:begin -->.*?(?:<!-- wm:end -->|\Z)", re.DOTALL)
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,300}\)")
_INVISIBLE = re.compile(r"^\[[ x]\] |~~[^~]{1,400}~~|<!--.{0,400}?-->")
_WRONG_COLUMN = re.compile(
    r"❌|\b(?:don.?t|do not|never|avoid|banned|forbidden|instead of|not allowed)\b", re.IGNORECASE
)
_RIGHT_COLUMN = re.compile(r"✅|\b(?:do|use|instead|prefer\w*|replacement|alternative)\b", re.I)
_REMARK_COLUMN = re.compile(r"\b(?:why|reason|rationale|because)\b", re.IGNORECASE)


def passages_of(text: str) -> list[Passage]:
    if len(text) > MAX_LENGTH:
        raise wm.WmError(f"it is longer than {MAX_LENGTH:,} characters; split it by folder")
    text = _EXPORTED.sub(lambda block: "\n" * block[0].count("\n"), wm.normalise(text))
    # Inline markup stays as it is, since `__init__.py` and `*.js` are not emphasis here.
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    return list(_document(SyntaxTreeNode(parser.parse(plainly_spaced(text)))))


def _document(root: SyntaxTreeNode) -> Iterator[Passage]:
    headings: dict[str, str] = {}
    titles = sum(node.tag == "h1" for node in root.children)
    for node in root.children:
        if node.type == "heading":
            headings = {tag: text for tag, text in headings.items() if tag < node.tag}
            is_title = node.tag == "h1" and titles == 1 and not _WRONG_COLUMN.search(_text(node))
            headings[node.tag] = "" if is_title else _text(node)
        else:
            yield from _block(node, tuple(filter(None, headings.values())))


def _block(node: SyntaxTreeNode, leads: tuple[str, ...]) -> Iterator[Passage]:
    above = node.previous_sibling
    if node.type == "paragraph":
        yield Passage(_text(node), _line(node), leads)
    elif node.type == "table":
        yield from _table(node, leads)
    elif node.type.endswith("_list"):
        if above and above.type == "paragraph" and (node.level or _introduces(_text(above))):
            leads = (*leads, _text(above))
        for item in node.children:
            for child in item.children:
                yield from _block(child, leads)
    elif node.type == "blockquote" and _is_callout(node):
        for child in node.children:
            yield from _block(child, leads)


def _table(table: SyntaxTreeNode, leads: tuple[str, ...]) -> Iterator[Passage]:
    header, *rows = (row for part in table.children for row in part.children)
    titles = [_text(cell) for cell in header.children]
    for row in rows:
        cells = dict(zip(titles, map(_text, row.children), strict=False))
        wrong = next((title for title in titles if _WRONG_COLUMN.search(title)), None)
        if wrong is None:
            first, *others = cells.values()
            yield Passage(first, _line(row), leads)
            yield from (Passage(cell, _line(row), (*leads, first)) for cell in others)
            continue
        text = cells.pop(wrong)
        right = next((title for title in cells if _RIGHT_COLUMN.search(title)), None)
        if right and (instead := cells.pop(right)):
            text += f"; use {instead.removeprefix('Use ')}"
        topics = [cell for title, cell in cells.items() if not _REMARK_COLUMN.search(title)]
        yield Passage(
            text, _line(row), (*leads, *topics, "Avoid:" if "void" in wrong else "Never:")
        )


def _introduces(paragraph: str) -> bool:
    return paragraph.endswith((":", "**"))


def _is_callout(quote: SyntaxTreeNode) -> bool:
    first = quote.children[0] if quote.children else None
    return bool(first and first.type == "paragraph" and _text(first).startswith(("[!", "**", "⚠")))


def _text(node: SyntaxTreeNode) -> str:
    text = " ".join(node.children[0].content.split())
    return _INVISIBLE.sub("", _LINK.sub(r"\1", re.sub(r"^\[!\w+\] ", "", text)))


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1
