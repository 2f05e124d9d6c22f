"""Credentials go in by every way, and come out in no store, log, export or request."""

import json
import random
import string

import pytest
from hardship import SEED, contents_under, tools_of

import wm
from stand_in import serving

# Each is made up when the test runs. `{}` is the part that must not be kept.
SHAPES = [
    *(
        f"{prefix}{{}}"
        for prefix in ("sk-ant-api03-", "sk-proj-", "sk_live_", "rk_live_", "whsec_")
    ),
    *(f"{prefix}{{}}" for prefix in ("ghp_", "ghs_", "github_pat_11A_", "glpat-", "npm_", "hf_")),
    *(f"{prefix}{{}}" for prefix in ("xoxb-1-", "AIza", "ya29.", "pypi-AgE", "dckr_pat_", "hvs.")),
    *(f"{prefix}{{}}" for prefix in ("gsk_", "xai-", "pplx-", "sbp_", "lin_api_", "ntn_", "dapi")),
    "AGE-SECRET-KEY-1{}",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}",
    "postgres://app:{}@db/app",
    "redis://:{}@cache",
    "https://{}@git.example/app",
    "https://x.example/a?sv=1&sig={}",
    "https://x.example/a?X-Amz-Signature={}",
    "https://hooks.slack.com/services/T0/B0/{}",
    "https://discord.com/api/webhooks/1/{}",
    "https://api.telegram.org/bot123456789:{}/getMe",
    "Server=db;User Id=app;Password={};",
    "AccountName=a;AccountKey={}==",
    "Authorization: Bearer {}",
    "Authorization: Basic {}",
    "X-Api-Key: {}",
    "Cookie: sessionid={}",
    "DB_PASSWORD={}",
    "aws_secret_access_key = {}",
    "//registry.example/:_authToken={}",
    "machine git.example login app password {}",
    "<password>{}</password>",
    "docker login -u app -p {}",
    "CREATE USER app WITH PASSWORD '{}'",
    "the password is {}",
    "-----BEGIN OPENSSH PRIVATE KEY-----{}-----END OPENSSH PRIVATE KEY-----",
]


class Secrets:
    """Each use gets a secret of its own, so that a leak names its way in."""

    def __init__(self):
        self._chance, self._ways = random.Random(SEED), {}

    def __call__(self, way, shape=None):
        secret = "".join(self._chance.choices(string.ascii_letters + string.digits, k=36)) + "7Q"
        shape = shape or self._chance.choice([x for x in SHAPES if "'" not in x])
        self._ways[secret] = f"{way}: {shape}"
        return shape.format(secret)

    def leaks(self, places):
        """Also of a part, and in another case, as a search index or a cut would keep it."""
        texts = {place: content.lower() for place, content in places.items()}
        return sorted(
            f"{way} in {place}"
            for secret, way in self._ways.items()
            for place, text in texts.items()
            if any(secret[at : at + 12].lower().encode() in text for at in (0, 13, 26))
        )


@pytest.fixture
def secret():
    return Secrets()


def test_every_shape_is_masked(secret):
    texts = [f"see {secret('text', shape)} here" for shape in SHAPES]
    assert not secret.leaks({"the text": "\n".join(map(wm.mask_text, texts)).encode()})
    assert wm.mask_text("AKIA" + "Q7" * 8) == "[masked]"


@pytest.mark.parametrize(
    "code",
    [
        "git clone https://someone@git.example/app",
        "the password must have 8 characters",
        "docker run -p 8080:80 app",
        "<password>${env.PASSWORD}</password>",
        "url = f'{base}?sig={signature}'",
        "Cookie: theme=dark",
        "xai-sdk and gsk_render_node_get_bounds and adapi",
    ],
)
def test_what_only_resembles_one_is_kept(code):
    assert wm.mask_text(code) == code


def source(secret, way):
    return (
        f"# {secret(f'{way}, a comment')}\n"
        f"URL = '{secret(f'{way}, a constant')}'\n"
        f"def connect(url='{secret(f'{way}, a default')}'):\n"
        f"    '''{secret(f'{way}, a docstring')}'''\n"
        f"    print({{'password': '{secret(f'{way}, a value', '{}')}'}})\n"
        f"    return url.missing('{secret(f'{way}, an argument')}')\n"
    )


