"""The tools and commands of world-model-mcp answer as its users expect."""

import json
import subprocess
from pathlib import Path

import pytest
from mcp import Client
from predecessor import CASES, FOLDER, SOURCES, contents, imported, restore

import wm
from in_process import InProcess
from stand_in import serving
from wm.kit.clients import probing
from wm.server import Server
from wm.testing import WM

SCHEMAS = json.loads((CASES / "tools.json").read_bytes())
CART = "src/cart.py"
FACT = "id fact_text valid_at invalid_at status entity_ids evidence_type evidence_path derived_from confidence session_id created_at"
FACTORS = "past_bugs recent_test_failures constraint_violations co_edit_blast_radius"
CO_EDIT = "file_path co_edit_count last_co_edited"
EDIT = {"file_path": CART, "old_string": "sum", "new_string": "fsum"}

# For each tool: a call with every argument, the keys of its answer, and those of the parts in it.
CALLS = {
    "query_fact": (
        {"query": "total", "entity_type": "function", "context": {"file": CART}},
        "exists facts confidence alternatives",
        {"facts": FACT},
    ),
    "record_event": (
        {
            "event_type": "file_edit",
            "session_id": "s",
            "entities": [CART],
            "description": "Edit",
            "reasoning": "Exact sums",
            "evidence": {"tool_name": "Edit", "tool_input": EDIT, "tool_output": {}},
            "success": True,
        },
        "event_id status",
        {},
    ),
    "validate_change": (
        {
            "change_type": "edit",
            "file_path": "src/web/checkout.ts",
            "proposed_content": "console.log(1)",
        },
        "safe violations suggestions confidence enforcement_history enforcement_decision",
        {"violations": "rule type severity description source violation_count enforcement_summary"},
    ),
    "get_constraints": (
        {"file_path": "src/web/checkout.ts", "constraint_types": ["linting", "style"]},
        "file_path constraints",
        {"constraints": "rule_name type description severity violation_count examples"},
    ),
    "record_correction": (
        {
            "session_id": "s",
            "claude_action": {"tool": "Edit", "file_path": CART, "content": "print(x)"},
            "user_correction": {"content": "logger.debug(x)"},
            "reasoning": "We log",
        },
        "constraint_id learned_pattern",
        {"learned_pattern": "rule type description"},
    ),
    "get_related_bugs": (
        {"file_path": CART, "change_description": "empty carts"},
        "file_path bugs risk_score warnings",
        {"bugs": "bug_id description fixed_at critical_regions"},
    ),
    "seed_project": (
        {"project_dir": ".", "force": True},
        "files_scanned files_seeded entities_created relationships_created skipped_files duration_seconds",
        {},
    ),
    "ingest_pr_reviews": (
        {"repo": "acme/shop", "count": 60},
        "prs_scanned prs_skipped comments_analyzed constraints_created constraints_updated duration_seconds",
        {},
    ),
    "record_decision": (
        {
            "session_id": "s",
            "decision_type": "rejection",
            "tool_name": "Edit",
            "agent_proposal": {"summary": "Cache it"},
            "human_correction": {},
            "file_path": CART,
            "reasoning": "Too early",
        },
        "decision_id decision_type",
        {},
    ),
    "get_decision_log": (
        {"session_id": "monday", "file_path": CART, "decision_type": "rejection", "limit": 5},
        "decisions count",
        {
            "decisions": "id session_id timestamp tool_name agent_proposal human_correction file_path reasoning decision_type"
        },
    ),
    "record_test_outcome": (
        {
            "session_id": "s",
            "test_results": [
                {"name": "test_total", "passed": False, "file": "tests/test_cart.py", "error": "no"}
            ],
        },
        "outcomes_recorded failures_linked",
        {},
    ),
    "get_co_edit_suggestions": (
        {"file_path": CART, "limit": 3},
        "file_path suggestions message",
        {"suggestions": CO_EDIT},
    ),
    "search_global": (
        {"query": "Cart", "limit": 5},
        "query results count",
        {"results": "project entity_type name file_path signature"},
    ),
    "predict_regression": (
        {"file_path": CART, "change_description": "Round totals"},
        "file_path change_description risk_score risk_level factors",
        {"factors": FACTORS},
    ),
    "simulate_change": (
        {"file_path": "src/tax.py", "change_description": "Change rate"},
        "file_path change_description blast_radius historical_outcomes confidence",
        {
            "blast_radius": "file_path kind weight",
            "historical_outcomes": "file test_name passed timestamp",
        },
    ),
    "predict_test_failures": (
        {"file_paths": [CART]},
        "file_paths likely_failing_tests",
        {"likely_failing_tests": "test_name test_file failure_rate sample_size last_failure"},
    ),
    "promote_constraint": (
        {"constraint_id": "no-var", "target_projects": ["other"]},
        "constraint_id results promoted_count skipped_count error_count",
        {"results": "project status"},
    ),
    "get_health_report": (
        {},
        "orphaned_entities stale_facts conflicting_facts constraint_decay_candidates db_sizes generated_at summary",
        {
            "summary": "orphan_count stale_fact_count contradiction_count decay_candidate_count total_db_bytes"
        },
    ),
    "get_context_for_action": (
        {"file_path": CART, "action_type": "refactor"},
        "file_path action_type constraints recent_decisions recent_bugs co_edit_files related_facts risk_score risk_level factors",
        {
            "constraints": "rule type description severity violation_count",
            "recent_decisions": "type timestamp reasoning",
            "recent_bugs": "description fixed_at critical_regions",
            "co_edit_files": CO_EDIT,
            "related_facts": "text evidence_path confidence",
            "factors": FACTORS,
        },
    ),
    "find_contradictions": (
        {"query": "port", "limit": 5},
        "query contradictions count",
        {
            "contradictions": "fact_a_id fact_b_id fact_a_text fact_b_text similarity_score both_valid reason"
        },
    ),
    "recall_transcript_range": (
        {"session_id": "monday", "line_start": 2, "line_end": 3},
        "session_id path total_lines lines",
        {"lines": "_line message"},
    ),
    "export_claude_md": ({"max_constraints": 10}, "", {}),
}


