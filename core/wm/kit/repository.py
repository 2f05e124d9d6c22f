"""Reads from git's object store, and never from the files of the checkout."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from wm.files import MAX_FILE_BYTES, Unreadable
from wm.project import Project
from wm.vcs import GitError, git, git_stream

__all__ = ["GitError", "commit_named", "git_stream", "head_commit", "is_test", "stored_texts"]

_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|testdata|specs?|e2e|fixtures|__mocks__|androidTest)/"
    r"|(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|(?:[._-](?:tests?|spec|unittest|test-d)|\.t|[a-z]Tests?)\.\w+$"
)


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def head_commit(project: Project) -> str | None:
    """None without git, and before the first commit."""
    common = project.location.git_dir
    if common is None:
        return None
    # Starting git would cost a hook more than its check does.
    with suppress(OSError):
        own = project.root / ".git"
        if own.is_file():
            own = project.root / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
        head = os.fsdecode((own / "HEAD").read_bytes()).strip()
        if head.startswith("ref: refs/heads/"):
            head = os.fsdecode((common / head.removeprefix("ref: ")).read_bytes()).strip()
        if re.fullmatch(r"[0-9a-f]{40,64}", head):
            return head
    return commit_named(project, "HEAD")


def commit_named(project: Project, name: str) -> str | None:
    """By a hash, a tag, a branch or the like. None if this clone has no such commit."""
    if project.location.git_dir is None or not name.isprintable():
        return None
    asked = ("-q", "--verify", "--end-of-options", f"{name}^{{commit}}")
    commit = git(project.root, "rev-parse", *asked, ok=(0, 1, 128)).decode().strip()
    return commit if commit.isalnum() else None


def stored_texts(project: Project, wanted: Iterable[tuple[str, str]]) -> list[str | None]:
    """Source texts, each asked for by path and object name. None for what git cannot give."""
    pairs = list(wanted)
    if not pairs:
        return []
    names = b"".join(os.fsencode(name).replace(b"\n", b"?") + b"\n" for _, name in pairs)
    # In a partial clone, git ends at the first object that it would have to fetch.
    output = git(project.root, "cat-file", "--batch", stdin=names, ok=(0, 128))
    texts: list[str | None] = []
    start = 0
    for path, _ in pairs:
        text, end = None, output.find(b"\n", start) + 1
        if header := re.fullmatch(rb"\w+ (\w+) (\d+)\n", output[start:end]):
            size, language = int(header[2]), project.languages.of(path)
            if language and header[1] == b"blob" and size <= MAX_FILE_BYTES:
                with suppress(Unreadable):
                    text = language.decode(output[end : end + size])
            end += size + 1
        texts.append(text)
        start = end or len(output)
    return texts
