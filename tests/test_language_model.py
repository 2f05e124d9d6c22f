import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import in_process
import wm
from stand_in import serving
from wm.kit import FactBook, RuleBook
from wm_plugins.learners.llm import consent, learning
from wm_plugins.learners.llm.personal import masked

project = in_process.project

NO_MATCH = {
    **{key: [] for key in ("names", "members", "modules", "words")},
    **dict.fromkeys(("required", "banned", "value", "token", "pattern", "text"), ""),
}
RULE = {
    "kind": "regex",
    "match": {**NO_MATCH, "pattern": r"SELECT \*"},
    "scope": [],
    "instead": "",
    "wrong": "q = 'SELECT * FROM jobs'",
    "right": "q = 'SELECT id FROM jobs'",
}
FACTS = {
    "entities": [
        {"name": "charge", "purpose": "bills a card"},
        {"name": "refund", "purpose": "invented"},
    ],
    "facts": [{"text": "Amounts are in cents.", "about": ["charge"]}],
}


def message(content, stop_reason="end_turn"):
    text = content if isinstance(content, str) else json.dumps(content)
    body = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "any",
        "content": [{"type": "text", "text": text}],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": 10, "output_tokens": 5},
    }
    return 200, body, {}


def failure(status, kind):
    return (
        status,
        {"type": "error", "error": {"type": kind, "message": kind}},
        {"retry-after-ms": 1},
    )


@pytest.fixture
def api(project, monkeypatch):
    def answer(request):
        shape = json.loads(request.text)["output_config"]["format"]["schema"]
        return message({"rules": [RULE]} if "rules" in shape["properties"] else FACTS)

    with serving(answer) as service:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", service.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "the-key")
        yield service


@pytest.fixture
def enabled(project, api):
    consent.enable(project.open())
    return project


def correct(project, table="jobs", reason="", path="db.py"):
    project.correct(path, f"q = 'SELECT * FROM {table}'", f"q = 'SELECT id FROM {table}'", reason)


def edit(project, path, text):
    project.write(path, text)
    opened = project.open()
    edits = (wm.Edit(project.root / path, lambda _: text, ""),)
    event = wm.AgentEvent("after_edit", "one", "claude", project.root, edits)
    opened.plugins.collect(wm.hookspecs.wm_agent_event, project=opened, event=event)


def learn(project, **options):
    with wm.operation() as operation:
        return {
            **learning.learn(wm.Project.open(project.root), **options),
            "problems": operation.problems,
        }


def keep_up(project):
    opened = project.open()
    with wm.operation() as operation:
        opened.plugins.notify(wm.hookspecs.wm_upkeep, project=opened)
    return operation.problems


def broken(project):
    findings = project.check("other.py", "q = 'SELECT * FROM users'\n")
    return [x.severity for x in findings if x.source == "world_model"]


def test_neither_a_key_nor_the_projects_settings_are_consent(project, api):
    project.write(".wm/config.toml", "[plugins.llm]\nconsent = true\nenabled = true\n")
    project.run("seed")
    correction = wm.Correction("db.py", "q = 1", "q = 2")
    project.open().service(RuleBook).learn(correction, wm.Evidence("correction", "stated"))
    keep_up(project)
    assert "wm llm enable" in project.run("llm", "learn", "--earlier", status=1).stderr
    assert api.requests == []


def test_a_correction_becomes_a_warning_in_the_background_and_is_sent_once(enabled, api):
    correct(enabled)
    edit(enabled, "pay.py", "def charge(cents): ...\n")
    assert api.requests == []
    assert keep_up(enabled) == keep_up(enabled) == []
    [request] = api.requests  # the edit waits until its file has been left alone
    assert "the-key" in str(request.headers)
    assert broken(enabled) == ["warning"]


def test_only_what_happens_while_it_is_on_is_sent_unless_asked(project, api):
    project.run("seed")
    project.run("llm", "enable")
    project.run("llm", "disable")
    correct(project)
    keep_up(project)
    consent.enable(project.open())
    assert learn(project)["requests"] == 0 and api.requests == []
    assert project.report("llm", "learn", "--earlier")["rules"] == 1


def test_changes_give_facts_about_names_that_are_there(enabled, api, monkeypatch):
    monkeypatch.setenv("WORLD_MODEL_EXTRACTION_MODEL", "small-model")
    edit(enabled, "pay.py", "def charge(): ...\n")
    edit(enabled, "pay.py", "def charge(cents): ...\n")
    assert learn(enabled)["facts"] == 2
    [request] = api.requests
    assert json.loads(request.text)["model"] == "small-model"
    facts = str(enabled.open().service(FactBook).facts_about("pay.py"))
    assert "Amounts are in cents." in facts and "bills a card" in facts and "refund" not in facts


