import wm
from wm.kit import RuleBook

RULES = """\
[[rule]]
kind = "call"
names = ["os.system"]

[[rule]]
kind = "call
names = ["eval"]

[[rule]]
kind = "import"
modules = ["pickle"]
severity = "fatal"

[[rule]]
kind = "import"
modules = ["pytz"]
scope = "app/"
"""


def check(project, path, content):
    with wm.operation() as operation:
        findings = wm.check(project.open(), [wm.Change(path, None, content)])
    return [x.line for x in findings if x.source == "world_model"], operation.problems


def test_a_mistake_is_reported_with_its_line_and_the_other_rules_work(project):
    project.write(".wm/rules.toml", RULES.replace("\n", "\r\n").encode("utf-16"))
    lines, problems = check(project, "app/a.py", "import os, pickle\nimport pytz\nos.system('')")
    assert lines == [2, 3]
    assert [x.split(": ")[0] for x in problems] == [".wm/rules.toml:6", ".wm/rules.toml:12"]


def test_shared_rules_hold_in_a_clone_and_the_file_keeps_its_comments(project, tmp_path):
    project.write(".wm/rules.toml", "# ours\n")
    project.correct("a.py", "import os\nos.system(c)", "import subprocess\nsubprocess.run(c)")
    project.run("rules", "add", "--kind", "command", "yarn add", "--instead", "pnpm add")
    project.run("rules", "add", "--kind", "syntax", "except:")
    guess = wm.Rule("import", {"modules": ["pytz"]})
    project.open().service(RuleBook).teach([guess], wm.Evidence("edit", "inferred"))
    assert "confirm" in project.run("rules", "share", "no-import-pytz", status=1).stderr
    project.run("rules", "share")
    assert "Nothing new" in project.run("rules", "share").stdout
    text = (project.root / ".wm/rules.toml").read_text()
    assert text.startswith("# ours\n") and "pytz" not in text

    clone = type(project)(tmp_path / "clone")
    clone.write(".wm/rules.toml", text)
    code = "from os import system\ntry: system('')\nexcept: pass"
    assert check(clone, "a.py", code) == ([2, 3], [])
    assert {x["id"] for x in clone.report("rules", "list")} < {
        x["id"] for x in project.report("rules", "list")
    }


def test_a_files_rule_ends_with_its_line_or_a_retirement(project):
    project.write("web/AGENTS.md", "- Never use `var`.\n- Never call `eval()`.\n")
    code = "var a\neval(a)"
    assert [check(project, x, code)[0] for x in ("web/a.js", "a.js")] == [[1, 2], []]
    project.write("web/AGENTS.md", "- Never use `var`.\n")
    assert check(project, "web/a.js", code)[0] == [1]
    assert "web/AGENTS.md:1" in project.run("rules", "retire", "no-var").stdout
    assert check(project, "web/a.js", code)[0] == []
