import json
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import wm
from wm.kit import RuleBook

CASES = Path(__file__).parent / "cases"


def cases(name):
    return [json.loads(line) for line in (CASES / name).read_text("utf-8").splitlines()]


def reader(project):
    opened = project.open()
    [learner] = [x for x in opened.plugins.collect(wm.hookspecs.wm_learners) if x.name == "words"]
    return lambda words, path=None, before="": list(
        learner.learn(opened, wm.Correction(path, before, "", words))
    )


def file_reader(project):
    opened = project.open()
    [kind] = [
        x for x in opened.plugins.collect(wm.hookspecs.wm_rule_files) if x.name == "AGENTS.md"
    ]
    return lambda text: list(kind.read(opened, dedent(text)))


def is_denied(opened, item):
    changes = [wm.Change(item["path"], None, item["content"])] if "path" in item else []
    findings = wm.check(opened, changes, command=item.get("command"))
    return any(x.denies and x.source == "world_model" for x in findings)


@pytest.mark.parametrize(("name", "least"), [("prompts.jsonl", 1), ("prompts-tuned.jsonl", 0.95)])
def test_a_stated_rule_denies_its_violations_and_nothing_else(project, name, least):
    opened = project.open()
    book = opened.service(RuleBook)
    denied = []
    for case in (x for x in cases(name) if x["violations"]):
        book.learn(wm.Correction(None, "", "", case["prompt"]), wm.Evidence("prompt", "stated"))
        denied += [is_denied(opened, item) for item in case["violations"]]
        assert not any(is_denied(opened, item) for item in case["clean"]), case["prompt"]
        for rule in book.rules_in_force():
            book.retire(rule.id)
    assert sum(denied) / len(denied) >= least


@pytest.mark.parametrize("name", ["prompts.jsonl", "prompts-tuned.jsonl"])
def test_other_prompts_teach_nothing_or_only_advice(project, name):
    read = reader(project)
    for case in (x for x in cases(name) if not x["violations"]):
        kinds = {rule.kind for rule in read(case["prompt"])}
        assert kinds <= ({"advice"} if case.get("advice") else set()), case["prompt"]


def test_a_prompt_teaches_through_the_hook_and_only_its_sentence_is_kept(project):
    project.run("setup")
    answer = project.hook("UserPromptSubmit", prompt="Ship the zebra fix. We use pnpm, never npm.")
    assert "`pnpm`, not `npm`" in answer["systemMessage"]
    answer = project.hook("PreToolUse", tool_name="Bash", tool_input={"command": "cd a && npm ci"})
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "zebra" not in project.run("rules", "list", "--json").stdout


def test_a_condition_makes_advice_and_a_preference_a_warning(project):
    read = reader(project)
    [advice] = read("Never run git push unless I ask.")
    assert advice.match == {"text": "Never run git push unless I ask."}
    [preference] = read("Try to avoid lodash in this repo")
    assert (preference.kind, preference.severity) == ("import", "warning")
    [remark] = read("use sorted() instead of heapq.nsmallest()")
    assert (remark.severity, remark.is_stated) == ("warning", False)


def test_the_words_with_a_rejection_can_point_at_what_was_rejected(project):
    read = reader(project)
    [command] = read("never run that again", before="cd db && dropdb shop")
    assert command.match == {"words": ["dropdb", "shop"]}
    assert [x.kind for x in read("never run that again", before="make && make deploy")] == [
        "advice"
    ]
    [path] = read("never edit this file", "app/[id].ts", "a();")
    assert path.match == {"paths": [r"/app/\[id\].ts"]}
    project.write("a.py", "import json\n")
    [module] = read("we don't use that library", "a.py", "import json\nimport arrow\n")
    assert (module.match, module.language) == ({"modules": ["arrow"]}, "python")
    [call] = read("we never use debug", "a.py", "debug(1)\n")
    assert call.kind == "call"
    assert read("don't touch that file", "a.py", "a = 1") == []


def test_the_project_tells_what_a_word_is(project):
    assert [x.kind for x in reader(project)("never use helpers in views")] == ["advice"]
    project.write_all({"package.json": '{"dependencies": {\n"helpers": "^1.0"}}', "views/a.js": ""})
    [rule] = reader(project)("never use helpers in views")
    assert (rule.match, rule.scope) == ({"modules": ["helpers"]}, ("views/",))


def test_a_path_outside_the_project_is_not_protected(project):
    read = reader(project)
    assert [x.kind for x in read("never edit ../other/ or ~/.zshrc")] == ["advice"]


