"""`wm query`."""

from __future__ import annotations

import click

import wm
from wm.cli import command, emit, json_option
from wm_plugins.features.query.answering import query_fact


@command(section="Memory")
@click.argument("text", nargs=-1, required=True)
@click.option("--as-of", metavar="WHEN", help="Answer for a date, a time or a commit.")
@json_option
def query(project: wm.Project, text: tuple[str, ...], as_of: str | None, as_json: bool) -> None:
    """Look up a name, a module, a question or free text."""
    # In an ASCII locale, Python hands over other bytes as surrogates.
    words = " ".join(text).encode(errors="surrogateescape").decode(errors="replace")
    answer = query_fact(project, words, as_of=as_of)
    lines = [answer["answer"]]
    for fact in answer["facts"]:
        label = f"fact {fact['id']}{' (stale)' * fact['stale']}: " if "stale" in fact else ""
        lines.append(f"  {label}{fact['fact_text']}")
        lines += [f"    called at {x['location']} {x['caller']}".rstrip() for x in fact["callers"]]
    if answer["alternatives"]:
        lines.append(f"Nearest: {', '.join(answer['alternatives'])}")
    emit(as_json, answer, [*lines, *answer.get("history_limits", ())])


query.context_settings["ignore_unknown_options"] = True  # a leading dash is plain text
