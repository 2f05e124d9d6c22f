import re
import time
from urllib.parse import parse_qs, urlsplit

import pytest

import wm
from stand_in import serving
from wm.kit import RuleBook

HUNK = "@@ -1,3 +1,4 @@\n def sync(job):\n-    pass\n+    job.run()\n+    print('done')"
SUGGESTION = "```suggestion\r\n    logger.info('done')\r\n```"
REPEAT = "def other():\n    print('x')\n"


def comment(id, body=SUGGESTION, **fields):
    return {
        "id": id,
        "body": body,
        "path": "app/sync.py",
        "diff_hunk": HUNK,
        "side": "RIGHT",
        "line": None,
        "original_line": 3,
        "original_start_line": None,
        "html_url": f"https://github.com/acme/app/pull/1#discussion_r{id}",
        "user": {"login": "reviewer", "type": "User"},
        "author_association": "MEMBER",
        **fields,
    }


@pytest.fixture
def github(project, monkeypatch):
    """GitHub Enterprise with one repository. `pulls` maps a number to its comments."""

    def answer(request):
        url = urlsplit(request.path)
        found = re.fullmatch(r"/api/v3/repos/\w+/app/pulls(?:/(\d+)/comments)?", url.path)
        if not found:
            return 404, {"message": "Not Found"}, {}
        pulls = [{"number": n, "updated_at": str(len(x))} for n, x in service.pulls.items()]
        items = service.pulls[int(found[1])] if found[1] else pulls[::-1]
        query = {key: value[0] for key, value in parse_qs(url.query).items()}
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        link = f'<{service.url}{url.path}?per_page={size}&page={page + 1}>; rel="next"'
        headers = {"link": link} if page * size < len(items) else {}
        return 200, items[(page - 1) * size : page * size], headers

    project.git("remote", "add", "origin", "git@github.com:acme/app.git")
    with serving(answer) as service:
        service.pulls = {1: [comment(1)]}
        monkeypatch.setenv("GITHUB_API_URL", f"{service.url}/api/v3")
        monkeypatch.setenv("GITHUB_TOKEN", "the-token")
        yield service


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(time, "sleep", lambda x: x and seconds.append(round(x, 1)))
    return seconds


def ingest(project, **arguments):
    return project.tool("ingest_pr_reviews", **arguments)


def broken(project, text=REPEAT):
    return [x.severity for x in project.check("app/other.py", text) if x.source == "world_model"]


def test_a_suggestion_becomes_a_warning_and_reading_twice_adds_nothing(project, github):
    first = ingest(project)
    assert (first["prs_scanned"], first["comments_analyzed"], first["constraints_created"]) == (
        1,
        1,
        1,
    )
    assert github.requests[0].headers["authorization"] == "Bearer the-token"
    events = project.open().journal.storage.count()
    assert ingest(project)["prs_skipped"] == 1
    assert project.open().journal.storage.count() == events
    github.pulls[1].append(comment(2, "Looks good now."))
    assert ingest(project)["comments_analyzed"] == 1
    assert broken(project) == ["warning"]
    book = project.open().service(RuleBook)
    assert "discussion_r1" in str(book.describe(book.rules_in_force()[0])["evidence"])


def test_a_reviewers_words_teach_but_what_they_quote_does_not(project, github):
    github.pulls[1] = [
        comment(1, "> Never call `job.run`.\n\nI disagree."),
        comment(2, "Never use `os.system`, use `subprocess.run` instead."),
    ]
    ingest(project)
    assert broken(project, "import os\nos.system('ls')\n")
    assert not broken(project, "def f(job):\n    job.run()\n    print('x')\n")


def test_a_suggestion_replaces_all_the_lines_that_it_spans(project, github):
    body = "````suggestion\n    logger.info('done')\n    job.finish()\n````"
    hunk = HUNK + "\n     job.finish()\n\\ No newline at end of file"
    github.pulls[1] = [comment(1, body, diff_hunk=hunk, original_start_line=3, original_line=4)]
    ingest(project)
    assert broken(project) == ["warning"]


