"""Tells whether a term is a shell command, and which words of it a rule should look for."""

from __future__ import annotations

import re

from wm_plugins.learners.words import vocabulary
from wm_plugins.learners.words.phrases import Term
from wm_plugins.learners.words.surroundings import Surroundings

_WORD = re.compile(r"[\w@:./=+-]+")
_PLACEHOLDER = re.compile(r"<[\w -]+>|\.\.\.|…|anything|stuff|things")


def command_words(term: Term, verb: str, flags: list[str], around: Surroundings) -> list[str]:
    """Nothing if it is not a command."""
    text = term.text.removeprefix("$ ")
    if verb in ("", "use", "pass", "add") or text.startswith("-"):
        text = _spelled_for_git(text, is_verb=not verb)
    words = [word for word in [*text.split(), *flags] if not _PLACEHOLDER.fullmatch(word)]
    if not words or not all(map(_WORD.fullmatch, words)) or words[0].startswith("-"):
        return []
    if words[0].lower() in vocabulary.PROGRAMS:
        words[0] = words[0].lower()
    if not _is_command(words, term, verb, around):
        return []
    return _with_short_flags([words[0].rpartition("/")[2], *words[1:]])


def _spelled_for_git(text: str, *, is_verb: bool) -> str:
    """ "force push" as `git push --force`."""
    text = re.sub(r"(?i)^force-", "force ", text)
    for phrase, command in vocabulary.GIT_VERBS.items():
        rest = text[len(phrase) :]
        is_followed_well = not rest or rest.startswith((" -", " origin "))
        is_unmistakable = is_verb or not phrase.isalpha()
        if text.lower().startswith(phrase) and is_followed_well and is_unmistakable:
            return command + rest
    return text


def _is_command(words: list[str], term: Term, verb: str, around: Surroundings) -> bool:
    program, *arguments = words
    is_known = program in vocabulary.PROGRAMS
    has_flag = any(word.startswith("-") for word in arguments)
    is_run = verb == "run" or term.label == "command"
    if term.label not in ("", "command") or verb in ("import", "install", "read"):
        return False
    if has_flag or (term.is_code and (is_run or is_known)):
        return True
    if term.has_article and not term.label and program != "git":
        return False
    if not arguments:
        if is_known:
            return is_run or program not in vocabulary.ALSO_ENGLISH or verb == "use"
        return is_run and (program.startswith("./") or _is_tool(program, around))
    if arguments[0] in vocabulary.SUBCOMMANDS:
        is_english = program in vocabulary.ALSO_ENGLISH and not verb and program != "go"
        return (is_known and not is_english) or is_run or term.is_code
    if term.is_code:
        return around.is_program(program) and program not in vocabulary.ORDINARY
    is_script = any(re.search(r"[./:]", word) for word in words[:2])
    return is_run and (is_known or is_script or _is_tool(program, around))


def _is_tool(word: str, around: Surroundings) -> bool:
    if word.lower() in vocabulary.ORDINARY:
        return False
    return around.is_program(word) or word.endswith((".sh", "ctl")) or around.depends_on(word)


def _with_short_flags(words: list[str]) -> list[str]:
    known = vocabulary.SHORT_FLAGS
    spellings = known.get(" ".join(words[:2])) or known.get(words[0], ())
    if words[0] in ("rm", "git"):
        clusters = [word for word in words if re.fullmatch(r"-[a-zA-Z]{2,4}", word)]
        words = [word for word in words if word not in clusters]
        words += [f"-{letter}" for cluster in clusters for letter in cluster[1:]]
    return [next((each for each in spellings if word in each.split("|")), word) for word in words]
