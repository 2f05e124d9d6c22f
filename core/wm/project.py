"""A checkout with its settings, plugins, journal and index: what every feature works on."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TypeVar, cast

from wm import hookspecs
from wm.agents import Edit
from wm.checking import Change
from wm.code.index import Index
from wm.code.language import Languages
from wm.code.seeding import Seeded
from wm.code.snapshot import Snapshot
from wm.config import Config
from wm.errors import WmError
from wm.files import normalise
from wm.journal import Author, Journal
from wm.links import cloned_link_leads_out
from wm.location import Location, locate_project
from wm.plugins import Plugins
from wm.projections import Projection, View, empty_all
from wm.storing import open_journal
from wm.vcs import git_tracks

T = TypeVar("T")


class Project:
    """Safe to share between threads. Opening one creates nothing and runs none of its code."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.root = location.root
        self.config = Config(location)
        self.plugins = Plugins(self.config.is_enabled)
        self.config.validate(self.plugins)
        self.background_problems: list[str] = []
        """What failed in a server's last round of upkeep."""
        self._views: dict[type[Projection], View] = {}

    @classmethod
    def open(cls, folder: str | Path = ".") -> Project:
        return cls(locate_project(Path(folder)))

    def worktree(self, root: Path) -> Project:
        """Another checkout that shares this memory."""
        return self if root == self.root else Project(self.location._replace(root=root))

    @property
    def problems(self) -> list[str]:
        """Settings and plugins that could not be used."""
        return [*self.config.problems, *self.plugins.problems, *self.background_problems]

    @property
    def data(self) -> Path:
        """The owner-only folder of this project's memory."""
        if not self.location.has_memory:
            raise WmError(
                f"wm is not set up in {self.root}. Run `wm setup` or `wm seed` there, "
                "or call the tool seed_project."
            )
        return self.location.data

    @cached_property
    def journal(self) -> Journal:
        backends = self.plugins.collect(hookspecs.wm_storage)
        return open_journal(backends, self.config.storage, self.data)

    @cached_property
    def languages(self) -> Languages:
        return Languages(self.plugins.collect(hookspecs.wm_languages))

    @cached_property
    def index(self) -> Index:
        return Index(self.location, self.data / "index.db", self.languages)

    def seed(self, *, force: bool = False) -> Seeded:
        """Give the project a memory if it has none, and bring its index up to date."""
        started = time.monotonic()
        self.location.create_memory()
        new = self.index.refresh(force=force)
        self.plugins.notify(hookspecs.wm_seed, project=self)
        # Creating tables is slow, so it happens here and not in the first hook.
        self.plugins.collect(hookspecs.wm_status, project=self)
        seconds = round(time.monotonic() - started, 3)
        return Seeded(len(new.paths), *new[2:], seconds, *self.index.counts(), self.index.skipped())

    def erase(self, *subjects: str, author: Author) -> None:
        """Erase from the journal and from every projection, those of disabled plugins included."""
        from wm.hook.carrying import drop_carried

        self.journal.erase(*subjects, author=author)
        drop_carried(self.data, subjects)
        self.refold()

    def refold(self) -> None:
        """Make every projection again from the journal."""
        empty_all(self.data / "projections")
        # Folding again is slow, so it happens here and not in the next hook.
        self.plugins.collect(hookspecs.wm_status, project=self)

    def code(self) -> Snapshot:
        """The code as it is now. Take a new one for each question."""
        return Snapshot(self)

    def view(self, projection: type[Projection]) -> View:
        if projection not in self._views:
            self._views[projection] = View(projection(), self.journal, self.data / "projections")
        return self._views[projection]

    def service(self, protocol: Callable[..., T]) -> T | None:
        """What some plugin offers for a runtime-checkable protocol; None if that plugin is off."""
        offered = self.plugins.collect(hookspecs.wm_services, project=self)
        return next((cast(T, x) for x in offered if isinstance(x, cast(type, protocol))), None)

    def relative(self, path: str | Path) -> str:
        """A path as wm names it. Refuses one that leads out of the project, by a link too."""
        if not str(path).strip() or "\0" in str(path):
            raise WmError(f"{str(path)!r} is not a file path.")
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(self.root):
            raise WmError(f"{path} is outside the project ({self.root}).")
        return real.relative_to(self.root).as_posix()

    def contains(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def is_tracked(self, file: str | Path) -> bool:
        """Whether git tracks a file, so that it may have come with a clone."""
        is_here = self.location.git_dir and Path(file).is_relative_to(self.root)
        return bool(is_here) and git_tracks(self.root, Path(file))

    def may_follow(self, file: str | Path) -> bool:
        """False where a link that git tracks leads out of the project. Others are this user's."""
        return not cloned_link_leads_out(self.location, file)

    def change(self, edit: Edit, *, landed: bool = False) -> Change:
        """An agent's edit as the texts before and after it."""
        path = self.relative(edit.path)
        if landed:
            return Change(path, edit.original and normalise(edit.original), self.read(path))
        before = self.read(path)
        after = edit.apply(before)
        return Change(path, before, after and normalise(after))

    def read(self, path: str) -> str | None:
        """A project file's text; None if there is no such file."""
        file = self.root / self.relative(path)
        return self.languages.read(file) if os.path.lexists(file) else None


class OpenProjects:
    """Keeps projects open for a long-lived process, and reopens one whose settings changed."""

    def __init__(self, first: Project) -> None:
        self._open = {first.location: first}
        self._lock = threading.Lock()

    def get(self, location: Location) -> Project:
        with self._lock:
            project = self._open.get(location)
            if project is None or not project.config.is_current():
                project = self._open[location] = Project(location)
            return project
