"""Which tests a command line asks for. In doubt it is fewer, so that no pass is invented."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import wm

from .naming import key_of

_PLAIN_WORDS = ("--", "run", "discover", "clean", "compile")
_SCRIPT_OPTIONS = ("-w", "--workspace", "--filter", "--prefix", "--help", "-h", "--version")
_OPTIONS_WITH_VALUE = (
    *("-p", "-n", "-W", "-o", "-j", "--tb", "--color", "--reporter", "--timeout", "-timeout"),
    *("--cov", "--cov-report", "--junitxml", "--junit-xml", "--log-level", "--dist"),
)


class Selection(NamedTuple):
    command: str
    """With its folder. The same command selects the same tests, whatever it means."""
    targets: Sequence[Sequence[str]] | None = None
    """Patterns for a file and for a name, of which one pair must match. None if not understood."""
    filters: Sequence[str] = ()
    """Patterns that every name must match."""

    def covers(self, file: str | None, name: str) -> bool:
        path = file or ""
        spellings = [key_of(f"{x} {name}") for x in (path, posixpath.splitext(path)[0])]
        return all(re.search(x, key_of(name)) for x in self.filters) and any(
            re.match(of_file, path) and any(re.search(of_name, x) for x in spellings)
            for of_file, of_name in self.targets or ()
        )


def select(
    project: wm.Project, reader: wm.OutcomeReader, folder: str, command: str, given: Sequence[str]
) -> Selection:
    """`given` holds the arguments, without the words that start the runner."""
    targets, filters = [], []
    words = iter(given)
    for word in words:
        option, _, value = word.partition("=")
        if option in (*reader.narrowing_options, *_SCRIPT_OPTIONS):
            return Selection(command)
        if option in reader.name_options:
            if not (pattern := _name_filter(value or next(words, ""))):
                return Selection(command)
            filters.append(pattern)
        elif word in _OPTIONS_WITH_VALUE:
            next(words, None)
        elif word[:2] in (*reader.name_options, "-m", "-P") and reader.name != "go":
            return Selection(command)  # a short option with its value attached
        elif not word.startswith("-") and not word.isdigit() and word not in _PLAIN_WORDS:
            targets.append(_target(project, reader, folder, word))
    return Selection(command, targets or [_target(project, reader, folder, ".")], filters)


def _name_filter(text: str) -> str | None:
    """Only plain names and alternatives of them."""
    alternatives = re.split(r" or |[|,]", text)
    if re.search(r"\b(?:not|and)\b", text) or not all(
        re.fullmatch(r"\^?[\w #:.]+\$?", x) for x in alternatives
    ):
        return None
    return "|".join(re.sub(r"[$^]", r"\\b", key_of(x)) for x in alternatives)


def _target(
    project: wm.Project, reader: wm.OutcomeReader, folder: str, word: str
) -> tuple[str, str]:
    path, _, name = word.removesuffix("...").partition("::")
    place = Path(folder, path)
    if not _exists(project, place):
        return _within(folder), _whole_words(word)
    relative = project.relative(place)
    if reader.name == "go" and not word.endswith(("...", ".go")):
        return rf"{_within(relative)}[^/]*$", ""  # a package does not include those below it
    return rf"{_within(relative)}|{re.escape(relative)}$", _whole_words(name)


def _exists(project: wm.Project, place: Path) -> bool:
    return posixpath.exists(project.root / place) and project.contains(project.root / place)


def _within(folder: str) -> str:
    return "" if folder == "." else re.escape(f"{folder}/")


def _whole_words(text: str) -> str:
    return rf"(?<!\w){re.escape(key_of(text))}(?!\w)" if text else ""
