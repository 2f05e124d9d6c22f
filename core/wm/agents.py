"""What happens in an agent's session and how wm answers, in no client's own terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, runtime_checkable

from wm.journal import Json

if TYPE_CHECKING:
    from wm.diagnosis import Diagnosis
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
    can_tell: bool = True
    """Whether context reaches the model at this step. If not, wm gives it at the next that can."""
    gives_original: bool = True
    """Whether the client supplies `Edit.original`. If not, wm does, with secrets masked."""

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
        """None for an event that wm has no use for.

        A command may carry the `edits` and `read` that it holds; plugins get those as events of
        their own.
        """

    def encode(self, event: AgentEvent | None, reply: Reply) -> str:
        """The hook's standard output. Without an event, only the notice can be delivered."""


@runtime_checkable
class ManagedClient(Client, Protocol):
    """A client that wm can also detect, examine and leave. Setup always installs any other."""

    @property
    def title(self) -> str: ...

    @property
    def is_default(self) -> bool:
        """Whether setup registers it when no client is detected."""

    @property
    def settings_files(self) -> tuple[str, ...]:
        """The project's files that can hold wm's registration."""

    def is_present(self, project: Project) -> bool:
        """Whether this user seems to have the client."""

    def is_registered(self, project: Project) -> bool:
        """Whether its settings name wm's hook. Runs on the edit path."""

    def was_set_up(self, project: Project) -> bool:
        """Whether wm was set up for it, however little of that is left."""

    def claims(self, hook: str, payload: Json) -> bool:
        """Whether this client sent a payload that came through the hook of another name."""

    def preview(self, project: Project, launch: Launch) -> list[str]:
        """What `install` would change."""

    def uninstall(self, project: Project) -> list[str]:
        """Remove what `install` added, and nothing else."""

    def self_test(self, project: Project, launch: Launch) -> Diagnosis:
        """One quick trial of the registered hook."""

    def diagnose(self, project: Project, launch: Launch) -> Iterable[Diagnosis]:
        """Check the registration. Run only this installation's commands, and record nothing."""

    def last_changed(self, project: Project) -> float:
        """When its hooks were last set up or edited, in seconds since the epoch."""

    def last_used(self, project: Project) -> float | None:
        """When the client last wrote a transcript for the project, in seconds since the epoch."""
