"""Remembers a resolver's answers, and ends questions that lead back to themselves."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from wm.code.values import UNKNOWN, Missing

T = TypeVar("T")
_UNASKED: Any = object()
_MAX_DEPTH = 48
_NO_DEPTH = 1 << 30


class Memo:
    def __init__(self) -> None:
        self.answers: dict[Hashable, Any] = {}
        """A language whose answers depend on who asks can exchange this for each asker."""
        self.open_questions = 0
        self._assumed: dict[Hashable, int] = {}
        """Answers that hold only while a question at some depth is still open."""
        self._rests_on = _NO_DEPTH

    def once(self, key: Hashable, compute: Callable[[], T], circular: Any = UNKNOWN) -> T:
        """Compute once per snapshot. A question that leads back to itself gets `circular`.

        A `Missing` for `circular` suits a search through wildcards. What is concluded from that
        assumption is kept only until the question that made it is answered.
        """
        known = self.answers
        result: T = known.get(key, _UNASKED)
        if result is not _UNASKED:
            if self._assumed and key in self._assumed:
                self._rests_on = min(self._rests_on, self._assumed[key])
            return result
        if self.open_questions > _MAX_DEPTH and isinstance(circular, tuple):
            return cast(T, UNKNOWN if isinstance(circular, Missing) else circular)
        known[key], depth, outer = circular, self.open_questions, self._rests_on
        if isinstance(circular, Missing):
            self._assumed[key] = depth
        self.open_questions, self._rests_on = depth + 1, _NO_DEPTH
        try:
            result = known[key] = compute()
        except BaseException:
            del known[key]
            raise
        finally:
            rests_on = self._rests_on
            self.open_questions = depth
            self._rests_on = min(outer, rests_on) if rests_on < depth else outer
            if self._assumed:
                self._settle(key, depth, rests_on)
        return result

    def _settle(self, key: Hashable, depth: int, rests_on: int) -> None:
        if rests_on < depth:
            self._assumed[key] = rests_on
        elif self._assumed.pop(key, None) is not None and rests_on == depth:
            for provisional in [x for x, since in self._assumed.items() if since >= depth]:
                del self._assumed[provisional]
                self.answers.pop(provisional, None)
