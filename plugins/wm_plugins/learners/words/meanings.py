"""Decides what a banned term is: a path, a command, a form of syntax, a call or a module."""

from __future__ import annotations

import re

import wm
from wm.kit import shell_commands
from wm_plugins.learners.words import vocabulary
from wm_plugins.learners.words.commands import command_words
from wm_plugins.learners.words.frames import Ban
from wm_plugins.learners.words.phrases import Term, is_file_name, path_of
from wm_plugins.learners.words.surroundings import Surroundings

_NAME = re.compile(r"(?P<dot>\.)?(?P<name>[\w$]+(?:\.[\w$]+)*!?)(?P<call>\((?:\.\.\.|…)?\))?")
_ARGUMENT = re.compile(r"(?P<name>[A-Za-z_]\w*)(?:\s?[=:]\s?(?P<value>[\w.\"'-]*))?")
_CALL_WITH_ARGUMENT = re.compile(r"([\w.]+)\((?:\.\.\., ?)?(\w+=[\w\"']+)\)")
_PACKAGE = re.compile(r"(?:@?[\w-]+[/.:])*[\w-]+")
_ON_A_PLACEHOLDER = re.compile(r"(?:[a-y]|df|el|elem|element|obj|arr|err|ex|foo)\.(\w{7,})")
_ENGLISH_ENDING = re.compile(
    r".*(?:s|ing|ion|ment|ness|[ae]nce|ity|ism|ed|ly|ure|age|ive|ful|..al|[ai]ble|ary|ory|tic|mic)"
)
_JAVA_PACKAGE = re.compile(r"(?:javax?|jakarta|org|com|sun|lombok)\.[\w.]+")


def rules_for(term: Term, ban: Ban, language: str | None, around: Surroundings) -> list[wm.Rule]:
    """Each with its kind, match and language; none if the term is nothing that can be checked."""
    if term.label == "that":
        return _what_was_proposed(term, ban, around)
    if ban.verb == "edit":
        return _path(term, ban, around)
    if ban.verb == "other":
        return []
    flags = [option.text for option in ban.options if option.text.startswith("-")]
    if ban.verb == "require" or len(flags) < len(ban.options):
        return _arguments(term, ban, around)
    if not flags and (rules := _form(term, ban, language, around)):
        return rules
    if words := command_words(term, ban.verb, flags[:1], around):
        return _commands(term, ban, words, flags, around)
    if flags or ban.verb == "run":
        return []
    is_path = is_file_name(term.text) or term.text.endswith("/") or term.label in ("folder", "file")
    if ban.verb == "ban" and ban.force != "verdict" and is_path:
        return _path(term, ban, around)  # "gen/ is off limits"
    if term.text == "console.*":
        return [wm.Rule("member", {"names": ["console"]}, language="typescript")]
    return _banned_argument(term) or _name(term, ban, around) or _module(term, ban, around)


def _what_was_proposed(term: Term, ban: Ban, around: Surroundings) -> list[wm.Rule]:
    if around.path and ban.verb == "edit" and term.text != "folder":
        return [wm.Rule("path", {"paths": ["/" + re.sub(r"([][*?])", r"\\\1", around.path)]})]
    if around.path and (ban.verb == "import" or term.text == "module"):
        modules = sorted(around.proposed_imports())
        return [wm.Rule("import", {"modules": modules})] if len(modules) == 1 else []
    if not around.path and ban.verb in ("run", "use"):
        commands = [x for x in shell_commands(around.proposed) if x.program != "cd"]
        if len(commands) == 1 and commands[0].words:
            return [wm.Rule("command", {"words": [commands[0].program, *commands[0].words[1:]]})]
    return []


def _path(term: Term, ban: Ban, around: Surroundings) -> list[wm.Rule]:
    is_bare_word = term.text.isalpha() and not (term.is_code or term.label)
    if is_bare_word and term.text not in vocabulary.FOLDERS | vocabulary.FILES:
        return []  # "never edit migrations" does not forbid a new one
    pattern = path_of(term, around)
    return [wm.Rule("path", {"paths": [pattern]})] if pattern else []


def _commands(
    term: Term, ban: Ban, words: list[str], flags: list[str], around: Surroundings
) -> list[wm.Rule]:
    others = (command_words(term, ban.verb, [flag], around) for flag in flags[1:])
    rules = [wm.Rule("command", {"words": each}) for each in (words, *others) if each]
    if ban.verb != "run" and len(words) == 1 and words[0] in vocabulary.ALSO_MODULES:
        rules.append(wm.Rule("import", {"modules": words}))
    return rules


