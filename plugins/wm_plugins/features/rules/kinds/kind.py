"""What every kind of rule provides."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import wm
from wm.kit import Excerpt

if TYPE_CHECKING:
    from pathspec import PathSpec

ALWAYS = ""
"""The trigger of a rule that no single word gives away."""
WORD = re.compile(r"[\w$]+")


class Hit(NamedTuple):
    written: str
    line: int


class Kind:
    keys: ClassVar[Mapping[str, type]]
    """Those that `Rule.match` may have."""
    needs: ClassVar[tuple[tuple[str, ...], ...]]
    """Of each group, one key must be there."""
    reads_code: ClassVar[bool] = True
    usual_type: ClassVar[wm.RuleType] = "style"

    def subject(self, match: wm.Json) -> str:
        """What is forbidden, as a person would write it. Equal for equal rules."""
        raise NotImplementedError

    def name(self, match: wm.Json) -> str:
        return "no-" + "-".join(self.subject(match).split())

    def sentence(self, rule: wm.Rule) -> str:
        banned = self.subject(rule.match)
        return f"Use `{rule.instead}`, not `{banned}`" if rule.instead else f"Do not use `{banned}`"

    def triggers(self, match: wm.Json) -> set[str]:
        """A change can break the rule only if its path, its command or the lines that it affects
        hold one of these words."""
        raise NotImplementedError

    def could_be_in(self, match: wm.Json, text: str) -> bool:
        """A quick look, for kinds that no word triggers."""
        return True

    def find(self, rule: wm.Rule, excerpt: Excerpt) -> Iterable[Hit]:
        return ()

    def samples(self, match: wm.Json) -> Iterable[str]:
        """Texts that may break the rule, to choose its wrong example from."""
        return [self.subject(match)]

    def fault(self, project: wm.Project, rule: wm.Rule) -> str | None:
        """Why the rule could never match."""
        return None


def last_word(name: str) -> str:
    return str((WORD.findall(name) or [ALWAYS])[-1])


def covers(patterns: Sequence[str], path: str) -> bool:
    """The last gitignore pattern that matches decides."""
    return _spec(tuple(patterns)).match_file(path)


@lru_cache(4096)
def _spec(patterns: tuple[str, ...]) -> PathSpec[Any]:
    from pathspec import PathSpec

    return PathSpec.from_lines("gitignore", patterns)


def literal_pattern(path: str) -> str:
    """The gitignore pattern for exactly this file or folder."""
    return "/" + re.sub(r"[\[\]*?\\]", r"\\\g<0>", path)