@pytest.mark.parametrize(
    "reply",
    [
        message({"rules": [{**RULE, "wrong": "q = 1"}]}),
        message({"rules": [{**RULE, "right": RULE["wrong"]}]}),
        message({"rules": [{**RULE, "wrong": "", "right": ""}]}),
        message({"rules": [{"kind": "regex"}]}),
        message('{"rules": [{"ki', "max_tokens"),
        message("I cannot help.", "refusal"),
    ],
)
def test_a_rule_that_fails_its_test_or_a_bad_answer_is_dropped(enabled, api, reply):
    correct(enabled)
    api.script.append(reply)
    result = learn(enabled)
    assert (result["requests"], result["rules"], result["waiting"]) == (1, 0, 0)
    assert broken(enabled) == []


def test_an_outsiders_comment_still_only_proposes(enabled):
    book = enabled.open().service(RuleBook)
    correction = wm.Correction("db.py", RULE["wrong"], RULE["right"])
    book.learn(correction, wm.Evidence("review", "proposed"))
    assert learn(enabled)["rules"] == 1
    assert broken(enabled) == []


def test_a_correction_that_taught_a_rule_already_costs_nothing(enabled, api):
    enabled.correct("a.py", "print('x')", "logger.info('x')", "we never print")
    assert learn(enabled)["waiting"] == 0 and api.requests == []


def test_secrets_personal_data_and_private_files_are_not_sent(enabled, api):
    secret = "ghp_" + "a1B2" * 9
    enabled.write(".gitignore", "local.py\n")
    correct(enabled, f"t -- {secret}", "It was slow for someone@example.com")
    correct(enabled, "shape_unknown", path="deploy.conf")
    edit(enabled, "local.py", "shape_unknown = 1\n")
    learn(enabled)
    [request] = api.requests
    assert "SELECT" in request.text and "slow" in request.text
    assert not any(x in request.text for x in (secret, "someone@", "shape_unknown"))


def test_personal_data_is_masked_and_code_is_not(project):
    project.git("config", "user.name", "Some One")
    personal = {
        "mail('a.b+c@example.org')": "a.b+c",
        "call +44 20 7946 0958": "7946",
        "or (212) 555-0142": "0142",
        "card = '4242 4242 4242 4242'": "4242",
        "DE89 3704 0044 0532 0130 00": "3704",
        "id 078-05-1120": "1120",
        "from 203.0.113.9 and 2001:db8::7": "203.0",
        "/home/someone/data": "someone",
        '{"last_name": "Surname"}': "Surname",
        "# Author: First Last": "Last",
        "ask Some One": "Some",
    }
    code = "@app.route\ny = a @ b\nbind('127.0.0.1', 1.2)\nat = 1700000000000\nimport 'pkg@1.2.3'\nstd::cout"
    opened = project.open()
    assert [text for text, part in personal.items() if part in masked(opened, text)] == []
    assert masked(opened, code) == code


def test_only_an_ignored_env_file_is_read_and_only_its_three_variables(enabled, api, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    correct(enabled)
    with serving(lambda request: message({})) as other:
        lines = (
            "ANTHROPIC_API_KEY='from-file'",
            "WORLD_MODEL_REASONING_MODEL=big",
            f"ANTHROPIC_BASE_URL={other.url}",
        )
        enabled.write(".env", "\r\n".join(lines).encode("utf-8-sig"))
        enabled.commit()
        enabled.write(".gitignore", ".env\n")
        with pytest.raises(wm.WmError, match="that git ignores"):
            learn(enabled)
        enabled.git("rm", "--cached", ".env")
        learn(enabled)
    [request] = api.requests
    assert "from-file" in str(request.headers) and json.loads(request.text)["model"] == "big"
    assert other.requests == []


def test_a_failure_loses_nothing_is_shown_and_pauses_the_background(enabled, api):
    correct(enabled)
    api.script.append(failure(401, "authentication_error"))
    for _ in range(2):
        assert "Check ANTHROPIC_API_KEY" in keep_up(enabled)[0]
    assert len(api.requests) == 1
    assert next(consent.diagnose(enabled.open())).status == "WARN"
    api.script += [failure(429, "rate_limit_error"), failure(529, "overloaded_error")]
    assert learn(enabled)["rules"] == 1
    assert next(consent.diagnose(enabled.open())).status == "PASS"


def test_the_days_allowance_holds_and_nothing_is_paid_twice_across_servers(enabled, api):
    enabled.open().config.choose("llm", "daily_requests", 4)
    for number in range(6):
        correct(enabled, f"table{number}")
    with ThreadPoolExecutor() as pool:
        list(pool.map(learn, [enabled] * 3))
    assert len({request.text for request in api.requests}) == len(api.requests) == 4
    assert "daily_requests" in learn(enabled)["messages"][0]
    assert broken(enabled) == ["warning"]