def _form(term: Term, ban: Ban, language: str | None, around: Surroundings) -> list[wm.Rule]:
    text = term.text if term.is_code else term.text.lower()
    if rule := vocabulary.FORMS.get(text.removeprefix("bare ") if ":" in text else text):
        return [rule] if language in (None, rule.language) else []
    if term.label == "comment" and (marker := term.text.upper()) in (
        "TODO",
        "FIXME",
        "XXX",
        "HACK",
    ):
        return [wm.Rule("regex", {"pattern": rf"(?:^|\s)(?://|/\*|#)\s*{marker}\b"})]
    comment = re.sub(r"^(?://|#|/\*) ?| ?\*/$", "", text)
    for directive, its_language in vocabulary.DIRECTIVES.items():
        if re.fullmatch(directive, comment):
            body = re.sub(r":(?:\\ )?", r":\\s*", re.escape(comment.lstrip("@")))
            pattern = rf"(?://|/\*|#)\s*@?{body}\b".replace(r"\-", "-")
            return [wm.Rule("regex", {"pattern": pattern}, language=its_language)]
    if ban.verb in ("import", "install", "run") or term.label in ("module", "method", "command"):
        return []
    token = text if text in vocabulary.KEYWORDS or term.is_code else text.removesuffix("s")
    usual = vocabulary.KEYWORDS.get(token, ())
    is_pointed_at = term.label == "keyword" or (term.is_code and text not in vocabulary.GLOBALS)
    if not (usual or is_pointed_at) or (term.has_article and not is_pointed_at):
        return []
    if language:
        languages = [language]
    elif usual:
        languages = [each for each in usual if each in around.languages] or list(usual)
    else:
        languages = sorted(around.languages)
    # Other keywords have so many uses that the sentence seldom means them all.
    severity: wm.Severity = "error" if usual or term.label == "keyword" else "warning"
    return [
        wm.Rule("syntax", {"token": token}, language=each, severity=severity)
        for each in languages
        if around.is_keyword(token, each)
    ]


def _arguments(term: Term, ban: Ban, around: Surroundings) -> list[wm.Rule]:
    name = _NAME.fullmatch(term.text.replace("::", "."))
    if not name:
        return []
    is_a_function = _is_code(name, term) or name["name"] in vocabulary.GLOBALS
    callee = _callee(name, term) if is_a_function else None
    rules = []
    for option in ban.options:
        argument = _ARGUMENT.fullmatch(option.text)
        if argument is None:
            return []
        if ban.verb == "require":
            is_english = _ENGLISH_ENDING.fullmatch(option.text) and option.text != "encoding"
            if not callee or (is_english and not (option.is_code or option.label)):
                return []
            rules.append(wm.Rule("argument", {**callee, "required": argument["name"]}))
        elif argument["value"] and not re.search(r"[.(]", term.text) and term.text.islower():
            rules += _banned_argument(option)  # "to subprocess" names no function
        elif callee and (argument["value"] is not None or option.is_code or option.label):
            value = {"value": argument["value"]} if argument["value"] else {}
            rules.append(wm.Rule("argument", {**callee, "banned": argument["name"], **value}))
    return rules


def _banned_argument(term: Term) -> list[wm.Rule]:
    call = _CALL_WITH_ARGUMENT.fullmatch(term.text)
    argument = _ARGUMENT.fullmatch(call[2] if call else term.text)
    if not argument or not argument["value"]:
        return []
    if ":" in term.text and not (term.is_code and ": " in term.text):
        return []
    callee = {"endings": [call[1]]} if call else {}
    match = {**callee, "banned": argument["name"], "value": argument["value"]}
    return [wm.Rule("argument", match)]


