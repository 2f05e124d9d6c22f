"""Every fix that is known, from git and from the journal. Guards are made when first needed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any, NamedTuple

import wm
from wm.kit import History
from wm.kit.cues import marks_in
from wm.kit.repository import stored_texts
from wm.kit.services.history import Cue, FixRevision, Revision
from wm_plugins.features.regressions import ledger
from wm_plugins.features.regressions.guard import Guard, is_word

_GUARDS_VERSION = "5"  # raise it when guards are made differently


class Entry(NamedTuple):
    """One file of one fix."""

    id: str
    description: str
    time: str
    commit: str | None
    test: str | None
    path: str
    is_minor: bool
    is_recorded: bool
    cues: Sequence[Cue]
    guards: Callable[[], list[Guard]]

    @property
    def source(self) -> str:
        return f"commit {self.commit[:7]}" if self.commit else f"fix {self.id}"


class Catalogue(NamedTuple):
    entries: list[Entry]
    """Newest first."""
    dismissed: set[str]
    """Keys of guards."""

    def guards_of(self, entry: Entry) -> list[Guard]:
        guards = entry.guards()
        return [x for x in guards if x.key not in self.dismissed] if self.dismissed else guards


def catalogue(project: wm.Project) -> Catalogue:
    history = project.service(History)
    versions = (
        history.head() if history else None,
        project.journal.head(ledger.FIXES.name).position,
    )
    return _catalogue(project, versions)


@lru_cache(4)
def _catalogue(project: wm.Project, versions: object) -> Catalogue:
    history = project.service(History)
    entries = [_from_git(project, x) for x in history.fix_revisions()] if history else []
    for subject, time, body in ledger.latest(project, ledger.RECORDED):
        said = (subject, body["description"], time, body.get("commit"), body.get("test"))
        for file in body["files"]:
            cues = list(map(_recorded_cue, file["guards"]))
            guards = partial(_recorded_guards, file["guards"])
            entries.append(Entry._make((*said, file["path"], False, True, cues, guards)))
    entries.sort(key=lambda entry: entry.time, reverse=True)
    verdicts = ledger.latest(project, ledger.DISMISSED)
    return Catalogue(entries, {key for _, _, body in verdicts for key in body["guards"]})


def _from_git(project: wm.Project, fix: FixRevision) -> Entry:
    commit, time = fix.revision.commit, datetime.fromtimestamp(fix.time, UTC).isoformat()
    guards = partial(_committed_guards, project, fix.revision)
    return Entry(
        commit[:12],
        fix.subject,
        time,
        commit,
        fix.test,
        fix.path,
        fix.is_minor,
        False,
        fix.cues,
        guards,
    )


def _recorded_cue(guard: wm.Json) -> Cue:
    tokens = (*guard["left"], *guard["new"], *guard["right"])
    return (tuple(marks_in(" ".join(x for x in tokens if is_word(x)))),), (), ()


def _recorded_guards(stored: list[wm.Json]) -> list[Guard]:
    return [Guard._make(each[field] for field in Guard._fields) for each in stored]


def _committed_guards(project: wm.Project, revision: Revision) -> list[Guard]:
    path, blobs = revision.path, (str(revision.old_blob), str(revision.new_blob))

    def make() -> list[tuple[Any, ...]]:
        from wm_plugins.features.regressions.making import guards_for

        wm.current_operation().check_time()
        before, after = stored_texts(project, [(path, blob) for blob in blobs])
        if before is None or after is None:
            return []
        return [tuple(guard) for guard in guards_for(project, wm.Change(path, before, after))]

    stored = project.index.remember(f"guards {blobs}", _GUARDS_VERSION, make)
    return list(map(Guard._make, stored))
