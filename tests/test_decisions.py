"""Approvals, rejections and corrections, and the transcripts behind them."""

import json
import re
from pathlib import Path

import pytest

import in_process
import wm

project = in_process.project

RECORDED = Path(__file__).parent / "cases/claude-transcript.jsonl"


@pytest.fixture
def rows(project):
    """A recorded session in which one edit was refused with Esc and one with a comment."""
    project.write("calc.py", "def add(a, b):\n    return a - b\n")
    project.run("setup")
    root = json.dumps(str(project.root))[1:-1]
    return RECORDED.read_text("utf-8").replace("/home/dev/my project", root).splitlines(True)


def log(project, **filters):
    return project.tool("get_decision_log", **filters)["decisions"]


def saved(folder, name, rows):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return str(folder / f"{name}.jsonl")


def test_the_log_is_filtered_newest_first_and_bounded(project):
    project.correct("a.py", "print(1)", "logger.info(1)", "we never print")
    for kind, session in (("approval", "x"), ("rejection", "y")):
        proposal = {"content": "x" * 100_000, "password": "hunter2"}
        project.tool(
            "record_decision", decision_type=kind, session_id=session, agent_proposal=proposal
        )
    assert [x["decision_type"] for x in log(project)] == ["rejection", "approval", "correction"]
    assert [x["reasoning"] for x in log(project, file_path="./a.py")] == ["we never print"]
    assert [x["session_id"] for x in log(project, decision_type="approval")] == ["x"]
    cut = project.tool("get_decision_log", limit=2)
    assert len(json.dumps(cut)) < 5000 and "hunter2" not in json.dumps(cut)
    rest = project.tool("get_decision_log", offset=cut["next_offset"])
    assert rest["decisions"] == log(project)[2:] and "next_offset" not in rest
    assert "we never print" in project.run("decisions", "--type", "correction").stdout


def test_wide_decisions_come_in_pages_that_leave_none_out(project):
    for width in (50, *[6] * 7):
        wide = {f"part {number}": "word " * 200 for number in range(width)}
        project.tool("record_decision", decision_type="approval", agent_proposal=wide)
    first = project.tool("get_decision_log")
    second = project.tool("get_decision_log", offset=first["next_offset"])
    assert max(len(json.dumps(x)) for x in (first, second)) < 31_000
    assert len({x["id"] for x in first["decisions"] + second["decisions"]}) == 8
    for bad in ({"offset": -1}, {"offset": 10**30}, {"limit": 0}):
        with pytest.raises(wm.WmError):
            project.tool("get_decision_log", **bad)


def test_rejections_that_fire_no_hook_are_read_from_the_transcript(project, rows, tmp_path):
    transcript = tmp_path / "t.jsonl"
    interrupted = next(n for n, row in enumerate(rows) if "Request interrupted" in row)
    transcript.write_text("".join(rows[: interrupted + 1]), "utf-8")
    project.hook("UserPromptSubmit", prompt="No, keep the order.", transcript_path=str(transcript))
    transcript.write_text("".join(rows) + '{"half": "user-rejected', "utf-8")
    for _ in range(2):
        project.hook("Stop", transcript_path=str(transcript))

    worded, escaped = log(project, decision_type="rejection", file_path="calc.py")
    assert (worded["reasoning"], worded["agent_proposal"]) == ("Use spaces.", {"content": "b+a"})
    assert escaped["human_correction"] == {"next_prompt": "No, keep the order."}
    [event] = project.report("why", worded["id"])["events"]
    assert "b+a" in rows[event["transcript"]["line"] - 1] and "b+a" in event["transcript"]["text"]

    project.run("forget", worded["id"])
    project.hook("Stop", transcript_path=str(transcript))
    assert log(project, decision_type="rejection") == [escaped]


def test_a_rejection_that_both_report_is_one_decision(project, rows, tmp_path):
    (tmp_path / "t.jsonl").write_text("".join(rows), "utf-8")
    call = [json.loads(row)["call"] for row in rows if "declined-call" in row][-1]
    refused = {"tool_name": "Edit", "tool_input": call["input"], "tool_use_id": call["id"]}
    pointer = {"transcript_path": str(tmp_path / "t.jsonl")}
    project.hook(
        "PostToolBatch", tool_calls=[{**refused, "tool_response": call["message"]}], **pointer
    )
    [decision] = log(project, decision_type="rejection")
    assert (decision["reasoning"], decision["file_path"]) == ("Use spaces.", "calc.py")
    project.hook("Stop", **pointer)
    assert [x["reasoning"] for x in log(project, decision_type="rejection")].count(
        "Use spaces."
    ) == 1


def test_letting_a_denied_edit_through_is_an_approval(guarded):
    for id in ("first", "second"):
        guarded.propose("app/b.py", "print(1)\n", tool_use_id=id)
    guarded.write("app/b.py", "print(1)\n")
    written = {"file_path": str(guarded.root / "app/b.py"), "content": "print(1)\n"}
    guarded.hook(
        "PostToolUse", tool_name="Write", tool_input=written, tool_use_id="second", tool_response={}
    )
    [approval] = log(guarded, decision_type="approval")
    assert (approval["file_path"], approval["tool_use"]) == ("app/b.py", "second")


def test_recall_is_masked_and_bounded(project, tmp_path):
    project.run("setup")
    said = [{"type": "user", "message": {"content": f"line {n}"}} for n in range(1, 501)]
    said[1]["message"]["content"] = "export API_TOKEN=abc123def456 " + "x" * 100_000
    project.hook(
        "SessionStart", "session-1", source="startup", transcript_path=saved(tmp_path, "t", said)
    )

    found = project.tool(
        "recall_transcript_range", session_id="session-1", line_start=2, line_end=3
    )
    assert ([x["_line"] for x in found["lines"]], found["total_lines"]) == ([2, 3], 500)
    assert "abc123def456" not in json.dumps(found) and len(json.dumps(found)) < 3000
    assert project.tool("recall_transcript_range", session_id="session-1")["next_line"] == 201
    assert "line 499" in project.run("recall", "sess", "--lines", "499:").stdout


def test_recall_reads_only_this_projects_sessions(project, home):
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    saved(folder, "ours", [{"cwd": str(project.root / "app")}])
    saved(folder, "theirs", [{"cwd": str(project.root.with_name("my-project é"))}])
    saved(folder.with_name("other"), "nowhere", [{"type": "user"}])
    assert project.tool("recall_transcript_range", session_id="ours")["total_lines"] == 1
    for session in ("theirs", "nowhere", "*", "../other/nowhere", ""):
        with pytest.raises(wm.WmError, match="no transcript"):
            project.tool("recall_transcript_range", session_id=session)
