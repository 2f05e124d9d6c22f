"""A throwaway project, and the ways that a user reaches it."""

from __future__ import annotations

import json
import os
import subprocess
import sysconfig
import venv
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import Path
from textwrap import dedent
from typing import TYPE_CHECKING, Any

import wm

if TYPE_CHECKING:
    from mcp import Client

WM = str(Path(sysconfig.get_path("scripts"), "wm"))

Files = Mapping[str, str | bytes]


class Scratch:
    def __init__(self, root: Path, *, git: bool = True) -> None:
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        if git:
            self.git("init", "-q", "-b", "main")

    def write(self, path: str | Path, content: str | bytes) -> None:
        """Text is dedented; bytes are written as they are."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())

    def write_all(self, files: Files) -> None:
        for path, content in files.items():
            self.write(path, content)

    def git(self, *arguments: str, **variables: str) -> str:
        who = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        done = subprocess.run(
            ["git", *who, *arguments],
            cwd=self.root,
            env={**os.environ, **variables},
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def commit(self, message: str = "work", date: str | datetime | None = None) -> str:
        """Commit everything, and return the commit's id. A date as text is ISO 8601."""
        dates = {}
        if date:
            when = datetime.fromisoformat(date) if isinstance(date, str) else date
            dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), when.isoformat())
        self.git("add", "-A")
        self.git("commit", "-qm", message, "--allow-empty", **dates)
        return self.git("rev-parse", "HEAD").strip()

    def open(self) -> wm.Project:
        """The project in this process, seeded."""
        project = wm.Project.open(self.root)
        project.seed()
        return project

    def tool(self, name: str, /, **arguments: Any) -> Any:
        """Call a tool's function directly. Any problem that a plugin reports fails the test."""
        with wm.operation() as operation:
            project = self.open()
            tools = {x.function.__name__: x for x in project.plugins.collect(wm.hookspecs.wm_tools)}
            result = tools[name].function(project, **arguments)
        assert not operation.problems
        return result

    def query(self, text: str, **arguments: Any) -> Any:
        return self.tool("query_fact", query=text, **arguments)

    def exists(self, name: str) -> bool | None:
        exists: bool | None = self.query(name)["exists"]
        return exists

    def check(self, path: str, content: str | None) -> list[wm.Finding]:
        """The findings for writing `content` to `path`; None deletes the file."""
        with wm.operation() as operation:
            project = self.open()
            change = wm.Change(path, project.read(path), content and dedent(content))
            findings = wm.check(project, [change])
        assert not operation.problems
        return findings

    def missing(self, path: str, content: str | None) -> list[str]:
        """The names that are reported for it."""
        findings = self.check(path, content)
        return [x.details["name"] for x in findings if x.source == "reference" and x.details]

    def correct(self, path: str, before: str, after: str, reasoning: str = "") -> Any:
        return self.tool(
            "record_correction",
            claude_action={"file_path": path, "content": dedent(before)},
            user_correction={"content": dedent(after)},
            reasoning=reasoning,
        )

    def run(
        self,
        *arguments: str | Path,
        status: int | None = 0,
        stdin: str | None = None,
        cwd: str | Path = ".",
        **variables: str,
    ) -> subprocess.CompletedProcess[str]:
        """Run the installed command. A `status` of None accepts any."""
        done = subprocess.run(
            [WM, *arguments],
            cwd=self.root / cwd,
            env={**os.environ, **variables},
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr
        assert status in (None, done.returncode), done.stderr
        return done

    def report(self, *arguments: str | Path, **options: Any) -> Any:
        """What a command prints with --json."""
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def add_python_environment(self, packages: Files | None = None) -> None:
        """A real virtual environment, with these files in its site-packages."""
        folder = self.root / ".venv"
        venv.create(folder, symlinks=os.name != "nt")
        self.write(".gitignore", ".venv/\n")
        site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
        for path, content in (packages or {}).items():
            self.write(site / path, content)

    @asynccontextmanager
    async def server(self, *arguments: str, **options: Any) -> AsyncIterator[Client]:
        """An MCP client, made with `options`, of a real `wm serve` with these arguments."""
        from mcp import Client, StdioServerParameters

        serve = StdioServerParameters(
            command=WM, args=["serve", *arguments], cwd=self.root, env=dict(os.environ)
        )
        async with Client(serve, **options) as client:
            yield client

    def hook_command(self) -> list[str]:
        settings = json.loads((self.root / ".claude/settings.local.json").read_bytes())
        hook = settings["hooks"]["PreToolUse"][-1]["hooks"][0]
        return [hook["command"], *hook["args"]]

    def hook(
        self, event: str, session: str = "one", *, raw: bytes | None = None, **payload: Any
    ) -> Any:
        """Run the hook that `wm setup` registered, as Claude Code does. Returns its answer."""
        payload = {
            "hook_event_name": event,
            "session_id": session,
            "cwd": str(self.root),
            **payload,
        }
        done = subprocess.run(
            self.hook_command(),
            cwd=self.root,
            env={**os.environ, "CLAUDE_PROJECT_DIR": str(self.root)},
            input=json.dumps(payload).encode() if raw is None else raw,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr
        assert b"Traceback" not in done.stderr
        return json.loads(done.stdout or "{}")

    def propose(
        self, path: str, content: str, session: str = "one", **payload: Any
    ) -> dict[str, Any]:
        """What the hook says to a Write, as a flat dictionary."""
        given = {"file_path": str(self.root / path), "content": content}
        answer = self.hook("PreToolUse", session, tool_name="Write", tool_input=given, **payload)
        return {**answer.pop("hookSpecificOutput", {}), **answer}
