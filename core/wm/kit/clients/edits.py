"""The edits that clients' tools make, applied to a text as the client would apply them.

Where the client would refuse an edit, the text stays as it is.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from pathlib import Path

from wm.agents import Edit

Apply = Callable[[str | None], str | None]

_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_FILE_HEADER = re.compile(r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File: (.+)\n?")
_MOVE = re.compile(r"\*\*\* Move to: (.+)\n?")
_END_OF_FILE = "*** End of File"


def written(path: Path, content: str | None) -> Edit:
    """A whole file; None deletes it."""
    return Edit(path, lambda before: content)


def replaced(path: Path, old: str, new: str, *, every: bool = False, loose: bool = False) -> Edit:
    """With `loose`, whole lines also match when their indentation differs."""
    old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    return Edit(path, partial(_replace, old, new, every, loose))


def combined(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """One edit for each file, which makes that file's edits in turn."""
    steps: dict[Path, list[Apply]] = {}
    for edit in edits:
        steps.setdefault(edit.path, []).append(edit.apply)
    return tuple(Edit(path, partial(_in_turn, each)) for path, each in steps.items())


def patched(folder: Path, patch: str, *, landed: bool) -> Iterator[Edit]:
    """The edits in a `*** Begin Patch` text."""
    patch = re.split(r"(?m)^\*\*\* End Patch", patch.replace("\r\n", "\n"))[0]
    _, *parts = _FILE_HEADER.split(patch)
    for kind, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        path = folder / name.strip()
        if kind == "Add":
            added = [line[1:] for line in body.split("\n") if line.startswith("+")]
            yield written(path, "".join(f"{line}\n" for line in added))
        elif kind == "Delete":
            yield written(path, None)
        else:
            # A file that moves is judged where it is, so that its old lines do not count as new.
            move = _MOVE.match(body)
            yield Edit(path, partial(_update, body[move.end() if move else 0 :]))
            if move and landed:
                yield Edit(folder / move[1].strip(), lambda before: before)


def _in_turn(steps: Sequence[Apply], text: str | None) -> str | None:
    return reduce(lambda so_far, step: step(so_far), steps, text)


def _replace(old: str, new: str, every: bool, loose: bool, text: str | None) -> str | None:
    if not old:
        return text or new
    if text is None:
        return None
    if old not in text:
        start = _straight(text).find(_straight(old))
        if start < 0:
            return _replace_lines(old, new, text) if loose else text
        old = text[start : start + len(old)]
    if not new and not old.endswith("\n") and f"{old}\n" in text:
        old += "\n"
    return text.replace(old, new, -1 if every else 1)


def _replace_lines(old: str, new: str, text: str) -> str:
    lines, sought = text.split("\n"), old.split("\n")
    start = _find(lines, sought, 0)
    if start is None:
        return text
    had, wanted = _indent(new), _indent(lines[start])
    moved = [wanted + line.removeprefix(had) if line.strip() else "" for line in new.split("\n")]
    return "\n".join([*lines[:start], *moved, *lines[start + len(sought) :]])


def _update(body: str, text: str | None) -> str | None:
    if text is None:
        return None
    lines, at = text.removesuffix("\n").split("\n") if text else [], 0
    appended: list[str] = []
    for anchors, hunk in _hunks(body):
        for anchor in anchors:
            if (found := _find(lines, [anchor], at)) is None:
                return text
            at = found + 1
        steps = [(line[:1] or " ", line[1:]) for line in hunk if line[:1] in " +-"]
        old = [line for sign, line in steps if sign != "+"]
        if not old:
            appended += [line for _, line in steps]
            continue
        if _END_OF_FILE in hunk:
            at = max(at, len(lines) - len(old))
        start = _find(lines, old, at)
        if start is None and steps[-1] == (" ", ""):  # a last blank line stands for the file's end
            steps, old = steps[:-1], old[:-1]
            start = _find(lines, old, at)
        if start is None:
            return text
        new = list(_applied(steps, iter(lines[start:])))
        lines[start : start + len(old)] = new
        at = start + len(new)
    return "".join(f"{line}\n" for line in (*lines, *appended))


def _applied(steps: list[tuple[str, str]], lines: Iterator[str]) -> Iterator[str]:
    """Context lines stay as the file has them, however the patch spaces them."""
    for sign, text in steps:
        line = text if sign == "+" else next(lines)
        if sign != "-":
            yield line


def _hunks(body: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each run of changed lines, with the `@@` lines that lead to it."""
    anchors: list[str] = []
    hunk: list[str] = []
    for line in body.rstrip("\n").split("\n"):
        if not line.startswith("@@"):
            hunk.append(line)
            continue
        if any(hunk):
            yield anchors, hunk
            anchors = []
        hunk = []
        if line[2:].strip():
            anchors.append(line[3:])
    if any(hunk):
        yield anchors, hunk


def _find(lines: list[str], sought: list[str], start: int) -> int | None:
    """Where the lines are: exactly if possible, else with ever less regard for spaces."""
    for plain in (str, str.rstrip, str.strip, lambda line: _straight(line.strip())):
        have, want = [plain(x) for x in lines], [plain(x) for x in sought]
        for at in range(start, len(have) - len(want) + 1):
            if have[at : at + len(want)] == want:
                return at
    return None


def _straight(text: str) -> str:
    return text.translate(_STRAIGHT_QUOTES)


def _indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]
