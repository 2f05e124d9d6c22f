"""Calls the WQuestions tools, and compares answers with recorded ones."""

import json
import os
from pathlib import Path

import wm

CASES = Path(__file__).parent / "cases"


def case(name):
    return json.loads((CASES / name).read_bytes())


def amount(value, unit="eur"):
    return {"id": f"{unit}_{value}", "axis": "N", "value": value, "unit": {"id": unit, "axis": "K"}}


def on(axis, id):
    return {"id": id, "axis": axis}


class Model:
    """The tools of a newly opened project, as methods."""

    def __init__(self, folder):
        self.project = wm.Project.open(folder)
        tools = self.project.plugins.collect(wm.hookspecs.wm_tools)
        self.tools = {x.function.__name__: x.function for x in tools}

    def call(self, tool, /, **arguments):
        return json.loads(json.dumps(self.tools[tool](self.project, **arguments)))

    def __getattr__(self, tool):
        def succeed(**arguments):
            answer = self.call(tool, **arguments)
            assert answer.get("ok", True), answer
            return answer

        return succeed

    def refusal(self, tool, /, **arguments):
        answer = self.call(tool, **arguments)
        assert answer["ok"] is False
        return answer["error"]

    def tell(self, verb="do", valid_from=None, valid_to=None, **roles):
        told = self.assert_situation(
            verb=verb, roles=roles, valid_from=valid_from, valid_to=valid_to
        )
        return told["situation_id"]

    def column(self, role, **question):
        return [row[role] for row in self.ask(ask=[role], **question)["results"]]


def substituted(value, saved):
    if isinstance(value, dict):
        return {key: substituted(item, saved) for key, item in value.items()}
    if isinstance(value, list):
        return [substituted(item, saved) for item in value]
    return saved.get(value, value)


def is_subset(expected, actual):
    if isinstance(expected, dict):
        return all(key in actual and is_subset(x, actual[key]) for key, x in expected.items())
    if isinstance(expected, list):
        return len(expected) == len(actual) and all(map(is_subset, expected, actual))
    return expected == actual


def check_step(step, answer, saved):
    if "save" in step:
        saved[f"${step['save']}"] = answer["situation_id"]
    if step["expect"] == {"error": True}:
        assert answer["ok"] is False, step
    else:
        assert is_subset(substituted(step["expect"], saved), answer), (step, answer)


def write_fifty(folder):
    """Here, so that a process which runs it need not import pytest."""
    model = Model(folder)
    return [model.tell(agente=on("Q", f"server {os.getpid()}")) for _ in range(50)]
