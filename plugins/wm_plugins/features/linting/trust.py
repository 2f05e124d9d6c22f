"""This user's leave for linters that run the project's code."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

import wm
from wm.kit.linters import TRUSTED, LinterProgram, undecided_linters, wary_linters


def set_trust(project: wm.Project, name: str, is_trusted: bool) -> Path:
    """Returns the file that holds the choice."""
    names = [linter.name for linter in wary_linters(project)]
    if name not in names:
        raise wm.WmError(f"Only these linters need trust: {', '.join(names) or 'none'}.")
    return project.config.choose(name, TRUSTED.name, is_trusted)


def offer(project: wm.Project, confirm: Callable[[str], bool]) -> Iterator[str]:
    for linter, configuration in undecided_linters(project):
        name = linter.name
        if confirm(
            f"This project uses {name} ({configuration}), which runs the project's code, "
            "as it is now and as it changes. Let wm run it on your agent's changes?"
        ):
            set_trust(project, name, True)
            yield f"{name} is trusted here. Undo with `wm linters untrust {name}`."
        else:
            yield f"{name} is configured but will not run until `wm linters trust {name}`."


def diagnose(project: wm.Project) -> Iterator[wm.Diagnosis]:
    for linter, configuration in undecided_linters(project):
        yield wm.Diagnosis(
            linter.name,
            "WARN",
            f"configured in {configuration}, but not trusted, so it does not run",
            f"Run `wm linters trust {linter.name}`, or `untrust` to leave it off.",
        )
    for linter in wary_linters(project):
        if linter.may_run(project):
            yield _try_out(project, linter)


def _try_out(project: wm.Project, linter: LinterProgram) -> wm.Diagnosis:
    beside = Path(linter.configuration(project) or "none")
    try:
        linter(project, beside.with_name(f"sample{linter.suffixes[0]}").as_posix(), "\n")
    except wm.WmError as error:
        hint = f"Mend it, or run `wm linters untrust {linter.name}`."
        return wm.Diagnosis(linter.name, "FAIL", f"trusted, but it fails: {error}", hint)
    return wm.Diagnosis(linter.name, "PASS", "trusted")
