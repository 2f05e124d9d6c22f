"""A whole journal as a file: a header, an event on each line, and a last line that counts them."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import wm
from wm.kit.merging import fault_in

FORMAT = 1
_FIELDS = [name for name in wm.Event._fields if name != "position"]
# Escaped, an event can take twelve characters for each of its own.
_MAX_LINE = 256 * 1024 * 1024


def write(events: Iterable[wm.Event], file: IO[str]) -> int:
    """ASCII, which no shell's redirection can spoil. Returns how many events there were."""
    file.write(json.dumps({"wm_export": FORMAT}) + "\n")
    number = 0
    for event in events:
        file.write(json.dumps({name: getattr(event, name) for name in _FIELDS}) + "\n")
        number += 1
    file.write(json.dumps({"events": number}) + "\n")
    return number


def may_replace(path: Path) -> bool:
    """Only an earlier export, or an empty file."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(64)
    return not start or b'{"wm_export"' in start


def read(file: io.BufferedReader) -> list[wm.Event]:
    """All of its events, or an error."""
    text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]))
    try:
        return _events(_records(text))
    except UnicodeError:
        raise _refusal("the file is not a wm export, or is damaged: it is not text") from None


def _records(text: IO[str]) -> Iterator[tuple[int, Any]]:
    """None for a line that is not JSON."""
    for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE), ""), 1):
        try:
            if line.strip():
                yield number, json.loads(line)
        except (ValueError, RecursionError):
            yield number, None


def _events(records: Iterator[tuple[int, Any]]) -> list[wm.Event]:
    _, header = next(records, (0, None))
    if not isinstance(header, dict) or type(header.get("wm_export")) is not int:
        raise _refusal("the file is not a wm export")
    if header["wm_export"] > FORMAT:
        raise wm.WmError(
            f"Nothing was imported: a newer wm wrote the file (format {header['wm_export']}). "
            "Upgrade wm."
        )
    events: list[wm.Event] = []
    for number, record in records:
        if isinstance(record, dict) and record.keys() == {"events"}:
            if record["events"] != len(events):
                raise _refusal(f"lines are missing or were added: line {number} counts otherwise")
            if next(records, None):
                raise _refusal(f"the file goes on after its end at line {number}")
            return events
        events.append(_event(number, record))
    raise _refusal(f"the file is cut short after {len(events)} events")


def _event(number: int, record: Any) -> wm.Event:
    if not isinstance(record, dict) or not record.keys() >= set(_FIELDS):
        raise _refusal(f"line {number} is damaged or cut short")
    event = wm.Event(*(record[name] for name in _FIELDS))
    if fault := fault_in(event):
        raise _refusal(f"line {number} is damaged ({fault})")
    return event


def _refusal(reason: str) -> wm.WmError:
    return wm.WmError(f"Nothing was imported: {reason}. Make it again with `wm export`.")
