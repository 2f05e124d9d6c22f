"""A `wm.ManagedClient` that is declared by its settings files. The hook imports this module."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

from wm.agents import AgentEvent, Launch, Reply
from wm.diagnosis import Diagnosis
from wm.errors import WmError
from wm.journal import Json
from wm.kit.clients.payloads import encoded
from wm.vcs import git_paths

if TYPE_CHECKING:
    from wm.kit.clients.examining import Examination
    from wm.kit.clients.registering import Registration
    from wm.project import Project

Dialect = Literal["json", "comments", "comments and trailing commas"]
HOOK_MARKS = ("import wm_hook", "git config wm.hook.")


class DeclaredClient:
    name: str
    title: str
    folder_variable = ""
    is_default = False
    next_step: str
    """What the user must do after `wm setup`."""

    programs: tuple[str, ...] = ()
    """These, on PATH, show that the user has the client; so do the next two."""
    home_signs: tuple[str, ...] = ()
    project_signs: tuple[str, ...] = ()

    dialect: Dialect = "json"
    hooks_files: tuple[str, ...]
    """Hooks are added to the first, and found in any."""
    are_hooks_private = False
    """Whether that first file is never meant for git."""
    hooks_preamble: ClassVar[Json] = {}
    events: ClassVar[Mapping[str, str | None]]
    """Each with its matcher."""
    former_matchers: ClassVar[Mapping[str, str]] = {}
    """What earlier versions wrote, and so no choice of the user's."""
    edit_event = "PreToolUse"
    has_groups = True
    """Whether hooks are nested under their matcher."""
    takes_args = False
    """Whether a hook can run without a shell."""
    hook_fields: ClassVar[Json] = {"type": "command", "timeout": 30}
    servers_file: str
    servers_key = "mcpServers"
    server_folder = ""
    """The client's placeholder for the project, if it starts servers elsewhere."""

    def decode(self, payload: Json) -> AgentEvent | None:
        raise NotImplementedError

    def encode(self, event: AgentEvent | None, reply: Reply) -> str:
        return encoded(event, reply)

    def sample(self, path: str) -> Json:
        """The part of a payload that proposes an empty new file."""
        raise NotImplementedError

    def obstacles(self, project: Project) -> Iterable[Diagnosis]:
        """The client's own reasons not to run what is registered."""
        return ()

    def hooks_checkout(self, project: Project) -> Project:
        """The checkout whose hooks the client runs in this one."""
        return project

    def transcripts(self, project: Project) -> Iterable[Path]:
        return ()

    def claims(self, hook: str, payload: Json) -> bool:
        return False

    @property
    def settings_files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.hooks_files, self.servers_file)))

    def is_present(self, project: Project) -> bool:
        if any(map(shutil.which, self.programs)):
            return True
        if any(any(Path.home().glob(sign)) for sign in self.home_signs):
            return True
        signs = [sign for sign in self.project_signs if (project.root / sign).exists()]
        if signs and project.location.git_dir:  # what is committed may be a teammate's
            return any(not git_paths(project.root, "ls-files", "--", sign) for sign in signs)
        return bool(signs)

    def is_registered(self, project: Project) -> bool:
        for name in self.hooks_files:
            with suppress(WmError):
                text = project.read(name) or ""
                if any(mark in text for mark in (*HOOK_MARKS, f" hook {self.name}")):
                    return True
        return False

    def was_set_up(self, project: Project) -> bool:
        return self.is_registered(project) or self._registration(project).has_traces()

    def last_used(self, project: Project) -> float | None:
        return max((file.stat().st_mtime for file in self.transcripts(project)), default=None)

    def last_changed(self, project: Project) -> float:
        files = [project.root / name for name in self.hooks_files] + [self.receipt(project)]
        return max((file.stat().st_mtime for file in files if file.exists()), default=0)

    def receipt(self, project: Project) -> Path:
        """Where `install` notes what it found and did."""
        return project.location.data / "clients" / f"{self.name}.json"

    def install(self, project: Project, launch: Launch) -> list[str]:
        return self._registration(project).install(launch)

    def preview(self, project: Project, launch: Launch) -> list[str]:
        return self._registration(project).preview(launch)

    def uninstall(self, project: Project) -> list[str]:
        return self._registration(project).uninstall()

    def self_test(self, project: Project, launch: Launch) -> Diagnosis:
        return self._examination(project, launch).hook_trial()

    def diagnose(self, project: Project, launch: Launch) -> Iterable[Diagnosis]:
        return self._examination(project, launch).diagnoses()

    def _registration(self, project: Project) -> Registration:
        from wm.kit.clients.registering import Registration

        return Registration(self, project)

    def _examination(self, project: Project, launch: Launch) -> Examination:
        from wm.kit.clients.examining import Examination

        return Examination(self, project, launch)
