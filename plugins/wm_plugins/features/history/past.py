"""Looks a name up in the files of an earlier commit."""

from __future__ import annotations

import os
import re
from datetime import datetime
from functools import cached_property

import wm
from wm.kit.repository import GitError, commit_named, head_commit, is_test, stored_texts
from wm.kit.services.history import Past, PastDefinition
from wm.kit.times import utc_time
from wm_plugins.features.history.log import Log
from wm_plugins.features.history.reading import is_source
from wm_plugins.features.history.symbols import Defined, definitions, is_meant
from wm_plugins.features.history.timeline import Timeline, iso_time

_MAX_BASES = 30
_FILES_AT_ONCE = 200
_ROOT_TYPES = ("object", "Object", "Generic", "Protocol", "ABC")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def look_back(log: Log, name: str | None, as_of: str) -> Past:
    head = head_commit(log.project)
    commit, time = _moment(log.project, head, as_of.strip())
    if head is None:
        return Past(None, "there is no git history here", None, time)
    if commit is None and log.is_shallow():
        return Past(None, "this clone is shallow and does not reach back so far", None, time)
    if commit is None:
        return Past(False, "the first commit came later", None, time)
    if name is None:
        return Past(None, "", commit, time)
    try:
        found, doubt = _Tree(log, commit).find(name)
        # What the project itself defined at another time was not inherited meanwhile.
        if doubt and (_Tree(log, head).find(name)[0] or Timeline(log, log.deeper()).fate(name)):
            doubt = ""
    except GitError as error:
        return Past(None, f"this clone lacks the files of that time ({error})", commit, time)
    if found:
        return Past(True, "", commit, time, tuple(found))
    return Past(None if doubt else False, doubt or f"the project had no `{name}`", commit, time)


def _moment(project: wm.Project, head: str | None, as_of: str) -> tuple[str | None, str]:
    """A date stands for its end. A time means the last first-parent commit made by then."""
    if re.match(r"\d{4}-\d\d-\d\d", as_of):
        time = utc_time(f"{as_of}T23:59:59" if len(as_of) == len("2026-03-01") else as_of)
        seconds = int(datetime.fromisoformat(time).timestamp())
        if head is None or seconds <= 0:
            return None, time
        options = ("-1", "--first-parent", f"--min-age={seconds}", head, "--")
        return wm.git(project.root, "rev-list", *options).decode().strip() or None, time
    if commit := commit_named(project, as_of):
        said = wm.git(project.root, "rev-list", "-1", "--timestamp", commit, "--")
        return commit, iso_time(int(said.split()[0]))
    raise wm.WmError(
        f"{as_of[:60]!r} is neither a date (2026-03-01), a time (2026-03-01T14:30) "
        "nor a commit of this clone."
    )


class _Tree:
    def __init__(self, log: Log, commit: str) -> None:
        self._log = log
        self._project = log.project
        self._commit = commit

    @cached_property
    def _blobs(self) -> dict[str, str]:
        listed = wm.git_paths(self._project.root, "ls-tree", "-r", self._commit)
        rows = (line.partition("\t") for line in listed if line.startswith("100"))
        return {path: facts.split()[2] for facts, _, path in rows}

    def find(self, name: str) -> tuple[list[PastDefinition], str]:
        """The definitions; without any, perhaps a reason to doubt that there were none."""
        found, doubt = self._defined(name), ""
        if not found and (files := self._files(name)):
            return [PastDefinition(name, "module", path, 1, 1, "") for path in files], ""
        if not found and "." in name:
            found, doubt = self._inherited(*name.rsplit(".", 1))
        found.sort(key=lambda x: (is_test(x.path), x.kind in ("variable", "field"), x.name != name))
        return [PastDefinition(x.name, x.kind, x.path, *x[4:7]) for x in found], doubt

    def _files(self, name: str) -> list[str]:
        module = re.escape(name).replace(r"\.", "[./]")
        as_module = re.compile(rf"(?:^|/){module}(?:/(?:__init__|index|mod))?\.\w+$")
        return [
            path
            for path in self._blobs
            if f"/{path}".endswith(f"/{name}")
            or (as_module.search(path) and is_source(self._project, path))
        ]

    def _defined(self, name: str) -> list[Defined]:
        found = []
        for path in self._mentioning(name):
            everything = definitions(self._log, path, self._blobs[path])
            found += [x for x in everything if is_meant(name, x.name, path)]
        return found

    def _mentioning(self, name: str) -> list[str]:
        *owners, own = name.split(".")
        patterns = b"\n".join((own.encode(errors="replace"), *_UTF16_MARKS))
        options = ("-lzaF", "--no-textconv", "--no-color", "--no-recurse-submodules", "-f", "-")
        suffixes = [f"*{x}" for each in self._project.languages.all for x in each.suffixes]
        asked = (*options, self._commit, "--", *suffixes)
        listed = wm.git(self._project.root, "grep", *asked, stdin=patterns, ok=(0, 1))
        paths = [os.fsdecode(x).partition(":")[2] for x in listed.split(b"\0") if x]
        paths = [x for x in paths if x in self._blobs and is_source(self._project, x)]
        whole_word = re.compile(rf"(?<![\w$]){re.escape(own)}(?![\w$])")
        found = []
        for start in range(0, len(paths), _FILES_AT_ONCE):
            some = paths[start : start + _FILES_AT_ONCE]
            texts = stored_texts(self._project, [(path, self._blobs[path]) for path in some])
            found += [
                path
                for path, text in zip(some, texts, strict=True)
                if text and whole_word.search(text) and all(x in text + path for x in owners[-1:])
            ]
        return found

    def _inherited(self, owner: str, member: str) -> tuple[list[Defined], str]:
        pending, seen, doubt = [owner], set[str](), ""
        while pending and len(seen) < _MAX_BASES:
            seen.add(name := pending.pop(0))
            types = self._defined(name)
            if name != owner and (found := self._defined(f"{name}.{member}")):
                return found, ""
            if name != owner and not types:
                doubt = f"`{owner}` inherited from `{name}`, which is not in the project"
            elif types and not any(x.kind in (*wm.TYPE_KINDS, "namespace", "type") for x in types):
                doubt = f"wm cannot tell what `{name}` was"
            bases = {base for each in types for base in each.bases if base not in _ROOT_TYPES}
            pending += sorted(bases - seen - {"", *pending})
        return [], doubt
