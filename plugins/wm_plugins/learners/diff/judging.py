"""Tells a lesson from a fix to one spot's logic, by the user's words or else by the two names."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from wm.kit import words_in
from wm_plugins.learners.diff.comparing import Call, Version

_STANDING = re.compile(
    r"(?i)\b(?:always|never|everywhere|every\b.*\b(?:needs?|must|should)|deprecated|banned|forbidden|convention|policy"
    r"|prefer|we(?:'re| are)? (?:\w+ )?(?:on|use|using|don'?t|do not|log|moved|switched|dropped)"
    r"|(?:this|our) (?:repo|project|codebase|team)\w*|from now on)\b"
)
_AGAINST = r"(?i)\b(?:don'?t|do not|avoid|stop|no|instead of|rather than|replace)\b[^.,;]*?\b"
_BAN = re.compile(r"(?i)\b(?:don'?t|do not|avoid|stop|no|never|banned|remove|drop\w*|deprecated)\b")
_ONE_OFF = re.compile(
    r"(?i)\b(?:for now|typo|just here|only here|(?:just|only) this|this (?:once|time))\b"
)
_ABOUT_THIS_SPOT = re.compile(
    r"(?i)\b(?:here|wrong|bug|should be|it(?:'s| is| has| needs)|need|this (?:one|case|line|call)"
    r"|the \w+ (?:is|are))\b"
)
# Words of which either can be right, depending on the spot.
_OPPOSITES = [
    set(group.split())
    for group in (
        *("min max", "floor ceil round trunc", "any all some every none", "first last", "and or"),
        *("start starts end ends begin stop", "upper lower", "left right", "encode decode"),
        *("push pop shift unshift append prepend extend insert", "add remove delete sub discard"),
        *("get set put post patch delete", "read write", "open close", "load dump save"),
        *("enable disable", "show hide", "next prev previous", "before after", "true false"),
        *("keys values items entries", "increment decrement", "lock unlock", "asc desc"),
        *("loads dumps", "width height", "map filter find reduce", "isfile isdir exists"),
        *("dirname basename extname join split splitext", "match search fullmatch findall test"),
        *("parse stringify format", "load loads", "dump dumps", "mean median mode sum average"),
        *(
            "trace debug info warning error critical fatal exception log",
            "info warn error debug log",
        ),
        *("day date month year hours minutes seconds", "abs sqrt pow exp log sin cos tan"),
        *("copy move rename", "randint randrange choice choices sample shuffle uniform"),
    )
]
# Names that say that they skip the handling of a failure.
SHORTCUTS = {"unwrap", "panic", "todo!", "unimplemented!"}
_OF_AN_EDITION = {
    "old",
    "new",
    "legacy",
    "deprecated",
    "raw",
    "safe",
    "unsafe",
    "secure",
    "v2",
    "v3",
}


def is_standing(reason: str) -> bool:
    return bool(_STANDING.search(reason))


def is_one_off(reason: str) -> bool:
    return bool(_ONE_OFF.search(reason)) and not is_standing(reason)


def is_about_one_spot(reason: str) -> bool:
    return bool(_ABOUT_THIS_SPOT.search(reason)) and not is_standing(reason)


def is_ban(reason: str) -> bool:
    return bool(_BAN.search(reason))


def mentions(reason: str, name: str) -> bool:
    return bool(name and re.search(rf"(?i)\b{re.escape(name.removesuffix('!'))}s?\b", reason))


def words_make_a_rule(reason: str, old: Call) -> bool | None:
    """None where the user's words do not settle it."""
    if is_standing(reason) or re.search(rf"{_AGAINST}{re.escape(old.reference.name)}\b", reason):
        return True
    if is_about_one_spot(reason):
        return False
    return True if re.search(r"(?i)\b(?:use|instead|only)\b", reason) else None


def is_a_lesson(before: Version, after: Version, old: Call, new: Call, reason: str) -> bool:
    name = old.reference.name
    was_renamed = before.source.symbols(name) and not after.source.symbols(name)
    is_typo = any(x.owners for x in before.resolver.verify(old.reference, before.source))
    if was_renamed or is_typo or (_are_opposites(old, new) and not is_standing(reason)):
        return False
    if (worded := words_make_a_rule(reason, old)) is not None:
        return worded
    if name in SHORTCUTS:
        return True
    if before.is_known_only_here(old) or _is_gone(before, old):
        return False
    if old.written.rpartition(".")[0] != new.written.rpartition(".")[0]:
        is_same_method = name == new.reference.name
        is_other_variable = is_same_method and None in (before.spelled(old), after.spelled(new))
        is_computing = (
            before.is_global(old) and "." not in old.written and after.spelled(new) is None
        )
        return not (is_other_variable or (is_computing and old.lead))
    if _are_variants(name, new.reference.name):
        return True
    if before.is_global(old) and "." not in old.written:
        # A built-in whose result is used was chosen for what it computes.
        return not (old.lead or after.is_global(new))
    # Of two siblings, the project's own do different jobs, and a library's may do the same one.
    return before.spelled(old) is not None and "." in old.written and before.is_foreign(old)


def _is_gone(version: Version, call: Call) -> bool:
    """Whether the project itself no longer has it, which the check of references reports."""
    root = version.root(call)
    imports = (x for x in version.source.references if x.use == "import" and x.name == root)
    missing = (x for each in imports for x in version.resolver.verify(each, version.source))
    return any(x.what == "name" for x in missing)


def _are_opposites(old: Call, new: Call) -> bool:
    if old.written.rpartition(".")[0] != new.written.rpartition(".")[0]:
        return False
    ours, theirs = (set(words_in(call.reference.name)) for call in (old, new))
    return any((ours - theirs) & group and (theirs - ours) & group for group in _OPPOSITES)


def _are_variants(old: str, new: str) -> bool:
    """As `load` and `safe_load` are, or `fetch_user` and `get_user`; not `get_order`."""
    ours, theirs = words_in(old), words_in(new)
    if ours[-1:] == ["error"] == theirs[-1:] or ours[-1:] == ["exception"]:
        return False
    old, new = old.lower(), new.lower()
    return (
        old in new
        or new in old
        or SequenceMatcher(None, old, new).ratio() > 0.85
        or bool(_OF_AN_EDITION & {*ours, *theirs})
        or (len(ours) > 1 and ours[1:] == theirs[1:])
    )