@pytest.mark.parametrize(
    ("fields", "repo"),
    [
        ({"author_association": "CONTRIBUTOR"}, None),
        ({"user": None, "author_association": "NONE"}, None),
        ({}, "stranger/app"),
    ],
)
def test_outsiders_only_propose(project, github, fields, repo):
    github.pulls[1] = [comment(n, f"We never print.\n{SUGGESTION}", **fields) for n in range(3)]
    result = ingest(project, repo=repo)
    assert result["constraints_proposed"] and not result["constraints_created"]
    assert broken(project) == []


def test_bots_are_skipped_and_every_page_is_read(project, github):
    bot = {"login": "helper[bot]", "type": "Bot"}
    github.pulls[1] = [*(comment(n, user=bot) for n in range(230)), comment(999)]
    assert ingest(project)["comments_analyzed"] == 1
    assert broken(project) == ["warning"]


def test_count_is_capped(project, github):
    github.pulls = {n: [] for n in range(1, 80)}
    assert ingest(project, count=500)["prs_scanned"] == 50


def test_short_limits_and_server_errors_are_waited_out(project, github, waits):
    github.script += [
        (403, {"message": "You have exceeded a secondary rate limit."}, {"retry-after": 7}),
        (502, {"message": "Server Error"}, {}),
    ]
    assert ingest(project)["complete"]
    assert waits == [pytest.approx(7, abs=0.5), pytest.approx(1, abs=0.5)]


def test_a_long_limit_stops_the_run_and_the_next_one_goes_on(project, github):
    github.pulls[2] = []
    used_up = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 3000}
    github.script += [None, None, (403, {"message": "API rate limit exceeded"}, used_up)]
    project.open()
    done = project.run("reviews", status=1)
    assert "rate limit is reached. Try again at" in done.stderr and "learned 1" in done.stdout
    assert len(github.requests) == 3
    again = ingest(project)
    assert (again["prs_scanned"], again["prs_skipped"]) == (1, 1)


@pytest.mark.parametrize(
    ("status", "content", "advice"),
    [
        (401, {"message": "Bad credentials"}, "valid token"),
        (403, {"message": "Resource not accessible by integration"}, "allowed to read"),
        (404, {"message": "Not Found"}, "private"),
        (429, {"message": "secondary rate limit"}, "Try again at"),
        (200, "<html>", "Check the address"),
    ],
)
def test_an_error_gives_the_next_step_and_is_not_retried(project, github, status, content, advice):
    github.script.append((status, content, {}))
    with pytest.raises(wm.WmError, match=advice):
        ingest(project)
    assert len(github.requests) == 1


def test_a_renamed_repository_is_followed(project, github):
    github.script.append((301, {}, {"location": f"{github.url}/api/v3/repos/new/app/pulls"}))
    assert ingest(project)["constraints_created"] == 1


def test_the_token_goes_to_no_other_host(project, github):
    with serving(lambda request: (200, [], {})) as other:
        project.git("remote", "set-url", "origin", f"{other.url}/acme/app.git")
        project.write(".wm/config.toml", f'[plugins.reviews]\napi_url = "{other.url}"\n')
        for reply in (
            (302, [], {"location": other.url}),
            (200, [], {"link": f'<{other.url}>; rel="next"'}),
        ):
            github.script.append(reply)
            with pytest.raises(wm.WmError, match="no other host"):
                ingest(project)
    assert other.requests == []


@pytest.mark.parametrize("repo", ["acme", "acme/..", "acme/app/issues", "acme/app?x=1"])
def test_a_name_that_is_not_a_repositorys_is_refused(project, github, repo):
    with pytest.raises(wm.WmError, match="owner/name"):
        ingest(project, repo=repo)
    assert github.requests == []
