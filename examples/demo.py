"""Runs wm's whole loop on a scratch project, through the real command, MCP server and hook."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters

FILES = {
    "shop/__init__.py": "",
    "shop/users.py": """\
class User:
    @classmethod
    def get_by_email(cls, email: str) -> "User": ...

    def save(self) -> None: ...
""",
}
WM = [sys.executable, "-m", "wm"]


def show(title, text):
    print(f"\n== {title}\n{text.strip()}")


def wm(root, *arguments):
    return subprocess.run([*WM, *arguments], cwd=root, text=True, capture_output=True).stdout


def propose(root, path, content):
    """Run the registered hook as Claude Code does before a Write. Returns its decision."""
    settings = json.loads((root / ".claude/settings.local.json").read_text("utf-8"))
    hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": "demo",
        "cwd": str(root),
        "tool_name": "Write",
        "tool_input": {"file_path": str(root / path), "content": content},
    }
    command = [hook["command"], *hook["args"]]
    done = subprocess.run(
        command, cwd=root, input=json.dumps(event), text=True, capture_output=True
    )
    answer = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
    said = answer.get("permissionDecisionReason") or answer.get("additionalContext")
    print(f"\nThe agent writes {path}:\n    {content.strip().splitlines()[-1].strip()}")
    print(said or "(wm says nothing, and the edit goes ahead)")
    return answer.get("permissionDecision")


async def main(root):
    for path, content in FILES.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(content)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], cwd=root, check=True)
    show("1. wm setup seeds the project", wm(root, "setup"))

    server = StdioServerParameters(command=WM[0], args=[*WM[1:], "serve"], cwd=root)
    async with Client(server) as client:

        async def call(tool, **arguments):
            return (await client.call_tool(tool, arguments)).structured_content

        fact = await call("query_fact", query="Does User.find_by_email exist?")
        show("2. An invented method is refused", "query_fact: Does User.find_by_email exist?")
        print(f"exists: {json.dumps(fact['exists'])}, alternatives: {fact['alternatives']}")
        invented = propose(root, "shop/backup.py", "import shutil\n\nshutil.copy_tree('a', 'b')\n")

        lesson = await call(
            "record_correction",
            claude_action={"file_path": "shop/sync.py", "content": "print('synced')"},
            user_correction={"content": "logger.info('synced')"},
            reasoning="we log, we never print",
        )
        show("3. The user corrects the agent once", "print('synced') -> logger.info('synced')")
        print(lesson["message"])

    show("4. The repeat is denied, in a later process", "The MCP server has stopped by now.")
    repeat = propose(root, "shop/purge.py", "def purge():\n    print('purged')\n")
    comment = propose(root, "shop/purge.py", "def purge():\n    pass  # print('purged')\n")
    show("5. wm status", wm(root, "status"))
    return (fact["exists"], invented, repeat, comment) == (False, "deny", "deny", None)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("XDG_CONFIG_HOME", "WORLD_MODEL_DB_PATH", "CLAUDE_PROJECT_DIR"):
            os.environ.pop(name, None)
        os.environ["HOME"] = scratch
        if not asyncio.run(main(Path(scratch, "my shop").resolve())):
            sys.exit("The demo did not go as described.")
