"""The commits that lead to HEAD, read from git once and then from the cache."""

from __future__ import annotations

import marshal
import os
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar, cast
from zlib import crc32

import wm
from wm.kit import Commit
from wm.kit.repository import head_commit
from wm.kit.services.history import FixRevision, Revision
from wm_plugins.features.history.store import AMONG, Store

T = TypeVar("T")
RECENT_COMMITS = 1000
_DEEPER = 5
_ALL = 2**31 - 1
_SAVED_AT_ONCE = 100
_REVISION = "commit_id, path, old_path, old_blob, new_blob"


class Span(NamedTuple):
    """Non-merge commits that have all been read, newest first."""

    ids: list[str]
    has_older: bool = False


class Log:
    def __init__(self, project: wm.Project) -> None:
        self.project = project
        self.store = Store(project.data / "history.db")
        wanted = project.config.settings("history").get("commits", RECENT_COMMITS)
        self._recent = max(int(wanted), 1)
        suffixes = sorted(x for language in project.languages.all for x in language.suffixes)
        self._languages = crc32(" ".join(suffixes).encode())
        self._memos: dict[str, tuple[str | None, Any]] = {}

    def version(self) -> str | None:
        head = head_commit(self.project)
        return head and f"{head} {self._recent} {self._languages} {crc32(self._shallow_ends())}"

    def is_shallow(self) -> bool:
        return bool(self._shallow_ends())

    def is_cut_off(self, commit: str) -> bool:
        """Whether a shallow clone begins here, so that everything seems new in this commit."""
        return commit.encode() in self._shallow_ends()

    def recent(self) -> Span:
        return self._once("recent", lambda: self._span("recent", self._recent))

    def deeper(self) -> Span:
        return self._beyond("deeper", self._recent * _DEEPER)

    def whole(self) -> Span:
        return self._beyond("whole", _ALL)

    def commits(self) -> list[Commit]:
        return self._once("commits", lambda: self.commits_in(self.recent()))

    def commits_in(self, span: Span) -> list[Commit]:
        paths: dict[str, list[str]] = {}
        fixed: dict[str, list[str]] = {}
        for revision, path, is_fixed in self.revisions(span):
            paths.setdefault(revision.commit, []).append(path)
            if is_fixed:
                fixed.setdefault(revision.commit, []).append(path)
        rows = self.store.rows(
            f"SELECT id, time, author, subject FROM commits WHERE id {AMONG}", span.ids
        )
        said = {row[0]: row for row in rows}
        return [
            Commit._make((*said[x], tuple(paths.get(x, ())), tuple(fixed.get(x, ()))))
            for x in span.ids
        ]

    def fix_revisions(self) -> list[FixRevision]:
        def load() -> list[FixRevision]:
            rows = self._stored("fixes", lambda: list(self._fix_rows()))
            return [FixRevision(Revision(*revision), *rest) for revision, *rest in rows]

        return self._once("fixes", load)

    def _fix_rows(self) -> Iterator[Any]:
        span = self.recent()
        rows = self.store.rows(
            "SELECT id, reverts, time, subject, test, kind = 'minor'"
            f" FROM commits WHERE id {AMONG}",
            span.ids,
        )
        said, reverted = {row[0]: row for row in rows}, set()
        for commit in span.ids:
            if commit not in reverted:  # to revert a revert brings the fix back
                reverted.add(said[commit][1])
        for revision, path, cues in self.revisions(span, "cues"):
            if cues and revision.commit not in reverted:
                yield tuple(revision), path, *said[revision.commit][2:], marshal.loads(cues)

    def revisions(self, span: Span, also: str = "is_fixed") -> Iterator[tuple[Revision, str, Any]]:
        """Newest first, each with the name that its file has now, and one more column."""
        by_commit: dict[str, list[Any]] = {}
        for row in self.store.rows(
            f"SELECT {_REVISION}, {also} FROM files WHERE commit_id {AMONG}", span.ids
        ):
            by_commit.setdefault(row[0], []).append(row)
        now: dict[str, str] = {}
        for commit in span.ids:
            renamed = {}
            for row in by_commit.get(commit, ()):
                revision = _revision(row)
                path = now.get(revision.path, revision.path)
                if revision.old_path != revision.path:
                    renamed[revision.old_path] = path
                yield revision, path, row[-1]
            now.update(renamed)

    def select(self, condition: str, *parameters: object) -> list[Revision]:
        """Revisions from any commit that was ever read."""
        rows = self.store.rows(f"SELECT {_REVISION} FROM files WHERE {condition}", *parameters)
        return [_revision(row) for row in rows]

    def limits(self, span: Span) -> list[str]:
        if not span.ids:
            return ["There is no git history here."]
        unread = self.store.rows(
            f"SELECT count(*) FROM commits WHERE NOT is_whole AND id {AMONG}", span.ids
        )[0][0]
        limits = {
            f"Only the last {len(span.ids):,} commits were read.": span.has_older,
            "This clone is shallow, so earlier history is unknown; `git fetch --unshallow` "
            "gets it.": self.is_shallow(),
            f"This clone lacks the contents of {unread:,} commits, and wm never fetches; "
            "run `wm setup` once it has them.": unread,
        }
        return [sentence for sentence, applies in limits.items() if applies]

    def retry_unread(self) -> None:
        if self.store.rows("DELETE FROM commits WHERE NOT is_whole RETURNING id"):
            self.store.rows("DELETE FROM memos")
            self._memos.clear()

    def _shallow_ends(self) -> bytes:
        git_dir = self.project.location.git_dir
        is_shallow = git_dir is not None and os.path.exists(f"{git_dir}/shallow")
        return (git_dir / "shallow").read_bytes() if git_dir and is_shallow else b""

    def _once(self, name: str, compute: Callable[[], T]) -> T:
        version = f"{self.version()} {self.store.identity()}"
        known, value = self._memos.get(name, (None, None))
        if known != version:
            try:
                value = compute()
            except wm.Damaged:
                self._memos.clear()
                value = compute()
            self._memos[name] = (version, value)
        return cast(T, value)

    def _beyond(self, name: str, count: int) -> Span:
        recent = self.recent()
        if not recent.has_older or count <= len(recent.ids):
            return recent
        return self._once(name, lambda: self._span(name, count))

    def _stored(self, name: str, compute: Callable[[], T]) -> T:
        return self.store.remember(f"{name} {self.project.root}", str(self.version()), compute)

    def _span(self, name: str, count: int) -> Span:
        return Span(*self._stored(name, lambda: self._read_back(count, keep=name == "recent")))

    def _read_back(self, count: int, *, keep: bool) -> tuple[list[str], bool]:
        """With `keep`, what was recent once stays so: new commits must not end old guards."""
        head = head_commit(self.project)
        if head is None:
            return [], False
        rows = self.store.rows("SELECT id FROM commits WHERE was_recent") if keep else []
        kept = {commit for (commit,) in rows}
        stamps = self._listed(head, min(count + len(kept) + 1, _ALL))
        ids = [x for number, x in enumerate(stamps) if number < count or x in kept]
        self._read({commit: stamps[commit] for commit in ids})
        if keep:
            self.store.rows(f"UPDATE commits SET was_recent = 1 WHERE id {AMONG}", ids)
        return ids, len(stamps) > len(ids)

    def _listed(self, head: str, count: int) -> dict[str, str]:
        """Commits, each with what its record depends on: deepening a clone gives one a parent."""
        options = ("--no-merges", "--parents", f"--max-count={count}")
        lines = wm.git(self.project.root, "rev-list", *options, head, "--").decode().splitlines()
        pairs = (line.partition(" ") for line in lines)
        return {commit: f"{parent} {self._languages}" for commit, _, parent in pairs}

    def _read(self, stamps: dict[str, str]) -> None:
        """What was read before time ran out is kept."""
        known = dict(self.store.rows(f"SELECT id, stamp FROM commits WHERE id {AMONG}", [*stamps]))
        missing = [commit for commit, stamp in stamps.items() if known.get(commit) != stamp]
        if not missing:
            return
        from wm_plugins.features.history.reading import read_commits

        operation, batch = wm.current_operation(), []
        try:
            for done, record in enumerate(read_commits(self.project, missing), 1):
                batch.append(record)
                if len(batch) == _SAVED_AT_ONCE:
                    self.store.save(batch, stamps)
                    operation.progress(done, len(missing))
                    batch = []
                if done < len(missing):
                    operation.check_time()
        finally:
            self.store.save(batch, stamps)


log_of = lru_cache(4)(Log)


def _revision(row: Sequence[Any]) -> Revision:
    return Revision(row[0], os.fsdecode(row[1]), os.fsdecode(row[2]), row[3], row[4])
