"""Teaches the rule book what reviewers said, each comment once."""

from __future__ import annotations

import json
import sqlite3
import time
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import wm
from wm.kit import Lesson, RuleBook
from wm_plugins.learners.reviews.comments import as_correction, is_by_a_bot, is_by_an_insider

if TYPE_CHECKING:
    import sqlite_utils

    from wm_plugins.learners.reviews.github import GitHub
    from wm_plugins.learners.reviews.repositories import Repository

REVIEWS = wm.Stream("reviews")
MAX_PULLS = 50
_MAX_RULES_SHOWN = 30
_PAGE_SIZE = 100


class PullsRead(wm.Projection):
    name = "reviews"
    version = 1
    streams = (REVIEWS.name,)

    def create(self, db: sqlite_utils.Database) -> None:
        db.table("pulls").create({"pull": str, "updated_at": str, "comments": str}, pk="pull")

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        if event.type == "review.read":
            row = (event.subject, event.body["updated_at"], json.dumps(event.body["comments"]))
            db.execute("REPLACE INTO pulls VALUES (?, ?, ?)", row)

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM pulls WHERE pull = ?", (subject,))


def ingest_pr_reviews(
    project: wm.Project,
    repo: Annotated[str | None, "owner/name; by default the git remote's."] = None,
    count: int = 10,
) -> wm.Json:
    """Learn rules from the review comments on the latest GitHub pull requests, at most 50."""
    from wm_plugins.learners.reviews.github import GitHub
    from wm_plugins.learners.reviews.repositories import repository

    started = time.monotonic()
    if count < 1:
        raise wm.WmError("count must be at least 1.")
    github = GitHub(project)
    reading = _Reading(project, github, repository(project, github.api, repo))
    try:
        reading.read_latest(min(count, MAX_PULLS))
    except wm.WmError as error:
        if not reading.scanned:
            raise
        wm.current_operation().report(f"stopped early, and kept what was read: {error}")
    return {**reading.summary(), "duration_seconds": round(time.monotonic() - started, 3)}


class _Reading:
    def __init__(self, project: wm.Project, github: GitHub, repository: Repository) -> None:
        book = project.service(RuleBook)
        if book is None:
            raise wm.WmError("The rules plugin is off. Run `wm plugins enable rules`.")
        self._project, self._github, self._repository = project, github, repository
        self._book, self._view = book, project.view(PullsRead)
        self._pulls = f"repos/{repository.name}/pulls"
        self._lessons: list[Lesson] = []
        self._skipped = self._comments = 0
        self._is_complete = False
        self.scanned = 0

    def read_latest(self, count: int) -> None:
        query = {"state": "all", "sort": "updated", "direction": "desc"}
        pulls = list(islice(self._github.items(self._pulls, **query, per_page=count), count))
        for done, pull in enumerate(reversed(pulls), 1):  # so that the latest word is the last
            self._read(pull)
            wm.current_operation().progress(done, len(pulls))
        self._is_complete = True

    def summary(self) -> wm.Json:
        def ids(*outcomes: str) -> set[str]:
            return {x.rule.id for x in self._lessons if x.outcome in outcomes}

        created = ids("learned")
        latest = {x.rule.id: x for x in self._lessons if x.outcome != "rejected"}
        rules = [
            {"id": x.rule.id, "rule": x.rule.name, "outcome": x.outcome, "message": x.message}
            for x in latest.values()
        ]
        return {
            "repo": self._repository.name,
            "complete": self._is_complete,
            "prs_scanned": self.scanned,
            "prs_skipped": self._skipped,
            "comments_analyzed": self._comments,
            "constraints_created": len(created),
            "constraints_updated": len(ids("repeated", "narrowed", "retired") - created),
            "constraints_proposed": len(ids("proposed") - created),
            "rules": rules[:_MAX_RULES_SHOWN],
            "rules_total": len(rules),
        }

    def _read(self, pull: wm.Json) -> None:
        path = f"{self._pulls}/{int(pull['number'])}"
        subject, updated_at = f"{self._github.api}/{path}".lower(), pull.get("updated_at")
        earlier = self._view.rows("SELECT * FROM pulls WHERE pull = ?", subject)
        if earlier and updated_at and earlier[0]["updated_at"] == updated_at:
            self._skipped += 1
            return
        known = set(json.loads(earlier[0]["comments"]) if earlier else ())
        for comment in self._github.items(f"{path}/comments", per_page=_PAGE_SIZE):
            if comment["id"] not in known and not is_by_a_bot(comment):
                self._learn(comment)
                known.add(comment["id"])
        body = {"updated_at": updated_at, "comments": sorted(known)}
        event = REVIEWS.event("review.read", subject, body, author="wm", key=wm.content_id(body))
        self._project.journal.append(event)
        self.scanned += 1

    def _learn(self, comment: wm.Json) -> None:
        wm.current_operation().check_time()
        is_ours = is_by_an_insider(comment) and not self._repository.is_foreign
        evidence = wm.Evidence(
            "review",
            "inferred" if is_ours else "proposed",
            where=comment.get("html_url") or "",
            key=f"{self._github.api} review comment {comment['id']}",
        )
        correction = as_correction(self._project, comment)
        if correction.after or correction.reason:
            self._lessons += self._book.learn(correction, evidence)
        self._comments += 1