def through_the_checkout(project, secret):
    project.write("app/db.py", text := source(secret, "a committed file"))
    project.write(
        "web/a.ts", f"export const api = '{secret('TypeScript')}'\nimport '{secret('an import')}'"
    )
    project.write("main.go", f'package main\nconst Key = "{secret("Go")}"\n')
    project.write("A.java", f'class A {{ static final String KEY = "{secret("Java")}"; }}\n')
    project.write("a.c", f'#define KEY "{secret("a macro")}"\n')
    project.write("a.rs", f'const KEY: &str = "{secret("Rust")}";\n')
    project.write("broken.py", f"x = ('{secret('broken code', 'ghp_{}')}\ndef f(:\n")
    project.write("AGENTS.md", f"Never use `eval`, says {secret('AGENTS.md')}\n")
    project.write(
        ".wm/rules.toml",
        f'[[rule]]\nkind = "regex"\npattern = "zz"\nreason = "{secret("rules.toml")}"',
    )
    project.commit(f"Add {secret('a commit subject')}\n\n{secret('a commit body')}")
    guard = f"    if url == '{secret('a fix')}':\n        raise ValueError(url)\n    print("
    project.write("app/db.py", text.replace("    print(", guard))
    project.commit(f"Fix crash with {secret('the subject of a fix')}")
    project.write("app/unsaved.py", source(secret, "an uncommitted file"))
    project.write(".env", f"ODD={secret('.env', '{}')}\n")


def through_hooks(project, secret, transcript):
    said = {"type": "user", "message": {"content": secret("a transcript")}}
    transcript.write_text(json.dumps(said) + "\n")
    project.hook("SessionStart", transcript_path=str(transcript))
    project.hook("UserPromptSubmit", prompt=f"Never use `pickle` with {secret('a prompt')}")
    for path in ("app/new.py", "settings.ini"):
        given = {
            "file_path": str(project.root / path),
            "content": source(secret, f"writing {path}"),
        }
        project.hook("PreToolUse", tool_name="Write", tool_input=given)
        project.write(path, given["content"])
        project.hook("PostToolUse", tool_name="Write", tool_input=given)
    command = {"command": f"pytest -q --url '{secret('a command')}'"}
    output = f"FAILED a.py::test_a[{secret('a test name', 'ghp_{}')}] - {secret('an error')}\n1 failed in 1s"
    project.hook("PreToolUse", tool_name="Bash", tool_input=command)
    project.write("app/by_shell.py", source(secret, "a shell edit"))
    project.hook(
        "PostToolUse", tool_name="Bash", tool_input=command, tool_response={"stdout": output}
    )
    refusal = f"The user doesn't want to proceed, the user said:\nnot {secret('a rejection')}"
    call = {"tool_name": "Bash", "tool_input": {"command": secret("a refused command")}}
    project.hook("PostToolBatch", tool_calls=[{**call, "tool_response": refusal}])
    project.hook("Stop", transcript_path=str(transcript))
    project.write("app/new.py", source(secret, "the user's edit").replace("print", "log.info"))
    project.hook("UserPromptSubmit", prompt="Go on")
    project.hook("PreToolUse", raw=f'{{"broken": {secret("a bad payload")}'.encode())


def through_tools(project, secret):
    tools, text = tools_of(project.open()), source(secret, "a correction")
    action = {"file_path": "app/db.py", "content": text}
    for after in (text.replace("print", "log.warn"), "q = 1\n"):
        tools["record_correction"](action, {"content": after}, secret("a reason"))
    tools["record_event"](
        "tool_call", "one", secret("an event"), evidence={"token": secret("a key", "{}")}
    )
    tools["record_decision"]("rejection", agent_proposal={"text": secret("a decision")})
    tools["remember"](f"It connects with {secret('a fact')}", ["connect"])
    tools["record_test_outcome"]([{"name": "b", "passed": False, "error": secret("an outcome")}])
    tools["add_entity"](entity_id="a", axis="O", label=secret("an entity"))
    tools["validate_change"]("app/db.py", source(secret, "a proposal"))
    tools["query_fact"](secret("a query"))
    tools["simulate_change"]("app/db.py", secret("a description"))
    tools["get_related_bugs"]("app/db.py")
    tools["ingest_pr_reviews"]("acme/app")


