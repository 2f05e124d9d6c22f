"""What happens in an agent's session and how wm answers, in no client's own terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from wm.journal import Json

if TYPE_CHECKING:
    from wm.project import Project

Step = Literal[
    "session_start",
    "prompt",
    "before_edit",
    "after_edit",
    "before_command",
    "after_command",
    "after_read",
    "rejection",
    "turn_end",
    "session_end",
]


class Edit(NamedTuple):
    """One file that an agent writes."""

    path: Path
    """Absolute."""
    apply: Callable[[str | None], str | None]
    """The text afterwards, from the text before. None stands for no file."""
    original: str | None = None
    """In `after_edit`, the text that was there before."""


class CommandResult(NamedTuple):
    output: str
    exit_code: int | None = None
    """None where the client does not say, or the command has not ended."""
    is_whole: bool = True
    """False if the output was cut, or the command was interrupted or is still running."""


class AgentEvent(NamedTuple):
    step: Step
    session: str
    client: str
    folder: Path
    """Where the agent is working."""
    edits: tuple[Edit, ...] = ()
    text: str = ""
    """The prompt, the shell command, the user's words with a rejection, or why the session starts
    (`startup`, `resume`, `compact`, `clear`) or ends."""
    tool_use: str | None = None
    """Joins the two events around one edit or command."""
    transcript: str | None = None
    can_ask: bool = True
    """Whether the client can put a question to the user."""
    was_held: bool = False
    """In `turn_end`: the agent was sent back once already."""
    result: CommandResult | None = None
    """In `after_command`."""
    read: tuple[Path, ...] = ()
    """In `after_read`: the files, absolute."""
    agent: str | None = None
    """The subagent, which has a context of its own."""
    rejected_command: str = ""
    """In a `rejection` of a command. A rejected edit is in `edits`."""

    @property
    def cause(self) -> Json:
        pointers = {"transcript": self.transcript, "tool_use": self.tool_use}
        return {key: value for key, value in pointers.items() if value}


class Reply(NamedTuple):
    """Nothing here can grant a permission."""

    deny: str = ""
    """Stop the edit or command, or send the agent back at the end of its turn, with this text."""
    ask: str = ""
    """Have the user decide, with this text."""
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the user."""

    @classmethod
    def merge(cls, replies: Iterable[Reply]) -> Reply:
        return cls(*("\n".join(filter(None, texts)) for texts in zip(*replies, strict=True)))


class Launch(NamedTuple):
    """How a client starts this installation of wm. Commands need no shell."""

    hook: tuple[str, ...]
    server: tuple[str, ...]
    environment: Mapping[str, str]
    """For the server. The hook's command carries the same as arguments."""


class Client(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def folder_variable(self) -> str:
        """The environment variable in which the client names its project folder, if any."""

    def install(self, project: Project, launch: Launch) -> list[str]:
        """Register wm, keeping all else and safe to repeat. Returns lines for the user."""

    def decode(self, payload: Json) -> AgentEvent | None:
        """None for an event that wm has no use for."""

    def encode(self, event: AgentEvent | None, reply: Reply) -> str:
        """The hook's standard output. Without an event, only the notice can be delivered."""
