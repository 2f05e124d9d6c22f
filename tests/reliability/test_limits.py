"""Each stated limit is refused by name, within a cap on memory and on CPU time."""

import json
import resource

from hardship import UNEXPECTED, amount, apart, no_hang, tools_of
from local import Local

import wm
from wm.kit import shell_commands

MIB = 1 << 20
DEPTH = amount(3000, 50_000)
SLOW_RULE = '[[rule]]\nkind = "regex"\npattern = "(a|aa)+$"\n'
NESTED = {
    "a.py": "x = " + "[\n" * DEPTH + "]" * DEPTH,
    "a.ts": "x = " + "f(\n" * DEPTH + ")" * DEPTH,
    "a.go": "package a\nvar x = " + "f(\n" * DEPTH + ")" * DEPTH,
    "a.rs": "fn f() {" + "g(\n" * DEPTH + ")" * DEPTH + "}",
    "A.java": "class A { int x = " + "f(\n" * DEPTH + ")" * DEPTH + "; }",
    "a.sol": "contract A { uint x = " + "f(\n" * DEPTH + ")" * DEPTH + "; }",
    "a.cpp": "int x = " + "f(\n" * DEPTH + ")" * DEPTH + ";",
}


def tool(name, *arguments, **more):
    return lambda project: tools_of(wm.Project.open(project.root))[name](*arguments, **more)


def with_file(path, content, work):
    """A number stands for that many bytes, which take no room on the disk."""

    def run(project):
        project.write(path, b"" if isinstance(content, int) else content.encode())
        try:
            if isinstance(content, int):
                with open(project.root / path, "r+b") as file:
                    file.truncate(content)
            return work(project)
        finally:
            (project.root / path).unlink()

    return run


def command(*arguments):
    return lambda project: project.run(*arguments, status=None)


def propose(text):
    return lambda project: project.propose("b.py", text, session=str(len(text)))


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


# What is beyond a limit, and words of the answer.
CASES = {
    "a source file": (with_file("a.py", 8000 * MIB, command("seed")), "larger than 4 MiB"),
    "a file to check": (with_file("a.py", 8000 * MIB, command("check")), "larger than 4 MiB"),
    "a proposed text": (propose("x = 1\n" * MIB), "larger than 4 MiB"),
    "a long line": (with_file("a.js", "f();" * 500_000, command("seed")), "minified"),
    **{
        f"nesting in {path}": (with_file(path, text, command("seed")), "nested too deeply")
        for path, text in NESTED.items()
    },
    "settings": (with_file(".wm/config.toml", 8000 * MIB, command("status")), "larger than 4 MiB"),
    "nested settings": (
        with_file(".wm/config.toml", "a = " + "[" * 50_000, command("status")),
        "ignored",
    ),
    "a rule file": (with_file(".wm/rules.toml", 8000 * MIB, propose("")), "larger than 4 MiB"),
    "nested rules": (
        with_file(".wm/rules.toml", "a = " + "[" * 50_000, propose("1")),
        "rules.toml",
    ),
    "instructions": (with_file("AGENTS.md", "word " * 50_000, propose("12")), "200,000"),
    "a rule": (command("rules", "add", "--kind", "regex", "a" * 9000), "8000"),
    "a slow regex": (
        with_file(".wm/rules.toml", SLOW_RULE, propose("a" * 80 + "!")),
        "0.25 seconds",
    ),
    "a report": (with_file("r.xml", 8000 * MIB, command("tests", "import", "r.xml")), "200 MiB"),
    "a command": (lambda x: shell_commands("cat <<'EOF'\ng(" + "):" * MIB), "too tangled"),
    "a query": (tool("query_fact", "a " * MIB), "2000"),
    "a fact": (tool("remember", "a " * MIB), "4000"),
    "what a fact is about": (tool("remember", "It is", ["a"] * 100_000), "50"),
    "an event": (tool("record_event", "tool_call", description="a" * 17 * MIB), "16 MiB"),
    "a nested event": (tool("record_event", "tool_call", evidence=nested(5000)), "100 levels"),
    "a nested payload": (lambda x: x.hook("", raw=b"[" * 10 * MIB), "not valid JSON"),
}


def answers(root):
    resource.setrlimit(resource.RLIMIT_DATA, (600 * MIB, 600 * MIB))
    project, said = Local(root, git=False), {}
    for name, (work, _) in CASES.items():
        with wm.operation() as operation, no_hang(5):
            try:
                answer = work(project)
            except wm.WmError as refusal:
                answer = str(refusal)
        shown = getattr(answer, "stdout", answer), getattr(answer, "stderr", "")
        said[name] = f"{shown} {operation.problems}"
    return said


def test_what_is_beyond_a_limit_is_refused_by_name(project):
    project.open()
    said = apart(answers, project.root)
    unclear = {
        name: said[name][:300]
        for name, (_, words) in CASES.items()
        if words not in said[name] or UNEXPECTED.search(said[name])
    }
    assert not unclear, json.dumps(unclear, indent=1)
    assert project.report("status")["events"] == 0
