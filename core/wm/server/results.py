"""Turns a tool's answer into a result that fits a model's context."""

from __future__ import annotations

import json
from bisect import bisect
from collections.abc import Mapping
from itertools import islice
from typing import Any

from mcp.types import CallToolResult, TextContent

from wm.tools import Tool

# Tools page their own results. This is for one that does not: clients refuse much more.
MAX_CHARACTERS = 100_000
_ADVICE = "Ask for less, or for the next page."
_FEW_KEYS = 30
_CHARACTERS_PER_ENTRY = 200


def result_of(tool: Tool, answer: object, problems: list[str]) -> CallToolResult:
    if isinstance(answer, str):
        if len(answer) > MAX_CHARACTERS:
            problems = [*problems, f"Cut at {MAX_CHARACTERS} characters. {_ADVICE}"]
        texts = (_encodable(answer[:MAX_CHARACTERS]), *map(_encodable, problems))
        return CallToolResult(content=[TextContent(text=text) for text in texts])
    if not isinstance(answer, Mapping):
        raise TypeError(f"a tool must return a mapping or a string, not {type(answer).__name__}")
    text = _dump({**answer, "problems": problems} if problems else dict(answer))
    data = json.loads(text)
    if len(text) > MAX_CHARACTERS:
        data = _cut(data)
        text = _dump(data)
    return CallToolResult(
        content=[TextContent(text=text)],
        structured_content={"result": data} if tool.nested else data,
    )


def _shortened(value: Any, most: int) -> Any:
    """With at most that many entries in each list and table, and texts in proportion."""
    if isinstance(value, dict):
        entries = islice(value.items(), max(most, _FEW_KEYS))
        return {key: _shortened(item, most) for key, item in entries}
    if isinstance(value, list):
        return [_shortened(item, most) for item in value[:most]]
    return value[: most * _CHARACTERS_PER_ENTRY] if isinstance(value, str) else value


def _cut(data: dict[str, Any]) -> dict[str, Any]:
    def is_too_long(most: int) -> bool:
        return len(_dump(_shortened(data, most))) > MAX_CHARACTERS

    short = _shortened(data, max(bisect(range(MAX_CHARACTERS), False, key=is_too_long) - 1, 1))
    keys = ", ".join(f"`{key}`" for key in short if short[key] != data[key])
    notice = f"Over {MAX_CHARACTERS} characters, so the end of {keys} was cut. {_ADVICE}"
    return {**short, "problems": [*data.get("problems", ()), notice]}


def _dump(data: object) -> str:
    return _encodable(json.dumps(data, ensure_ascii=False))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
