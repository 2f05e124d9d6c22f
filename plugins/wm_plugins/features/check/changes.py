"""Reads what is to be checked from the files and from git."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import wm
from wm_plugins.features.check.blobs import read_blobs

_DIFF_OPTIONS = ("--raw", "--no-abbrev", "--find-renames", "--ignore-submodules")
_FILE_MODES = ("100644", "100755")
_PLAIN = wm.Language("text", (), "")


class _Entry(NamedTuple):
    """One file in a diff. A blob is None where the file is absent, or is a link."""

    old_path: str
    path: str
    old_blob: str | None
    new_blob: str | None


class Reader:
    def __init__(self, project: wm.Project, within: Sequence[str]) -> None:
        """`within` are files and folders, relative to the project; none stands for all of it."""
        self._project = project
        self._root = project.root
        self._blobs: dict[str, bytes] = {}
        self._within = [Path(x) for x in within or ["."]]
        self._index = _index_being_committed(project)
        self.skipped: dict[str, str] = {}
        """Source files that could not be read, with the reason."""

    def files(self) -> list[str]:
        """Those named, and those in the named folders that git does not ignore."""
        root = self._root
        named = (x.as_posix() for x in self._within)
        paths = {*named, *filter(self.covers, self._project.index.all_files())}
        return sorted(x for x in paths if os.path.isfile(root / x) and not os.path.islink(root / x))

    def covers(self, path: str) -> bool:
        return any(Path(path).is_relative_to(x) for x in self._within)

    def whole(self, paths: Iterable[str]) -> list[wm.Change]:
        """Each file as if it were new, so that all that it holds counts."""
        return [wm.Change(path, None, self._saved(path)) for path in paths]

    def since(self, revision: str) -> list[wm.Change]:
        """From where HEAD left a revision to the working tree, with files new to git."""
        base = self._fork_point(revision)
        with self._index_with_untracked() as index:
            entries = self._diff(base, index=index)
        self._load(x.old_blob for x in entries)
        return [change for x in entries for change in self._changes(x, self._saved(x.path))]

    def staged(self) -> list[wm.Change]:
        entries = self._diff("--cached")
        if merged := self.commit("MERGE_HEAD"):  # what the other side brings is not new
            own = {x.path for x in self._diff("--cached", merged)}
            entries = [x for x in entries if x.path in own]
        self._load(blob for x in entries for blob in (x.old_blob, x.new_blob))
        return [each for x in entries for each in self._changes(x, self._text(x.path, x.new_blob))]

    def unstaged_undone(self) -> list[wm.Change]:
        """Changes that change nothing, but show the checkers other source files as staged."""
        # `git diff` would write to the staging area, to refresh the times that it holds.
        blobs = {x.path: x.old_blob for x in self._diff("--no-renames", command="diff-files")}
        blobs |= dict.fromkeys(self._untracked())
        blobs = {path: blob for path, blob in blobs.items() if self._project.languages.of(path)}
        self._load(blobs.values())
        texts = {path: self._text(path, blob) for path, blob in blobs.items()}
        return [wm.Change(path, text, text) for path, text in texts.items()]

    def commit(self, revision: str) -> str | None:
        asked = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return self._git("rev-parse", *asked, ok=(0, 1)) or None

    def _fork_point(self, revision: str) -> str:
        if ".." in revision:
            start = revision.partition("..")[0] or "HEAD"
            raise wm.WmError(
                f"--since takes one commit, not a range. `--since {start}` checks all that came "
                "after it, up to the working tree."
            )
        commit = self.commit(revision)
        base = commit and self._git("merge-base", commit, "HEAD", ok=(0, 1))
        if not base:
            fault = "shares no history with HEAD" if commit else "is not a commit"
            raise wm.WmError(
                f"{revision} {fault} in this clone. Check the name, or fetch more history "
                "(`git fetch --unshallow`; `fetch-depth: 0` in GitHub Actions)."
            )
        return base

    def _changes(self, entry: _Entry, after: str | None) -> Iterator[wm.Change]:
        before, is_moved = self._text(entry.old_path, entry.old_blob), entry.old_path != entry.path
        if is_moved:
            yield wm.Change(entry.old_path, before, None)
        if (is_moved or before != after) and entry.path not in self.skipped:
            yield wm.Change(entry.path, before, after)

    def _diff(
        self, *arguments: str, index: str | None = None, command: str = "diff"
    ) -> list[_Entry]:
        options = (*_DIFF_OPTIONS, *arguments, "--")
        fields = iter(wm.git_paths(self._root, command, *options, index=index or self._index))
        entries = []
        for header in fields:
            old_mode, new_mode, old_blob, new_blob, status = header.lstrip(":").split()
            old_path = next(fields)
            path = next(fields) if status.startswith("R") else old_path
            if status == "U":
                raise wm.WmError(f"{path} has a merge conflict. Resolve it and `git add` it first.")
            sides = ((old_mode, old_blob), (new_mode, new_blob))
            old, new = (blob if mode in _FILE_MODES else None for mode, blob in sides)
            entries.append(_Entry(old_path, path, old, new))
        return entries

    def _untracked(self) -> list[str]:
        folders = (f"--exclude={name}/" for name in self._project.languages.dependency_folders)
        options = ("--others", "--exclude-standard", *folders)
        paths = wm.git_paths(self._root, "ls-files", *options, index=self._index)
        return [path for path in paths if not path.endswith("/")]  # those are other repositories

    @contextmanager
    def _index_with_untracked(self) -> Iterator[str | None]:
        """A copy of the index that knows the new files, so that git follows a plain `mv` too."""
        listed = b"".join(os.fsencode(f":(literal){path}\0") for path in self._untracked())
        if not listed:
            yield self._index
            return
        real = self._root / (self._index or self._git("rev-parse", "--git-path", "index"))
        with TemporaryDirectory(prefix="wm-") as scratch:
            copy = os.path.join(scratch, "index")
            if real.exists():
                shutil.copy2(real, copy)
            options = (
                "--intent-to-add",
                "--sparse",
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
            )
            wm.git(self._root, "add", *options, stdin=listed, index=copy)
            yield copy

    def _git(self, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(wm.git(self._root, *arguments, ok=ok)).strip()

    def _load(self, blobs: Iterable[str | None]) -> None:
        self._blobs |= read_blobs(self._root, set(filter(None, blobs)) - self._blobs.keys())

    def _saved(self, path: str) -> str | None:
        file = self._root / path
        if os.path.islink(file) or not os.path.isfile(file):
            return None
        try:
            return self._project.read(path)
        except wm.WmError as reason:
            return self._without_text(path, reason, wm.stamp(file))

    def _text(self, path: str, blob: str | None) -> str | None:
        if blob is None:
            return None
        if blob not in self._blobs:
            return self._without_text(path, "too large", blob)
        try:
            return (self._project.languages.of(path) or _PLAIN).decode(self._blobs[blob])
        except wm.Unreadable as reason:
            return self._without_text(path, reason, blob)

    def _without_text(self, path: str, reason: object, version: str | None) -> str | None:
        """A picture or an archive can still break a rule that protects its path."""
        if not self._project.languages.of(path):
            return wm.content_id(version)
        if self.covers(path):
            self.skipped[path] = str(reason)
        return None


def _index_being_committed(project: wm.Project) -> str | None:
    """In its hooks, `git commit -a` or with paths points at an index of its own."""
    index, git_dir = os.environ.get("GIT_INDEX_FILE"), project.location.git_dir
    if index and git_dir and (project.root / index).resolve().is_relative_to(git_dir):
        return index
    return None
