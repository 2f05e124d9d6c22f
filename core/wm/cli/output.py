"""How commands print."""

from __future__ import annotations

import io
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TextIO

import click

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_HEADER = re.compile(r"[A-Z][A-Z_ ]*  [A-Z_ ]+")
_COLOURS = {
    **dict.fromkeys(("PASS", "on", "passed"), "green"),
    **dict.fromkeys(("WARN", "off", "warning"), "yellow"),
    **dict.fromkeys(("FAIL", "failed", "error"), "red"),
}
_STATE_CELL = re.compile(rf"(?:^|(?<=  ))(?:{'|'.join(_COLOURS)})(?=  |$)")


def emit(as_json: bool, data: object, lines: Sequence[str]) -> None:
    """Print a result as JSON or as lines. Stored text cannot steer the terminal."""
    if as_json:
        stream = sys.stdout.release() if isinstance(sys.stdout, _Held) else sys.stdout
        click.echo(json.dumps(data, indent=2), stream)
    elif lines:
        click.echo("\n".join(_painted(_harmless(line)) for line in lines))


def complain(label: str, colour: str, message: str) -> None:
    click.echo(f"{_styled(f'{label}:', colour)} {_harmless(message)}", err=True)


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    """Aligned columns. On a terminal, `emit` marks a header in capitals and states such as FAIL."""
    cells = [[str(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(_padded, row, widths)).rstrip() for row in cells]


@contextmanager
def only_json() -> Iterator[None]:
    """Whatever else is printed beside an emitted JSON result goes to standard error."""
    held = _Held(sys.stdout)
    try:
        with redirect_stdout(held):
            yield
    finally:
        click.echo(held.getvalue(), nl=False, err=held.is_released)


class _Held(io.StringIO):
    def __init__(self, real: TextIO) -> None:
        super().__init__()
        self._real = real
        self.is_released = False

    def release(self) -> TextIO:
        self.is_released = True
        return self._real


def _harmless(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def _painted(line: str) -> str:
    if _HEADER.fullmatch(line):
        return _styled(line, None)
    return _STATE_CELL.sub(lambda cell: _styled(cell[0], _COLOURS[cell[0]]), line)


def _styled(text: str, colour: str | None) -> str:
    """click removes the style again unless the output is a terminal."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return click.style(text, colour, bold=True)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(unicodedata.combining(character) > 0 for character in text)
