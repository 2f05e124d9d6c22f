"""The file format: `{"wm": 1, "events": [...]}` on each line, so a torn append counts for nothing.

The first line of a new file has a random `journal` id and no events. A blanked event keeps only
the fields in `_KEPT`.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from zlib import crc32

import wm

FORMAT = 1
_START = b'{"wm": '
_KEPT = {"id": str, "stream": str, "subject": str, "shareable": bool, "clock": int}
_CONTENT = {"type": str, "version": int, "time": str, "author": str, "cause": dict, "body": dict}


def header(identity: str) -> bytes:
    return _line({"journal": identity, "events": []})


def identity(first_line: bytes) -> str:
    """A file that another program began has no header, and goes by its first line."""
    named = decode(first_line) is not None and json.loads(first_line).get("journal")
    return str(named or wm.content_id(first_line.strip().hex()))


def encode(events: Sequence[wm.Event]) -> bytes:
    records = [event._asdict() for event in events]
    for record in records:
        del record["position"]
        if not _is_event(record):
            raise wm.WmError(f"Nothing was recorded: event {record['id']} lacks a field.")
    return _line({"events": records})


def decode(line: bytes) -> list[wm.Json] | None:
    """The events on a line; None if it is torn or not wm's."""
    try:
        content = json.loads(line) if b'"wm"' in line else None
    except (ValueError, RecursionError):
        return None
    if not isinstance(content, dict) or not isinstance(content.get("wm"), int):
        return None
    if content["wm"] > FORMAT:
        raise wm.WmError(
            f"The journal was written by a newer wm (format {content['wm']}). Upgrade wm."
        )
    records = content.get("events")
    return records if isinstance(records, list) and all(map(_is_event, records)) else None


def is_blank(record: wm.Json) -> bool:
    return "type" not in record


def is_torn(line: bytes) -> bool:
    """Whether a line that does not decode was wm's own."""
    return line.startswith(_START)


def event(record: wm.Json, position: int) -> wm.Event:
    fields = {name: record[name] for name in (*_KEPT, *_CONTENT)}
    return wm.Event(**fields, session=record.get("session"), position=position)


def foreign_event(line: bytes, number: int, position: int) -> wm.Event:
    text = line.decode("utf-8-sig", "replace").strip()
    body = {"text": text, "line": number}
    id = f"{wm.FOREIGN}-{position}-{crc32(line.strip())}"
    return wm.Event(id, wm.FOREIGN, "", "line", 1, "", None, "wm", {}, body, False, 0, position)


def blanked(line: bytes, ids: Collection[str], subjects: Collection[str]) -> bytes:
    """The line without what is erased. It keeps its length, so readers' offsets stay true."""
    records = decode(line)
    if records is None:
        named = (json.dumps(subject, ensure_ascii=False).encode() for subject in subjects)
        if not (is_torn(line) and any(name in line for name in named)):
            return line
        shorter = _START
    elif any(record["id"] in ids for record in records):
        kept = [{key: x[key] for key in _KEPT} if x["id"] in ids else x for x in records]
        shorter = _line({"events": kept}, separators=(",", ":")).rstrip()
    else:
        return line
    content = line.rstrip(b"\r\n")
    return shorter.ljust(len(content)) + line[len(content) :]


def _line(content: wm.Json, separators: tuple[str, str] | None = None) -> bytes:
    text = json.dumps({"wm": FORMAT, **content}, ensure_ascii=False, separators=separators)
    return text.encode() + b"\n"


def _is_event(record: object) -> bool:
    if not isinstance(record, dict):
        return False
    fields = _KEPT if is_blank(record) else _KEPT | _CONTENT
    return all(isinstance(record.get(name), kind) for name, kind in fields.items())
