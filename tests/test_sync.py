"""A team that shares its memory through a real PostgreSQL server."""

import random
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count

import pytest

import wm
from postgres import PASSWORD, USER, Relay
from sharing import call, facts, opened, remember, retire, rules, teach
from wm.kit import Fact, FactBook, FixBook
from wm.kit.postgres_server import Unreachable
from wm.testing import Scratch
from wm_plugins.features.sync.exchanging import sync as exchange


class Team:
    def __init__(self, postgres, folder):
        self._postgres, self._folder, self._numbers = postgres, folder, count()
        self.database = postgres.new_database()

    def member(self, repository="app", *options, port=None):
        clone = Scratch(self._folder / f"clone-{next(self._numbers)}")
        clone.git("config", "remote.origin.url", f"git@git.example.invalid:team/{repository}.git")
        opened(clone)
        call(clone, "sync", "join", self._postgres.url(self.database, port), *options)
        return clone

    def execute(self, sql):
        return self._postgres.execute(self.database, sql)

    def stored(self):
        return str(self.execute("SELECT * FROM wm_events"))


@pytest.fixture
def team(postgres, tmp_path):
    return Team(postgres, tmp_path)


def sync(*members):
    return [call(member, "sync") for member in members][-1]


def files_with(text, folder):
    return [x for x in folder.rglob("*") if x.is_file() and text.encode() in x.read_bytes()]


def test_rules_facts_and_fixes_reach_the_projects_clones_and_nothing_else_leaves(team):
    ann, bob, stranger = team.member(), team.member(), team.member("other")
    broken, fixed = (f"def share(total, n):\n    return total / {x}\n" for x in ("n", "max(n, 1)"))
    for clone in (ann, bob):
        clone.write("a.py", fixed)
    project = ann.open()
    project.service(FixBook).record_fix([wm.Change("a.py", broken, fixed)], "No one to share with")
    cause = {"transcript": "/private/transcript.jsonl", "line": 3}
    teach(ann, "eval", where="/private/notes.md", session="private-session", cause=cause)
    teach(ann, "private_guess", "inferred")
    fact = Fact("Deploys are on Tuesdays", evidence_path="~/private/plan.md")
    project.service(FactBook).remember(fact, author="agent", session="private-one", cause=cause)
    project.service(FactBook).remember(Fact("A private inference"), author="wm")
    ann.tool("record_event", event_type="tool_call", session_id="s", description="private work")
    ann.correct(
        "b.py", "private = 1\nprint('x')", "private = 1\nlogger.info('x')", "we never print"
    )

    assert sync(ann)["sent"] == {"rules": 2, "facts": 1, "fixes": 1}
    assert "private" not in team.stored()
    assert [x["state"] for x in sync(bob)["rules"]] == ["error", "error"]
    assert (rules(bob), facts(bob)) == (["no-eval", "no-print"], ["Deploys are on Tuesdays"])
    assert [x.denies for x in bob.check("c.py", "eval('1')\n")] == [True]
    assert [x.source for x in bob.check("a.py", broken)] == ["regression"]
    assert sync(stranger)["received"] == {}
    for clone in (ann, bob):
        again = sync(clone)
        assert (again["sent"], again["received"]) == ({}, {})
        assert not files_with(PASSWORD, clone.root)
    assert not any(x.stat().st_mode & 0o077 for x in files_with(PASSWORD, wm.user_folder()))


def test_retirements_and_erasures_reach_a_teammate_who_was_away(team):
    ann, bob, away = team.member(), team.member(), team.member()
    rule, fact = teach(ann, "eval"), remember(ann, "A regretted remark")
    sync(ann, bob, away)
    remember(away, "Written on a train")
    retire(bob, rule)
    call(bob, "forget", fact)
    sync(bob, ann, away, ann, bob)
    for clone in (ann, bob, away):
        assert (rules(clone), facts(clone)) == ([], ["Written on a train"])
        assert not files_with("regretted", clone.root)
    assert "regretted" not in team.stored()


def test_what_is_stated_after_an_erasure_survives_it_in_any_order(team):
    ann, bob = team.member(), team.member()
    fact = remember(ann, "The port is 8080")
    sync(ann, bob)
    call(ann, "forget", fact)
    for text in ("One", "Two", "The port is 8080"):  # so that its clock is the higher
        remember(bob, text)
    facts(bob)
    sync(ann, bob, ann)
    assert facts(ann) == facts(bob) == facts(team.member()) == ["One", "The port is 8080", "Two"]


def test_one_source_read_by_two_teammates_converges(team):
    ann, bob = team.member(), team.member()
    rule = wm.Rule("call", {"names": ["eval"]}, "no-eval", "Do not call eval.")
    read = wm.Stream("rules", True).event("rule.learned", rule.id, rule._asdict(), author="human")
    opened(ann).journal.append(read)
    opened(bob).journal.append(read._replace(clock=50))
    retire(ann, rule.id)
    sync(ann, bob, ann)
    assert rules(ann) == rules(bob) == rules(team.member())
    retire(ann, rule.id)
    sync(ann, bob)
    assert rules(bob) == []


def test_teammates_who_sync_at_once_over_cut_connections_converge(team, postgres):
    chance, names = random.Random(1), [f"old_{number}" for number in range(5)]
    with closing(Relay(postgres.port, lambda: 2**60)) as relay:
        members = [team.member(port=relay.port) for _ in range(4)]
        relay.allowance = lambda: int(10 ** chance.uniform(3, 5))

        def persistently(member):
            while True:
                with suppress(Unreachable):
                    return exchange(opened(member))

        def work(member):
            own = random.Random(member.root.name)
            for number in range(3):
                id = teach(member, own.choice(names))
                if own.random() < 0.4:
                    retire(member, id)
                remember(member, f"{member.root.name} knows {number}")
                common = remember(member, f"All know {own.choice(names)}")
                if own.random() < 0.3:
                    opened(member).erase(common, author="human")
                persistently(member)

        with ThreadPoolExecutor(4) as threads:
            list(threads.map(work, members))
            list(threads.map(persistently, members))
        assert relay.cuts
    states = [(rules(member), facts(member)) for member in members]
    assert states == [states[0]] * 4
    assert sum("knows" in text for text in states[0][1]) == 12


