"""`.wm/rules.toml`: the rules that a team keeps in its repository."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import wm
from wm_plugins.features.rules.files import SHARED
from wm_plugins.features.rules.vetting import Unfit, completed, tested_as_written

_HEADER = re.compile(r"(?m)^(?=[ \t]*\[\[ *rules? *\]\])")
_FIELDS = [field for field in wm.Rule._fields if field not in ("match", "is_stated")]
_PREFACE = "# Rules that wm enforces for everyone here. `wm rules list` names any mistake.\n"


def read(
    project: wm.Project, text: str, report: Callable[[int, str], None]
) -> Iterator[tuple[int, wm.Rule]]:
    """Each table is parsed alone, so that a mistake costs only its own rule."""
    import tomllib

    line = 1
    for part in _HEADER.split(text):
        try:
            for table in _tables(tomllib.loads(part)):
                yield line, tested_as_written(project, completed(project, _rule(table)))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            found = re.fullmatch(r"(.*) \(at (?:line (\d+)|end).*\)", str(error))
            offset = int(found[2]) - 1 if found and found[2] else part.rstrip().count("\n")
            report(line + offset, found[1] if found else "it is nested too deeply")
        except Unfit as reason:
            report(line + _line_of_key(part, str(reason)), str(reason))
        except ValueError as error:  # such as a number of thousands of digits
            report(line, str(error))
        line += part.count("\n")


def _tables(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for key, tables in document.items():
        is_list = isinstance(tables, list) and all(isinstance(x, dict) for x in tables)
        if key not in ("rule", "rules") or not is_list:
            raise Unfit(f"`{key}` is outside any rule; each one starts with [[rule]]")
        yield from tables


def _rule(table: dict[str, Any]) -> wm.Rule:
    fields = {key: value for key, value in table.items() if key in _FIELDS}
    match = {key: value for key, value in table.items() if key not in _FIELDS}
    scope = fields.pop("scope", ())
    scope = tuple(scope) if isinstance(scope, list | tuple) else (scope,)
    return wm.Rule(fields.pop("kind", ""), match, scope=scope, is_stated=True, **fields)


def _line_of_key(table: str, message: str) -> int:
    key = re.search(r"`(\w+)`", message)
    found = key and re.search(rf"(?m)^[ \t]*{key[1]} *=", table)
    return table.count("\n", 0, found.start()) if found else 0


def write(project: wm.Project, rules: Sequence[wm.Rule]) -> list[wm.Rule]:
    """Add the rules that the file lacks, and return them. What it holds stays as it is."""
    import tomlkit

    text = project.read(SHARED) or _PREFACE
    present = {rule.id for _, rule in read(project, text, lambda line, problem: None)}
    added = [rule for rule in rules if rule.id not in present]
    for rule in added:
        table = tomlkit.table()
        table.update({key: value for key in _FIELDS[:3] if (value := getattr(rule, key))})
        for key, value in rule.match.items():
            inline = tomlkit.inline_table()
            inline.update(value if isinstance(value, dict) else {})
            table[key] = inline if isinstance(value, dict) else value
        table.update({key: value for key in _FIELDS[3:] if (value := getattr(rule, key))})
        text = f"{text.rstrip()}\n\n[[rule]]\n{tomlkit.dumps(table)}"
    if added:
        wm.write_text(project.root / project.relative(SHARED), text)
    return added
