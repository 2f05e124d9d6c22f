"""The project's notes as Markdown, and the marked block that holds them in a file."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import wm
from wm.kit import History
from wm_plugins.features.briefing.notes import CAVEAT, gather, plain, quoted, ranked

BEGIN, END = "<!-- wm:begin -->", "<!-- wm:end -->"
_MAX_IN_SECTION = 15
_FILES = 5
_NOTES_PER_FILE = 2
_MAX_CONSTRAINTS = 100
_HEADINGS = {
    "constraints": "Constraints",
    "related_facts": "Facts",
    "recent_decisions": "Recent decisions",
    "recent_bugs": "Fixed bugs",
    "co_edit_files": "Files that change together",
}


def export_claude_md(project: wm.Project, max_constraints: int = 20) -> str:
    """Get the project's rules, facts, decisions and fixed bugs as Markdown for CLAUDE.md."""
    if max_constraints < 0:
        raise wm.WmError("max_constraints cannot be negative.")
    sections: dict[str, list[wm.Note]] = {name: [] for name in _HEADINGS}
    for note in ranked([*gather(project, None), *_from_history(project)]):
        sections.setdefault(note.section, []).append(note)
    lines = [BEGIN, "## Project memory", "", f"Written by `wm export-claude-md`. {CAVEAT}"]
    for name, notes in sections.items():
        limit = min(max_constraints, _MAX_CONSTRAINTS) if name == "constraints" else _MAX_IN_SECTION
        if notes and limit:
            lines += ["", f"### {_HEADINGS.get(name) or plain(name)}", ""]
            # In CLAUDE.md, `@path` would pull that file into every session.
            lines += [re.sub(r"(?<![\w`])@", r"\\@", quoted(note)) for note in notes[:limit]]
            lines += [f"- and {len(notes) - limit} more"] if len(notes) > limit else []
    return "\n".join([*lines, END, ""])


def _from_history(project: wm.Project) -> Iterator[wm.Note]:
    """Fixes and co-edits belong to files; these are of the last fixed and the most changed."""
    history, code = project.service(History), project.code()
    commits = history.commits() if history else []
    changes = Counter(path for commit in commits for path in commit.paths)
    chosen = {
        "recent_bugs": dict.fromkeys(path for commit in commits for path in commit.fixed_paths),
        "co_edit_files": [path for path, _ in changes.most_common()],
    }
    for section, paths in chosen.items():
        for path in islice((path for path in paths if code.source(path)), _FILES):
            notes = [note for note in gather(project, path) if note.section == section]
            yield from notes[:_NOTES_PER_FILE]


def write_block(project: wm.Project, file: Path, block: str) -> bool:
    """Put the block in place of the last one, or at the end. False if nothing had to change."""
    if Path(os.path.abspath(file)).is_relative_to(project.root) and not project.contains(file):
        raise wm.WmError(f"{file} is a link out of the project; wm will not write there.")
    try:
        # Not wm.read_text, which would change the line ends and drop a byte order mark.
        old = file.read_bytes().decode() if file.exists() else ""
        new = _with_block(old, block, file)
        if new != old:
            wm.write_text(file, new)
    except UnicodeDecodeError as error:
        raise wm.WmError(f"{file} was left unchanged: it is not saved as UTF-8.") from error
    except OSError as error:
        raise wm.WmError(f"{file} was left unchanged: {error.strerror}.") from error
    return new != old


def _with_block(text: str, block: str, file: Path) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    block = block.rstrip("\n").replace("\n", newline)
    marks = list(re.finditer(rf"(?m)^\ufeff?[ \t]*({BEGIN}|{END})[ \t]*\r?$", text))
    if not marks:
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        return text + gap + block + newline
    if [mark[1] for mark in marks] != [BEGIN, END]:
        raise wm.WmError(f"{file} was left unchanged: it needs one {BEGIN} and then one {END}.")
    return text[: marks[0].start(1)] + block + text[marks[1].end(1) :]
