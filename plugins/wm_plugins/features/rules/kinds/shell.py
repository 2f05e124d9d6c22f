"""Rules about what is run and which files are written, whatever their content."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Sequence
from typing import ClassVar

import wm
from wm.kit import ShellCommand
from wm_plugins.features.rules.kinds.kind import Kind, last_word

_ONLY_ASKS = ("--help", "--version", "--dry-run")
_PACKAGE_RUNNER = re.compile(
    r"(?:npx|bunx|uvx|(?:pnpm|yarn) (?:exec|dlx)|pipx run)(?: -y| --yes)? "
)
_ITSELF = "directly|bare|plain|raw|global(?:ly)?"


class Paths(Kind):
    keys: ClassVar = {"paths": list}
    needs: ClassVar = (("paths",),)
    reads_code = False
    usual_type = "architecture"

    def subject(self, match: wm.Json) -> str:
        return ", ".join(match["paths"])

    def name(self, match: wm.Json) -> str:
        return f"protect-{','.join(path.strip('/') for path in match['paths'])}".replace(" ", "-")

    def sentence(self, rule: wm.Rule) -> str:
        return f"Do not edit `{self.subject(rule.match)}`"

    def triggers(self, match: wm.Json) -> set[str]:
        literal = (re.sub(r"[\w$]*(?:[*?]+|\[.*?\])[\w$]*", "", path) for path in match["paths"])
        return {last_word(path) for path in literal}

    def samples(self, match: wm.Json) -> Iterable[str]:
        path = re.sub(r"\*+", "x", match["paths"][0]).lstrip("/")
        return [f"{path}file" if path.endswith("/") else path]


class Commands(Kind):
    keys: ClassVar = {"words": list}
    needs: ClassVar = (("words",),)
    reads_code = False

    def subject(self, match: wm.Json) -> str:
        return shlex.join(word.partition("|")[0] for word in match["words"])

    def name(self, match: wm.Json) -> str:
        return "no-" + "-".join(word.partition("|")[0].lstrip("-") for word in match["words"])

    def sentence(self, rule: wm.Rule) -> str:
        return re.sub(r"^Use", "Run", super().sentence(rule)).replace("Do not use", "Do not run")

    def triggers(self, match: wm.Json) -> set[str]:
        return {last_word(_family(name)) for name in match["words"][0].split("|")}


def runs(rule: wm.Rule, command: ShellCommand) -> bool:
    whole = (*command.wrappers, *command.words)
    if any(word in _ONLY_ASKS for word in whole):
        return False
    forms = [whole, command.words]
    is_wanted = " ".join(command.words[:2]) == " ".join(rule.instead.split()[:2])
    if _family(command.program) == "python" and command.words[1:2] == ("-m",) and not is_wanted:
        forms.append(command.words[2:])
    runner = _PACKAGE_RUNNER.match(" ".join(command.words))
    # "Never run tsc directly" may well be asking for the runner.
    if runner and not re.search(
        rf"(?i)\b(?:{command.program}|{_ITSELF})\b", rule.instead + " " + rule.reason
    ):
        forms.append(command.words[len(runner[0].split()) :])
    return any(words and _has_words(words, rule.match["words"]) for words in forms)


def _family(program: str) -> str:
    """`pip` for `/usr/bin/pip3.12`."""
    return re.sub(r"(?<=[a-z]{3})[23](?:\.\d+)?$|\.exe$", "", program.rpartition("/")[2])


def _has_words(words: Sequence[str], banned: Sequence[str]) -> bool:
    program, *rest = (word.split("|") for word in banned)
    # A rule against `python3` alone leaves `python` be.
    named = {words[0].rpartition("/")[2], _family(words[0])}
    if named.isdisjoint(name.rpartition("/")[2] for name in program):
        return False
    options = [spellings for spellings in rest if spellings[0].startswith("-")]
    names = [spellings for spellings in rest if spellings not in options]
    has_options = all(any(_has_option(words[1:], x) for x in spellings) for spellings in options)
    return has_options and _has_names(words[1:], names)


def _has_option(arguments: Sequence[str], option: str) -> bool:
    if any(option in (each, each.partition("=")[0]) for each in arguments):
        return True
    clusters = "".join(each for each in arguments if re.fullmatch(r"-[a-zA-Z]{1,4}", each))
    return bool(re.fullmatch(r"-[a-zA-Z]{1,3}", option)) and set(option) <= set(clusters)


def _has_names(arguments: Sequence[str], names: list[list[str]]) -> bool:
    """The first must be the subcommand, and the others may follow anywhere, in order."""
    wanted, previous = list(names), ""
    for argument in arguments:
        if wanted and not argument.startswith("-"):
            is_first = len(wanted) == len(names)
            if argument in wanted[0] or (is_first and argument == "i" and "install" in wanted[0]):
                del wanted[0]
            elif is_first and not (previous.startswith("-") and "=" not in previous):
                return False
        previous = argument
    return not wanted
