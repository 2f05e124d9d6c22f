"""Reads agents' transcripts, which hold one JSON object a line. All that comes out is masked."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wm.errors import WmError
from wm.journal import Json
from wm.masking import mask

_MAX_STRING = 2000
_MAX_ITEMS = 50
_MAX_DEPTH = 12
_GIST = 300


def transcript_lines(file: str | Path) -> Iterator[tuple[int, bytes]]:
    """Numbered from 1, and not yet masked."""
    try:
        if not Path(file).is_file():
            raise WmError(f"The transcript {file} is gone; clients delete old ones.")
        with open(file, "rb") as lines:
            if b"\0" in lines.peek(4)[:4]:  # no mask would see a secret in it
                raise WmError(f"The transcript {file} is saved as UTF-16. Save it as UTF-8.")
            yield from enumerate(lines, 1)
    except OSError as error:
        raise WmError(f"The transcript {file} cannot be read: {error.strerror}.") from error


def parsed_row(line: bytes) -> dict[str, Any]:
    """Not yet masked. A line that is no object, such as one half written, is under `_raw`."""
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        row = None
    return row if isinstance(row, dict) else {"_raw": line.decode(errors="replace").strip()}


def abridged(value: Any, width: int = _MAX_STRING) -> Any:
    """A JSON value, masked and then cut, since a cut can part a secret from what marks it."""
    return _cut(mask(_cut(value, None, _MAX_DEPTH)), width, _MAX_DEPTH)


def blocks_of(row: Json) -> list[Json]:
    """The parts of a row's message: texts, tool calls and their results."""
    message = row.get("message") or row.get("payload") or row
    content = message.get("content") if isinstance(message, dict) else message
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [x for x in content if isinstance(x, dict)] if isinstance(content, list) else []


def gist(row: Json) -> str:
    """What a masked row says, in one line."""
    said = [_said(block) for block in blocks_of(row)] or [row.get("_raw", "")]
    return str(_cut(" ".join(" ".join(said).split()), _GIST, 1))


def _said(block: Json) -> str:
    if block.get("type") == "tool_use":
        return f"{block.get('name')} {json.dumps(block.get('input'), ensure_ascii=False)}"
    return str(block.get("text") or " ".join(map(_said, blocks_of(block))))


def _cut(value: Any, width: int | None, depth: int) -> Any:
    if isinstance(value, str) and width and len(value) > width:
        return f"{value[:width]}… [{len(value) - width} more characters]"
    if isinstance(value, dict | list) and depth == 0:
        return "[nested too deeply]"
    if isinstance(value, dict):
        return {key: _cut(item, width, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        kept = value[:_MAX_ITEMS] if width else value
        rest = [f"[{len(value) - len(kept)} more]"] if len(kept) < len(value) else []
        return [*(_cut(item, width, depth - 1) for item in kept), *rest]
    return value