def test_a_server_restored_from_a_backup_is_filled_again(team):
    ann = team.member()
    remember(ann, "Before the backup")
    sync(ann)
    remember(ann, "After the backup")
    sync(ann)
    team.execute("DELETE FROM wm_events WHERE position > 1; UPDATE wm_journals SET position = 1")
    bob = team.member()
    remember(bob, "After the restore")
    sync(bob, ann, bob)
    assert facts(ann) == facts(bob) and len(facts(bob)) == 3


def test_the_organisations_rules_and_facts_hold_in_every_project(team):
    app, site, apart = team.member(), team.member("site"), team.member("x", "--no-organisation")
    rule, fact = teach(app, "eval"), remember(app, "Times are in UTC")
    teach(app, "exec")
    for id in (rule, fact):
        call(app, "sync", "promote", id)
    with pytest.raises(wm.WmError, match="no person has stated"):
        call(app, "sync", "promote", teach(app, "guess", "inferred"))
    sync(site, apart)
    assert (rules(site), facts(site), rules(apart)) == (["no-eval"], ["Times are in UTC"], [])
    assert {x["id"] for x in call(site, "sync", "status")["promoted"]} == {rule, fact}

    retire(site, rule)
    sync(site, app)
    third = team.member("third")
    assert rules(site) == [] and "no-eval" in rules(app) and rules(third) == ["no-eval"]
    call(third, "sync", "retire", rule)
    call(site, "forget", fact)
    sync(site, app, third)
    assert (rules(third), facts(third), facts(app)) == ([], [], [])
    assert "no-eval" not in rules(app) and "UTC" not in team.stored()


def test_failures_name_no_credential_and_lose_nothing(team, postgres):
    ann = team.member()
    url = postgres.url(team.database)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for bad, told in (
            (url.replace(PASSWORD, f"{PASSWORD}x"), "did not accept"),
            (f"{url}x", "no such user or database"),
            (f"{url}?{PASSWORD}=1", "must be given as"),
            (url.replace("postgresql", "mysql"), "must be given as"),
            (postgres.url(team.database, closed.getsockname()[1]), "could not be reached"),
        ):
            with pytest.raises(wm.WmError, match=told) as refusal:
                call(ann, "sync", "join", bad)
            assert PASSWORD not in str(refusal.value) and USER not in str(refusal.value)
        failed = ann.run("sync", "join", bad, status=1)
        assert PASSWORD not in failed.stderr
    remember(ann, "Still a member")
    assert sync(ann)["sent"] == {"facts": 1}

    ann.git("config", "remote.origin.url", "https://git.example.invalid/team/secret")
    with pytest.raises(wm.WmError, match="origin has changed"):
        sync(ann)
    assert call(ann, "sync", "leave")["left"] and not files_with(PASSWORD, wm.user_folder())


def test_a_projects_own_file_and_the_environment_cannot_make_it_sync(
    team, postgres, project, monkeypatch
):
    url = postgres.url(team.database)
    monkeypatch.setenv("WORLD_MODEL_SYNC_URL", url)
    project.write(".wm/config.toml", f'[plugins.sync]\nurl = "{url}"\nbackground = true\n')
    remember(project, "Stays here")
    project = opened(project)
    project.plugins.notify(wm.hookspecs.wm_upkeep, project=project)
    assert team.execute("SELECT to_regclass('wm_events')") == [(None,)]


def test_a_server_syncs_in_the_background_and_hooks_only_tell_of_it(team, postgres):
    with closing(Relay(postgres.port, lambda: 2**60)) as relay:
        ann, bob = team.member(), team.member(port=relay.port)
        bob.run("setup", "--client", "claude")
        teach(ann, "eval")
        sync(ann)

        def upkeep():
            project = opened(bob)
            project.plugins.notify(wm.hookspecs.wm_upkeep, project=project)
            return [
                x.status
                for x in project.plugins.collect(wm.hookspecs.wm_doctor, project=project)
                if x.name == "sync"
            ]

        assert upkeep() == ["PASS"]
        traffic = relay.bytes
        assert "From your team" in bob.hook("UserPromptSubmit", prompt="go")["systemMessage"]
        assert bob.propose("a.py", "eval('1')\n")["permissionDecision"] == "deny"
        assert relay.bytes == traffic
        team.execute("UPDATE wm_format SET format = 2")
        assert upkeep() == ["WARN"]
        assert "Upgrade wm" in bob.hook("UserPromptSubmit", prompt="go")["systemMessage"]


def test_an_event_that_cannot_be_used_stops_no_other(team):
    ann, bob = team.member(), team.member()
    odd = {"kind": "of-a-later-version", "match": {}}
    events = (
        wm.Stream("rules", True).event("rule.learned", "x", x, author="human") for x in (odd, {})
    )
    opened(ann).journal.append(*events)
    remember(ann, "Garbled on the server")
    exchange(opened(ann))
    team.execute("UPDATE wm_events SET document = 'garbled' WHERE stream = 'facts'")
    teach(bob, "eval")
    call(bob, "sync", problems=(problems := []))
    assert problems and "no-eval" in team.stored()
    assert [x.denies for x in bob.check("a.py", "eval('1')\n")] == [True]
