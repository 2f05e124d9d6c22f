"""Finds the project file that holds a test, from what a runner prints."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

import wm
from wm.kit import join, mentions, words_in
from wm.kit.testfiles import is_test_suite

from .naming import function_of, key_of

_MAX_NAME = 300
_MAX_ERROR = 300
_MAX_SEARCHES = 50
_MAX_FILES_SEARCHED = 300


class Locator:
    def __init__(self, project: wm.Project, folder: str) -> None:
        self._project = project
        self._folder = folder
        self._searches = 0

    def located(self, outcomes: Iterable[wm.Outcome]) -> list[wm.Outcome]:
        """One outcome for each test, named as the journal will have it. A failure wins."""
        tests: dict[tuple[str | None, str], wm.Outcome] = {}
        for outcome in sorted(outcomes, key=lambda x: (not x.passed, bool(x.error))):
            name, passed, file, error = self._with_file(outcome)
            # Masked before it is cut, since half of a secret is not recognised.
            error = None if passed or not error else wm.mask_text(error)[:_MAX_ERROR]
            name = wm.mask_text(name)[:_MAX_NAME]
            tests[file, key_of(name)] = wm.Outcome(name, passed, file, error)
        failed = {key_of(x.name) for x in tests.values() if not x.passed}
        return [
            outcome if outcome.passed or outcome.file else self._searched(outcome)
            for outcome in tests.values()
            if outcome.file or not outcome.passed or key_of(outcome.name) not in failed
        ]

    def _with_file(self, outcome: wm.Outcome) -> wm.Outcome:
        name, file = outcome.name, outcome.file
        if node := re.fullmatch(r"([^:\[]+\.\w+)(?:::| > )(.+)", name):
            file, name = node.groups()
        if file:
            path = self._path(file)
            name = (path or name) if name == file else name
            return outcome._replace(name=name, file=path)
        parts = name.split(".")
        for end in range(len(parts) - 1, 0, -1):
            module = "/".join(parts[:end]).partition("$")[0]
            if path := self._ending_in(f"{module}.py"):
                return outcome._replace(name=".".join(parts[end:]), file=path)
            if path := self._ending_in(f"{module}.java"):
                return outcome._replace(name=".".join(parts[end - 1 :]), file=path)
        return outcome

    def _path(self, printed: str) -> str | None:
        printed = printed.replace("\\", "/")
        for path in (join(self._folder, printed), printed):
            file = self._project.root / path
            if posixpath.isfile(file) and self._project.contains(file):
                return self._project.relative(file)
        is_inside = not posixpath.isabs(printed) and not printed.startswith("..")
        return self._ending_in(printed) or (printed if is_inside else None)

    def _ending_in(self, ending: str) -> str | None:
        namesakes = self._by_name.get(posixpath.basename(ending), ())
        paths = [path for path in namesakes if f"/{path}".endswith(f"/{ending}")]
        return min(paths, key=lambda x: (not x.startswith(self._folder), len(x)), default=None)

    def _searched(self, outcome: wm.Outcome) -> wm.Outcome:
        """Go and Rust print no file, so look for one that defines the function."""
        self._searches += 1
        if self._searches > _MAX_SEARCHES:
            return outcome
        function, words = function_of(outcome.name), set(words_in(outcome.name))
        paths = sorted(self._searchable, key=lambda x: (-len(words & self._searchable[x]), len(x)))
        code = self._project.code()
        for path in mentions(code, function, paths[:_MAX_FILES_SEARCHED]):
            if (source := code.source(path)) and source.symbols(function):
                return outcome._replace(file=path)
        return outcome

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in filter(self._project.languages.of, self._project.index.all_files()):
            by_name.setdefault(posixpath.basename(path), []).append(path)
        return by_name

    @cached_property
    def _searchable(self) -> dict[str, set[str]]:
        paths = (path for paths in self._by_name.values() for path in paths)
        return {x: set(words_in(x)) for x in paths if is_test_suite(x) or x.endswith(".rs")}
