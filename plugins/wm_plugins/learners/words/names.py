"""Terms that name a function, a member or an argument."""

from __future__ import annotations

import re

import wm
from wm_plugins.learners.words import vocabulary
from wm_plugins.learners.words.bans import Ban
from wm_plugins.learners.words.modules import is_english, is_package
from wm_plugins.learners.words.phrases import Term, is_file_name
from wm_plugins.learners.words.surroundings import Surroundings

_NAME = re.compile(
    r"(?P<new>new )?(?P<dot>\.)?(?P<name>(?!\d)[\w$]+(?:\.[\w$]+)*!?)(?P<call>\((?:\.\.\.|…)?\)s?)?"
)
_ARGUMENT = re.compile(r"(?P<name>[A-Za-z_]\w*)(?:(?: ?= ?|: )(?P<value>[\w.\"'-]*))?")
_CALL_WITH_ARGUMENT = re.compile(r"([\w.]+)\((?:\.\.\., ?)?(\w+=[\w\"']+)\)")
_ON_A_PLACEHOLDER = re.compile(r"(?:[a-y]|df|el|elem|element|obj|arr|err|ex|foo)\.(\w{7,})")
_KNOWN = vocabulary.GLOBALS | vocabulary.METHODS


def name_rules(term: Term, ban: Ban, around: Surroundings) -> list[wm.Rule]:
    name = _parsed(term)
    if not name or ban.verb in ("import", "install") or term.label in ("module", "file", "folder"):
        return []
    bare = name["name"]
    is_known = bare in _KNOWN and not (term.has_article and not term.label)
    was_called = bool(around.path and re.search(rf"(?<!\w){re.escape(bare)}\(", around.proposed))
    is_surely_called = bool(name["call"]) or bare.endswith("!") or is_known
    if not is_surely_called and _is_something_else(name, term, ban, around, was_called):
        return []
    if bare == "expect" and not name["dot"] and "rust" not in around.languages:
        return []
    is_called = is_surely_called or was_called or _is_said_to_be_called(term, ban)
    match = _callee(name, term)
    if name["new"] and name["call"] == "()":
        match = {**match, "arity": 0}  # `new Date()` is the clock, and `new Date(text)` is not
    language = vocabulary.METHODS.get(bare) if name["dot"] else _KNOWN.get(bare)
    rules = [wm.Rule("call" if is_called else "member", match, language=language)]
    if not is_called and around.is_standard_submodule(bare):
        rules.append(wm.Rule("import", {"modules": [bare]}, language="python"))
    return rules


def argument_rules(term: Term, ban: Ban) -> list[wm.Rule]:
    """For a function that is banned with, or without, the ban's options."""
    name = _parsed(term)
    if name is None:
        return []
    if name["name"] in vocabulary.MODULES and not name["call"]:
        if ban.verb == "require":
            return []  # not everything in a module takes the argument
        callee: wm.Json = {"modules": [name["name"]]}
    elif _is_code(name, term) or name["name"] in _KNOWN or _is_lone_function(term, ban):
        callee = _callee(name, term)
    else:
        return []
    rules = []
    for option in ban.options:
        argument = _ARGUMENT.fullmatch(option.text)
        if argument is None:
            return []
        is_marked = option.is_code or option.label or argument["value"] is not None
        if ban.verb == "require":
            if is_marked or not is_english(option.text) or option.text == "encoding":
                rules.append(wm.Rule("argument", {**callee, "required": argument["name"]}))
        elif is_marked:
            rules.append(_banned(argument, callee))
    return rules


def _is_lone_function(term: Term, ban: Ban) -> bool:
    """As in "urlopen must be called with a timeout"."""
    is_plain = term.text in vocabulary.PROGRAMS or term.has_article or is_english(term.text)
    return ban.verb == "require" and not is_plain and bool(re.fullmatch("[a-z]{6,}", term.text))


def lone_argument_rules(term: Term) -> list[wm.Rule]:
    """For `shell=True` and `run(shell=True)`."""
    call = _CALL_WITH_ARGUMENT.fullmatch(term.text)
    argument = _ARGUMENT.fullmatch(call[2] if call else term.text)
    if not argument or not argument["value"] or (":" in term.text and not term.is_code):
        return []
    return [_banned(argument, {"endings": [call[1]]} if call else {})]


def _banned(argument: re.Match[str], callee: wm.Json) -> wm.Rule:
    value = {"value": argument["value"]} if argument["value"] else {}
    return wm.Rule("argument", {**callee, "banned": argument["name"], **value})


def _parsed(term: Term) -> re.Match[str] | None:
    text = term.text.replace("::", ".")
    is_plural = not term.is_code and text not in _KNOWN and text.removesuffix("s") in _KNOWN
    name = _NAME.fullmatch(text[:-1] if is_plural else text)
    return None if name and name["new"] and not name["call"] else name


def _is_something_else(
    name: re.Match[str], term: Term, ban: Ban, around: Surroundings, was_called: bool
) -> bool:
    """Whether a name without parentheses is rather a file, a module or a word of English."""
    bare = name["name"]
    if name["dot"]:
        return (
            bare.startswith("env") or bare in vocabulary.FILE_SUFFIXES or around.has_file(name[0])
        )
    if "." in bare:
        is_a_file = is_file_name(bare) and not was_called and ban.verb != "call"
        return is_a_file or is_package(term._replace(text=bare), ban, around)
    if bare.lower() in vocabulary.MODULES or around.depends_on(bare):
        return True
    if was_called or (_is_said_to_be_called(term, ban) and _is_code(name, term)):
        return False
    if bare.lower() in vocabulary.ORDINARY or (bare.isalpha() and bare.islower()):
        return True
    is_a_proper_noun = bare[0].isupper() and not term.is_code  # GitHub, CommonJS
    return is_a_proper_noun or not _is_code(name, term) or not (ban.verb or term.is_code)


def _is_said_to_be_called(term: Term, ban: Ban) -> bool:
    return ban.verb == "call" or term.label in ("call", "method")


def _is_code(name: re.Match[str], term: Term) -> bool:
    has_shape = re.search(r"[._!]|[a-z][A-Z]", name["name"]) or name["dot"] or name["call"]
    return bool(has_shape or term.is_code)


def _callee(name: re.Match[str], term: Term) -> wm.Json:
    bare = name["name"]
    if on_any_value := _ON_A_PLACEHOLDER.fullmatch(bare):
        return {"members": [on_any_value[1]]}
    if "." in bare:
        return {"endings": [bare]}
    if name["dot"] or term.label == "method" or bare in vocabulary.METHODS:
        return {"members": [bare]}
    if bare in vocabulary.GLOBALS or bare.endswith("!"):
        return {"names": [bare]}
    return {"endings": [bare, *vocabulary.SHORT_FOR.get(bare, ())], "members": [bare]}
