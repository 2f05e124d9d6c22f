"""Terms that name a shell command."""

from __future__ import annotations

import re

import wm
from wm_plugins.learners.words import vocabulary
from wm_plugins.learners.words.bans import Ban
from wm_plugins.learners.words.modules import is_english
from wm_plugins.learners.words.phrases import Term
from wm_plugins.learners.words.surroundings import Surroundings

_WORD = re.compile(r"[\w@:./=+-]+")
_PLACEHOLDER = re.compile(r"<[\w-]+>|\.\.\.|…|anything|stuff|things")


def command_rules(term: Term, ban: Ban, around: Surroundings) -> list[wm.Rule]:
    if [flag.text for flag in ban.options] == ["--no-verify"] and term.text.endswith("hooks"):
        term = Term("git")  # "never skip the hooks with --no-verify"
    text = _spelled_for_git(term.text.removeprefix("$ "), ban)
    words = [word for word in text.split() if not _PLACEHOLDER.fullmatch(word)]
    if not words or words[0].startswith("-"):
        return []
    if words[0].lower() in vocabulary.PROGRAMS:
        words[0] = words[0].lower()
    lines = [[*words, *flag.text.split()] for flag in ban.options] or [words]
    rules = [
        wm.Rule("command", {"words": _with_short_flags(line)})
        for line in lines
        if all(map(_WORD.fullmatch, line)) and _is_command(line, term, ban.verb, around)
    ]
    if rules and ban.verb != "run" and lines == [words[:1]] and words[0] in vocabulary.ALSO_MODULES:
        rules.append(wm.Rule("import", {"modules": words}))
    return rules


def _spelled_for_git(text: str, ban: Ban) -> str:
    """ "force push" as `git push --force`."""
    for phrase, command in vocabulary.GIT_PHRASES.items():
        if match := re.match(f"(?i){phrase}(?=$| -| origin )", text):
            is_unmistakable = not ban.verb or ban.options or not text.isalpha()
            return command + text[match.end() :] if is_unmistakable else text
    return text


def _is_command(words: list[str], term: Term, verb: str, around: Surroundings) -> bool:
    program, *arguments = words
    is_known = program in vocabulary.PROGRAMS
    is_run = verb == "run" or term.label == "command"
    if term.label not in ("", "command") or verb in ("import", "install", "read"):
        return False
    if term.is_code and (is_run or is_known):
        return True
    if any(word.startswith("-") for word in arguments):
        is_named = is_known or is_run or term.is_code or _is_tool(program, around)
        return is_named or (arguments[0].startswith("-") and not is_english(program))
    if term.has_article and not term.label and program != "git":
        return False
    if not arguments and is_known:
        return is_run or verb == "use" or program not in vocabulary.ALSO_ENGLISH
    if not arguments:
        return is_run and _is_tool(program, around)
    if arguments[0] in vocabulary.SUBCOMMANDS:
        is_a_verb = program in vocabulary.ALSO_ENGLISH and not verb and program != "go"
        is_a_name = not verb and not is_known and _is_tool(program, around)
        return (is_known and not is_a_verb) or is_a_name or is_run or term.is_code
    if term.is_code:
        return _is_tool(program, around)
    return is_run and (is_known or _is_tool(program, around))


def _is_tool(word: str, around: Surroundings) -> bool:
    if word.lower() in vocabulary.ORDINARY:
        return False
    has_shape = word.startswith("./") or word.endswith((".sh", "ctl"))
    return has_shape or around.is_program(word) or around.depends_on(word)


def _with_short_flags(words: list[str]) -> list[str]:
    known = vocabulary.SHORT_FLAGS
    spellings = known.get(" ".join(words[:2])) or known.get(words[0], ())
    if words[0] in ("rm", "git"):
        clusters = [word for word in words if re.fullmatch(r"-[a-zA-Z]{2,4}", word)]
        words = [word for word in words if word not in clusters]
        words += [f"-{letter}" for cluster in clusters for letter in cluster[1:]]
    return [next((each for each in spellings if word in each.split("|")), word) for word in words]
