"""Decides what a banned term is: a path, a form of syntax, a command, a name or a module."""

from __future__ import annotations

import wm
from wm.kit import shell_commands
from wm_plugins.learners.words import vocabulary
from wm_plugins.learners.words.bans import Ban
from wm_plugins.learners.words.commands import command_rules
from wm_plugins.learners.words.forms import form_rules
from wm_plugins.learners.words.modules import module_rules
from wm_plugins.learners.words.names import argument_rules, lone_argument_rules, name_rules
from wm_plugins.learners.words.phrases import Term, escaped, is_file_name, path_of
from wm_plugins.learners.words.surroundings import Surroundings


def rules_for(term: Term, ban: Ban, language: str | None, around: Surroundings) -> list[wm.Rule]:
    """Each with its kind, match and language; none if the term is nothing that can be checked."""
    if term.label == "that":
        return [] if ban.options else _what_was_proposed(term, ban, around)
    if ban.verb == "other":
        return []
    is_file = is_file_name(term.text) and term.text.lower()[:-3] not in vocabulary.MODULES
    is_path = is_file or term.text.endswith("/") or term.label in ("folder", "file")
    if ban.verb == "edit" or (ban.verb == "ban" and ban.force != "verdict" and is_path):
        return _path(term, around)
    if ban.verb == "require" or not all(x.text.startswith("-") for x in ban.options):
        return argument_rules(term, ban)
    if ban.options or ban.verb == "run":
        return command_rules(term, ban, around)
    return (
        form_rules(term, ban, language, around)
        or command_rules(term, ban, around)
        or lone_argument_rules(term)
        or name_rules(term, ban, around)
        or module_rules(term, ban, around)
    )


def _path(term: Term, around: Surroundings) -> list[wm.Rule]:
    is_bare_word = term.text.isalpha() and not (term.is_code or term.label)
    if is_bare_word and term.text not in vocabulary.FOLDERS | vocabulary.FILES:
        return []  # "never edit migrations" does not forbid a new one
    pattern = path_of(term, around)
    return [wm.Rule("path", {"paths": [pattern]})] if pattern else []


def _what_was_proposed(term: Term, ban: Ban, around: Surroundings) -> list[wm.Rule]:
    """ "That" in the words with which the user rejects an edit or a command."""
    if not around.path:
        commands = [x for x in shell_commands(around.proposed) if x.words and x.program != "cd"]
        if ban.verb not in ("run", "use") or len(commands) != 1:
            return []
        return [wm.Rule("command", {"words": [commands[0].program, *commands[0].words[1:]]})]
    if term.text == "file" and ban.verb in ("edit", "ban"):
        return [wm.Rule("path", {"paths": [f"/{escaped(around.path)}"]})]
    if term.text == "module" or ban.verb == "import":
        modules = sorted(around.proposed_imports())
        return [wm.Rule("import", {"modules": modules})] if len(modules) == 1 else []
    return []
