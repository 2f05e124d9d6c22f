"""Finds a call or a comment that the user took out with nothing in its place."""

from __future__ import annotations

import re
from collections.abc import Iterator

import wm
from wm.kit import words_in
from wm_plugins.learners.diff.comparing import Call, Comparison, Version
from wm_plugins.learners.diff.judging import (
    SHORTCUTS,
    is_about_one_spot,
    is_ban,
    is_standing,
    mentions,
)

# What code that only looks at a running program is called.
_OF_DEBUGGING = {
    *("breakpoint", "debugger", "dbg", "pdb", "ipdb", "trace", "console", "console2"),
    *("print", "println", "printf", "eprintln", "pprint", "alert", "ic", "spew"),
}
_SILENCER = re.compile(r"@ts-(?:ignore|nocheck)|eslint-disable|# type: ignore|# noqa|//nolint")


def rules(comparison: Comparison) -> Iterator[wm.Rule]:
    before, reason = comparison.before, comparison.reason
    for hunk in comparison.hunks:
        for line in (before.lines[row] for row in hunk.old):
            found = _SILENCER.search(line)
            if found and is_ban(reason) and mentions(reason, re.split(r"\W", found[0])[-1]):
                yield wm.Rule("regex", {"pattern": found[0]}, type="linting", wrong=line.strip())
        old, new = before.calls(hunk.old), comparison.after.calls(hunk.new)
        for call in wm.introduced(new, old, lambda call: call.reference.name):
            is_named = mentions(reason, call.reference.name) and _is_a_general_ban(
                reason, before, call
            )
            is_named |= call.reference.name in SHORTCUTS and hunk.is_small and bool(hunk.new)
            # The engine drops the rule unless the call is really gone, and not just moved.
            if is_named or (
                hunk.is_small and _is_for_debugging(before, call) and _stands_alone(call, new)
            ):
                banned = before.identity(call, by_member=is_named)
                right = " ".join(comparison.after.lines[x].strip() for x in hunk.new[:1])
                if banned:
                    yield wm.Rule(
                        "call", banned, type="linting", wrong=call.line, right=right * is_named
                    )


def _is_a_general_ban(reason: str, version: Version, call: Call) -> bool:
    is_general = is_standing(reason) or (version.is_foreign(call) and not is_about_one_spot(reason))
    return is_ban(reason) and is_general


def _is_for_debugging(version: Version, call: Call) -> bool:
    words = _OF_DEBUGGING.intersection(words_in(version.spelled(call) or call.reference.name))
    # A value's own `print` or `trace` is more likely its job.
    return version.is_foreign(call) and len(words) >= (1 if version.spelled(call) else 2)


def _stands_alone(call: Call, new: list[Call]) -> bool:
    """Whether no other call took over its arguments."""
    return not any(
        call.arguments and call.arguments <= other.arguments and other.lead == call.lead
        for other in new
    )
