"""ruff, on unsaved text, with the project's configuration. It runs none of the project's code."""

from __future__ import annotations

import json
from collections.abc import Iterable

import wm

_TIME_LIMIT_SECONDS = 20
# Code that cannot run: bad syntax, undefined names and misplaced statements.
_ERRORS = ("invalid-syntax", "E9", "F7", "F82")


@wm.hookimpl
def wm_linters() -> Iterable[wm.Linter]:
    yield wm.Linter("ruff", (".py", ".pyi"), _lint)


def _lint(project: wm.Project, path: str, text: str) -> Iterable[wm.Finding]:
    import subprocess

    from ruff import find_ruff_bin  # type: ignore[import-untyped]

    # Without both --no-fix flags, a project's settings make ruff print source instead of JSON.
    options = ("--no-fix", "--no-fix-only", "--force-exclude", "--no-cache", "--output-format=json")
    done = subprocess.run(
        [find_ruff_bin(), "check", *options, f"--stdin-filename={path}", "-"],
        input=text.encode(errors="replace"),
        cwd=project.root,
        capture_output=True,
        timeout=min(_TIME_LIMIT_SECONDS, max(wm.current_operation().time_left(), 1)),
    )
    if done.returncode > 1:
        raise wm.WmError(" ".join(done.stderr.decode(errors="replace").split()))
    for item in json.loads(done.stdout or "[]"):
        code = item["code"] or "invalid-syntax"
        yield wm.Finding(
            source="linter",
            rule=code,
            severity="error" if code.startswith(_ERRORS) else "warning",
            path=path,
            line=item["location"]["row"],
            description=f"ruff {code}: {item['message']}.",
            suggestion=(item.get("fix") or {}).get("message") or "",
            details={"column": item["location"]["column"]},
        )
