"""One import from start to end, and what the user is told of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

import wm
from wm.kit import FactBook, RuleBook, listed
from wm_plugins.features.switching import finding
from wm_plugins.features.switching.activity import import_activity
from wm_plugins.features.switching.knowledge import import_facts, import_memory_files
from wm_plugins.features.switching.lessons import Lessons
from wm_plugins.features.switching.replaying import Replay
from wm_plugins.features.switching.store import QUEUE, OldStore

_FORCES = {"error": "enforced", "warning": "a warning", "info": "advice"}


def import_all(project: wm.Project, confirm: Callable[[str], bool]) -> Iterator[str]:
    for folder, is_allowed in list(finding.waiting_folders(project)):
        if is_allowed or confirm(f"Import world-model-mcp's memory from {str(folder)!r}?"):
            yield from _import(project, folder)
        else:
            yield (
                f"world-model-mcp's memory in {folder} is outside the project, and was not read. "
                f"To import it, set {finding.VARIABLE} to it and run `wm setup` again."
            )


def _import(project: wm.Project, folder: Path) -> Iterator[str]:
    replay = Replay(project, OldStore(folder), is_committed=finding.is_committed(project, folder))
    gaps = []
    import_activity(replay)
    if not replay.is_committed:  # a model takes those for its own notes
        import_memory_files(replay)
    if facts := replay.project.service(FactBook):
        import_facts(replay, facts)
    else:
        gaps.append("Its facts wait for the plugin `facts`, which is off.")
    rules: list[wm.Rule] = []
    if book := replay.project.service(RuleBook):
        lessons = Lessons(replay, book)
        lessons.import_all()
        rules = list(lessons.kept.values())
    else:
        gaps.append("Its rules and decisions wait for the plugin `rules`, which is off.")
    replay.finish()

    faults = replay.store.faults.items()
    gaps += [f"{name} could not be read whole ({why}): restore or move it." for name, why in faults]
    counts = {"rules": len(rules)} | {name: n for name, n in replay.counts.items() if name}
    if not gaps:
        subject = finding.subject_of(project, folder)
        body = {"source": "world-model-mcp", "counts": counts, "committed": replay.is_committed}
        project.journal.append(finding.IMPORTS.event("import.finished", subject, body, author="wm"))
    # Folding is slow, so it happens here and not in the first hook.
    project.plugins.collect(wm.hookspecs.wm_status, project=project)

    summary = ", ".join(f"{name} {count}" for name, count in counts.items())
    yield f"Imported from {folder}, which is left as it was: {summary}."
    yield from _told_rules(rules, replay.is_committed)
    _report(replay, gaps)


def _told_rules(rules: list[wm.Rule], are_proposed: bool) -> Iterator[str]:
    if not rules:
        return
    yield listed(
        [
            f"{x.id} ({'proposed' if are_proposed else _FORCES[x.severity]}): {x.description}"
            for x in sorted(rules, key=lambda rule: rule.kind == "advice")
        ]
    )
    if are_proposed:
        yield "Git tracks that folder, so each rule waits for `wm rules confirm RULE`."
    else:
        yield "`wm rules list` shows them all, and `wm rules retire RULE` ends one."


def _report(replay: Replay, gaps: list[str]) -> None:
    report = wm.current_operation().report
    for gap in gaps:
        report(f"The import is not complete. {gap} Then run `wm setup` again.")
    if replay.store.bad_lines:
        report(f"Lines of {QUEUE} that hold no event were left out: {replay.store.bad_lines}.")
    if replay.refusals:
        reasons = listed([f"{why} ({times})" for why, times in replay.refusals.items()])
        report(f"Some records were left out:\n{reasons}")
