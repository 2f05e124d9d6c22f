"""`wm rules`."""

from __future__ import annotations

import re
from typing import Any, get_args

import click

import wm
from wm.cli import command, emit, group, json_option, table
from wm.kit import shell_commands
from wm_plugins.features.rules.book import Book
from wm_plugins.features.rules.files import SHARED
from wm_plugins.features.rules.kinds import KINDS
from wm_plugins.features.rules.ledger import STATED
from wm_plugins.features.rules.teaching import learned_by_all
from wm_plugins.features.rules.wording import described

_BY_HAND = wm.Evidence("command", "stated")


@command("list")
@json_option
def list_rules(project: wm.Project, as_json: bool) -> None:
    """List the rules, with those that wait to be confirmed."""
    book = Book(project)
    rules = [*book.rules_in_force(), *book.proposed_rules()]
    found = [book.describe(rule) for rule in rules]
    rows = [
        (x["id"], x["severity"], x["file"] or x["status"], x["times_caught"], described(rule))
        for rule, x in zip(rules, found, strict=True)
    ]
    lines = table([("ID", "SEVERITY", "FROM", "CAUGHT", "RULE"), *rows]) if rows else []
    lines += [
        f"{x['id']} conflicts with {y}." for x in found for y in x["conflicts"] if x["id"] < y
    ]
    emit(as_json, found, lines or ['No rules yet. Try `wm rules add "never use npm, use pnpm"`.'])


@command()
@click.argument("rule")
@json_option
def show(project: wm.Project, rule: str, as_json: bool) -> None:
    """Show RULE, given by id or name, with its examples and evidence."""
    book = Book(project)
    entries = book.named(rule)
    if len(entries) > 1:
        raise wm.WmError(
            f"Several rules have that name. Pass one of {', '.join(x.rule.id for x in entries)}."
        )
    found = book.describe(entries[0].rule)
    (example,) = found["examples"]
    rows = [(key, value) for key, value in found.items() if isinstance(value, str) and value]
    rows += [("scope", x) for x in found["scope"]] + [("caught", found["times_caught"])]
    rows += [(key, " ".join(text.split())) for key, text in example.items() if text]
    rows += [
        ("evidence", f"{x['time'][:16]} {x['source']} {x['where'] or ''}")
        for x in found["evidence"]
    ]
    rows += [("exception", x) for x in found["exceptions"]] + [
        ("conflicts with", x) for x in found["conflicts"]
    ]
    emit(as_json, found, table(rows))


@command()
@click.argument("text")
@click.option("--kind", type=click.Choice(list(KINDS)), help="TEXT is then what the rule bans.")
@click.option("--require", metavar="ARGUMENT", help="For the kind argument: what TEXT needs.")
@click.option(
    "--ban", metavar="ARGUMENT[=VALUE]", help="For the kind argument: what it may not get."
)
@click.option("--instead", help="What to use in its place.")
@click.option("--scope", multiple=True, metavar="PATTERN", help="Where it holds, as in .gitignore.")
@click.option("--language")
@click.option("--severity", type=click.Choice(get_args(wm.Severity)))
@click.option("--reason")
@click.option("--wrong", help="An example that must break the rule.")
@click.option("--right", help="An example that must not.")
@json_option
def add(
    project: wm.Project,
    text: str,
    kind: str | None,
    require: str | None,
    ban: str | None,
    as_json: bool,
    **fields: Any,
) -> None:
    """Add a rule, in words ("never use npm, use pnpm") or with --kind."""
    book = Book(project)
    if kind:
        rules = [wm.Rule(kind, _match(kind, text, require, ban), is_stated=True)]
    else:
        rules = learned_by_all(project, wm.Correction(None, "", "", text))
        rules = rules or [wm.Rule("advice", {"text": text}, is_stated=True)]
    given = {key: value for key, value in fields.items() if value}
    lessons = book.teach([rule._replace(**given) for rule in rules], _BY_HAND)
    kept = [x.rule for x in lessons if x.outcome in ("learned", "repeated")]
    if not kept:
        raise wm.WmError(" ".join(lesson.message for lesson in lessons))
    lines = [lesson.message for lesson in lessons]
    if not kind and kept[0].kind == "advice":
        lines.append("Advice is shown to agents and blocks nothing. For a check, pass --kind.")
    emit(as_json, [book.describe(rule) for rule in kept], lines)


def _match(kind: str, text: str, require: str | None, ban: str | None) -> wm.Json:
    if kind in ("call", "member", "argument"):
        name = text.removesuffix("()").replace("::", ".")
        callee = {"members": [name[1:]]} if name.startswith(".") else {"names": [name]}
        banned, _, value = (ban or "").partition("=")
        arguments = {"required": require, "banned": banned, "value": value}
        return {**callee, **{key: each for key, each in arguments.items() if each}}
    if kind == "command":
        return {
            "words": [
                word for each in shell_commands(text)[:1] for word in (*each.wrappers, *each.words)
            ]
        }
    if kind == "syntax":
        return dict(zip(("keyword", "next"), re.findall(r"\w+|[^\w\s]+", text), strict=False))
    if kind in ("import", "path"):
        return {"paths" if kind == "path" or text.endswith("/") else "modules": [text]}
    return {"text" if kind == "advice" else "pattern": text}


@command()
@click.argument("rule")
def confirm(project: wm.Project, rule: str) -> None:
    """Make RULE your own: enforced, and fit to share. It ends any rule that it reverses."""
    emit(False, None, [f"Confirmed {x.id}: {described(x)}" for x in Book(project).confirm(rule)])


@command()
@click.argument("rule")
def retire(project: wm.Project, rule: str) -> None:
    """Stop enforcing RULE, given by id or name."""
    book = Book(project)
    files = [entry.file for entry in book.named(rule) if entry.file]
    lines = [f"Retired {x.id}: {described(x)}" for x in book.retire(rule)]
    emit(False, None, lines + [f"{file} still states it for other clones." for file in files])


@command()
@click.argument("names", nargs=-1, metavar="[RULE]...")
def share(project: wm.Project, names: tuple[str, ...]) -> None:
    """Write these rules, or all that you stated or confirmed, to .wm/rules.toml."""
    from wm_plugins.features.rules.sharing import write

    book = Book(project)
    named = [entry for name in names for entry in book.named(name)]
    if guesses := [entry.rule.id for entry in named if entry.standing != STATED]:
        raise wm.WmError(f"No one has stated that rule. Run `wm rules confirm {guesses[0]}` first.")
    entries = named or [x for x in book.entries() if x.standing == STATED and not x.file]
    lines = [f"Shared {x.id}: {described(x)}" for x in write(project, [x.rule for x in entries])]
    emit(False, None, [*lines, f"Commit {SHARED}." if lines else "Nothing new to share."])


rules = group(
    "rules",
    "See and change the rules that wm enforces.",
    list_rules,
    show,
    add,
    confirm,
    retire,
    share,
    section="Guard",
)
