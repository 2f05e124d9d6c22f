"""Briefs an agent when its context begins, and when it first reads a file."""

from __future__ import annotations

import shutil
import time
from contextlib import suppress
from pathlib import Path

import wm
from wm.kit.services.history import CoEdits
from wm_plugins.features.briefing.notes import UNASKED_WEIGHT, compose, gather, ranked

_KEPT_SECONDS = 30 * 24 * 3600
_MAX_FILES = 10
_UNHURRIED_SECONDS = 0.5
# Nearly every file has these, so they go along with other news and are none by themselves.
_ASIDES = ("co_edit_files", "risk")


class Told:
    """What one context holds already. A mark is an empty file, so parallel hooks cannot clash."""

    def __init__(self, project: wm.Project, event: wm.AgentEvent) -> None:
        self._folder = project.data / "briefed" / wm.content_id(event.session, event.agent)

    def has(self, id: str) -> bool:
        return self._mark(id).exists()

    def claim(self, id: str) -> bool:
        """False if another hook was first."""
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            self._mark(id).touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def drop_old_contexts(self) -> None:
        for folder in self._folder.parent.glob("*"):
            with suppress(FileNotFoundError):
                if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                    shutil.rmtree(folder, ignore_errors=True)

    def _mark(self, id: str) -> Path:
        return self._folder / wm.content_id(id)


def brief(project: wm.Project, event: wm.AgentEvent) -> str:
    told = Told(project, event)
    if event.step == "session_start":
        told.drop_old_contexts()
        if event.text in ("compact", "clear"):
            told.clear()
        return _tell(project, told, gather(project, None), "this project")
    paths = [project.relative(file) for file in event.read if project.contains(file)]
    new = [path for path in paths[:_MAX_FILES] if not told.has(f"read {path}")]
    notes = []
    for path in new:
        started = time.monotonic()
        notes += gather(project, path)
        # A plugin that was slow may have stopped early, and gets another turn at the next read.
        if time.monotonic() - started < _UNHURRIED_SECONDS:
            told.claim(f"read {path}")
    if _news(told, notes) and (co_edits := project.service(CoEdits)):
        with suppress(wm.OutOfTime):
            notes += [note for path in new for note in co_edits.co_edit_notes(path)]
    return _tell(project, told, ranked(notes), ", ".join(new))


def _news(told: Told, notes: list[wm.Note]) -> list[wm.Note]:
    news = [note for note in notes if note.weight >= UNASKED_WEIGHT and not told.has(note.id)]
    return [] if all(note.section in _ASIDES for note in news) else news


def _tell(project: wm.Project, told: Told, notes: list[wm.Note], topic: str) -> str:
    briefing = compose(project, _news(told, notes), topic)
    ours = [note for note in briefing.told if told.claim(note.id)]
    return briefing.text if ours == briefing.told else compose(project, ours, topic).text
