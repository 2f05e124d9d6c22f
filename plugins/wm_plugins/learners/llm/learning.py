"""Works through the backlog, one request at a time, within the day's allowance."""

from __future__ import annotations

import json
from collections.abc import Sequence

import wm
from wm.kit import FactBook, Lesson, RuleBook
from wm.kit.times import days_since
from wm_plugins.learners.llm import extraction, inference
from wm_plugins.learners.llm.access import access, daily_requests, has_consent
from wm_plugins.learners.llm.backlog import CORRECTION, Backlog
from wm_plugins.learners.llm.model import Question, ask
from wm_plugins.learners.llm.personal import masked

_MAX_CHARACTERS = 6000
_REQUESTS_PER_UPKEEP = 3
# An agent is likely to be still at work on a file that changed later than this.
_QUIET_MINUTES = 5
_DAYS_AFTER_A_FAILURE = 1 / 24


def learn(project: wm.Project, *, earlier: bool = False) -> wm.Json:
    study = _Study(project, earlier=earlier, quiet_minutes=0)
    try:
        while study.step():
            pass
    except wm.WmError as error:
        wm.current_operation().report(str(error))
    return study.summary()


def learn_in_background(project: wm.Project) -> None:
    if not has_consent(project):
        return
    study = _Study(project, earlier=False, quiet_minutes=_QUIET_MINUTES)
    failure = study.backlog.last_failure()
    if failure and days_since(failure.time) < _DAYS_AFTER_A_FAILURE:
        raise wm.WmError(failure.error)
    for _ in range(_REQUESTS_PER_UPKEEP):
        if not study.step():
            return


class _Study:
    def __init__(self, project: wm.Project, *, earlier: bool, quiet_minutes: float) -> None:
        self._project, self._access = project, access(project)
        self._earlier, self._quiet_minutes = earlier, quiet_minutes
        self._rule_book, self._fact_book = project.service(RuleBook), project.service(FactBook)
        self._lessons: list[Lesson] = []
        self._facts: set[str] = set()
        self._requests = 0
        self.backlog = Backlog(project)
        if not self.backlog.is_started():  # consent was written into the settings by hand
            self.backlog.record("llm.enabled")

    def step(self) -> bool:
        """Deal with one correction or one file's edits. False if there is nothing to take on."""
        events: Sequence[wm.Event] = ()
        question = None

        def claim() -> list[wm.Event]:
            nonlocal events, question
            events = self._next()
            question = self._question(events) if events else None
            if question:
                return [self.backlog.event("llm.asked", events, model=question.model)]
            return [self.backlog.event("llm.answered", events)] if events else []

        if not self._project.config.is_current():  # consent may have been withdrawn
            return False
        self.backlog.view.decide(claim)  # so that two servers never pay for the same answer
        if question:
            self._ask(question, events)
        return bool(events)

    def summary(self) -> wm.Json:
        kept = {x.rule.id for x in self._lessons if x.outcome != "rejected"}
        waiting, limit = self.backlog.count(earlier=self._earlier), daily_requests(self._project)
        messages = [lesson.message for lesson in self._lessons if lesson.message]
        if waiting and not self._has_room_for_edits():
            messages.append(
                f"The rest waits for the allowance: plugins.llm.daily_requests = {limit}."
            )
        counts = {"requests": self._requests, "rules": len(kept), "facts": len(self._facts)}
        return {**counts, "waiting": waiting, "messages": messages}

    def _next(self) -> list[wm.Event]:
        has_room = self.backlog.requests_today() < daily_requests(self._project)
        if (
            has_room
            and self._rule_book
            and (one := self.backlog.next_correction(earlier=self._earlier))
        ):
            return one
        if self._fact_book and self._has_room_for_edits():
            return self.backlog.next_edits(earlier=self._earlier, quiet_minutes=self._quiet_minutes)
        return []

    def _has_room_for_edits(self) -> bool:
        """Edits are many, so a fifth of the allowance is kept for corrections."""
        limit = daily_requests(self._project)
        return self.backlog.requests_today() < limit - limit // 5

    def _question(self, events: Sequence[wm.Event]) -> Question | None:
        """None where there is nothing that may be sent."""
        path = events[0].body.get("path") or ""
        is_shown = self._may_show(path)
        if events[0].type == CORRECTION:
            assert self._rule_book
            fields = inference.material(self._rule_book, events[0], with_code=is_shown)
            task = (self._access.reasoning_model, inference.INSTRUCTIONS, inference.SCHEMA)
        else:
            is_shown = is_shown and (self._project.root / path).is_file()
            fields = {"diffs": "\n".join(x.body["diff"] for x in events)} if is_shown else {}
            task = (self._access.extraction_model, extraction.INSTRUCTIONS, extraction.SCHEMA)
        if not any(fields.values()):
            return None
        # Masked before it is cut, since half of an address no longer looks like one.
        fields = {"path": path, **fields}
        shown = {key: masked(self._project, x)[:_MAX_CHARACTERS] for key, x in fields.items()}
        return Question(*task, json.dumps(shown, ensure_ascii=False))

    def _may_show(self, path: str) -> bool:
        """Other files than source, and ignored ones, hold secrets in shapes that no mask knows."""
        project = self._project
        if not path:
            return True
        is_ignored = project.location.git_dir and wm.git_ignores(project.root, path)
        return bool(project.languages.of(path)) and not is_ignored

    def _ask(self, question: Question, events: Sequence[wm.Event]) -> None:
        try:
            content, input_tokens, output_tokens = ask(self._access.key, question)
        except wm.WmError as error:
            self.backlog.record("llm.failed", events, error=str(error))
            raise
        self._requests += 1
        self.backlog.record(
            "llm.answered", events, input_tokens=input_tokens, output_tokens=output_tokens
        )
        if not content:
            wm.current_operation().report("the model gave no usable answer to one request")
        elif events[0].type == CORRECTION:
            assert self._rule_book
            self._lessons += inference.teach(self._project, self._rule_book, events[0], content)
        else:
            assert self._fact_book
            self._facts |= extraction.remember(self._project, self._fact_book, events, content)
