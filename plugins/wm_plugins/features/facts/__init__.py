"""Facts with their evidence, and the commands that explain or erase anything remembered."""

from __future__ import annotations

from collections.abc import Iterable

import wm


@wm.hookimpl
def wm_services(project: wm.Project) -> Iterable[object]:
    from wm_plugins.features.facts.book import Book

    yield Book(project)


@wm.hookimpl
def wm_status(project: wm.Project) -> Iterable[tuple[str, int]]:
    from wm_plugins.features.facts.book import Book

    yield "facts", Book(project).count()
