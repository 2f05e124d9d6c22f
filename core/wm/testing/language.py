"""What every language must do."""

from __future__ import annotations

from collections.abc import Mapping
from textwrap import dedent
from typing import ClassVar

import pytest

import wm
from wm.code.language import load
from wm.code.packing import pack
from wm.testing.declared import declared
from wm.testing.scratch import Scratch


class LanguageConformance:
    """Subclass as `TestSomething` and fill in the sample: one file that calls into another."""

    language: ClassVar[str]
    files: ClassVar[Mapping[str, str]]
    """A small, correct project. Texts are dedented."""
    path: ClassVar[str]
    """The file with the call."""
    callee: ClassVar[str]
    """What it calls: a function or method that one other file defines."""
    other: ClassVar[str]
    """Another that could be called in its place."""
    comment: ClassVar[str]
    """What starts a comment that runs to the end of the line."""

    @pytest.fixture
    def sample(self, project: Scratch) -> Scratch:
        project.write_all(self.files)
        return project

    def test_a_definition_is_found_with_its_place_and_its_caller(self, sample: Scratch) -> None:
        fact = sample.query(self.callee)["facts"][0]
        path, line = fact["location"].rsplit(":", 1)
        assert self.callee in dedent(self.files[path]).split("\n")[int(line) - 1]
        assert self.callee in fact["signature"]
        assert f"{self.path}:{self._line}" in [x["location"] for x in fact["callers"]]

    def test_correct_code_raises_nothing(self, sample: Scratch) -> None:
        (sample.root / self.path).unlink()
        assert sample.check(self.path, self._text) == []

    def test_an_invented_name_is_reported_with_the_real_one(self, sample: Scratch) -> None:
        invented = f"{self.callee}x"
        [finding] = sample.check(self.path, self._calling(invented))
        assert (finding.source, finding.line) == ("reference", self._line)
        assert invented in finding.description and self.callee in finding.suggestion

    def test_a_comment_is_not_code(self, sample: Scratch) -> None:
        call = self._calling("invented").split("\n")[self._line - 1]
        assert sample.check(self.path, f"{self._text}\n{self.comment} {call}\n") == []

    def test_the_index_follows_the_files(self, sample: Scratch) -> None:
        assert sample.exists(self.callee)
        for path, text in self.files.items():
            sample.write(path, text.replace(self.callee, "renamed"))
        assert sample.exists("renamed") and not sample.exists(self.callee)

    @pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
    def test_how_a_file_is_saved_makes_no_difference(self, sample: Scratch, encoding: str) -> None:
        before = sample.query(self.callee)["facts"][0]
        for path, text in self.files.items():
            if path.endswith(self._language.suffixes):
                sample.write(path, dedent(text).replace("\n", "\r\n").encode(encoding))
        after = sample.query(self.callee)["facts"][0]
        assert all(after[key] == before[key] for key in ("location", "signature", "callers"))

    def test_unfinished_code_still_gives_an_outline(self) -> None:
        language = self._language
        outliner = load(language.outliner)
        for path, text in self.files.items():
            for cut in range(len(text) + 1) if path.endswith(language.suffixes) else ():
                for part in (text[:cut], text[cut:], f"{text[:cut]}é{text[cut + 1 :]}"):
                    assert pack(outliner(part, language.suffix_of(path)).outline())

    def test_a_correction_teaches_a_rule(self, sample: Scratch) -> None:
        corrected = self._calling(self.other)
        sample.correct(self.path, self._text, corrected, f"never call {self.callee}")
        sample.write(self.path, corrected)
        [finding] = sample.check(self.path, self._text)
        assert (finding.source, finding.line, finding.denies) == ("world_model", self._line, True)
        assert sample.check(self.path, f"{corrected}\n{self.comment} {self.callee}()\n") == []

    @property
    def _language(self) -> wm.Language:
        return declared(wm.hookspecs.wm_languages, self.language)

    @property
    def _text(self) -> str:
        return dedent(self.files[self.path])

    @property
    def _line(self) -> int:
        return self._text[: self._text.rindex(self.callee)].count("\n") + 1

    def _calling(self, name: str) -> str:
        return name.join(self._text.rsplit(self.callee, 1))
