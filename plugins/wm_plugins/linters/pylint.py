"""The project's own pylint. Its configuration can run the project's code, so it needs trust."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import ClassVar

import wm
from wm.kit.linters import SYNTAX_ERROR, TRUSTED, LinterProgram, folders_above

_OWN_FILES = ("pylintrc", ".pylintrc", "pylintrc.toml", ".pylintrc.toml")
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini")
_ENVIRONMENTS = (".venv", "venv", "env", ".env")
_OPTIONS = ("--output-format=json", "--persistent=n", "--jobs=1", "--reports=n")
# These depend on which files are linted together.
_ACROSS_FILES = "duplicate-code,cyclic-import"
# A pylint from elsewhere does not see the project's packages.
_ABOUT_PACKAGES = "import-error,no-name-in-module"
_SEVERITIES: dict[str, wm.Severity] = {"error": "error", "warning": "warning"}


@wm.hookimpl
def wm_linters() -> Iterable[wm.Linter]:
    yield Pylint().declared()


@wm.hookimpl
def wm_settings() -> Iterable[wm.Setting]:
    yield TRUSTED


class Pylint(LinterProgram):
    name = "pylint"
    suffixes = (".py",)
    configuration_files: ClassVar = {
        **dict.fromkeys(_OWN_FILES, ""),
        **dict.fromkeys(_SHARED_FILES, r"(?m)^[ \t]*\[(?:tool\.)?pylint\b"),
    }
    runs_project_code = True

    def lint(
        self, project: wm.Project, folder: Path, paths: Sequence[str], text: bytes | None = None
    ) -> Iterator[wm.Finding]:
        own = _installed_in(_environments(project, folder))
        program = own or _installed_elsewhere()
        disabled = _ACROSS_FILES if own else f"{_ACROSS_FILES},{_ABOUT_PACKAGES}"
        # Relative, as the patterns in `ignore-paths` expect; but never to be taken for an option.
        files = [os.path.relpath(project.root / path, folder) for path in paths]
        files = [os.path.join(".", x) if x.startswith(("-", "@")) else x for x in files]
        inputs = files if text is None else ["--from-stdin", *files]
        command = [program, *_OPTIONS, f"--disable={disabled}", *inputs]
        for item in self.report(command, "--output", folder, text):
            if item["type"] == "fatal":
                raise wm.WmError(item["message"])
            path = Path(os.path.relpath(folder / item["path"], project.root)).as_posix()
            if path in paths:  # the rest are remarks on the configuration
                yield _finding(path, item)


def _finding(path: str, item: wm.Json) -> wm.Finding:
    message = item["message"].partition("\n")[0].rstrip(".:")
    return wm.Finding(
        source="linter",
        rule=SYNTAX_ERROR if item["symbol"] == "syntax-error" else item["symbol"],
        severity=_SEVERITIES.get(item["type"], "info"),
        path=path,
        line=item["line"] or 1,
        description=f"pylint {item['message-id']} {item['symbol']}: {message}.",
        details={"column": (item["column"] or 0) + 1},
    )


def _environments(project: wm.Project, folder: Path) -> Iterator[Path]:
    if chosen := project.config.user_settings("python").get("environment"):
        yield project.root / os.path.expanduser(str(chosen))
    for above in (folder, *folders_above(project, folder)):
        yield from (above / name for name in _ENVIRONMENTS)
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if (active := os.environ.get(variable)) and active != sys.prefix:
            yield Path(active)


def _installed_in(environments: Iterable[Path]) -> str | None:
    from shutil import which

    programs = (x / scripts / "pylint" for x in environments for scripts in ("bin", "Scripts"))
    return next(filter(None, (which(x.name, path=x.parent) for x in programs)), None)


def _installed_elsewhere() -> str:
    from shutil import which

    program = which("pylint") or _installed_in([Path(sys.prefix)])
    if program is None:
        raise wm.WmError(
            "it is not in the project's environment or on PATH. "
            "Install it, or run `wm linters untrust pylint`."
        )
    return program
