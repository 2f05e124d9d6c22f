"""What other plugins remember. An answer has `off` where the plugin that it needs is off."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar, cast

import wm
from wm.kit import FactBook, Fix, FixBook, RuleBook
from wm.kit.times import utc_time
from wm_plugins.features.ui.past import project_at

T = TypeVar("T")
_PAGE = 50
_MODEL_PAGE = 300
_MAX_EVIDENCE = 20
_MAX_REGIONS = 8
_MAX_LINES = 14


def overview(project: wm.Project) -> wm.Json:
    counts = dict(project.plugins.collect(wm.hookspecs.wm_status, project=project))
    return {"name": project.root.name, "version": wm.__version__, "counts": counts}


def rules(project: wm.Project, as_of: str = "", text: str = "", offset: int = 0) -> wm.Json:
    """Those that wait for the user come first."""
    with project_at(project, as_of) as then:
        if not (book := then.service(RuleBook)):
            return {"off": "rules"}
        every = [*book.proposed_rules(), *book.rules_in_force()]
        found = [x for x in every if _holds(text, x.id, x.name, x.description, x.reason, *x.scope)]
        return _page(found, offset, lambda rule: _with_latest_evidence(book.describe(rule)))


def confirm(project: wm.Project, id: str) -> wm.Json:
    return {"rules": [rule.description for rule in _rule_book(project).confirm(id)]}


def retire(project: wm.Project, id: str) -> wm.Json:
    return {"rules": [rule.description for rule in _rule_book(project).retire(id)]}


def facts(project: wm.Project, as_of: str = "", text: str = "", offset: int = 0) -> wm.Json:
    if not (book := project.service(FactBook)):
        return {"off": "facts"}
    held = book.current_facts(as_of or None)
    found = [x for x in held if _holds(text, x["id"], x["fact_text"], *x["entity_ids"])]
    found.sort(key=lambda fact: (not fact["is_users"], fact["author"] == "wm"))
    return _page(found, offset, dict)


def fixes(project: wm.Project, as_of: str = "", text: str = "", offset: int = 0) -> wm.Json:
    if not (book := project.service(FixBook)):
        return {"off": "regressions"}
    found = [
        fix
        for fix in book.fixes()
        if (not as_of or utc_time(fix.time) <= utc_time(as_of))
        and _holds(text, fix.id, fix.description, *(path for path, _, _ in fix.regions))
    ]
    code = project.code()

    def described(fix: Fix) -> wm.Json:
        regions = [_region(code, *region) for region in fix.regions[:_MAX_REGIONS]]
        return {**fix._asdict(), "regions": regions, "regions_total": len(fix.regions)}

    return _page(found, offset, described)


def model(project: wm.Project, offset: int = 0) -> wm.Json:
    show_model, list_roles = tool(project, "show_model"), tool(project, "list_roles")
    if not (show_model and list_roles):
        return {"off": "wquestions"}
    shown = show_model(project, limit=_MODEL_PAGE, offset=offset)
    if "error" in shown:
        raise wm.WmError(shown["error"])
    known = list_roles(project)
    return {**shown, "roles": [x for each in (*known["domains"], known) for x in each["roles"]]}


def health(project: wm.Project) -> wm.Json:
    report = tool(project, "get_health_report")
    return report(project) if report else {"off": "health"}


def doctor(project: wm.Project) -> wm.Json:
    """In a process of its own, as the user would run it."""
    command = [sys.executable, "-P", "-m", "wm", "doctor", "--json"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, stdin=subprocess.DEVNULL)
    if not done.stdout:
        raise wm.WmError(done.stderr.decode(errors="replace"))
    return {"checks": json.loads(done.stdout)}


def tool(project: wm.Project, name: str) -> Callable[..., wm.Json] | None:
    functions = (x.function for x in project.plugins.collect(wm.hookspecs.wm_tools))
    return cast(Callable[..., wm.Json], next((x for x in functions if x.__name__ == name), None))


def _rule_book(project: wm.Project) -> RuleBook:
    if book := project.service(RuleBook):
        return book
    raise wm.WmError("The plugin `rules` is off. Turn it on with `wm plugins enable rules`.")


def _with_latest_evidence(rule: wm.Json) -> wm.Json:
    evidence = rule["evidence"]
    return {**rule, "evidence": evidence[-_MAX_EVIDENCE:], "evidence_total": len(evidence)}


def _region(code: wm.Snapshot, path: str, first: int, last: int) -> wm.Json:
    lines = wm.mask_text(code.text(code.file(path)) or "").split("\n")[first - 1 : last]
    shown = [line[:200] for line in lines[:_MAX_LINES]]
    return {"path": path, "first": first, "last": last, "lines": shown}


def _holds(wanted: str, *texts: str) -> bool:
    whole = " ".join(texts).casefold()
    return all(word in whole for word in wanted.casefold().split())


def _page(found: Sequence[T], offset: int, describe: Callable[[T], wm.Json]) -> wm.Json:
    end = offset + _PAGE
    items = [describe(each) for each in found[offset:end]]
    return {"items": items, "total": len(found), "next": end if end < len(found) else None}
