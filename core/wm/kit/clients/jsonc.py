"""Reads JSON with comments, and changes it in place so that comments and layout stay."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, NamedTuple

from json5.tokenizer import JSON5Token, tokenize

_COMMENTS = ("LINE_COMMENT", "BLOCK_COMMENT")
_OPENERS, _CLOSERS = ("LBRACE", "LBRACKET"), ("RBRACE", "RBRACKET")


class _Member(NamedTuple):
    key: str | None
    start: int
    value: _Value
    comma: int | None
    """Where the comma after it is."""


class _Value(NamedTuple):
    start: int
    end: int
    members: list[_Member]


def loads(text: str, *, trailing_commas: bool = True) -> Any:
    """Raises ValueError, with the line and column."""
    spans = [(x.index, x.end) for x in tokenize(text) if x.type in _COMMENTS]
    if trailing_commas:
        pairs = pairwise(_tokens(text))
        spans += [(x.index, x.end) for x, y in pairs if x.type == "COMMA" and y.type in _CLOSERS]
    for start, end in spans:
        text = text[:start] + re.sub(r".", " ", text[start:end]) + text[end:]
    return json.loads(text)


def rewritten(text: str, wanted: Any) -> str:
    """The text with the smallest changes that give it the value `wanted`."""
    while (current := loads(text)) != wanted:
        root, _ = _value(_tokens(text), 0)
        text = next(_changes(text, root, current, wanted))
    return text


def _tokens(text: str) -> list[JSON5Token]:
    return [token for token in tokenize(text) if token.type not in ("WHITESPACE", *_COMMENTS)]


def _value(tokens: list[JSON5Token], at: int) -> tuple[_Value, int]:
    """The value that starts at a token, and the token after it."""
    first, members = tokens[at], []
    at += 1
    if first.type not in _OPENERS:
        while tokens[at].type not in ("COMMA", *_CLOSERS):  # a number can take several tokens
            at += 1
        return _Value(first.index, tokens[at - 1].end, []), at
    while tokens[at].type not in _CLOSERS:
        start, key = tokens[at].index, None
        if first.type == "LBRACE":
            key = json.loads(tokens[at].value)
            at += 2
        value, at = _value(tokens, at)
        comma = tokens[at].index if tokens[at].type == "COMMA" else None
        members.append(_Member(key, start, value, comma))
        at += comma is not None
    return _Value(first.index, tokens[at].end, members), at + 1


def _changes(text: str, node: _Value, current: Any, wanted: Any) -> Iterator[str]:
    """Texts that are each one step nearer to `wanted`."""
    if current == wanted:
        return
    if isinstance(current, dict) and isinstance(wanted, dict):
        places = {member.key: place for place, member in enumerate(node.members)}
        for key, value in wanted.items():
            if key in current:
                yield from _changes(text, node.members[places[key]].value, current[key], value)
            else:
                yield _appended(text, node, f"{json.dumps(key)}: ", value)
        yield from (_without(text, node, places[key]) for key in current if key not in wanted)
    elif isinstance(current, list) and isinstance(wanted, list):
        old, new = ([json.dumps(x, sort_keys=True) for x in items] for items in (current, wanted))
        steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        step, at, _, to, _ = next(each for each in steps if each[0] != "equal")
        if at == len(current):
            yield _appended(text, node, "", wanted[to])
        elif step == "delete" and len(current) > len(wanted):
            yield _without(text, node, at)
        else:
            yield from _changes(text, node.members[at].value, current[at], wanted[to])
    else:
        dumped = _dumped(text, wanted, _indent_at(text, node.start))
        yield text[: node.start] + dumped + text[node.end :]


def _appended(text: str, node: _Value, key: str, value: Any) -> str:
    last = node.members[-1] if node.members else None
    head, closer = text[: node.end - 1], text[node.end - 1 :]
    body = head.rstrip()
    tail = head[len(body) :]
    if last and "\n" not in text[node.start : node.end]:
        member = f" {key}{json.dumps(value, ensure_ascii=False)}"
    else:
        outer = _indent_at(text, node.start)
        indent = _indent_at(text, last.start) if last else outer + _indent_unit(text)
        member = f"\n{indent}{key}{_dumped(text, value, indent)}"
        if not last and "\n" not in tail:
            tail = f"\n{outer}"
    if last and last.comma is None:
        body = f"{body[: last.value.end]},{body[last.value.end :]}"
    elif last:
        member += ","
    return body + member + tail + closer


def _without(text: str, node: _Value, place: int) -> str:
    member = node.members[place]
    before, after = text[: member.start], text[member.value.end :]
    if member.comma is not None:
        after = text[member.value.end : member.comma] + text[member.comma + 1 :]
    elif place and (comma := node.members[place - 1].comma):
        before = before[:comma] + before[comma + 1 :]
    # What follows on its line must not end up in a comment on the line above.
    is_line_left = re.match(r"[ \t]*\n", after)
    before = before.rstrip() if is_line_left else before.rstrip(" \t")
    if len(before) == node.start + 1 and after.lstrip().startswith(("}", "]")):
        after = after.lstrip()
    return before + after


def _dumped(text: str, value: Any, indent: str) -> str:
    dumped = json.dumps(value, indent=_indent_unit(text), ensure_ascii=False)
    return dumped.replace("\n", f"\n{indent}")


def _indent_unit(text: str) -> str:
    found = re.search(r'\n([ \t]+)"', text)
    return found[1] if found else "  "


def _indent_at(text: str, index: int) -> str:
    line = text[text.rfind("\n", 0, index) + 1 : index]
    return line[: len(line) - len(line.lstrip())]
