"""The history, as other plugins see it. Each question imports only what it needs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    from wm.kit import Commit
    from wm.kit.services.history import FixRevision, Milestone, Past
    from wm_plugins.features.history.log import Log


class GitHistory:
    def __init__(self, project: wm.Project) -> None:
        self._project = project

    def commits(self, path: str | None = None) -> list[Commit]:
        return [x for x in self._log().commits() if path is None or path in x.paths]

    def head(self) -> str | None:
        return self._log().version()

    def fix_revisions(self) -> list[FixRevision]:
        return self._log().fix_revisions()

    def limits(self, *, thorough: bool = False) -> list[str]:
        log = self._log()
        return log.limits(log.deeper() if thorough else log.recent())

    def fate(self, name: str, *, thorough: bool = False) -> list[Milestone]:
        from wm_plugins.features.history.timeline import Timeline

        log = self._log()
        fate = Timeline(log, log.recent()).fate(name)
        if thorough and not fate and log.recent().has_older:
            return Timeline(log, log.deeper()).fate(name)
        return fate

    def past(self, name: str | None, as_of: str) -> Past:
        from wm_plugins.features.history.past import look_back

        return look_back(self._log(), name, as_of)

    def _log(self) -> Log:
        from wm_plugins.features.history.log import log_of

        return log_of(self._project)