def test_rules_are_found_around_a_huge_paste(project):
    read = reader(project)
    for paste in ("Never use npm. It is slow.\n" * 1000, "a:\n" * 500_000):
        assert [x.match for x in read(f"Never use yarn.\n\n{paste}done")] == [{"words": ["yarn"]}]


def test_markdown_structure_completes_its_lines(project):
    found = file_reader(project)("""\
        # Shop

        - **Never** run `git push --force`; it is
          not recoverable.

        ## Don't
        - Edit `gen/`
        - Use `moment`

        ## Forbidden commands
        - `terraform apply`

        ## Conventions
        | Instead of | Use | Why |
        |---|---|---|
        | `os.system` | `subprocess.run` | quoting |

        > **Important:** do not use `eval()`.
        """)
    assert [(line, rule.kind, rule.severity) for line, rule in found] == [
        (3, "command", "error"),
        (7, "path", "error"),
        (8, "import", "error"),
        (11, "command", "error"),
        (16, "member", "error"),
        (18, "call", "error"),
    ]
    assert found[4][1].instead == "subprocess.run"


def test_a_heading_limits_the_rules_under_it(project):
    read = file_reader(project)
    [(_, in_tests)] = read("## Testing\nNever call `time.sleep()`.")
    assert "tests/" in in_tests.scope
    [(_, on_a_topic)] = read("## Server components\nNever call `useState()`.")
    assert on_a_topic.severity == "warning"
    [(_, in_a_procedure)] = read("## When reviewing\nDo not run `git checkout`.")
    assert in_a_procedure.kind == "advice"


@pytest.mark.parametrize(
    "text",
    [
        "```\nNever run `npm install`.\n```",
        "Output:\n\n    Never run `npm install`.",
        "<!-- wm:begin -->\n\n- Never run `npm install`.\n\n<!-- wm:end -->",
        "<!-- Never run `npm install`. -->",
        "> Never run `npm install`.",
        "- ~~Never run `npm install`.~~",
        "## Examples\n- Never run `npm install`.",
        "## Do's and don'ts\n- Run `npm install`",
        "- Never run `npm install`\n  - except in CI",
        "Repository methods flush but never commit.",
        "Services never call `session.commit()`.",
        "Money is a `Decimal`, never `float`.",
        "`main()` runs in process (no subprocess).",
        "No Docker or live services required.",
        "Do not use `eval()` or `pickle` on user input.",
    ],
)
def test_what_a_file_quotes_describes_or_limits_blocks_nothing(project, text):
    assert {rule.kind for _, rule in file_reader(project)(text)} <= {"advice"}


def test_a_nested_file_holds_for_its_folder_however_it_is_saved(project):
    project.write("web/CLAUDE.md", "# Web\r\n\r\n- No `console.log`\r\n".encode("utf-16"))
    assert [x.denies for x in project.check("web/a.js", "console.log(1);\n")] == [True]
    assert project.check("cli/a.js", "console.log(1);\n") == []


def test_no_break_spaces_are_spaces(project):
    text = "Use pnpm, never npm.".replace(" ", "\u00a0")
    [spoken], [(_, written)] = reader(project)(text), file_reader(project)(f"-\u00a0{text}")
    assert spoken.match == written.match == {"words": ["npm"]}


def test_an_oversized_file_is_refused(project):
    with pytest.raises(wm.WmError, match="longer than"):
        file_reader(project)("word " * 50_000)


PIECES = sorted({word for x in cases("prompts-tuned.jsonl") for word in x["prompt"].split(" ")})


def test_any_text_is_read_without_a_failure(project):
    read, read_file = reader(project), file_reader(project)

    @settings(max_examples=300, deadline=None, database=None, suppress_health_check=[*HealthCheck])
    @given(st.lists(st.sampled_from(PIECES) | st.text("`\"'()|#*.\n é", max_size=4), max_size=8))
    def check(pieces):
        text = " ".join(["never", *pieces])
        assert all(rule.match and rule.reason in text for rule in read(text) if "\n" not in text)
        assert all(rule.match and line >= 1 for line, rule in read_file(text))

    check()


def test_a_rule_reads_well_however_its_scope_and_pattern_were_reached(project):
    [(_, rule)] = file_reader(project)("## Testing\nAsync tests: never add `# noqa`")
    assert rule.description == "Do not write `# noqa`."
    assert len(rule.scope) == len(set(rule.scope)) > 0


def test_a_go_module_is_known_by_its_last_name(project):
    project.write("go.mod", "module shop\n\nrequire github.com/spf13/viper v1.0.0\n")
    [rule] = reader(project)("never use viper")
    assert "github.com/spf13/viper" in rule.match["modules"]
