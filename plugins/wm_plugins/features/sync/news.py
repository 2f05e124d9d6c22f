"""What the user has yet to be told. Only ids wait in the file, so an erasure need not reach it."""

from __future__ import annotations

import os
from collections.abc import Sequence

import wm
from wm.kit.merging import rule_news, told_rules
from wm_plugins.features.sync import NEWS_FILE
from wm_plugins.features.sync.progress import Progress

_FAILURE = "!failure"
_RULES_IN_A_NOTICE = 5


def add_rules(project: wm.Project, ids: Sequence[str]) -> None:
    if ids:
        with (project.data / NEWS_FILE).open("a", encoding="utf-8") as file:
            file.writelines(f"{id}\n" for id in ids)


def add_failure(project: wm.Project) -> None:
    add_rules(project, [_FAILURE])


def take(project: wm.Project) -> list[str]:
    taken = project.data / f"{NEWS_FILE}.{os.urandom(4).hex()}"
    try:
        (project.data / NEWS_FILE).rename(taken)
    except FileNotFoundError:
        return []
    ids = taken.read_text("utf-8").splitlines()
    taken.unlink()
    return list(dict.fromkeys(ids))


def notice(project: wm.Project) -> str:
    ids, lines = take(project), []
    if rules := rule_news(project, ids):
        lines.append("wm: From your team (`wm rules retire ID` ends a rule for all of you):")
        lines += told_rules(rules, _RULES_IN_A_NOTICE)
    if _FAILURE in ids and (failure := Progress(project).get("failure")):
        lines.append(f"wm: Memory is not being shared with your team. {failure} Try `wm sync`.")
    return "\n".join(lines)
