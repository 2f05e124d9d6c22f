"""Makes up for what a client's events lack, by keeping it from one event to the next."""

from __future__ import annotations

import json
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from wm.agents import AgentEvent, Edit, Reply
from wm.errors import WmError
from wm.files import write_text
from wm.journal import content_id
from wm.masking import mask_text

if TYPE_CHECKING:
    from wm.project import Project

_FOLDER = "carried"
_ABANDONED_AFTER_SECONDS = 24 * 3600


def drop_carried(data: Path, erased: Iterable[str]) -> None:
    """Any waiting context may quote what was erased. Other sessions still need their originals."""
    for session in erased:
        shutil.rmtree(data / _FOLDER / content_id(session), ignore_errors=True)
    for context in data.glob(f"{_FOLDER}/*/context-*"):
        context.unlink(missing_ok=True)


class Carried:
    """Masked texts that are kept until they are used, or the turn ends."""

    def __init__(self, project: Project, event: AgentEvent) -> None:
        self._project, self._event = project, event
        self._folder = project.data / _FOLDER / content_id(event.session)
        self._context = self._folder / f"context-{content_id(event.agent)}"

    def completed_event(self) -> AgentEvent:
        if self._event.step == "after_edit" and not self._event.gives_original:
            return self._event._replace(edits=tuple(self._landed_edits()))
        return self._event

    def deliverable(self, reply: Reply) -> Reply:
        """The reply with the context that can be given now."""
        event = self._event
        if event.step in ("turn_end", "session_end"):
            shutil.rmtree(self._folder, ignore_errors=True)
            return reply
        if event.step == "session_start":
            self._forget_abandoned()
        if event.step == "before_edit" and not event.gives_original and not reply.deny:
            for edit in event.edits:
                with suppress(WmError):
                    self._keep(self._original(edit), self._source(edit))
        reply = Reply.merge([Reply(context=self._take(self._context) or ""), reply])
        if event.can_tell or not reply.context:
            return reply
        if reply.deny:
            return reply._replace(deny=f"{reply.deny}\n{reply.context}", context="")
        self._keep(self._context, mask_text(reply.context))
        return reply._replace(context="")

    def _forget_abandoned(self) -> None:
        for folder in self._folder.parent.glob("*"):
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    shutil.rmtree(folder)

    def _landed_edits(self) -> Iterator[Edit]:
        for edit in self._event.edits:
            if not self._original(edit).exists():
                yield edit
                continue
            original = self._take(self._original(edit))
            with suppress(WmError):
                if original == self._source(edit):
                    continue  # the client refused it, or the command failed
            yield edit._replace(original=original)

    def _source(self, edit: Edit) -> str | None:
        path = self._project.relative(edit.path)
        if not self._project.languages.of(path):
            raise WmError(f"{path} may hold secrets in shapes that no mask knows")
        text = self._project.read(path)
        return text and mask_text(text)

    def _original(self, edit: Edit) -> Path:
        return self._folder / content_id(self._event.tool_use, str(edit.path))

    def _keep(self, file: Path, text: str | None) -> None:
        write_text(file, json.dumps(text))

    def _take(self, file: Path) -> str | None:
        with suppress(FileNotFoundError):
            text: str | None = json.loads(file.read_bytes())
            file.unlink()
            return text
        return None
