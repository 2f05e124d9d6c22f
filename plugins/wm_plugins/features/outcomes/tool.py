"""The MCP tool for outcomes that no hook saw."""

from __future__ import annotations

from typing import Annotated, Any

import wm

_MAX_FLIPS = 20


def record_test_outcome(
    project: wm.Project,
    test_results: Annotated[list[dict[str, Any]], "Each has name and passed; maybe file, error."],
    session_id: str | None = None,
) -> wm.Json:
    """Record test results by hand. Hooks record the usual runners' output by themselves."""
    from .recording import record
    from .runs import BY_HAND, Run

    outcomes = [_outcome(number, given) for number, given in enumerate(test_results)]
    run = Run(BY_HAND, outcomes)
    results = (outcomes and record(project, run, author="agent", session=session_id)) or []
    return {
        "outcomes_recorded": len(outcomes),
        "failures_linked": sum(not x.outcome.passed and bool(x.edited) for x in results),
        "flips": [
            {"test_name": x.outcome.name, "flip": x.flip, "edited": list(x.edited)}
            for x in results
            if x.flip
        ][:_MAX_FLIPS],
    }


def _outcome(number: int, given: wm.Json) -> wm.Outcome:
    name, passed, file, error = map(given.get, wm.Outcome._fields)
    are_texts = all(isinstance(x, str | None) for x in (file, error))
    if not (isinstance(name, str) and name.strip() and isinstance(passed, bool) and are_texts):
        raise wm.WmError(
            f"Nothing was recorded: test_results[{number}] needs a `name` and `passed` as true or "
            "false; `file` and `error` are optional texts."
        )
    return wm.Outcome(name, passed, file, error)
