import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import wm
from wm_plugins.clients.claude import ClaudeCode

PACKAGES = Path(__file__).parent.parent / "packages"
OUTER_ENVIRONMENT = dict(os.environ)  # installers need the real caches and certificates


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("folder", ["claude-plugin", "."], ids=["plugin", "marketplace"])
def test_claude_code_accepts_the_plugin(node_tool, home, folder):
    variables = {"HOME": str(home), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    claude = node_tool("@anthropic-ai/claude-code-*/claude")
    run(claude, "plugin", "validate", "--strict", PACKAGES / folder, env=variables)


def test_the_plugin_has_the_version_and_the_hooks_of_setup():
    plugin = PACKAGES / "claude-plugin"
    hooks = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]
    assert {event: group.get("matcher") for event, (group,) in hooks.items()} == ClaudeCode.events
    assert (
        json.loads((plugin / ".claude-plugin/plugin.json").read_text())["version"] == wm.__version__
    )


@pytest.mark.anyio
async def test_the_bundle_is_valid_and_its_server_starts(project, node_tool, tmp_path):
    from mcp import Client, StdioServerParameters
    from uv import find_uv_bin

    mcpb, bundle, folder = node_tool(".bin/mcpb"), tmp_path / "wm.mcpb", tmp_path / "un packed"
    run(sys.executable, PACKAGES / "build_mcpb.py", bundle, env=OUTER_ENVIRONMENT)
    run(mcpb, "unpack", bundle, folder)
    run(mcpb, "validate", folder / "manifest.json")
    run(find_uv_bin(), "sync", "--python", sys.executable, cwd=folder, env=OUTER_ENVIRONMENT)
    assert 'source = { path = "wm_memory-' in (folder / "uv.lock").read_text()

    project.write("a.py", "def hello(): ...\n")
    given = json.loads((folder / "manifest.json").read_text())["server"]["mcp_config"]["args"]
    places = {"${__dirname}": str(folder), "${user_config.project}": str(project.root)}
    arguments = [places.get(each, each) for each in given]
    server = StdioServerParameters(command=find_uv_bin(), args=arguments, env={"UV_NO_SYNC": "1"})
    async with Client(server) as client:
        await client.call_tool("seed_project", {})
        answer = await client.call_tool("query_fact", {"query": "hello"})
    assert answer.structured_content["exists"]
