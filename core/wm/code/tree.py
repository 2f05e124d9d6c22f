"""Lists the files of a checkout: tracked and untracked, without the ignored ones."""

from __future__ import annotations

import os
from collections.abc import Iterator, Set
from pathlib import Path
from typing import TYPE_CHECKING

from wm.code.language import Languages
from wm.files import Unreadable, read_text
from wm.location import Location
from wm.vcs import git_paths

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NEVER = {".git", ".hg", ".svn", ".wm", "__pycache__"}


def list_files(location: Location, languages: Languages) -> list[str]:
    """Relative paths, without dependencies. A tracked file that was deleted may be among them."""
    left_out = _NEVER | languages.dependency_folders
    if location.git_dir is None:
        paths = list(_walk(location.root, "", [], left_out))
    else:
        paths = git_paths(
            location.root,
            "ls-files",
            *("--cached", "--others", "--exclude-standard", "--deduplicate"),
            *(f"--exclude={name}/" for name in left_out),
        )
    root, listing = location.root.as_posix(), "/".join(("", *paths))
    if not any(mark in listing for mark in languages.dependency_marks):
        return paths
    return [path for path in paths if not languages.is_in_dependency(root, path)]


def _walk(
    root: Path, prefix: str, ignores: list[tuple[str, GitIgnoreSpec]], left_out: Set[str]
) -> Iterator[str]:
    try:
        entries = {entry.name: entry for entry in os.scandir(root / prefix)}
    except OSError:
        return
    if prefix and "pyvenv.cfg" in entries:
        return
    if ".gitignore" in entries and not entries[".gitignore"].is_symlink():
        ignores = [(prefix, _patterns(root / prefix / ".gitignore")), *ignores]
    for name, entry in entries.items():
        is_folder = entry.is_dir(follow_symlinks=False)
        path = f"{prefix}{name}/" if is_folder else prefix + name
        verdicts = (spec.check_file(path[len(base) :]).include for base, spec in ignores)
        if next((verdict for verdict in verdicts if verdict is not None), False):
            continue
        if not is_folder:
            yield path
        elif name not in left_out:
            yield from _walk(root, path, ignores, left_out)


def _patterns(file: Path) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    try:
        lines = read_text(file).splitlines()
    except Unreadable:
        lines = []
    return GitIgnoreSpec.from_lines(
        line for line in lines if line.strip("!/ ") and line[-1] != "\\"
    )
