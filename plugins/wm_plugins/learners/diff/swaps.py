"""Finds one call or member swapped for another."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

import wm
from wm_plugins.learners.diff.comparing import Call, Comparison, Hunk, Version
from wm_plugins.learners.diff.judging import (
    SHORTCUTS,
    became_a_function,
    is_a_guess,
    is_a_lesson,
    is_ban,
    is_standing,
    is_telling,
    mentions,
    speaks_against,
    words_make_a_rule,
)


def rules(comparison: Comparison) -> Iterator[wm.Rule]:
    before, after, reason = comparison.before, comparison.after, comparison.reason
    for old, new in _swapped_calls(comparison):
        if is_a_lesson(before, after, old, new, reason) and (rule := _rule(comparison, old, new)):
            yield (
                rule._replace(severity="warning") if is_a_guess(before, old, new, reason) else rule
            )
    for old, new in _swapped_members(comparison):
        if rule := _rule(comparison, old, new):
            yield rule._replace(kind="member")


def _swapped_calls(comparison: Comparison) -> Iterator[tuple[Call, Call]]:
    reason = comparison.reason
    for hunk in comparison.hunks:
        old, new = comparison.before.calls(hunk.old), comparison.after.calls(hunk.new)
        removed = wm.introduced(new, old, lambda call: call.written)
        added = wm.introduced(old, new, lambda call: call.written)
        for call in removed:
            is_named = mentions(reason, call.reference.name)
            is_meant = is_named or (len(removed) == 1 and words_make_a_rule(reason, call))
            best = max(added, key=partial(_likeness, call), default=None)
            if best and (_likeness(call, best) >= 1 if is_meant else _takes_over(call, best, hunk)):
                added.remove(best)
                yield call, best


def _takes_over(old: Call, new: Call, hunk: Hunk) -> bool:
    """Whether the new call plainly does the old one's job, with no words to say so."""
    if not hunk.is_small:
        return _place(old) == _place(new) and bool(old.arguments) and old.arguments == new.arguments
    if old.arguments and new.arguments:
        is_mostly_kept = 2 * len(old.arguments & new.arguments) >= len(
            old.arguments | new.arguments
        )
        return _likeness(old, new) >= 2 and (_place(old) == _place(new) or is_mostly_kept)
    parts = [{*call.written.split(".")} - {"self", "this"} for call in (old, new)]
    is_one_line = len(hunk.old) == len(hunk.new) == 1
    return _place(old) == _place(new) and bool(
        parts[0] & parts[1] or (is_one_line and not old.arguments | new.arguments)
    )


def _place(call: Call) -> str:
    """What stands before a call, but for the name that it is assigned to."""
    return re.sub(r"^[^=(]*=(?!=)|[\w$.]+(?=:?=)", "=", call.lead).replace("await", "")


def _swapped_members(comparison: Comparison) -> Iterator[tuple[Call, Call]]:
    """As `tx.origin` for `msg.sender`: in the same place, and from another global or module."""
    before, after, reason = comparison.before, comparison.after, comparison.reason
    for hunk in (each for each in comparison.hunks if each.is_small):
        old, new = (
            [x for x in version.calls(rows, ("value", "store")) if x.written.count(".") == 1]
            for version, rows in ((before, hunk.old), (after, hunk.new))
        )
        added = wm.introduced(old, new, lambda member: member.written)
        for member in wm.introduced(new, old, lambda member: member.written):
            other = next((x for x in added if x.lead == member.lead), None)
            if other is None:
                continue
            if not _is_from_outside(before, member):
                name = member.reference.name
                # A plain word is as likely a field of the project's own data.
                is_an_api = name != name.lower() and before.is_foreign(member)
                if is_an_api and speaks_against(reason, name):
                    yield member, other
                continue
            is_elsewhere = before.root(member) != after.root(other) and after.spelled(other)
            worded = words_make_a_rule(reason, member)
            if worded or (worded is None and is_elsewhere and _is_all_that_changed(member, other)):
                yield member, other


def _is_all_that_changed(old: Call, new: Call) -> bool:
    """But for how the same key is then given: `os.environ["PORT"]` and `settings.PORT`."""
    rests = (each.line.replace(each.written, "") for each in (old, new))
    was, now = ({*re.findall(r"\w+", rest.lower())} for rest in rests)
    return was - {new.reference.name.lower()} == now


def _is_from_outside(version: Version, member: Call) -> bool:
    root = version.root(member)
    is_imported = any(x.kind == "import" for x in version.source.declared(0, root))
    return version.is_foreign(member) and (is_imported or version.is_global(member))


def _likeness(old: Call, new: Call) -> float:
    """A point for standing in the same place, and two for being given the same things."""
    fewer = min(len(old.arguments), len(new.arguments))
    shared = len(old.arguments & new.arguments) / fewer if fewer else 0.5 * (not old.arguments)
    return (_place(old) == _place(new)) + 2 * shared


def _rule(comparison: Comparison, old: Call, new: Call) -> wm.Rule | None:
    before, after, reason = comparison.before, comparison.after, comparison.reason
    is_deprecated = "deprecated" in reason.lower()
    by_member = is_deprecated or (is_ban(reason) and mentions(reason, old.reference.name))
    by_member |= is_telling(old.reference.name) and (
        is_standing(reason) or speaks_against(reason, old.reference.name)
    )
    by_member |= old.reference.name in SHORTCUTS
    by_member &= old.written.rpartition(".")[0] == new.written.rpartition(".")[0]
    is_a_method = by_member or became_a_function(before, old, new)
    banned, wanted = (
        before.identity(old, by_member=is_a_method),
        after.identity(new, by_member=by_member),
    )
    wanted.pop("arity", None)
    if not banned or any({*banned.get(key, ())} & {*wanted[key]} for key in wanted):
        return None
    if is_deprecated:
        banned.pop("arity", None)
    called, instead = old.written, new.written
    if "members" in banned:
        called = f".{old.reference.name}"
        instead = f".{new.reference.name}" if by_member else instead
    verb = "Call" if old.reference.use == "call" else "Use"
    return wm.Rule(
        kind="call",
        match={**banned, "wanted": wanted},
        name=f"no-{called if 'members' in banned else before.spelled(old) or called}",
        description=f"{verb} `{instead}`, not `{called}`.",
        type="linting" if before.is_global(old) else "api_contract",
        instead=instead,
        wrong=old.line,
        right=new.line,
    )