@pytest.fixture
def switched(project, home):
    project = InProcess(project.root, git=False)
    project.write_all(SOURCES)
    project.commit()
    restore(project.root / FOLDER)
    imported(project)
    rows = (
        {"type": "user", "cwd": str(project.root), "message": {"content": f"line {n}"}}
        for n in range(1, 5)
    )
    project.write(home / ".claude/projects/shop/monday.jsonl", "\n".join(map(json.dumps, rows)))
    return project


async def call(client, name, arguments):
    result = await client.call_tool(name, arguments)
    (block,) = result.content
    assert not result.is_error, (name, block.text)
    return block.text if name == "export_claude_md" else json.loads(block.text)


def missing_keys(name, answer):
    _, keys, parts = CALLS[name]
    yield from (f"{name}.{key}" for key in keys.split() if key not in answer)
    for part, inner in parts.items():
        first = answer[part] if isinstance(answer[part], dict) else next(iter(answer[part]), {})
        yield from (f"{name}.{part}.{key}" for key in inner.split() if key not in first)


@pytest.mark.anyio
async def test_every_tool_takes_its_arguments_and_gives_its_keys(switched, tmp_path, monkeypatch):
    other = InProcess(tmp_path / "other")
    for each in (switched, other):
        each.open()
        each.run("register")
    for port in (8080, 9090):
        switched.tool("remember", text=f"The API listens on port {port}")
    monkeypatch.setenv("GITHUB_TOKEN", "the-token")

    with serving(lambda request: (200, [], {})) as github:
        monkeypatch.setenv("GITHUB_API_URL", github.url)
        async with switched.server(mode="legacy") as client:
            offered = {x.name: x.input_schema for x in (await client.list_tools()).tools}
            answers = {name: await call(client, name, CALLS[name][0]) for name in CALLS}

    assert len(CALLS) == 22
    for name, (arguments, _, _) in CALLS.items():
        was, now = SCHEMAS[name], offered[name]
        assert set(arguments) == set(was["properties"]) <= set(now["properties"])
        assert set(now.get("required", ())) <= set(was.get("required", ()))
        for argument, schema in was["properties"].items():
            is_closed = '"enum"' in (described := json.dumps(now["properties"][argument]))
            choices = schema.get("items", schema).get("enum", ()) if is_closed else ()
            assert all(json.dumps(choice) in described for choice in choices), (name, argument)
    assert [key for name, answer in answers.items() for key in missing_keys(name, answer)] == []
    assert answers["validate_change"]["enforcement_history"] == {"no-console": 4}
    assert answers["promote_constraint"]["promoted_count"] == 1
    assert "Use logger instead of console.log" in answers["export_claude_md"]


