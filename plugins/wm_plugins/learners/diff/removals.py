"""Finds a call or a comment that the user took out with nothing in its place."""

from __future__ import annotations

import re
from collections.abc import Iterator

import wm
from wm.kit import words_in
from wm_plugins.learners.diff.comparing import Call, Comparison, Hunk, Version
from wm_plugins.learners.diff.judging import (
    SHORTCUTS,
    is_about_one_spot,
    is_ban,
    is_standing,
    is_telling,
    mentions,
    speaks_against,
)

# What code that only looks at a running program is called.
_OF_DEBUGGING = {
    *("breakpoint", "debugger", "dbg", "pdb", "ipdb", "trace", "console", "console2"),
    *("print", "println", "printf", "eprintln", "pprint", "alert", "ic", "spew"),
}
# On a value of any type these can also be its job, unless they are given nothing.
_OF_HALTING = {"debug", "pause"}
_COMMENT_START = r"(?://|/\*|#)\s*"
_SILENCER = re.compile(
    rf"{_COMMENT_START}(@ts-(?:ignore|nocheck)|eslint-disable|type: ignore|noqa|nolint)"
)


def rules(comparison: Comparison) -> Iterator[wm.Rule]:
    before, reason = comparison.before, comparison.reason
    for hunk in comparison.hunks:
        yield from _silencers(comparison, hunk)
        old, new = before.calls(hunk.old), comparison.after.calls(hunk.new)
        for call in wm.introduced(new, old, lambda call: call.reference.name):
            is_named = _is_banned_in_words(reason, before, call)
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
            elif (
                (len(hunk.old), len(hunk.new)) == (1, 0)
                and _may_be_a_leftover(before, call, reason)
                and (banned := before.identity(call))
            ):
                yield wm.Rule("call", banned, type="linting", severity="warning", wrong=call.line)


def _silencers(comparison: Comparison, hunk: Hunk) -> Iterator[wm.Rule]:
    """Comments that switch a check off. One that merely goes may just not be needed any more."""
    reason, after = comparison.reason, comparison.after
    for line in (comparison.before.lines[row] for row in hunk.old):
        if not (found := _SILENCER.search(line)):
            continue
        is_named = speaks_against(reason, re.split(r"\W", found[1])[-1])
        is_replaced = any("@ts-expect-error" in after.lines[row] for row in hunk.new)
        if is_named or is_replaced:
            yield wm.Rule(
                "regex",
                {"pattern": rf"{_COMMENT_START}{found[1]}"},
                description=f"Do not write `{found[1]}`.",
                type="linting",
                wrong=line.strip(),
            )


def _may_be_a_leftover(version: Version, call: Call, reason: str) -> bool:
    """A statement of its own that is given none of the program's data fixes no spot's logic."""
    given = version.excerpt.arguments_of(call.reference)
    if given is None or call.lead not in ("", "await") or is_about_one_spot(reason):
        return False
    if call.reference.name in _OF_HALTING and not call.arguments:
        return version.is_foreign(call)
    own = {each.name for each in version.source.definitions}
    has_data = bool(own & call.arguments) or bool(re.search(r"[\"'`]", call.line))
    is_from_outside = version.is_foreign(call) and version.spelled(call) is not None
    return is_from_outside and not has_data and bool(version.excerpt.names_of(call.reference))


def _is_banned_in_words(reason: str, version: Version, call: Call) -> bool:
    is_general = is_standing(reason) or (version.is_foreign(call) and not is_about_one_spot(reason))
    name = call.reference.name
    is_faulted = speaks_against(reason, name) and (is_telling(name) or bool(version.spelled(call)))
    return is_general and (is_faulted or (is_ban(reason) and mentions(reason, name)))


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