def through_commands(project, secret):
    project.run("rules", "add", f"never use `marshal`, as in {secret('wm rules add')}")
    project.write("app/db.py", (project.root / "app/db.py").read_text().replace("url ==", "url is"))
    project.run("fixes", "record", secret("wm fixes record"), "app/db.py")
    failure = f'<failure message="{secret("a report", "sk-proj-{}")}"/>'
    project.write("r.xml", f'<testsuite><testcase name="c">{failure}</testcase></testsuite>')
    project.run("tests", "import", "r.xml")
    project.run("why", secret("a bad argument"), status=None, WORLD_MODEL_DEBUG="")
    project.run("log", "connect")
    fact = wm.Stream("facts", True).event(
        "fact.stated", "f", {"text": secret("wm import")}, author="human"
    )
    lines = ({"wm_export": 1}, fact._replace(clock=1)._asdict(), {"events": 1})
    project.write("export", "\n".join(map(json.dumps, lines)))
    project.run("import", "export")
    project.run("llm", "learn", status=None)


def test_no_way_in_leads_to_a_store_a_log_an_export_or_a_request(
    guarded, secret, home, tmp_path, monkeypatch, postgres
):
    comment = {
        "id": 1,
        "body": f"Never use `shelve`. See {secret('a review')}",
        "path": "app/db.py",
        "diff_hunk": f"@@ -1 +1 @@\n+x = '{secret('the hunk of a review')}'",
        "original_line": 1,
        "user": {"login": "reviewer", "type": "User"},
        "author_association": "MEMBER",
    }

    def answer(request):
        if "/messages" in request.path:
            text = {"type": "text", "text": '{"rules": [], "entities": [], "facts": []}'}
            usage = {"input_tokens": 1, "output_tokens": 1}
            return 200, {"content": [text], "stop_reason": "end_turn", "usage": usage}, {}
        return 200, [comment if "comments" in request.path else {"number": 1, "updated_at": ""}], {}

    monkeypatch.setenv("WORLD_MODEL_DEBUG", "1")
    with serving(answer) as service:
        for name in ("ANTHROPIC_BASE_URL", "GITHUB_API_URL"):
            monkeypatch.setenv(name, service.url)
        for name in ("ANTHROPIC_API_KEY", "GITHUB_TOKEN"):
            monkeypatch.setenv(name, secret(name, "{}"))
        guarded.run("llm", "enable")
        through_the_checkout(guarded, secret)
        through_hooks(guarded, secret, tmp_path / "one.jsonl")
        through_tools(guarded, secret)
        through_commands(guarded, secret)
    assert any("/messages" in request.path for request in service.requests)
    guarded.run("sync", "join", postgres.url(database := postgres.new_database()), "--name", "app")
    guarded.run("sync")
    shared = str(postgres.execute(database, "SELECT * FROM wm_events"))
    assert "It connects with" in shared
    stores = contents_under(guarded.open().data, home)
    assert {"turns.db", "history.db", "index.db", "debug.log"} <= {file.name for file in stores}
    (guarded.root / ".wm/rules.toml").unlink()
    guarded.run("rules", "share")
    exports = (["export"], ["export-claude-md"], ["recall", "one"], ["context", "app/db.py"])
    places = {
        **{file.name: content for file, content in stores.items()},
        **{command[0]: guarded.run(*command).stdout.encode() for command in exports},
        "rules.toml": (guarded.root / ".wm/rules.toml").read_bytes(),
        "the team's server": shared.encode(),
        "a request": "".join(x.path + x.text for x in service.requests).encode(),
    }
    assert not (leaks := secret.leaks(places)), "\n".join(leaks)
