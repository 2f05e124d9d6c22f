"""Rules, and the corrections that teach them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from wm.checking import Severity
from wm.journal import Json, content_id

if TYPE_CHECKING:
    from wm.project import Project

RuleType = Literal["linting", "architecture", "testing", "api_contract", "style"]


class Rule(NamedTuple):
    kind: str
    match: Json
    """For the kind `call`, lists of what is banned: resolved `names`; `endings` of a name, where
    the correction did not show its origin; `members` of a value whose type is unknown. `wanted`
    has the replacement in the same form."""
    name: str
    description: str
    language: str | None = None
    scope: tuple[str, ...] = ()
    """Where it holds, as gitignore patterns; everywhere if empty."""
    type: RuleType = "style"
    severity: Severity = "error"
    instead: str = ""
    """What to write in its place."""
    wrong: str = ""
    right: str = ""
    reason: str = ""
    """In the user's words."""
    is_stated: bool = False
    """Whether those words make it a standing rule, rather than wm's reading of the change."""

    @property
    def id(self) -> str:
        """Equal for rules that forbid the same thing, whoever learned them."""
        return content_id(self.kind, self.language, self.name)[:12]

    @classmethod
    def from_json(cls, body: Json) -> Rule:
        fields: dict[str, Any] = {key: body[key] for key in cls._fields if key in body}
        return cls(**{**fields, "scope": tuple(body.get("scope", ()))})


class Correction(NamedTuple):
    path: str | None
    """Relative to the project, when known."""
    before: str
    """What the agent wrote: a file or a fragment."""
    after: str
    """What the user made of it."""
    reason: str = ""


class Learner(NamedTuple):
    name: str
    learn: Callable[[Project, Correction], Iterable[Rule]]
