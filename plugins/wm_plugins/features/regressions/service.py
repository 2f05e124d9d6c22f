"""The fixes, as other plugins see them. Each question imports only what it needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    from wm.kit import Fix


class Fixes:
    def __init__(self, project: wm.Project) -> None:
        self._project = project

    def fixes(self, path: str | None = None) -> list[Fix]:
        from wm_plugins.features.regressions.book import all_fixes, fixes_in

        return list(all_fixes(self._project) if path is None else fixes_in(self._project, path))

    def fixes_called(self, id: str) -> list[Fix]:
        from wm_plugins.features.regressions.book import all_fixes, entries_called
        from wm_plugins.features.regressions.catalogue import catalogue

        return list(all_fixes(self._project, entries_called(catalogue(self._project), id)))

    def record_fix(
        self,
        changes: Sequence[wm.Change],
        description: str,
        *,
        test: str | None = None,
        session: str | None = None,
        cause: wm.Json | None = None,
    ) -> str | None:
        from wm_plugins.features.regressions.book import record

        return record(
            self._project,
            changes,
            description,
            author="wm",
            test=test,
            session=session,
            cause=cause,
        )
