"""What linters that are separate programs have in common."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from wm import hookspecs
from wm.checking import Finding, Linter
from wm.errors import WmError
from wm.files import Unreadable, read_bytes, read_text
from wm.settings import Setting

if TYPE_CHECKING:
    from wm.project import Project

SYNTAX_ERROR = "invalid-syntax"
"""The rule of a finding that kept the linter from seeing any other."""
TRUSTED = Setting("trusted", bool, "Let it run, and with it the project's code.", user_only=True)
_TIME_LIMIT_SECONDS = 60
_MAX_COMPLAINT = 400


class LinterProgram:
    """Subclass this, and yield `.declared()` from `wm_linters`.

    Unlike a plain function it is also given many saved files at once, so that it starts once.
    """

    name: ClassVar[str]
    """Also the plugin's name, under which trust is kept."""
    suffixes: ClassVar[tuple[str, ...]]
    configuration_files: ClassVar[Mapping[str, str]] = {}
    """Names of files, each with a pattern that it must hold; empty for the linter's own files."""
    runs_project_code: ClassVar[bool] = False
    """If so it waits for this user's trust, and the plugin declares the setting TRUSTED."""

    def declared(self) -> Linter:
        return Linter(self.name, self.suffixes, self)

    def workplace(self, project: Project, path: str) -> Path | None:
        """The folder to run in for a file; None if the linter does not cover it."""
        return next(self.configured_folders(project, path), project.root)

    def lint(
        self, project: Project, folder: Path, paths: Sequence[str], text: bytes | None = None
    ) -> Iterator[Finding]:
        """Findings in saved files of one workplace or, with `text`, in that as the only file."""
        raise NotImplementedError

    def __call__(self, project: Project, path: str, text: str) -> list[Finding]:
        folder = self.workplace(project, path) if self.may_run(project) else None
        if folder is None:
            return []
        # Line ends are checked too, so the text gets those of the saved file.
        if b"\r\n" in saved_bytes(project, path):
            text = text.replace("\n", "\r\n")
        return list(self.lint(project, folder, [path], text.encode(errors="replace")))

    def may_run(self, project: Project) -> bool:
        is_trusted = project.config.user_settings(self.name).get(TRUSTED.name) is True
        return is_trusted or not self.runs_project_code

    def is_configuration(self, project: Project, file: Path) -> bool:
        pattern = self.configuration_files.get(file.name)
        if pattern is None or not os.path.exists(file) or not project.may_follow(file):
            return False
        try:
            return bool(re.search(pattern, read_text(file)))
        except Unreadable:
            return False

    def is_configured_in(self, project: Project, folder: Path) -> bool:
        return any(self.is_configuration(project, folder / x) for x in self.configuration_files)

    def configured_folders(self, project: Project, path: str) -> Iterator[Path]:
        """Those above a file, the nearest first."""
        above = folders_above(project, project.root / path)
        return (folder for folder in above if self.is_configured_in(project, folder))

    def configuration(self, project: Project) -> str | None:
        """The topmost file that shows that the project uses this linter."""
        paths = project.index.all_files()
        found = (path for path in paths if self.is_configuration(project, project.root / path))
        return min(found, key=lambda path: path.count("/"), default=None)

    def report(
        self,
        command: Sequence[str],
        output_option: str,
        folder: Path,
        text: bytes | None,
        variables: Mapping[str, str] | None = None,
    ) -> Any:
        """The program's JSON. It comes in a file, since a project's configuration can print."""
        from tempfile import TemporaryDirectory

        from wm.kit.processes import run_limited

        with TemporaryDirectory(prefix="wm-", ignore_cleanup_errors=True) as scratch:
            output = Path(scratch, "report.json")
            done = run_limited(
                [*command, f"{output_option}={output}"],
                folder,
                _TIME_LIMIT_SECONDS,
                stdin=text or b"",
                variables=variables,
            )
            written = output.read_bytes().strip() if output.exists() else b""
        if written or done.returncode == 0:
            return json.loads(written or "[]")
        complaint = " ".join((done.stderr or done.stdout).decode(errors="replace").split())
        if complaint.startswith("Traceback"):
            raise WmError(complaint[-_MAX_COMPLAINT:])
        raise WmError(complaint[:_MAX_COMPLAINT] or f"it ended with status {done.returncode}")


def wary_linters(project: Project) -> list[LinterProgram]:
    """Those that wait for trust."""
    programs = (linter.lint for linter in project.plugins.collect(hookspecs.wm_linters))
    return [x for x in programs if isinstance(x, LinterProgram) and x.runs_project_code]


def undecided_linters(project: Project) -> Iterator[tuple[LinterProgram, str]]:
    """Those that the project uses and this user has not ruled on, with their configuration."""
    for linter in wary_linters(project):
        is_decided = TRUSTED.name in project.config.user_settings(linter.name)
        if not is_decided and (configuration := linter.configuration(project)):
            yield linter, configuration


def folders_above(project: Project, file: Path) -> list[Path]:
    """From a file's folder up to the project's root, leaving out those that do not exist yet."""
    return [x for x in file.parents if x.is_relative_to(project.root) and os.path.isdir(x)]


def saved_bytes(project: Project, path: str) -> bytes:
    """Empty for a file that is absent or that wm does not read."""
    try:
        return read_bytes(project.root / project.relative(path))
    except WmError:
        return b""
