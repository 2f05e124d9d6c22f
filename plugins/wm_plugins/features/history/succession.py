"""What one commit did to definitions: which went, which came, and which became which."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from wm.kit.repository import is_test, stored_texts
from wm.kit.services.history import Revision
from wm_plugins.features.history.log import Log
from wm_plugins.features.history.reading import is_source
from wm_plugins.features.history.symbols import Defined, definitions, is_meant

Step = tuple[str, Defined, str | None, str | None]
"""The event, the definition, and the name and path of its successor."""

_ALIKE = 0.65
_OTHER_FILES = 8


class Succession:
    def __init__(self, log: Log, revisions: Sequence[Revision]) -> None:
        """`revisions` are those of one commit that touch the name in question."""
        self._log = log
        self._revisions = list(revisions)
        self._gone: list[Defined] = []
        self._come: list[Defined] = []
        self._text = cache(lambda path, blob: stored_texts(log.project, [(path, blob)])[0] or "")
        self._words = cache(self._words_of)
        self._include(revisions)

    def steps(self, name: str) -> Iterator[Step]:
        gone, come = (
            [x for x in side if is_meant(name, x.name, x.path)] for side in (self._gone, self._come)
        )
        for old in gone:
            if heir := self._counterpart(old, self._come, self._gone):
                come = [x for x in come if x != heir]
                yield _became(old, heir)
            else:
                yield "removed", old, self._replacement(old), None
        for new in come:
            origin = self._counterpart(new, self._gone, self._come)
            yield _became(origin, new) if origin else ("added", new, None, None)

    def _include(self, revisions: Sequence[Revision]) -> None:
        for revision in revisions:
            old = {x.name: x for x in definitions(self._log, revision.old_path, revision.old_blob)}
            new = {x.name: x for x in definitions(self._log, revision.path, revision.new_blob)}
            stayed = old.keys() & new.keys() if revision.path == revision.old_path else set()
            self._gone += (x for x in old.values() if x.name not in stayed)
            self._come += (x for x in new.values() if x.name not in stayed)

    @cached_property
    def _others(self) -> list[Revision]:
        """The rest of the commit, if it is small enough to look through."""
        commit = self._revisions[0].commit
        changed = self._log.select("commit_id = ? AND old_blob IS NOT new_blob", commit)
        sources = (x for x in changed if is_source(self._log.project, x.path))
        others = [x for x in sources if x not in self._revisions and not is_test(x.path)]
        others = others if len(others) <= _OTHER_FILES else []
        self._include(others)
        return others

    def _counterpart(
        self, one: Defined, others: list[Defined], rivals: list[Defined]
    ) -> Defined | None:
        """The same definition on the other side of the commit. Each must be the other's best."""
        best = self._likest(one, others)
        if best is None and self._others:
            best = self._likest(one, others)
        return best if best and self._likest(best, rivals) == one else None

    def _likest(self, one: Defined, others: list[Defined]) -> Defined | None:
        same = [x for x in others if x.name == one.name]
        if len(same) == 1:
            return same[0]
        kind = _family(one)
        scored = [(self._likeness(one, x), x) for x in same or others if _family(x) == kind]
        score, best = max(scored, default=(0, None))
        return best if score >= _ALIKE else None

    def _likeness(self, one: Defined, other: Defined) -> float:
        ours, theirs = self._words(one), self._words(other)
        shared = 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)
        is_sibling = (one.path, one.owner) == (other.path, other.owner)
        return shared + (0.3 if one.own_name == other.own_name else 0 if is_sibling else -0.15)

    def _words_of(self, each: Defined) -> Counter[str]:
        lines = self._text(each.path, each.blob).split("\n")[each.line - 1 : each.end_line]
        return Counter(x for x in re.findall(r"\w+", "\n".join(lines)) if x != each.own_name)

    def _replacement(self, old: Defined) -> str | None:
        """The name that its users were switched to, or else the only new one in its place."""
        word, votes = rf"\b{re.escape(old.own_name)}\b", Counter[str]()
        for revision in (x for x in (*self._revisions, *self._others) if x.old_blob and x.new_blob):
            before = self._text(revision.old_path, revision.old_blob).split("\n")
            after = self._text(revision.path, revision.new_blob).split("\n")
            added = "\n".join(set(after) - set(before))
            for line in set(before) - set(after):
                if use := re.search(rf"^\s*(\S.{{3,200}}?){word}(\W)", line):
                    start, end = map(re.escape, use.groups())
                    is_definition = use[0].strip() in old.signature
                    votes.update(() if is_definition else re.findall(rf"{start}(\w+){end}", added))
        del votes[old.own_name]
        if votes:
            return max(sorted(votes), key=votes.__getitem__)
        gone, come = (
            [x for x in side if (x.path, x.owner, x.kind) == (old.path, old.owner, old.kind)]
            for side in (self._gone, self._come)
        )
        return come[0].name if len(gone) == len(come) == 1 else None


def _family(each: Defined) -> str:
    return {"method": "function", "field": "variable"}.get(each.kind, each.kind)


def _became(old: Defined, new: Defined) -> Step:
    return "moved" if old.own_name == new.own_name else "renamed", old, new.name, new.path
