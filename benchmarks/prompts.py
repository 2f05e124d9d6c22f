"""How many violations the hooks deny after one prompt, and whether they stop anything clean.

    python benchmarks/prompts.py [CASES.jsonl ...] [--show]

Each case gets a new project with wm set up. The prompt, and then each write and command, goes to
the registered hook as Claude Code sends it. Nothing is run. Where a case has no violations the
prompt must teach nothing, or only advice if the case says `advice`.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from pathlib import Path

import wm
from common import share
from wm.kit import RuleBook
from wm.testing import Scratch

CASES = Path(__file__).parent.parent / "tests/cases"


def decision(project, item, session):
    if "command" in item:
        answer = project.hook("PreToolUse", session, tool_name="Bash", tool_input=item)
        return answer.get("hookSpecificOutput", {}).get("permissionDecision")
    return project.propose(item["path"], item["content"], session).get("permissionDecision")


def faults_in(case, project, counts):
    # Only rules are measured: the samples are fragments, which may name things that do not exist.
    project.write(".wm/config.toml", "[plugins.references]\nenabled = false\n")
    project.run("setup")
    project.hook("UserPromptSubmit", prompt=case["prompt"])
    for number, item in enumerate(case["violations"]):
        counts["violations"] += 1
        if decision(project, item, f"violation {number}") != "deny":
            yield "missed", item
    for number, item in enumerate(case["clean"]):
        counts["clean"] += 1
        if decision(project, item, f"clean {number}"):
            yield "stopped", item
    if not case["violations"]:
        counts["without a check"] += 1
        rules = wm.Project.open(project.root).service(RuleBook).rules_in_force()
        if taught := [x for x in rules if not (case.get("advice") and x.kind == "advice")]:
            yield "taught", [(x.severity, x.description) for x in taught]


def measure(file, scratch, show):
    counts = Counter()
    for number, line in enumerate(file.read_text("utf-8").splitlines()):
        case = json.loads(line)
        for fault, detail in faults_in(case, Scratch(scratch / f"{file.stem}-{number}"), counts):
            counts[fault] += 1
            if show:
                print(f"  {fault}: {case['prompt']!r}: {detail}", flush=True)
    denied = counts["violations"] - counts["missed"]
    print(
        f"{file.name}: violations denied {share(denied, counts['violations'])}, "
        f"clean actions stopped {share(counts['stopped'], counts['clean'])}, "
        f"prompts that wrongly taught {share(counts['taught'], counts['without a check'])}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true", help="list each miss and false alarm")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = os.environ["USERPROFILE"] = scratch
        for name in [name for name in os.environ if name.startswith(("XDG_", "WORLD_MODEL_"))]:
            del os.environ[name]
        for file in arguments.cases or sorted(CASES.glob("prompts*.jsonl")):
            measure(file, Path(scratch), arguments.show)


if __name__ == "__main__":
    main()
