"""A throwaway project, and the ways that a user reaches it."""

import json
import os
import subprocess
import sys
import venv
from contextlib import asynccontextmanager
from pathlib import Path
from textwrap import dedent

import wm

WM = str(Path(sys.executable).with_name("wm"))


class Scratch:
    def __init__(self, root, *, git=True):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        if git:
            self.git("init", "-q", "-b", "main")

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())

    def write_all(self, files):
        for path, content in files.items():
            self.write(path, content)

    def git(self, *arguments):
        who = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        done = subprocess.run(["git", *who, *arguments], cwd=self.root, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "work", "--allow-empty")

    def open(self):
        """The project in this process, seeded."""
        project = wm.Project.open(self.root)
        project.seed()
        return project

    def tool(self, name, **arguments):
        """Call a tool's function directly. Any problem that a plugin reports fails the test."""
        with wm.operation() as operation:
            project = self.open()
            tools = {x.function.__name__: x for x in project.plugins.collect(wm.hookspecs.wm_tools)}
            result = tools[name].function(project, **arguments)
        assert not operation.problems
        return result

    def query(self, text, **arguments):
        return self.tool("query_fact", query=text, **arguments)

    def exists(self, name):
        return self.query(name)["exists"]

    def check(self, path, content):
        """The findings for writing `content` to `path`; None deletes the file."""
        with wm.operation() as operation:
            project = self.open()
            change = wm.Change(path, project.read(path), content and dedent(content))
            findings = wm.check(project, [change])
        assert not operation.problems
        return findings

    def missing(self, path, content):
        """The names that are reported for it."""
        return [x.details["name"] for x in self.check(path, content) if x.source == "reference"]

    def correct(self, path, before, after, reasoning=""):
        return self.tool(
            "record_correction",
            claude_action={"file_path": path, "content": dedent(before)},
            user_correction={"content": dedent(after)},
            reasoning=reasoning,
        )

    def run(self, *arguments, status=0, stdin=None, **variables):
        """Run the installed command."""
        done = subprocess.run(
            [WM, *arguments],
            cwd=self.root,
            env={**os.environ, **variables},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    def report(self, *arguments, **variables):
        return json.loads(self.run(*arguments, "--json", **variables).stdout)

    def add_python_environment(self, packages=None):
        """A real virtual environment, with these files in its site-packages."""
        venv.create(self.root / ".venv", symlinks=True)
        self.write(".gitignore", ".venv/\n")
        site = next(self.root.glob(".venv/lib/*/site-packages")).relative_to(self.root)
        self.write_all({site / path: content for path, content in (packages or {}).items()})

    @asynccontextmanager
    async def server(self, **options):
        """An MCP client of a real `wm serve`."""
        from mcp import Client, StdioServerParameters

        serve = StdioServerParameters(
            command=WM, args=["serve"], cwd=self.root, env=dict(os.environ)
        )
        async with Client(serve, **options) as client:
            yield client

    def hook_command(self):
        settings = json.loads((self.root / ".claude/settings.local.json").read_text())
        hook = settings["hooks"]["PreToolUse"][-1]["hooks"][0]
        return [hook["command"], *hook["args"]]

    def hook(self, event, session="one", *, raw=None, **payload):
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

    def propose(self, path, content, session="one", **payload):
        """What the hook says to a Write, as a flat dictionary."""
        given = {"file_path": str(self.root / path), "content": content}
        answer = self.hook("PreToolUse", session, tool_name="Write", tool_input=given, **payload)
        return {**answer.pop("hookSpecificOutput", {}), **answer}
