"""Turns git's output into records of commits."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext, suppress
from typing import NamedTuple

import wm
from wm.kit.repository import GitError, git_stream, is_test
from wm.kit.services.history import Cue
from wm_plugins.features.history import patches
from wm_plugins.features.history.messages import Kind, kind_of, reverted_by

# Plumbing ignores the settings that would change the output or run a program.
_DIFF_TREE = (
    *("-c", "core.bigFileThreshold=4m", "diff-tree", "--stdin", "--always", "--root", "-r", "-z"),
    *("--no-ext-diff", "--no-textconv", "--no-abbrev", "--encoding=UTF-8"),
)
_WHOLE = ("--raw", "--patch", "--unified=2", "--full-index", "--find-renames", "-l2000")
# What is left to read when a partial clone lacks contents, or trees too.
_FALLBACKS = (("--raw", "--no-renames"), None)
_FIELDS = "%H%x00%ct%x00%an%x00%s%x00%b%x00"
_RAW = re.compile(rb"[\0\n]*:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]*)|\w)\0([^\0]*)\0")
_BLOBS = re.compile(rb"\nindex (\w+)\.\.(\w+)")
_NOT_PRODUCT = re.compile(r"(?:^|/)(?:docs?|examples?)/(?!.*/(?:main|java)/)")
_SINGLE_STEPS = 5
_MAX_SUBJECT = 200


class FileRecord(NamedTuple):
    path: str
    old_path: str
    old_blob: str | None
    new_blob: str | None
    lost: bytes | None = b""
    """Packed marks, like `gained`. None where git shows no patch."""
    gained: bytes | None = b""
    is_fixed: bool = False
    cues: tuple[Cue, ...] = ()
    """Empty unless the commit says that it is a fix."""


class Record(NamedTuple):
    id: str
    time: int
    author: str
    subject: str
    kind: Kind
    test: str | None
    reverts: str | None
    is_whole: bool
    """False if git lacked the contents of its files."""
    files: list[FileRecord]


def read_commits(project: wm.Project, ids: Sequence[str]) -> Iterator[Record]:
    """In the order given. Git ends at an object that it lacks, and is started again after it."""
    done = failures = 0

    def read(options: Sequence[str] | None, end: int) -> Iterator[Record]:
        nonlocal done
        with suppress(GitError) if options else nullcontext():
            for output in _outputs(project, options, ids[done:end]) if done < end else ():
                done += 1
                yield _record(project, output, options is _WHOLE)

    while done < len(ids):
        start = done
        yield from read(_WHOLE, len(ids))
        # The last commit that git printed may have been whole.
        yield from read(_WHOLE, min(done + 1, len(ids)))
        if done > start:
            failures = 0
            continue
        # Longer and longer steps, since a partial clone lacks something of nearly every commit.
        failures += 1
        end = min(done + 2 ** max(failures - _SINGLE_STEPS, 0), len(ids))
        for options in _FALLBACKS:
            yield from read(options, end)
        if done < end:
            raise GitError(f"git gave nothing for commit {ids[done]}")


def _outputs(
    project: wm.Project, options: Sequence[str] | None, ids: Sequence[str]
) -> Iterator[bytes]:
    """What git prints for each commit."""
    start = os.urandom(12).hex()
    command = (*_DIFF_TREE, *options) if options else ("rev-list", "--stdin", "--no-walk=unsorted")
    listed = "".join(f"{each}\n" for each in ids).encode()
    stream = git_stream(project.root, *command, f"--format={start}{_FIELDS}", stdin=listed)
    pending, separator = bytearray(), start.encode()
    with closing(stream):
        for chunk in stream:
            searched = max(len(pending) - len(separator), len(separator))
            pending += chunk
            while (end := pending.find(separator, searched)) >= 0:
                if pending.startswith(separator):
                    yield bytes(pending[len(separator) : end])
                del pending[:end]
                searched = len(separator)
    if pending:
        yield bytes(pending[len(separator) :])


def _record(project: wm.Project, output: bytes, is_whole: bool) -> Record:
    *fields, rest = output.split(b"\0", 5)
    commit, time, author, subject, body = (field.decode(errors="replace") for field in fields)
    kind, files, position = kind_of(subject, body), [], 0
    while raw := _RAW.match(rest, position):
        position = raw.end()
        # Links and submodules have no text of their own.
        old, new = (raw[i + 2].decode() if raw[i].startswith(b"100") else None for i in (1, 2))
        files.append(FileRecord(os.fsdecode(raw[6]), os.fsdecode(raw[5] or raw[6]), old, new))
    by_blobs = {}
    for patch in rest[position:].split(b"\ndiff --git "):
        if blobs := _BLOBS.search(patch):
            by_blobs[tuple(x.decode() if x.strip(b"0") else None for x in blobs.groups())] = patch
    tests = []
    for number, file in enumerate(files):
        patch = by_blobs.get((file.old_blob, file.new_blob), b"")
        if not patch or not is_source(project, file.path):
            continue
        lost, gained = patches.marks_changed(patch)
        files[number] = file._replace(lost=lost, gained=gained)
        if kind and file.new_blob and is_test(file.path):
            tests.append("::".join(filter(None, (file.path, patches.test_in(patch)))))
        elif kind and file.old_blob and file.new_blob and not _NOT_PRODUCT.search(file.path):
            is_fixed = kind == "fix" and patches.changes_code(patch)
            files[number] = files[number]._replace(is_fixed=is_fixed, cues=patches.cues_in(patch))
            if name := file.path.endswith(".rs") and patches.test_in(patch):
                tests.append(f"{file.path}::{name}")
    test = max(tests, key=lambda each: "::" in each, default=None)
    subject = wm.mask_text(subject)[:_MAX_SUBJECT]
    test = test and wm.mask_text(test).encode(errors="replace").decode()
    reverts = reverted_by(body)
    return Record(commit, int(time or 0), author, subject, kind, test, reverts, is_whole, files)


def is_source(project: wm.Project, path: str) -> bool:
    languages = project.languages
    return bool(languages.of(path)) and not languages.is_in_dependency(str(project.root), path)
