"""Tells a lesson from a fix to one spot's logic, by the user's words or else by the two names."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from wm.kit import words_in
from wm_plugins.learners.diff.comparing import Call, Version

_STANDING = re.compile(
    r"(?i)\b(?:always|never|everywhere|every\b.*\b(?:needs?|must|should)|deprecated|banned|forbidden|convention|policy"
    r"|prefer|we(?:'re| are)? (?:\w+ )?(?:on|use|using|don'?t|do not|log|moved|switched|dropped)"
    r"|(?:this|our) (?:repo|project|codebase|team)\w*|from now on|going forward)\b"
)
_AGAINST = r"(?i)\b(?:don'?t|do not|avoid|stop|no|instead of|rather than|replace)\b[^.,;]*?\b"
_BAN = re.compile(r"(?i)\b(?:don'?t|do not|avoid|stop|no|never|banned|remove|drop\w*|deprecated)\b")
_CONTRAST = "(?:not|instead of|rather than|over)"
_A_FAULT_OF_ITS_OWN = re.compile(
    r"(?i)\b(?:unsafe|insecure|dangerous|vulnerab\w+|injection|xss|obsolete|legacy|outdated|footgun"
    r"|evil|(?:not|isn'?t) (?:\w+[ -])?(?:safe|secure|portable|allowed))\b"
)
_ONE_OFF = re.compile(
    r"(?i)\b(?:for now|typo|just here|only here|(?:just|only) this|this (?:once|time))\b"
)
_ABOUT_THIS_SPOT = re.compile(
    r"(?i)\b(?:here|wrong|bug|should be|it(?:'s| is| has| needs)|need|this (?:one|case|line|call)"
    r"|the \w+ (?:is|are)|unused|duplicated?|redundant)\b"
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
        *("plus minus add subtract multiply divide", "prefix suffix", "include exclude", "to from"),
        *("top bottom", "up down", "inner outer", "front back", "attach detach", "import export"),
        *("copy move rename", "randint randrange choice choices sample shuffle uniform"),
    )
]
# Added to a name, these ask for another result: `unquote`, `rsplit`, `replaceAll`.
_TURNS = r"un|de|dis|re|l|r|last|first|all|index|not|reversed?|many|one|right|start|end"
# Collections of functions that each compute something else, so that none replaces another.
_TOOLBOXES = {
    *("math", "cmath", "statistics", "operator", "itertools", "numpy", "torch", "heapq", "bisect"),
    *("strings", "bytes", "slices", "arrays", "collections", "cmp", "bits", "lodash"),
}
# Methods that too many kinds of value have for one correction to speak of them all.
_EVERYDAY_METHODS = {
    *("get", "set", "add", "put", "post", "patch", "delete", "remove", "update", "insert", "find"),
    *("run", "call", "send", "open", "close", "read", "write", "load", "save", "create", "start"),
    *("stop", "query", "exec", "execute", "connect", "request", "fetch", "parse", "join", "split"),
    *("format", "replace", "append", "push", "pop", "map", "filter", "sort", "log", "wait", "new"),
}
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


def speaks_against(reason: str, name: str) -> bool:
    """Whether the words fault the thing itself, wherever it is used."""
    if not mentions(reason, name) or is_about_one_spot(reason):
        return False
    it = rf"`?[.@]?(?:[\w.]+\.)?{re.escape(name.removesuffix('!'))}"
    # "Not `indexOf`" may be about one spot. "Not interfaces" is about them all.
    is_opposed = re.search(rf"(?i)\b{_CONTRAST} {it}(?:s|[()`]* (?:chains|calls|loops))\b", reason)
    is_replaced = re.match(rf"(?i){it}s?\b.*\binstead\b", reason)
    is_faulted = _A_FAULT_OF_ITS_OWN.search(reason)
    return is_ban(reason) or is_standing(reason) or bool(is_opposed or is_replaced or is_faulted)


def is_telling(method: str) -> bool:
    """Whether a method's name alone says which one is meant."""
    return method.lower() not in _EVERYDAY_METHODS


