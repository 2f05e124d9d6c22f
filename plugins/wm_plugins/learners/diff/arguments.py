"""Finds an argument that the user added to a call, or took from it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import wm
from wm.kit import Arguments, fields_in, is_object, is_within, module_key, text_of, words_in
from wm_plugins.learners.diff.comparing import Call, Comparison
from wm_plugins.learners.diff.judging import (
    is_about_one_spot,
    is_ban,
    is_standing,
    is_telling,
    mentions,
)

# Words for what a call computes, which each spot decides for itself.
_OF_THE_RESULT = {
    *("reverse", "reversed", "ascending", "descending", "key", "keys", "sort", "order", "default"),
    *("start", "end", "stop", "step", "limit", "offset", "count", "size", "axis", "dim", "index"),
    *("sep", "separator", "delimiter", "indent", "width", "height", "digits", "ndigits", "max"),
    *("maxsplit", "min", "name", "id", "label", "title", "help", "description", "message", "text"),
    *("value", "data", "json", "body", "params", "status", "code", "color", "recursive", "parents"),
    *("exist", "required", "optional", "null", "nullable", "blank", "enabled", "disabled", "mode"),
    *("type", "method", "path", "url", "days", "hours", "minutes", "seconds", "flags", "unique"),
    *("display", "visible", "show", "hidden", "active", "checked", "selected"),
}
# A conversion that is not told how goes by its surroundings.
_OF_CONVERTING = {"parse", "encode", "decode"}
_FLAG = re.compile(r"(?i)true|false")
_LITERAL = re.compile(r"(?i)true|false|[\d._]+|[\"'].*")
_ANYTHING = re.compile(r"\[?[\"']\*[\"']\]?")
_OF_ACCESS = re.compile(r"(?i)allow|origin|host|domain|permission|principal|scope|trust")
_LOCALE_OR_ENCODING = re.compile(r"[\"'](?:[a-z]{2}[-_][A-Z]{2}|(?i:utf-?8)|UTC)[\"']")
_CONSTANT = re.compile(r"(?:[\w.:]+[.:])?[A-Z][A-Z\d_]+|\w+\.utc")


def rules(comparison: Comparison) -> Iterator[wm.Rule]:
    before, after = comparison.before, comparison.after
    for old, new in _same_calls(comparison):
        was, now = (x.excerpt.arguments_of(y.reference) for x, y in ((before, old), (after, new)))
        if was is None or now is None:
            continue
        examples: dict[str, Any] = {"wrong": before.whole(old, was), "right": after.whole(new, now)}
        for name, match in _differences(was, now, old, comparison):
            if (
                _is_a_lesson(name, old, comparison)
                and (callee := _callee(comparison, old, match)) is not None
            ):
                case = {} if "banned" in match else _case(was, comparison.reason)
                is_nested = "banned" in match and name not in was.named
                is_a_guess = is_nested and not comparison.reason
                rule = wm.Rule("argument", {**callee, **match, **case}, **examples)
                yield rule._replace(severity="warning") if is_a_guess else rule


def _case(was: Arguments, reason: str) -> wm.Json:
    """ "Scroll listeners must be passive" is only for the calls that are given "scroll"."""
    texts = (text_of(x)[1:-1] for x in was.positional if text_of(x)[0] in "\"'")
    return next(({"given": x} for x in texts if len(x) > 2 and mentions(reason, x)), {})


def _same_calls(comparison: Comparison) -> Iterator[tuple[Call, Call]]:
    """Calls that reach into a hunk, each with the one that it became."""
    for hunk in comparison.hunks:
        new = comparison.after.calls_over(hunk.new)
        for old in comparison.before.calls_over(hunk.old):
            same = [call for call in new if call.written == old.written]
            if best := max(same, key=lambda x: len(x.arguments & old.arguments), default=None):
                new.remove(best)
                yield old, best


def _differences(
    was: Arguments, now: Arguments, call: Call, comparison: Comparison
) -> Iterator[tuple[str, wm.Json]]:
    """Each as the argument's name, if it has one, and the keys of a rule."""
    reason, fields = comparison.reason, fields_in(now)
    for name, node in fields_in(was).items():
        value, later = text_of(node), text_of(fields[name]) if name in fields else None
        is_named = mentions(reason, name) and is_standing(reason)
        is_quoted = f"{name}={value}" in reason.replace(": ", "=") and not is_about_one_spot(reason)
        if later != value and (
            _FLAG.fullmatch(value)
            or (is_quoted and later is None)
            or (_ANYTHING.fullmatch(value) and _OF_ACCESS.search(name))
            or (is_named and later and _LITERAL.fullmatch(value))
        ):
            yield name, {"banned": name, "value": value}
        elif later is None and is_named and name in was.named:
            yield name, {"banned": name}
    added = {name: node for name, node in now.named.items() if name not in was.named}
    for name, node in added.items() if not was.is_open else ():
        value = text_of(node)
        is_fixed = (
            _LITERAL.fullmatch(value)
            or _CONSTANT.fullmatch(value)
            or re.match(r"[(\d]|\[[\"']", value)
        )
        if mentions(reason, name) or (len(added) == 1 and (is_fixed or is_standing(reason))):
            places = [n for n, x in enumerate(now.positional) if is_object(x)]
            yield name, {"required": name, **({"position": places[-1]} if places else {})}
    old = [comparison.before.as_renamed(text_of(x)) for x in was.positional]
    new = list(map(text_of, now.positional))
    if new and not added and new[:-1] == old:
        value = new[-1]
        converts = _LITERAL.fullmatch(value) and _OF_CONVERTING & {*words_in(call.reference.name)}
        is_a_setting = _CONSTANT.fullmatch(value) or _LOCALE_OR_ENCODING.fullmatch(value)
        if converts or is_a_setting or is_standing(reason):
            yield "", {"at_least": len(now.positional)}


def _is_a_lesson(name: str, call: Call, comparison: Comparison) -> bool:
    reason, version = comparison.reason, comparison.before
    if is_standing(reason):
        return True
    if name.isupper() or not version.is_foreign(call) or _OF_THE_RESULT & {*words_in(name)}:
        return False
    return not is_about_one_spot(reason) or mentions(reason, name)


def _callee(comparison: Comparison, call: Call, match: wm.Json) -> wm.Json | None:
    """The calls that the rule is for; None if they cannot be told from others."""
    version, reason = comparison.before, comparison.reason
    spelled = version.spelled(call)
    if "value" in match:
        if spelled is None and is_ban(reason) and mentions(reason, match["banned"]):
            return {}
        for module in (each.module for each in version.imports):
            if is_within(module_key(spelled or ""), module_key(module)):
                return {"modules": [module]}  # a library's functions share their switches
    # Too many things have a `get` to demand an argument of every one.
    by_member = "banned" in match or len(words_in(call.reference.name)) > 1
    name = call.reference.name
    is_of_them_all = mentions(reason, name if is_standing(reason) else f"{name}s")
    by_member |= is_of_them_all and is_telling(name)
    identity = version.identity(call, by_member=by_member)
    is_unknown = spelled is None and "endings" in identity and not is_standing(reason)
    identity.pop("arity", None)
    return identity if identity and not is_unknown else None
