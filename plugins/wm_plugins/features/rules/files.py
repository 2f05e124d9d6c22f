"""Rules that hold for as long as a file of the project states them."""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from zlib import crc32

import wm
from wm_plugins.features.rules.kinds import triggers
from wm_plugins.features.rules.kinds.kind import literal_pattern
from wm_plugins.features.rules.ledger import STATED, Entry, decoded

SHARED = ".wm/rules.toml"
_PROSE = ("description", "reason", "instead", "wrong", "right")


class Statement(NamedTuple):
    """What one file says, as plain data for the index's cache."""

    rules: list[tuple[int, str]]
    by_trigger: dict[str, list[int]]
    problems: list[str]


class Files:
    def __init__(self, project: wm.Project) -> None:
        self._project = project
        self._kinds = project.plugins.collect(wm.hookspecs.wm_rule_files)

    def above(self, paths: Iterable[str]) -> list[str]:
        """The rule files that can hold for these paths."""
        folders = {""}
        for path in paths:
            while path := posixpath.dirname(path):
                folders.add(path)
        names = (posixpath.join(x, kind.name) for x in sorted(folders) for kind in self._kinds)
        return [x for x in (SHARED, *names) if os.path.isfile(f"{self._project.root}/{x}")]

    def all(self) -> list[str]:
        nested = filter(self.is_rule_file, self._project.index.all_files()) if self._kinds else ()
        return self.above(nested)

    def is_rule_file(self, path: str) -> bool:
        return path == SHARED or self._kind_of(path) is not None

    def entries(self, path: str, words: Collection[str] | None = None) -> Iterator[Entry]:
        """A file's rules; with `words`, only those that one of them triggers."""
        try:
            text = self._project.read(path) or ""
        except wm.WmError as reason:
            wm.current_operation().report(f"the rules in {path} were not read: {reason}")
            return
        version = f"{wm.__version__} {crc32(text.encode())} {len(text)}"
        key = f"rules {self._project.root}/{path}"
        plain: Any = self._project.index.remember(key, version, lambda: [*self.read(path, text)])
        rules, by_trigger, problems = Statement(*plain)
        for problem in problems:
            wm.current_operation().report(problem)
        numbers: Iterable[int] = range(len(rules))
        if words is not None:
            numbers = sorted({n for word in by_trigger.keys() & words for n in by_trigger[word]})
        for line, rule in (rules[number] for number in numbers):
            yield Entry(decoded(rule), STATED, f"{path}:{line}")

    def read(self, path: str, text: str) -> Statement:
        statement = Statement([], {}, [])
        for line, rule in self._rules_in(path, text, statement.problems):
            for word in triggers(rule):
                statement.by_trigger.setdefault(word, []).append(len(statement.rules))
            prose = wm.mask({key: getattr(rule, key) for key in _PROSE})
            statement.rules.append((line, json.dumps(rule._asdict() | prose)))
        return statement

    def _rules_in(self, path: str, text: str, problems: list[str]) -> Iterator[tuple[int, wm.Rule]]:
        from wm_plugins.features.rules import sharing, vetting

        def report(line: int, problem: str) -> None:
            problems.append(f"{path}:{line}: {problem}; this rule is ignored")

        if path == SHARED:
            yield from sharing.read(self._project, text, report)
        elif kind := self._kind_of(path):
            for line, rule in kind.read(self._project, wm.mask_text(text)):
                with suppress(vetting.Unfit):  # prose that wm misread is no mistake of its author
                    rule = _within(path.removesuffix(kind.name), rule)
                    rule = vetting.completed(self._project, rule)
                    yield line, vetting.tested(self._project, rule)

    def _kind_of(self, path: str) -> wm.RuleFile | None:
        kinds = [kind for kind in self._kinds if f"/{path}".endswith(f"/{kind.name}")]
        return max(kinds, key=lambda kind: len(kind.name), default=None)


def _within(folder: str, rule: wm.Rule) -> wm.Rule:
    if not folder:
        return rule
    match = dict(rule.match)
    if "paths" in match:
        match["paths"] = [_anchored(folder, pattern) for pattern in match["paths"]]
    return rule._replace(
        match=match, scope=tuple(_anchored(folder, x) for x in rule.scope or ["**"])
    )


def _anchored(folder: str, pattern: str) -> str:
    """A pattern as it reads in a .gitignore in that folder."""
    sign, pattern = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    pattern = pattern.removeprefix(folder) or "**"  # people also name paths from the root
    floats = "/" not in pattern.rstrip("/") and pattern != "**"
    return f"{sign}{literal_pattern(folder)}{'**/' if floats else ''}{pattern.lstrip('/')}"
