"""Rules in a sentence, for people and for the model."""

from __future__ import annotations

import json

import wm

_MAX_REASON = 300


def described(rule: wm.Rule) -> str:
    inside = [pattern for pattern in rule.scope if pattern != "**" and pattern[0] != "!"]
    outside = [pattern[1:] for pattern in rule.scope if pattern[0] == "!"]
    where = f" in {_few(inside)}" if inside else ""
    where += f" outside {_few(outside)}" if outside else ""
    return f"{rule.description.removesuffix('.')}{',' if where else ''}{where}."


def quoted(rule: wm.Rule) -> str:
    """Stored words stay a quotation, so that they cannot pass for wm's own."""
    if not rule.reason or rule.kind == "advice":
        return described(rule)
    reason = json.dumps(rule.reason[:_MAX_REASON], ensure_ascii=False)
    return f"{described(rule)} Reason given: {reason}."


def told(outcome: str, rule: wm.Rule, rival: wm.Rule | None = None) -> str:
    """One line on what was learned, and how to undo it."""
    if outcome == "retired":
        return f"Retired rule {rule.id}, which this reverses: {described(rule)}"
    if outcome == "opposed" and rival:
        return (
            f"This goes against rule {rival.id} ({rival.name}), which stands until the user runs "
            f"`wm rules retire {rival.id}`. A comment `wm: allow {rival.name}` exempts one line."
        )
    clash = f" It conflicts with rule {rival.id} ({rival.name})." if rival else ""
    if outcome == "proposed":
        return f"Proposed: {described(rule)}{clash} Accept with `wm rules confirm {rule.id}`."
    force = {"error": "enforced", "warning": "a warning", "info": "advice"}[rule.severity]
    verb = "Learned again" if outcome == "repeated" else "Learned"
    return f"{verb} ({force}): {described(rule)}{clash} Undo with `wm rules retire {rule.id}`."


def _few(patterns: list[str]) -> str:
    shown = ", ".join(pattern.lstrip("/") for pattern in patterns[:3])
    return f"{shown} and {len(patterns) - 3} more" if len(patterns) > 3 else shown
