"""What every linter must do."""

from __future__ import annotations

from pathlib import Path, PurePosixPath
from typing import Any, ClassVar

import pytest

import wm
from wm.testing.declared import declared
from wm.testing.scratch import Scratch


class LinterConformance:
    """Subclass as `TestSomething` and fill in the sample.

    Override the `linted` fixture if the linter needs a configuration, an installation or trust.
    """

    linter: ClassVar[str]
    path: ClassVar[str]
    clean: ClassVar[str]
    """A text in which it finds nothing."""
    fault: ClassVar[str]
    """One more line for that text, which breaks `rule`."""
    rule: ClassVar[str]

    @pytest.fixture
    def linted(self, project: Scratch) -> Scratch:
        return project

    def test_clean_text_has_no_findings(self, linted: Scratch) -> None:
        assert self._lint(linted, self.path, self.clean) == []

    def test_it_judges_the_unsaved_text_and_changes_no_file(self, linted: Scratch) -> None:
        linted.write(self.path, self.clean)
        before = _files(linted.root)
        findings = self._lint(linted, self.path, self._faulty)
        line = self.clean.count("\n") + 1
        assert (self.rule, line) in [(x.rule, x.line) for x in findings]
        for finding in findings:
            assert (finding.source, finding.path) == ("linter", self.path)
            assert finding.severity in ("error", "warning", "info")
            assert finding.description and not finding.denies
        assert _files(linted.root) == before

    def test_a_new_file_may_have_an_awkward_path(self, linted: Scratch) -> None:
        path = f"-new [é] folder/{PurePosixPath(self.path).name}"
        findings = self._lint(linted, path, self._faulty)
        assert (self.rule, path) in [(x.rule, x.path) for x in findings]

    def test_text_that_does_not_parse_is_no_failure(self, linted: Scratch) -> None:
        findings = self._lint(linted, self.path, f"{self.clean})]}} 語 '\"\n")
        assert all(isinstance(x.rule, str) and x.line >= 1 for x in findings)

    def test_a_change_answers_only_for_what_it_adds(self, linted: Scratch) -> None:
        assert self.rule in self._violations(linted, self._faulty)
        linted.write(self.path, self._faulty)
        assert self.rule not in self._violations(linted, f"\n{self._faulty}")

    @property
    def _faulty(self) -> str:
        return f"{self.clean}{self.fault.rstrip()}\n"

    def _lint(self, project: Scratch, path: str, text: str) -> list[wm.Finding]:
        linter = declared(wm.hookspecs.wm_linters, self.linter)
        assert path.endswith(linter.suffixes)
        with wm.operation() as operation:
            findings = list(linter.lint(project.open(), path, text))
        assert not operation.problems
        return findings

    def _violations(self, project: Scratch, text: str) -> list[Any]:
        verdict = project.tool("validate_change", file_path=self.path, proposed_content=text)
        return [violation["rule"] for violation in verdict["violations"]]


def _files(root: Path) -> dict[Path, int]:
    files = (file for file in root.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {file: file.stat().st_mtime_ns for file in files}
