"""The journal's deeds and git's commits, as situations."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime

import wm
from wm.kit import Commit, History
from wm_plugins.domains.code.activity import Activity, Deed

_ID_LENGTH = 12
_Dated = tuple[datetime, wm.Situation]


def stamp(project: wm.Project) -> object:
    history = project.service(History)
    return project.journal.head(*Activity.streams), history and history.head()


def limits(project: wm.Project) -> list[str]:
    history = project.service(History)
    return history.limits() if history else ["Commits are left out: the history plugin is off."]


def situations(project: wm.Project) -> list[wm.Situation]:
    """Newest first."""
    history = project.service(History)
    rows = project.view(Activity).rows("SELECT * FROM deeds LEFT JOIN clients USING (session)")
    dated = [*map(_recorded, rows), *map(_committed, history.commits() if history else ())]
    return [situation for _, situation in sorted(dated, key=lambda x: x[0], reverse=True)]


def _recorded(row: sqlite3.Row) -> _Dated:
    deed = Deed(*json.loads(row["deed"]))
    if row["person"]:
        who = wm.Entity(row["person"], "Q", kind="person")
    else:
        who = wm.Entity(row["client"] or "agent", "Q", kind="agent")
    time = datetime.fromisoformat(row["time"])
    return time, _situation(row["id"], deed, who, time, row["session"])


def _committed(commit: Commit) -> _Dated:
    deed = Deed("fix" if commit.fixed_paths else "edit", list(commit.paths), commit.subject)
    kind = "agent" if commit.author.endswith("[bot]") else "person"
    time = datetime.fromtimestamp(commit.time, UTC)
    return time, _situation(commit.id, deed, wm.Entity(commit.author, "Q", kind=kind), time, None)


def _situation(
    source: str, deed: Deed, who: wm.Entity, time: datetime, session: str | None
) -> wm.Situation:
    id = f"{deed.type}_{source[:_ID_LENGTH]}"

    def roles() -> Iterator[tuple[str, wm.Entity]]:
        yield "agente", who
        yield "momento", wm.Entity(time.isoformat(timespec="seconds"), "T")
        yield from (("lugar_de", wm.Entity(path, "L")) for path in dict.fromkeys(deed.paths))
        yield "tema", wm.Entity(deed.summary or ", ".join(deed.paths) or deed.type, "O")
        if session:
            yield "sesion", wm.Entity(session, "O")
        if deed.failures is not None:
            yield "resultado", wm.Entity("failed" if deed.failures else "passed", "K")
            yield "fallos", wm.Entity(f"{deed.failures} tests", "N", None, deed.failures, "tests")

    return wm.Situation(id, deed.type, list(roles()))