def words_make_a_rule(reason: str, old: Call) -> bool | None:
    """None where the user's words do not settle it."""
    if is_standing(reason) or re.search(rf"{_AGAINST}{re.escape(old.reference.name)}\b", reason):
        return True
    if is_about_one_spot(reason):
        return False
    if speaks_against(reason, old.reference.name):
        return True
    return True if re.search(r"(?i)\b(?:use|instead|only)\b", reason) else None


def is_a_lesson(before: Version, after: Version, old: Call, new: Call, reason: str) -> bool:
    name = old.reference.name
    was_renamed = before.source.symbols(name) and not after.source.symbols(name)
    is_typo = any(x.owners for x in before.resolver.verify(old.reference, before.source))
    if was_renamed or is_typo or (_are_opposites(old, new) and not is_standing(reason)):
        return False
    if (worded := words_make_a_rule(reason, old)) is not None:
        return worded
    if name in SHORTCUTS or became_a_function(before, old, new):
        return True
    if "safe" in {*words_in(new.reference.name)} - {*words_in(name)}:
        return _are_variants(name, new.reference.name) and not before.source.symbols(name)
    if after.root(new) in old.arguments and after.spelled(new) is None and not new.arguments:
        return False  # `sorted(rows)` to `rows.sort()`
    if before.is_known_only_here(old) or _is_gone(before, old):
        return False
    if old.written.rpartition(".")[0] != new.written.rpartition(".")[0]:
        is_same_method = name == new.reference.name
        is_other_variable = is_same_method and None in (before.spelled(old), after.spelled(new))
        is_computing = (
            before.is_global(old) and "." not in old.written and after.spelled(new) is None
        )
        return not (is_other_variable or (is_computing and old.lead))
    owner, other = ((x or "").rpartition(".")[0] for x in (before.spelled(old), after.spelled(new)))
    # In C++ it is the header that says what a function of `std` is for.
    homes = {x.module for x in before.imports} if owner == "std" else {owner.rpartition(".")[2]}
    if owner == other and _TOOLBOXES & {home.lower() for home in homes}:
        return False
    if _are_variants(name, new.reference.name):
        return True
    if before.is_global(old) and "." not in old.written:
        # A built-in whose result is used was chosen for what it computes.
        return not (old.lead or after.is_global(new))
    # Of two siblings, the project's own do different jobs, and a library's may do the same one.
    is_a_librarys = bool(owner) and before.is_foreign(old)
    return is_a_librarys and not _explains_the_spot(reason, old, new)


def _explains_the_spot(reason: str, old: Call, new: Call) -> bool:
    """Words that name neither call, and no fault, tell what this code had to do."""
    is_named = any(mentions(reason, call.reference.name) for call in (old, new))
    return bool(reason) and not (
        is_named or is_standing(reason) or _A_FAULT_OF_ITS_OWN.search(reason)
    )


def became_a_function(before: Version, old: Call, new: Call) -> bool:
    """A method, replaced by a function of a like name that is given the method's value."""
    ours, theirs = (words_in(call.reference.name) for call in (old, new))
    is_moved = before.spelled(old) is None and before.as_renamed(before.root(old)) in new.arguments
    return is_moved and before.is_foreign(old) and len(ours) > 1 and ours[:2] == theirs[:2]


def is_a_guess(before: Version, old: Call, new: Call, reason: str) -> bool:
    """Whether a swap within one library may as well be what this spot alone needed."""
    name, other = old.reference.name, new.reference.name
    is_plain = name in SHORTCUTS or bool(_OF_AN_EDITION & {*words_in(name), *words_in(other)})
    is_plain = is_plain or (before.is_global(old) and "." not in old.written)
    if is_plain or old.written.rpartition(".")[0] != new.written.rpartition(".")[0]:
        return False
    if reason:
        return _explains_the_spot(reason, old, new) and not words_make_a_rule(reason, old)
    return "." not in old.written and not _are_variants(name, other)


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
    shorter, longer = sorted(("".join(words_in(x.reference.name)) for x in (old, new)), key=len)
    if shorter in longer and re.fullmatch(_TURNS, longer.replace(shorter, "", 1)):
        return True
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
