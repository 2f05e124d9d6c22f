"""The tools, through a real MCP client and a real server process."""

import json

import pytest

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}], ids=["current", "legacy"])
async def test_the_tools_answer_with_world_model_mcps_keys(project, options):
    project.write("app.js", "export function start() {}\n")
    async with project.server(**options) as client:

        async def call(tool, keys, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            answer = json.loads(result.content[0].text)
            assert set(keys.split()) <= answer.keys() and "problems" not in answer
            return answer

        early = await client.call_tool("query_fact", {"query": "start"})
        assert early.is_error and "seed_project" in early.content[0].text
        counts = "files_scanned files_seeded entities_created relationships_created skipped_files"
        await call("seed_project", f"{counts} duration_seconds")
        assert (await call("query_fact", "facts confidence alternatives", query="start"))["exists"]
        await call(
            "record_correction",
            "constraint_id learned_pattern",
            session_id="s",
            claude_action={"file_path": "app.js", "content": "console.log('x')"},
            user_correction={"content": "logger.debug('x')"},
        )
        verdict = await call(
            "validate_change",
            "confidence enforcement_history",
            change_type="create",
            file_path="b.js",
            proposed_content="console.log(1)",
        )
        assert (verdict["safe"], verdict["enforcement_decision"]) == (False, "deny")
        assert verdict["violations"][0]["source"] == "world_model"
        assert verdict["suggestions"] == ["Use `logger.debug` instead."]
        assert (await call("get_constraints", "file_path", file_path="b.js"))["constraints"]
        await call("record_event", "event_id status", event_type="file_edit", file_path="b.js")


async def test_bad_input_gets_a_clear_error_and_records_nothing(project, tmp_path):
    project.write("blob.py", b"\0\1")
    (project.root / "link").symlink_to(tmp_path)
    project.run("seed")
    cases = [
        ("query_fact", {"query": "a", "limt": 1}, "no argument limt"),
        ("query_fact", {}, "query"),
        ("query_fact", {"query": "a" * 3000}, "at most 2000"),
        ("record_event", {"event_type": "party"}, "file_edit"),
        ("seed_project", {"project_dir": str(tmp_path)}, "outside the project"),
        ("validate_change", {"file_path": "../a.py", "proposed_content": ""}, "outside"),
        ("validate_change", {"file_path": "link/a.py", "proposed_content": ""}, "outside"),
        ("validate_change", {"file_path": "blob.py", "proposed_content": ""}, "binary"),
        ("validate_change", {"file_path": "a.py", "proposed_content": "#" * 5_000_000}, "4 MiB"),
        ("record_correction", {"claude_action": {"code": "a"}, "user_correction": {}}, "`content`"),
    ]
    async with project.server() as client:
        for tool, arguments, cause in cases:
            result = await client.call_tool(tool, arguments)
            assert result.is_error and cause in result.content[0].text
    assert project.report("status")["events"] == 0


def test_validate_change_reports_only_ruffs_new_findings_with_the_projects_config(project):
    project.write(
        "pyproject.toml", '[tool.ruff]\nfix = true\nexclude = ["gen"]\nlint.select = ["F"]\n'
    )
    project.write("a.py", "import os\n")

    def rules(path, content):
        verdict = project.tool("validate_change", file_path=path, proposed_content=content)
        return [(x["source"], x["rule"], x["line"]) for x in verdict["violations"]]

    assert rules("a.py", "import sys\nimport os\n") == [("linter", "F401", 1)]
    assert rules("gen/b.py", "import sys\n") == []


async def test_a_linter_that_cannot_run_is_named_in_the_result(project):
    project.write("ruff.toml", "nonsense = true\n")
    project.run("seed")
    async with project.server() as client:
        result = await client.call_tool(
            "validate_change", {"file_path": "a.py", "proposed_content": "x = 1"}
        )
    assert "plugin ruff failed" in result.structured_content["problems"][0]
