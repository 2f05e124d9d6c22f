"""Syncs while a server runs, and tells how that goes."""

from __future__ import annotations

from collections.abc import Iterator

import wm
from wm.kit.postgres_server import Unreachable
from wm.kit.times import days_since
from wm_plugins.features.sync import news
from wm_plugins.features.sync.exchanging import sync
from wm_plugins.features.sync.membership import membership
from wm_plugins.features.sync.progress import Progress

_DAYS_OFFLINE_UNTOLD = 1


def sync_in_background(project: wm.Project) -> None:
    if not (membership(project) and project.config.user_settings("sync").get("background", True)):
        return
    try:
        sync(project)
    except wm.OutOfTime:
        return  # the next round goes on from here
    except wm.WmError as error:
        progress = Progress(project)
        synced = progress.get("synced")
        is_recent = synced and days_since(synced) < _DAYS_OFFLINE_UNTOLD
        is_worth_telling = not (isinstance(error, Unreachable) and is_recent)
        progress.save(failure=str(error))
        if is_worth_telling and progress.get("told") != [synced, str(error)]:
            progress.save(told=[synced, str(error)])
            news.add_failure(project)


def status(project: wm.Project) -> wm.Json:
    if not (joined := membership(project)):
        return {"joined": False}
    progress = Progress(project)
    return {
        "joined": True,
        "project": joined.name,
        "organisation": joined.organisation,
        "last_sync": progress.get("synced"),
        "failure": progress.get("failure"),
    }


def diagnose(project: wm.Project) -> Iterator[wm.Diagnosis]:
    state = status(project)
    if state.get("failure"):
        yield wm.Diagnosis("sync", "WARN", state["failure"], "Run `wm sync`.")
    elif state["joined"]:
        last = state["last_sync"] or "never"
        yield wm.Diagnosis("sync", "PASS", f"joined as {state['project']}; last sync: {last[:16]}")
