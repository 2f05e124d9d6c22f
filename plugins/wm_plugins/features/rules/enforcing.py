"""Finds where a change or a command breaks the rules."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import wm
from wm.kit import Excerpt, affected, shell_commands
from wm_plugins.features.rules.book import Book
from wm_plugins.features.rules.kinds import applies, could_be_in, hits
from wm_plugins.features.rules.kinds.kind import ALWAYS, WORD, Hit, covers
from wm_plugins.features.rules.kinds.shell import runs
from wm_plugins.features.rules.ledger import decoded
from wm_plugins.features.rules.wording import described, quoted

_ALLOW = re.compile(r"\bwm: *allow +([^\s,]+(?:, *[^\s,]+)*)")
_GRAVITY = {"error": 0, "warning": 1, "info": 2}


class _Place(NamedTuple):
    hit: Hit
    text: str
    """Of its line, without spaces."""
    within: str


class Enforcer:
    def __init__(self, project: wm.Project, check: wm.Check) -> None:
        self._project, self._check, self._book = project, check, Book(project)

    def findings(self) -> list[wm.Finding]:
        found = [x for change in self._check.changes for x in self._in_change(change)]
        found += self._in_command(self._check.command or "")
        # A rule can be stated twice, as in a prompt and in AGENTS.md.
        found.sort(key=lambda finding: _GRAVITY[finding.severity], reverse=True)
        return list({(x.rule, x.path, x.line): x for x in found}.values())

    def _in_change(self, change: wm.Change) -> Iterator[wm.Finding]:
        path, language = change.path, self._project.languages.of(change.path)
        is_rule_file = self._book.files.is_rule_file(path)
        if is_rule_file and not self._check.landed:
            yield from self._dropped_rules(change)
        before = Excerpt(self._check.before, path, change.before or "")
        after = Excerpt(self._check.after, path, change.after or "")
        words = {ALWAYS, *WORD.findall(path), *WORD.findall(self._at_stake(change, after))}
        for rule in self._book.triggered_by(words, [path]):
            if rule.kind == "path":
                yield from self._protected(rule, path)
            elif is_rule_file or not could_be_in(rule, after.text):
                continue
            elif applies(rule, path, language):
                try:
                    introduced = _introduced(rule, before, after)
                except wm.WmError as reason:
                    wm.current_operation().report(f"rule {rule.id} was not checked: {reason}")
                    continue
                for hit in introduced:
                    is_allowed = _is_allowed(rule, after.lines, hit.line)
                    yield (self._exception if is_allowed else self._finding)(rule, path, hit)

    def _at_stake(self, change: wm.Change, after: Excerpt) -> str:
        """The lines that could newly break a rule, with the imports that they may rely on."""
        if not (after.language and after.text and change.before):
            return after.text
        lines, references = affected(self._check, change, after.source)
        numbers = {*lines, *(x.line for x in references)}
        text = "\n".join(after.lines[number - 1] for number in numbers)
        imports = (x for x in after.source.definitions if x.kind == "import" and x.name in text)
        return "\n".join(
            [text, *(y for x in imports for y in after.lines[x.line - 1 : x.end_line])]
        )

    def _in_command(self, line: str) -> Iterator[wm.Finding]:
        words = {ALWAYS, *WORD.findall(line), *re.findall(r"[a-z]+", line)}
        here = f"{self._inside(self._check.folder) or '.'}/file"
        # Parsing a command costs more than the rest of the hook, and most concern no rule.
        rules = self._book.triggered_by(words | {*WORD.findall(here)}, [here]) if line else []
        rules = [rule for rule in rules if rule.kind in ("command", "path")]
        for command in shell_commands(line) if rules else ():
            folder = self._inside(self._check.folder / command.folder)
            for rule in rules:
                if rule.kind == "path":
                    paths = (self._inside(self._check.folder / x) for x in command.changed_files)
                    yield from (x for path in paths if path for x in self._protected(rule, path))
                elif runs(rule, command) and (
                    not rule.scope or covers(rule.scope, f"{folder}/file")
                ):
                    yield self._finding(
                        rule, "", Hit(wm.mask_text(" ".join(command.words))[:80], 0)
                    )

    def _inside(self, path: Path) -> str | None:
        return self._project.relative(path) if self._project.contains(path) else None

    def _protected(self, rule: wm.Rule, path: str) -> Iterator[wm.Finding]:
        is_folder = os.path.isdir(self._project.root / path)
        if covers(rule.match["paths"], f"{path}/" if is_folder else path):
            # A change that is there already may be a generator's or a person's.
            rule = rule._replace(severity="warning") if self._check.landed else rule
            yield self._finding(rule, path, Hit(path, 1))._replace(holds=False)

    def _dropped_rules(self, change: wm.Change) -> Iterator[wm.Finding]:
        before, after = (
            {
                rule._replace(reason="", match=json.dumps(rule.match)): rule  # type: ignore[arg-type]
                for _, text in self._book.files.read(change.path, side or "").rules
                if (rule := decoded(text)).kind != "advice"
            }
            for side in change[1:]
        )
        for rule in (before[key] for key in before.keys() - after.keys()):
            text = f"This ends or changes rule {rule.id}: {described(rule)}"
            yield wm.Finding("world_model", rule.name, "info", change.path, 1, text, asks=True)

    def _exception(self, rule: wm.Rule, path: str, hit: Hit) -> wm.Finding:
        is_error = rule.severity == "error"
        return wm.Finding(
            source="world_model",
            rule=rule.name,
            severity="info",
            path=path,
            line=hit.line,
            description=f"A comment exempts `{hit.written}` from rule {rule.id}. {quoted(rule)}",
            holds=is_error,
            asks=is_error,
            subject=rule.id,
            details={"type": rule.type, "is_exception": True},
        )

    def _finding(self, rule: wm.Rule, path: str, hit: Hit) -> wm.Finding:
        count, is_error = self._book.violation_count(rule) + 1, rule.severity == "error"
        return wm.Finding(
            source="world_model",
            rule=rule.name,
            severity=rule.severity,
            path=path,
            line=hit.line,
            description=f"`{hit.written}` breaks rule {rule.id}. {quoted(rule)}",
            suggestion=_suggestion(rule),
            denies=is_error,
            holds=is_error,
            subject=rule.id,
            details={
                "type": rule.type,
                "violation_count": count,
                "enforcement_summary": f"Broken {count} times, corrections included.",
            },
        )


def _suggestion(rule: wm.Rule) -> str:
    if rule.instead:
        return f"Use `{rule.instead}` instead."
    return f"The right way, for example: `{rule.right}`." if rule.right else ""


def _introduced(rule: wm.Rule, before: Excerpt, after: Excerpt) -> list[Hit]:
    """What was moved, reworded, or is in a function that was renamed, is not new."""
    new = _places(rule, after)
    if not new:
        return []
    old = _places(rule, before) if before.text else []
    lasting = {""}
    if old and after.language:
        names = [{x.qualified_name for x in side.source.symbols()} for side in (before, after)]
        lasting |= names[0] & names[1]
    places = wm.introduced(
        old,
        new,
        lambda place: (place.text, place.within),
        lambda place: place.text,
        lambda place: place.within if place.within in lasting else None,
    )
    return [place.hit for place in places if not _is_inline_test(rule, place)]


def _places(rule: wm.Rule, excerpt: Excerpt) -> list[_Place]:
    if not (found := hits(rule, excerpt)):
        return []
    symbols = excerpt.source.symbols() if excerpt.language else []
    bodies = sorted((x for x in symbols if x.definition.body), key=lambda x: -x.definition.line)

    def within(line: int) -> str:
        around = (x for x in bodies if x.definition.line <= line <= x.definition.end_line)
        return next((x.qualified_name for x in around), "")

    return [_Place(x, "".join(excerpt.lines[x.line - 1].split()), within(x.line)) for x in found]


def _is_inline_test(rule: wm.Rule, place: _Place) -> bool:
    """A rule that leaves out tests also leaves out a module of them within a source file."""
    spares_tests = any(re.match(r"!.*test", pattern) for pattern in rule.scope)
    return spares_tests and place.within.partition(".")[0] in ("test", "tests")


def _is_allowed(rule: wm.Rule, lines: list[str], line: int) -> bool:
    """By a comment on the line, or alone on the line above it."""
    above = lines[line - 2] if line > 1 else ""
    places = (lines[line - 1], above if re.match(r"\W*wm:", above) else "")
    comments = (found[1] for text in places if (found := _ALLOW.search(text)))
    return any({rule.id, rule.name} & {*re.split(r", *", names)} for names in comments)
