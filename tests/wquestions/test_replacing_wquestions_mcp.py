"""Its calls, its logs and its settings keep working."""

import json
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from modelling import CASES, Model, case, check_step, is_subset, on, substituted, write_fifty

from wm.testing import Scratch


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("WQUESTIONS_LOG", str(tmp_path / "my log é.jsonl"))
    return tmp_path / "my log é.jsonl"


def line(op, **args):
    return json.dumps({"v": 1, "op": op, "args": args}) + "\n"


def told(id, **roles):
    return line("assert_situation", verb="do", roles=roles, extra=None, _sit_id=id)


@pytest.mark.anyio
async def test_the_scenario_replays_over_mcp_with_no_project_and_across_a_restart(tmp_path, home):
    nowhere = Scratch(tmp_path / "nowhere", git=False)
    steps, saved = case("scenario.json"), {}
    for half in (steps[:19], steps[19:]):
        async with nowhere.server("--only", "wquestions") as client:
            tools = (await client.list_tools()).tools
            for step in half:
                result = await client.call_tool(step["tool"], substituted(step["arguments"], saved))
                answer = json.loads(result.content[0].text)
                assert not result.is_error and result.structured_content == {"result": answer}
                check_step(step, answer, saved)
    listed = [x.model_dump(by_alias=True, exclude_none=True) for x in tools]
    assert len(listed) == 10 and len(json.dumps(listed, separators=(",", ":"))) < 5000
    assert answer["persistence"]["path"] == str(home / ".wquestions/universe.jsonl")
    assert not list(nowhere.root.iterdir())


@pytest.mark.parametrize("kept", ["project", "log", "off"])
def test_the_scenario_replays_wherever_the_universe_is_kept(project, home, monkeypatch, kept):
    opened, saved = project.open(), {}
    if kept != "project":
        monkeypatch.setenv("WQUESTIONS_LOG", "~/log" if kept == "log" else "OFF")
    model = Model(project.root)
    for step in case("scenario.json"):
        check_step(step, model.call(step["tool"], **substituted(step["arguments"], saved)), saved)
    assert bool(list(opened.journal.read(["wquestions"]))) == (kept == "project")
    assert (home / "log").exists() == (kept == "log") and not (home / ".wquestions").exists()


@pytest.mark.parametrize("saved_as", ["as written", "BOM and CRLF, unended"])
def test_the_sample_log_opens_whole_and_keeps_its_lines(tmp_path, log, saved_as):
    content, expected = (CASES / "universe.jsonl").read_bytes(), case("expected.json")
    if saved_as != "as written":
        content = b"\xef\xbb\xbf" + content.strip().replace(b"\n", b"\r\n")
    log.write_bytes(content)
    model = Model(tmp_path)
    shown = model.show_model()
    assert is_subset({x: expected[x] for x in ("entity_count", "fact_count", "facts")}, shown)
    assert shown["persistence"] == {"path": str(log), "replayed_events": 20, "skipped_lines": 0}
    entities = model.ask()["entities"]
    assert {id: entities[id]["label"] for id in expected["labels"]} == expected["labels"]
    assert is_subset(expected["magnitudes"], entities)
    assert not entities.keys() & expected["absent_entities"]
    for step in expected["calls"]:
        check_step(step, model.call(step["tool"], **step["arguments"]), {})
    assert log.read_bytes() == content
    assert model.tell("borrow", agente="ines", tema="atlas") == expected["next_borrow_situation_id"]
    assert log.read_bytes().startswith(content)
    model.reset(restore=1)
    assert model.column("agente") == ["ana", "ana", "beto", "scratch"]


