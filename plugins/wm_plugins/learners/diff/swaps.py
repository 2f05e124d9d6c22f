"""One call swapped for another becomes a rule, unless the swap only mends this spot's logic."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

import wm
from wm.kit import words_in
from wm_plugins.learners.diff.versions import Call, Version, versions

_MAX_EXAMPLE = 240
_STANDING = re.compile(
    r"(?i)\b(?:always|never|we|our|every\w*|any\w+|deprecated|banned|forbidden|prefer|convention"
    r"|policy|this (?:repo|project|codebase)\w*)\b"
)
_ADVISING = re.compile(r"(?i)\b(?:use|using|instead|don'?t|do not|avoid|only|no|stop)\b")
_ONE_OFF = re.compile(
    r"(?i)\b(?:here|for now|typo|this (?:one|once|case|time|line|call|function))\b"
)
# Words of which either can be right, depending on the spot.
_OPPOSITES = [
    set(group.split())
    for group in (
        *("min max", "floor ceil round trunc", "any all some every none", "first last", "and or"),
        *("start starts end ends begin stop", "upper lower", "left right", "encode decode"),
        *("push pop shift unshift append prepend extend insert", "add remove delete sub discard"),
        *(
            "get set put post patch delete",
            "read write",
            "open close",
            "load dump save",
            "loads dumps",
        ),
        *("enable disable", "show hide", "next prev previous", "before after", "true false"),
        *(
            "keys values items entries",
            "increment decrement",
            "lock unlock",
            "asc desc",
            "width height",
        ),
    )
]


def learn(project: wm.Project, correction: wm.Correction) -> Iterable[wm.Rule]:
    for before, after in versions(project, correction):
        for old, new in _swaps(before, after, correction.reason):
            names, allowed = before.names(old), after.names(new)
            if (
                names
                and not {*names} & {*allowed}
                and _generalises(before, after, old, new, correction.reason)
            ):
                yield _rule(before, after, old, new, correction)


def _swaps(before: Version, after: Version, reason: str) -> Iterator[tuple[Call, Call]]:
    old_lines, new_lines = ([line.strip() for line in side.lines] for side in (before, after))
    for tag, *ends in SequenceMatcher(None, old_lines, new_lines).get_opcodes():
        if tag != "replace":
            continue
        old, new = before.calls(range(*ends[:2])), after.calls(range(*ends[2:]))
        removed = wm.introduced(new, old, lambda call: call.written)
        added = wm.introduced(old, new, lambda call: call.written)
        for call in removed:
            is_named = bool(re.search(rf"\b{re.escape(call.reference.name)}\b", reason))
            is_alone = len(removed) == 1 and bool(
                _STANDING.search(reason) or _ADVISING.search(reason)
            )
            best = max(added, key=lambda other: _likeness(call, other), default=None)
            if best and _likeness(call, best) >= (1 if is_named or is_alone else 2):
                added.remove(best)
                yield call, best


def _likeness(old: Call, new: Call) -> float:
    """A point for standing in the same place, and two for being given the same things."""
    shared = len(old.arguments & new.arguments) / len(old.arguments) if old.arguments else 0.5
    return (old.lead == new.lead) + 2 * shared


def _generalises(before: Version, after: Version, old: Call, new: Call, reason: str) -> bool:
    name = old.reference.name
    was_renamed = before.source.symbols(name) and not after.source.symbols(name)
    is_typo = any(x.owners for x in before.resolver.verify(old.reference, before.source))
    old_owner, new_owner = (call.written.rpartition(".")[0] for call in (old, new))
    is_other_variable = name == new.reference.name and not before.resolver.spelled(
        old.reference.expr, before.place(old)
    )
    if was_renamed or is_typo:
        return False
    if _STANDING.search(reason):
        return True
    if _ONE_OFF.search(reason):
        return False
    if _ADVISING.search(reason):
        return True
    if is_other_variable:
        return False
    if old_owner != new_owner:
        return True
    old_words, new_words = set(words_in(name)), set(words_in(new.reference.name))
    if any(
        (old_words - new_words) & group and (new_words - old_words) & group for group in _OPPOSITES
    ):
        return False
    # Two unrelated built-ins do two different jobs; a variant of the same name does the same one.
    is_variant = SequenceMatcher(None, name.lower(), new.reference.name.lower()).ratio() > 0.6
    return is_variant or not (before.is_global(old) and after.is_global(new))


def _rule(
    before: Version, after: Version, old: Call, new: Call, correction: wm.Correction
) -> wm.Rule:
    banned = before.resolver.spelled(old.reference.expr, before.place(old)) or old.written
    names = before.names(old)
    imported = after.resolver.spelled(new.reference.expr, after.place(new))
    is_test = re.search(r"(?:^|[/._])(?:tests?|spec)[/._]", correction.path or "")
    return wm.Rule(
        kind="call",
        match={
            "names": names,
            "allowed": after.names(new),
            "homes": [imported] if imported else [],
        },
        name=f"no-{banned}",
        description=f"Call `{new.written}`, not `{old.written}`.",
        language=before.source.language.name,
        type="testing" if is_test else "linting" if before.is_global(old) else "api_contract",
        instead=new.written,
        wrong=wm.mask_text(old.line)[:_MAX_EXAMPLE],
        right=wm.mask_text(new.line)[:_MAX_EXAMPLE],
        reason=correction.reason,
    )
