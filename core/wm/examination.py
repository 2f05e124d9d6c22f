"""The checks of `wm doctor`. Each must work whatever else is broken."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from wm import hookspecs
from wm.agents import ManagedClient
from wm.database import Damaged, Database
from wm.diagnosis import Diagnosis
from wm.errors import explain
from wm.hook import arrivals
from wm.hook.arrivals import when
from wm.hook.launch import launch_for
from wm.operations import operation
from wm.project import Project
from wm.projections import Projection, View

_RECENT_SECONDS = 30 * 24 * 3600
# A client also writes to its transcript when nothing that wm hooks is happening.
_QUIET_SECONDS = 3600
# Projections catch up when they are read. Only a long backlog can use up a hook's time.
_HARMLESS_LAG = 1000
_JOURNAL_HINT = "If it is damaged, `wm recover` saves what can be read and keeps the file."
_PLUGIN_HINT = "See `wm plugins list`, and mend or disable the plugin."

Check = Callable[[Project], Iterable[Diagnosis]]


def examine(project: Project) -> list[Diagnosis]:
    found = _run("plugins", _plugins, project)
    if not project.location.has_memory:
        detail = f"wm is not set up in {project.root}"
        return [*found, Diagnosis("memory", "FAIL", detail, "Run `wm setup` there.")]
    checks: dict[str, Check] = {
        "journal": _journal,
        "store": _store,
        "projections": _projections,
        "clients": _any_client,
    }
    for client in project.plugins.collect(hookspecs.wm_clients):
        if isinstance(client, ManagedClient):
            checks[client.name] = partial(_client, client)
    checks["plugins' checks"] = _from_plugins
    return [*found, *(x for name, check in checks.items() for x in _run(name, check, project))]


def _run(name: str, check: Check, project: Project) -> list[Diagnosis]:
    found: list[Diagnosis] = []
    with operation() as current:
        try:
            found.extend(check(project))
        except Exception as error:
            current.report(explain(error))
    if problems := [x for x in current.problems if x not in project.problems]:
        found = [each for each in found if each.name != name or each.status != "PASS"]
        found.append(Diagnosis(name, "FAIL", "; ".join(problems), _hint_for(problems[0])))
    return found


def _hint_for(problem: str) -> str:
    if "journal" in problem:
        return _JOURNAL_HINT
    return (
        _PLUGIN_HINT if problem.startswith("plugin ") else "Mend that, and run `wm doctor` again."
    )


def _plugins(project: Project) -> Iterator[Diagnosis]:
    infos = project.plugins.describe()
    if project.plugins.problems:
        yield Diagnosis("plugins", "FAIL", "; ".join(project.plugins.problems), _PLUGIN_HINT)
    else:
        off = [info["name"] for info in infos if not info["enabled"]]
        detail = f"{len(infos) - len(off)} loaded{'; off: ' if off else ''}{', '.join(off)}"
        yield Diagnosis("plugins", "PASS", detail)
    if project.config.problems:
        yield Diagnosis("settings", "FAIL", "; ".join(project.config.problems), "Mend that file.")
    elif loosened := project.config.loosened_by_project():
        detail = f"the project's file loosens the checks: {'; '.join(loosened)}"
        yield Diagnosis("settings", "WARN", detail, "Review .wm/config.toml.")
    else:
        yield Diagnosis("settings", "PASS", "wm's own settings are valid")


def _journal(project: Project) -> Iterator[Diagnosis]:
    count = sum(1 for _ in project.journal.read())
    project.journal.append()
    yield Diagnosis("journal", "PASS", f"all {count} events can be read, and more can be written")


def _store(project: Project) -> Iterator[Diagnosis]:
    files = sorted(project.data.rglob("*.db"))
    faults = {file: fault for file in files if (fault := _damage(file))}
    for file, fault in faults.items():
        detail = f"{file} is damaged ({fault})"
        if file.name != "journal.db":  # all others are caches
            hint = "Run `wm doctor --fix`, which builds it again."
            yield Diagnosis("store", "FAIL", detail, hint, partial(_rebuild, project, file))
        else:
            yield Diagnosis("store", "FAIL", detail, _JOURNAL_HINT)
    if not faults:
        yield Diagnosis("store", "PASS", f"{len(files)} databases in {project.data} are sound")


def _damage(file: Path) -> str | None:
    try:
        with closing(Database(file)) as database, database.connect() as db:
            verdict = str(db.execute("PRAGMA integrity_check(1)").fetchone()[0])
    except Damaged as damage:
        return str(damage.__cause__)
    return None if verdict == "ok" else " ".join(verdict.split())


def _rebuild(project: Project, file: Path) -> None:
    Database(file).discard()
    Project(project.location).seed()


def _projections(project: Project) -> Iterator[Diagnosis]:
    behind: dict[str, View] = {}
    for kind in _subclasses(Projection):
        file = project.data / "projections" / f"{getattr(kind, 'name', '')}.db"
        if not file.exists() or _damage(file):
            continue
        view = project.view(kind)
        if (lag := view.lag()) > _HARMLESS_LAG:
            behind[f"`{kind.name}` lags {lag} events behind the journal"] = view
        else:
            view.catch_up()  # shows an event that it cannot get past

    def catch_up() -> None:
        for view in behind.values():
            view.catch_up()

    if behind:
        hint = "Run `wm doctor --fix`."
        yield Diagnosis("projections", "WARN", "; ".join(behind), hint, catch_up)
    else:
        yield Diagnosis("projections", "PASS", "all are up to date")


def _subclasses(kind: type[Projection]) -> Iterator[type[Projection]]:
    for each in kind.__subclasses__():
        yield each
        yield from _subclasses(each)


def _any_client(project: Project) -> Iterator[Diagnosis]:
    clients = project.plugins.collect(hookspecs.wm_clients)
    if all(isinstance(each, ManagedClient) and not each.was_set_up(project) for each in clients):
        detail = "no agent's settings name wm: its settings files and hooks are missing"
        yield Diagnosis("clients", "FAIL", detail, "Run `wm setup`.")


def _client(client: ManagedClient, project: Project) -> Iterator[Diagnosis]:
    used = client.last_used(project) or 0
    is_recent = time.time() - used < _RECENT_SECONDS
    if client.was_set_up(project):
        yield from client.diagnose(project, launch_for(project, client))
        yield _activity(client, project, used if is_recent else 0)
    elif is_recent:
        detail = f"{client.title} was used here at {when(used)}, and wm is not registered with it"
        yield Diagnosis(client.name, "WARN", detail, f"Run `wm setup --client {client.name}`.")


def _activity(client: ManagedClient, project: Project, used: float) -> Diagnosis:
    """Holds the shape of the memory against the client's own record of its use."""
    name = f"{client.name} activity"
    arrived = max(arrivals.last(project.data, client.name).values(), default=0)
    heard = f"the last event came at {when(arrived)}" if arrived else "no event has come yet"
    if not used:
        return Diagnosis(name, "PASS", heard)
    detail = f"{client.title} has a transcript of {when(used)}"
    is_since_setup = used > client.last_changed(project)
    hint = f"Start a new session of {client.title} here, and run `wm doctor` again."
    if is_since_setup and not any(event.session for event in project.journal.read()):
        files = project.index.counts()[0]
        detail += f" and the index has {files} files, but the memory holds no sessions or events"
        return Diagnosis(name, "FAIL", detail, f"See the other checks. {hint}")
    if used > arrived + _QUIET_SECONDS:
        return Diagnosis(name, "WARN", f"{detail}, but {heard}", hint)
    return Diagnosis(name, "PASS", heard)


def _from_plugins(project: Project) -> list[Diagnosis]:
    return project.plugins.collect(hookspecs.wm_doctor, project=project)
