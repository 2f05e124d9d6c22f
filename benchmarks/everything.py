"""Times each hook event, tool and command, to find the worst gap.

    python benchmarks/everything.py CORPUS [--events N] [--runs N]

Gives the first time and the median of the later ones. Commands that serve, ask a remote or
replace the installation are left out.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from driving import WM, Copy
from speed import called_names
from working import age, session

READING_COMMANDS = (
    *("--version", "status", "doctor", "seed", "plugins list", "linters list", "check --staged"),
    *("rules list", "fixes list", "facts", "decisions", "health", "log", "context", "model"),
    *("export-claude-md", "projects", "search-global port", "predict-tests"),
)
COMMANDS_ON_A_FILE = ("check", "impact", "risk", "co-edits", "context", "log")
TOOLS_ON_A_FILE = (
    *("get_context_for_action", "get_constraints", "get_related_bugs", "predict_regression"),
    *("get_co_edit_suggestions", "simulate_change"),
)
PLAIN_TOOLS = (
    *("list_axes", "list_roles", "ask", "show_model", "get_injection_context", "seed_project"),
    *("export_claude_md", "get_decision_log", "find_contradictions", "get_health_report"),
)


def hooks(copy, label, runs):
    command, edits = copy.hook_command(), copy.edits()
    for number in range(runs):
        for what, payload in session(copy, f"{label} {number}", edits):
            seconds, done = copy.run(*command, stdin=payload)
            assert b"checks are off" not in done.stdout and not done.stderr, done
            yield f"hook, {label}: {what}", seconds


def tools(copy, server, runs):
    file = copy.middling_file()
    path, text = str(file.relative_to(copy.root)), file.read_text("utf-8")
    for number, name in enumerate(called_names(copy, runs)):
        sides = [{"file_path": path, "content": f"{x}{number}(a)"} for x in ("old", "old_safe")]
        calls = [
            *((tool, {}) for tool in PLAIN_TOOLS),
            *((tool, {"file_path": path}) for tool in TOOLS_ON_A_FILE),
            ("query_fact", {"query": name}),
            ("validate_change", {"file_path": path, "proposed_content": text + "\n" * number}),
            ("predict_test_failures", {"file_paths": [path]}),
            ("remember", {"text": f"Service {number} listens on port {8000 + number}."}),
            ("search_global", {"query": name}),
            ("record_event", {"event_type": "tool_call"}),
            ("record_decision", {"decision_type": "approval", "reasoning": name}),
            ("record_test_outcome", {"test_results": [{"name": name, "passed": True}]}),
            ("record_correction", {"claude_action": sides[0], "user_correction": sides[1]}),
            ("add_entity", {"entity_id": f"e{number}", "axis": "Q"}),
            ("assert_situation", {"verb": "visit", "roles": {"agente": f"e{number}"}}),
        ]
        offered = {tool["name"] for tool in server.tools}
        for tool, arguments in (call for call in calls if call[0] in offered):
            yield f"tool: {tool}", server.call(tool, **arguments)[0]


def commands(copy, runs):
    path = str(copy.middling_file().relative_to(copy.root))
    for name in called_names(copy, runs):
        lines = [
            *((line, line.split()) for line in READING_COMMANDS),
            *((f"{word} FILE", [word, path]) for word in COMMANDS_ON_A_FILE),
            *((f"{word} NAME", [word, name]) for word in ("query", "remember")),
        ]
        for label, words in lines:
            yield f"wm {label}", copy.run(WM, *words, ok=(0, 1))[0]


def report(timings):
    times = defaultdict(list)
    for label, seconds in timings:
        times[label].append(1000 * seconds)
    for label, (first, *later) in times.items():
        print(f"{label:50} {first:8.0f} ms {median(later):8.0f} ms", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--events", type=int, default=0, help="the size of the journal")
    parser.add_argument("--runs", type=int, default=4)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = Copy(args.corpus, scratch)
        print(f"wm setup: {copy.run(WM, 'setup', '--client', 'claude')[0]:.1f} s")
        if args.events:
            age(copy, args.events)
            print(f"folding {args.events} events: {copy.run(WM, 'seed')[0]:.1f} s")
        with copy.serving() as server:
            report(hooks(copy, "server running", args.runs))
            report(tools(copy, server, args.runs))
        report(hooks(copy, "no server", args.runs))
        report(commands(copy, args.runs))


if __name__ == "__main__":
    main()
