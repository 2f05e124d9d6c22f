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
    """`call`, `member`, `import`, `argument`, `syntax`, `path`, `command`, `regex`, `pattern` or
    `advice`."""
    match: Json
    """What breaks the rule. docs/rules.md has each kind's keys."""
    name: str = ""
    """Like the description and the examples, it is made from `match` if a learner gives none."""
    description: str = ""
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
    """The user's words. For a prompt they are all there is, and the two texts are empty."""


class Evidence(NamedTuple):
    """Where a lesson comes from, which sets its force."""

    source: str
    """Such as `correction`, `prompt`, `rejection`, `edit`, `review`, `model` or `import`."""
    standing: Literal["stated", "inferred", "proposed"]
    """`stated`: a person meant it as a lesson, so it is enforced at once. `inferred`: it warns
    until it recurs or is confirmed. `proposed`: it does nothing until it is confirmed."""
    where: str = ""
    """A link, or a path and line."""
    session: str | None = None
    cause: Json | None = None
    key: str | None = None
    """Evidence with the same key counts once, so that reading a source again adds nothing."""


class Learner(NamedTuple):
    name: str
    learn: Callable[[Project, Correction], Iterable[Rule]]


class RuleFile(NamedTuple):
    """A kind of file whose rules hold for as long as it states them, for its folder and below."""

    name: str
    """Such as `AGENTS.md` or `.claude/CLAUDE.md`. It is looked for in every folder."""
    read: Callable[[Project, str], Iterable[tuple[int, Rule]]]
    """The rules in a text, each with its line. Paths in them are relative to that folder."""