def test_torn_lines_lose_only_themselves(tmp_path, log):
    whole = [told(f"action_do_00000{n}", agente=on("Q", f"p{n}")) for n in range(1, 5)]
    content = whole[0] + whole[1][:70] + whole[2] + whole[3][:50]
    log.write_text(content)
    model = Model(tmp_path)
    model.tell(agente=on("Q", "new"))
    assert log.read_text().startswith(f"{content}\n")
    for _ in ("from its caches", "from the log alone"):
        assert Model(tmp_path).column("agente") == ["p1", "p3", "new"]
        assert [x["line"] for x in model.show_model()["persistence"]["skipped"]] == [2, 3]
        shutil.rmtree(f"{log}.wm")
        (log.parent / f"{log.name}.wm").mkdir()


def test_situations_that_two_servers_gave_one_id_stay_apart(tmp_path, log):
    log.write_text(
        told("action_do_000001", agente=on("Q", "ana"))
        + told("action_do_000001", agente=on("Q", "beto"))
        + line("correct", situation_id="action_do_000001", role="agente", value=on("Q", "carla"))
        + told("action_do_000002", agente="ana")
    )
    assert Model(tmp_path).column("agente", history=True) == [["ana"], ["beto", "carla"], ["ana"]]


def test_what_only_the_original_accepted_still_opens(tmp_path, log):
    log.write_text(
        line("define_verb", verb="do", situation_type="deed", obligatory=None, optional=None)
        + line("define_verb", verb="do", situation_type="act", obligatory=["tema"], optional=None)
        + told("deed_000001", agente="never_logged", price=on("K", "cheap"), **{"a.b": "cheap"})
        + told("deed_000002", monto={**on("N", "n"), "value": "many", "unit": "cheap"})
    )
    model = Model(tmp_path)
    (row,) = model.ask(type="deed", ask=["agente", "price", "a.b"])["results"]
    assert list(row.values()) == ["deed_000001", "never_logged", "cheap", "cheap"]
    assert model.column("monto") == ["n"]
    assert "does not have a number" in model.refusal("ask", sum="monto")


def test_a_running_server_follows_lines_that_are_added_or_edited(tmp_path, log):
    model = Model(tmp_path)
    model.tell(agente=on("Q", "ana"))
    with log.open("a") as file:
        file.write(told("action_do_000001", agente=on("Q", "beto")))
    model.tell(agente="ana")
    assert model.column("agente") == ["ana", "beto", "ana"]
    log.write_text(log.read_text().replace("beto", "berto"))
    assert model.column("agente") == ["ana", "berto", "ana"]
    assert model.column("agente", known_at="2020-01-01") == []
    model.correct(situation_id="action_do_000002", role="agente", value="berto")
    log.write_text("".join(x for x in log.read_text().splitlines(True) if '"counter": 2' not in x))
    assert model.show_model()["fact_count"] == 4


def test_questions_and_refusals_leave_a_new_log_empty(tmp_path, log):
    model = Model(tmp_path)
    assert model.ask()["count"] == 0 and model.refusal("add_entity", entity_id="a", axis="M")
    assert log.read_bytes() == b""


def test_a_log_in_a_read_only_folder_keeps_its_caches_elsewhere(tmp_path, log, monkeypatch):
    shutil.copy(CASES / "universe.jsonl", log)
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anywhere
    assert Model(tmp_path).show_model()["fact_count"] == 17
    assert list(tmp_path.glob(f"{log.name}*")) == [log]


def test_a_log_that_cannot_be_used_is_named_and_left_alone(tmp_path, log, monkeypatch):
    content = line("reset").encode("utf-16")
    log.write_bytes(content)
    assert "UTF-16" in Model(tmp_path).refusal("reset")
    assert log.read_bytes() == content
    monkeypatch.setenv("WQUESTIONS_LOG", str(tmp_path))
    assert "not a file" in Model(tmp_path).refusal("show_model")


def test_eight_processes_write_400_situations_and_all_are_there(tmp_path, log):
    with ProcessPoolExecutor(8, get_context("spawn")) as pool:
        ids = [id for written in pool.map(write_fifty, [tmp_path] * 8) for id in written]
    found = Model(tmp_path).ask(ask=["agente"], limit=1000)["results"]
    assert len(found) == 400 and [row["_subject"] for row in found] == sorted(ids)