@pytest.mark.anyio
async def test_the_calls_in_its_readme_work_although_they_break_its_schemas(switched):
    opened = wm.Project.open(switched.root)
    async with Client(Server(lambda: opened)) as client:
        asked = await call(client, "query_fact", {"query": "Does the function total exist?"})
        event = await call(
            client,
            "record_event",
            {"event_type": "file_edit", "file_path": CART, "reasoning": "Why"},
        )
        verdict = await call(
            client, "validate_change", {"file_path": "src/a.ts", "proposed_content": "var a"}
        )
        rules = await call(client, "get_constraints", {"file_path": "src/**/*.ts"})
        texts = {
            "claude_action": {"content": "alert(x)"},
            "user_correction": {"content": "toast(x)"},
        }
        lesson = await call(client, "record_correction", {**texts, "reasoning": "Never use alert"})
    assert asked["exists"]
    assert event["status"] == "recorded"
    assert (verdict["safe"], verdict["enforcement_decision"]) == (False, "deny")
    assert {x["rule_name"] for x in rules["constraints"]} == {"no-console", "no-var"}
    assert lesson["constraint_id"]


# Each command line, with something that it must print.
COMMANDS = {
    "setup --no-prompt": "self-test passed",
    "seed --force": "5 files",
    "query total": CART,
    f"decisions --session monday --file {CART} --type rejection --limit 1": "stay in SQLite",
    "register": "my project",
    "projects": "my project",
    "search-global Cart --limit 3": CART,
    "health --json": "stale_fact_count",
    "decay --days 9000 --yes": "fact",
    "recall monday --lines 2:3": "line 3",
    "recall monday --line-start 4 --line-end 4 --json": "line 4",
    "export-claude-md --output - --max-constraints 9": "console.log",
    "migrate --dry-run": "No other registered project",
    "status": "rules",
    "doctor --json --fix": "fix_hint",
}


def test_every_command_takes_its_flags(switched, tmp_path, monkeypatch):
    monkeypatch.setattr(probing, "try_server", lambda *arguments: 1)  # test_doctor.py starts it
    variables = {"WORLD_MODEL_DB_PATH": FOLDER, "WORLD_MODEL_MAX_FACTS_PER_QUERY": "3"}
    before = contents(switched.root / FOLDER)
    for line, expected in COMMANDS.items():
        is_global = line.startswith(("projects", "search-global", "recall"))
        place = () if is_global else ("--project-dir", switched.root)
        folder = switched.root if line.startswith("recall") else tmp_path
        assert expected in switched.run(*line.split(), *place, cwd=folder, **variables).stdout, line
    assert len({line.split()[0] for line in COMMANDS}) == 14
    assert contents(switched.root / FOLDER) == before


def test_the_old_programs_name_is_the_same_command(switched):
    program = Path(WM).with_name("world-model")
    printed = subprocess.check_output([program, "status", "--json"], cwd=switched.root)
    assert json.loads(printed) == switched.report("status")