def _name(term: Term, ban: Ban, around: Surroundings) -> list[wm.Rule]:
    text = re.sub(r"^new (?=[A-Z]\w*\()|(?<=\))s$", "", term.text.replace("::", "."))
    arity = {"arity": 0} if re.fullmatch(r"new \w+\(\)", term.text) else {}
    if not term.is_code and text.removesuffix("s") in (*vocabulary.GLOBALS, *vocabulary.METHODS):
        text = text.removesuffix("s") if text != "gets" else text
    name = _NAME.fullmatch(text)
    if not name or ban.verb in ("import", "install") or term.label in ("module", "file", "folder"):
        return []
    bare = name["name"]
    is_known = bare in vocabulary.GLOBALS or bare in vocabulary.METHODS
    is_called = bool(name["call"] or bare.endswith("!") or ban.verb == "call" or is_known)
    is_called = is_called or term.label in ("call", "method")
    if not is_called and (_JAVA_PACKAGE.fullmatch(bare) or around.depends_on(bare)):
        return []
    is_file = is_file_name(text) and (ban.verb == "read" or not _may_be_member(bare, around))
    if is_file or text.startswith(".env") or bare[0].isdigit():
        return []
    was_called = bool(around.path and re.search(rf"\b{re.escape(bare)}\(", around.proposed))
    if not (_is_code(name, term) or was_called or (is_known and not term.has_article)):
        return []
    if bare.isalpha() and bare.islower() and not (is_called or was_called or name["dot"]):
        return []  # a lone lower-case word in backticks is likelier a module
    if bare.lower() in vocabulary.MODULES | vocabulary.ORDINARY and not (name["call"] or is_known):
        return []
    is_lone_word = "." not in text and not is_called
    if is_lone_word and not term.is_code and (bare[0].isupper() or not ban.verb):
        return []  # GitHub, CommonJS
    if not is_called and "_" in bare and _is_package(term, ban, around):
        return []
    kind = "call" if is_called or was_called else "member"
    language = vocabulary.METHODS.get(bare) or (
        None if name["dot"] else vocabulary.GLOBALS.get(bare)
    )
    if bare == "expect" and not name["dot"] and "rust" not in around.languages:
        return []
    return [wm.Rule(kind, {**_callee(name, term), **arity}, language=language)]


def _may_be_member(name: str, around: Surroundings) -> bool:
    """`res.json` and `np.sum` end like files."""
    return name.endswith((".sum", ".mod", ".lock")) and not around.has_file(name)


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


def _module(term: Term, ban: Ban, around: Surroundings) -> list[wm.Rule]:
    text = term.text.strip("<>").replace("::", ".").removesuffix(".*")
    is_local = term.label == "folder" or re.match(r"\.?/|src/|.*[/*]$", text)
    if ban.verb == "import" and (is_local or around.has_folder(text) or around.has_file(text)):
        pattern = path_of(term, around)
        return [wm.Rule("import", {"paths": [pattern]})] if pattern else []
    is_a_call = ban.verb == "call" and text.lower() not in vocabulary.MODULES
    if is_a_call or ban.verb in ("pass", "read") or not _PACKAGE.fullmatch(text.removeprefix("@/")):
        return []
    if not _JAVA_PACKAGE.fullmatch(text) and not _is_package(term, ban, around):
        return []
    if is_file_name(text) and not (ban.verb == "import" or text.endswith(".js")):
        return []
    name = text if term.is_code or re.search(r"[./]", text) else text.lower()
    name = name.lower().removesuffix(".js") if name.lower() == "moment.js" else name
    if ban.verb == "install":
        return [wm.Rule("command", {"words": [*vocabulary.INSTALLERS, name]})]
    return [wm.Rule("import", {"modules": [name]})]


def _is_package(term: Term, ban: Ban, around: Surroundings) -> bool:
    name = term.text.lower()
    if around.depends_on(name):
        return term.label in ("", "module") and (bool(term.label) or not term.has_article)
    if term.label == "module":
        return term.is_code or not _is_english(name)
    if term.label or (term.has_article and not term.is_code):
        return False
    if name in vocabulary.MODULES or name.startswith("@"):
        return True
    if ban.verb == "import":
        return term.is_code or not _is_english(name)
    if name in vocabulary.ORDINARY or name[0].isdigit() or "_" in name or term.text.isupper():
        return False
    if not ban.verb:  # "never X" may as well be English with a verb that is not known here
        is_a_tool = ban.instead and ban.instead.text in vocabulary.PROGRAMS
        has_rival = ban.instead and not is_a_tool and not _is_english(ban.instead.text.lower())
        return bool(has_rival) and (term.is_code or "-" in name or not _is_english(name))
    if term.is_code or "/" in name:
        return True
    return not _is_english(name.rpartition("-")[2]) or bool(ban.instead and "-" in name)


def _is_english(word: str) -> bool:
    if word in vocabulary.MODULES or word.endswith("js"):
        return False
    return word in vocabulary.ORDINARY or bool(_ENGLISH_ENDING.fullmatch(word)) or word.isdigit()
