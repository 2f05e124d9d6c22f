"""Reads git: which commits changed what, and when each name came and went."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import wm
from wm_plugins.features.history.service import GitHistory

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_settings() -> Iterable[wm.Setting]:
    yield wm.Setting("commits", int, "How many recent commits are read ahead and guarded (1000).")


@wm.hookimpl
def wm_services(project: wm.Project) -> Iterable[object]:
    yield GitHistory(project)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.history.command import timeline

    yield timeline


@wm.hookimpl
def wm_setup(project: wm.Project, confirm: Callable[[str], bool]) -> Iterable[str]:
    from wm_plugins.features.history.log import log_of

    log = log_of(project)
    log.retry_unread()
    if commits := log.commits():
        fixes = sum(bool(commit.fixed_paths) for commit in commits)
        yield f"Read {len(commits):,} commits, of which {fixes:,} fixed code."
    yield from log.limits(log.recent()._replace(has_older=False))


@wm.hookimpl
def wm_doctor(project: wm.Project) -> Iterable[wm.Diagnosis]:
    from wm_plugins.features.history.log import log_of

    if project.location.has_memory and (span := log_of(project).recent()).ids:
        if gaps := log_of(project).limits(span._replace(has_older=False)):
            yield wm.Diagnosis("history", "WARN", " ".join(gaps))
        else:
            yield wm.Diagnosis("history", "PASS", f"{len(span.ids):,} commits are read")


@wm.hookimpl
def wm_read_ahead(project: wm.Project) -> None:
    from wm_plugins.features.history.log import log_of

    log_of(project).deeper()
