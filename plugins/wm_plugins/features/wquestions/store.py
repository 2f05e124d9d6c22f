"""Where the universes are kept: the project's journal, a log file, or memory."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

import wm
from wm_plugins.features.wquestions import tables
from wm_plugins.features.wquestions.drafting import Draft, Write
from wm_plugins.features.wquestions.examples import EMPTY, example
from wm_plugins.features.wquestions.legacy import Log
from wm_plugins.features.wquestions.universe import Universe
from wm_plugins.features.wquestions.vocabulary import Domains

T = TypeVar("T")
VARIABLE = "WQUESTIONS_LOG"
_DEFAULT_LOG = "~/.wquestions/universe.jsonl"
_OFF = ("", "off", "none", ":memory:")


class _View(Protocol):
    def read(self, use: Callable[[sqlite3.Connection], T]) -> T: ...

    def decide(self, choose: Callable[[], Sequence[wm.Event]]) -> Sequence[wm.Event]: ...


class Store(NamedTuple):
    view: _View
    domains: Domains
    path: Path | None

    def read(self, use: Callable[[Universe], T]) -> T:
        return self.view.read(lambda db: use(Universe.current(db, self.domains)))

    def write(self, operation: str, arguments: wm.Json) -> wm.Json:
        return self._record(lambda x: (x.number, Draft(x).run(operation, arguments)), "agent")

    def start(self, name: str | None, author: wm.Author = "agent") -> wm.Json:
        """Leave the current universe for an empty one, or for an example."""
        write = EMPTY if name is None else example(self.domains, name)

        def started(universe: Universe) -> tuple[int, Write]:
            number = universe.next_number()
            return number, write._replace(answer={**write.answer, "universe": number})

        return self._record(started, author)

    def restore(self, number: int, author: wm.Author = "agent") -> wm.Json:
        def restored(universe: Universe) -> tuple[int, Write]:
            if (number,) not in universe.db.execute("SELECT number FROM universes").fetchall():
                raise wm.WmError(f"There is no universe {number}. show_model lists them.")
            return number, Write(tables.RESTORED, {}, {"universe": number})

        return self._record(restored, author)

    def _record(self, plan: Callable[[Universe], tuple[int, Write]], author: wm.Author) -> wm.Json:
        """`plan` gives a universe's number and a write. It runs again after another writer."""
        answer: wm.Json = {}

        def events() -> list[wm.Event]:
            nonlocal answer
            number, (type, body, answer) = self.read(plan)
            return [tables.event(type, number, body, author)]

        self.view.decide(events)
        return {"ok": True, **answer}


def open_store(project: wm.Project) -> Store:
    domains, log = domains_of(project), os.environ.get(VARIABLE)
    if log is None and project.location.has_memory:
        return Store(project.view(tables.Universes), domains, project.data)
    if log is not None and log.strip().lower() in _OFF:
        return Store(_MEMORY, domains, None)
    path = Path(os.path.abspath(os.path.expanduser(log or _DEFAULT_LOG)))
    return Store(_log_view(project, path), domains, path)


@lru_cache(4)
def domains_of(project: wm.Project) -> Domains:
    return Domains(project.plugins.collect(wm.hookspecs.wm_domain_models))


@lru_cache(4)
def _log_view(project: wm.Project, path: Path) -> wm.View:
    backends = project.plugins.collect(wm.hookspecs.wm_storage)
    open_file = next((x.open_file for x in backends if x.name == "jsonl"), None)
    if open_file is None:
        raise wm.WmError(f"{path} needs the jsonl plugin: `wm plugins enable jsonl`.")
    if path.exists() and not path.is_file():
        raise wm.WmError(f"{path} is not a file. Set {VARIABLE} to a file's path, or to `off`.")
    try:
        folder = _cache_folder(path.resolve())
    except OSError as error:
        raise wm.WmError(f"cannot use {path}: {error.strerror}. Set {VARIABLE}.") from error
    return wm.View(Log(domains_of(project)), wm.Journal(open_file(path, folder)), folder)


def _cache_folder(log: Path) -> Path:
    """Beside the log, where every server that shares it finds the same lock."""
    log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if os.access(log.parent, os.W_OK):
        folder = log.with_name(f"{log.name}.wm")
    else:
        folder = wm.user_folder() / "wquestions" / wm.content_id(str(log))
    if not folder.is_dir():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    return folder


class _Memory:
    """Tables with no journal behind them."""

    def __init__(self) -> None:
        self._db = tables.in_memory()
        self._lock = threading.RLock()

    def read(self, use: Callable[[sqlite3.Connection], T]) -> T:
        with self._lock:
            return use(self._db)

    def decide(self, choose: Callable[[], Sequence[wm.Event]]) -> Sequence[wm.Event]:
        with self._lock, self._db:
            events = choose()
            for event in events:
                tables.Universes().fold(self._db, event)
            return events


_MEMORY = _Memory()
