"""ruff, on unsaved text, with the project's configuration. It runs none of the project's code."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import ClassVar

import wm
from wm.kit.builtins import is_installed_builtin
from wm.kit.linters import SYNTAX_ERROR, LinterProgram, folders_above

# Code that cannot run: bad syntax, undefined names and misplaced statements.
_ERRORS = (SYNTAX_ERROR, "E9", "F7", "F82")
# Of ruff's defaults, those that point at bugs. A project that does not use ruff chose no style.
_LIKELY_BUGS = rf"{SYNTAX_ERROR}|(?:E|F|B|PLE)\d"
_UNDEFINED_NAME = "F821"
# Without both --no-fix flags, a project's settings make ruff rewrite the code.
_OPTIONS = ("--no-fix", "--no-fix-only", "--force-exclude", "--no-cache", "--output-format=json")
_OUTSIDE = wm.Setting(
    "outside_settings", bool, "Let committed settings lead out of the project.", user_only=True
)


@wm.hookimpl
def wm_linters() -> Iterable[wm.Linter]:
    yield Ruff().declared()


@wm.hookimpl
def wm_settings() -> Iterable[wm.Setting]:
    yield _OUTSIDE


class Ruff(LinterProgram):
    name = "ruff"
    suffixes = (".py", ".pyi")
    configuration_files: ClassVar = {
        "ruff.toml": "",
        ".ruff.toml": "",
        "pyproject.toml": r"(?m)^[ \t]*\[?(?:tool\.)?ruff[.\]]",
    }

    def lint(
        self, project: wm.Project, folder: Path, paths: Sequence[str], text: bytes | None = None
    ) -> Iterator[wm.Finding]:
        from ruff import find_ruff_bin  # type: ignore[import-untyped]

        files = [str(project.root / path) for path in paths]
        if not project.config.user_settings(self.name).get(_OUTSIDE.name):
            for above in {x for file in files for x in folders_above(project, Path(file))}:
                for name in self.configuration_files:
                    _require_inside(project, above / name)
        inputs = files if text is None else [f"--stdin-filename={files[0]}", "-"]
        command = [find_ruff_bin(), "check", *_OPTIONS, *inputs]
        unsaved = {} if text is None else {paths[0]: wm.normalise(text.decode())}
        is_builtin = cache(partial(is_installed_builtin, project.code().with_texts(unsaved)))
        is_configured = self.is_configured_in(project, folder)
        for item in self.report(command, "--output-file", folder, text):
            code = item["code"] or SYNTAX_ERROR
            if not (is_configured or re.match(_LIKELY_BUGS, code)):
                continue
            if code == _UNDEFINED_NAME and is_builtin(item["message"].split("`")[1]):
                continue
            yield wm.Finding(
                source="linter",
                rule=code,
                severity="error" if code.startswith(_ERRORS) else "warning",
                path=project.relative(item["filename"]),
                line=item["location"]["row"],
                description=f"ruff {code}: {item['message']}.",
                suggestion=(item.get("fix") or {}).get("message") or "",
                details={"column": item["location"]["column"]},
            )


def _require_inside(project: wm.Project, file: Path) -> None:
    """ruff quotes from any file that it cannot parse, so a clone must not choose which it reads."""
    seen: list[Path] = []
    while os.path.exists(file) and file not in seen:
        seen.append(file)
        extended = _extended_by(file) if project.may_follow(file) else "~"
        if extended is None:
            return
        file = Path(os.path.normpath(file.parent / extended))
        # ruff expands variables, and the home folder.
        if "$" in extended or extended.startswith("~") or not project.contains(file):
            if any(map(project.is_tracked, seen)):
                raise wm.WmError(
                    f"{seen[0].name} leads outside the project, so ruff was not run. To allow that,"
                    f" set plugins.ruff.{_OUTSIDE.name} = true in your own settings."
                )
            return


def _extended_by(file: Path) -> str | None:
    import tomllib

    try:
        table = tomllib.loads(wm.read_text(file))
        return str((table["tool"]["ruff"] if file.name == "pyproject.toml" else table)["extend"])
    except (ValueError, LookupError, TypeError, RecursionError, wm.Unreadable):
        return None
