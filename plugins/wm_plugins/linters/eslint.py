"""The project's own ESLint. Its configuration is the project's code, so it needs trust."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import ClassVar

import wm
from wm.kit.linters import SYNTAX_ERROR, TRUSTED, LinterProgram, folders_above

_FLAT_FILES = tuple(f"eslint.config.{x}" for x in ("js", "mjs", "cjs", "ts", "mts", "cts"))
_LEGACY_FILES = tuple(f".eslintrc{x}" for x in ("", ".js", ".cjs", ".json", ".yaml", ".yml"))
_MANIFEST = "package.json"
_SCRIPT = "node_modules/eslint/bin/eslint.js"
_ERROR = 2


@wm.hookimpl
def wm_linters() -> Iterable[wm.Linter]:
    yield Eslint().declared()


@wm.hookimpl
def wm_settings() -> Iterable[wm.Setting]:
    yield TRUSTED


class Eslint(LinterProgram):
    name = "eslint"
    suffixes = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
    configuration_files: ClassVar = {
        **dict.fromkeys((*_FLAT_FILES, *_LEGACY_FILES), ""),
        _MANIFEST: r'"eslintConfig"\s*:',
    }
    runs_project_code = True

    def workplace(self, project: wm.Project, path: str) -> Path | None:
        configured = list(self.configured_folders(project, path))
        if flat := next(filter(_has_flat_configuration, configured), None):
            return flat
        # Legacy files cascade, and their patterns are written for the package's folder.
        packages = [x for x in configured if os.path.isfile(x / _MANIFEST)]
        return next(iter(packages or configured), None)

    def lint(
        self, project: wm.Project, folder: Path, paths: Sequence[str], text: bytes | None = None
    ) -> Iterator[wm.Finding]:
        files = [str(project.root / path) for path in paths]
        inputs = files if text is None else ["--stdin", f"--stdin-filename={files[0]}"]
        command = [*_program(project, folder), "--format=json", *inputs]
        variables = {"ESLINT_USE_FLAT_CONFIG": str(_has_flat_configuration(folder)).lower()}
        for result in self.report(command, "--output-file", folder, text, variables):
            path = project.relative(result["filePath"])
            for message in result["messages"]:
                if message.get("line"):
                    yield _finding(path, message)
                elif message.get("fatal"):  # any other says only that the file is ignored
                    raise wm.WmError(f"{path}: {message['message']}")


def _finding(path: str, message: wm.Json) -> wm.Finding:
    rule = SYNTAX_ERROR if message.get("fatal") else message["ruleId"] or "directive"
    suggestions = message.get("suggestions") or [{"desc": ""}]
    return wm.Finding(
        source="linter",
        rule=rule,
        severity="error" if message["severity"] == _ERROR else "warning",
        path=path,
        line=message["line"],
        description=f"eslint {rule}: {message['message'].rstrip('.')}.",
        suggestion=suggestions[0]["desc"],
        details={"column": message.get("column") or 1},
    )


def _has_flat_configuration(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in _FLAT_FILES)


def _program(project: wm.Project, folder: Path) -> list[str]:
    from shutil import which

    # Not through .bin, where Windows has a batch file that would read file names as commands.
    for above in (folder, *folders_above(project, folder)):
        if os.path.isfile(above / _SCRIPT):
            return ["node", str(above / _SCRIPT)]
    if os.name != "nt" and (program := which("eslint")):
        return [program]
    raise wm.WmError(
        "it is not in node_modules. Install the project's packages, "
        "or run `wm linters untrust eslint`."
    )
