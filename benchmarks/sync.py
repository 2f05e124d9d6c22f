"""Teammates who sync at once over connections that get cut, and the cost of a sync with no news.

    python benchmarks/sync.py [--teammates 20] [--events 1000] [team|idle]

It starts its own PostgreSQL server on loopback.
"""

import argparse
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import wm
from wm.kit import FactBook, RuleBook
from wm.kit.postgres_server import Unreachable
from wm_plugins.features.sync.exchanging import sync
from wm_plugins.features.sync.membership import join

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from postgres import Relay, running

RULES, FACTS = wm.Stream("rules", True), wm.Stream("facts", True)
ROUNDS = 4


def event(chance, subjects):
    """Teammates draw from the same subjects, so they restate, retire and erase each other's."""
    number, draw = chance.randrange(subjects), chance.random()
    if draw < 0.25:
        name = f"old_{number}"
        rule = wm.Rule("call", {"names": [name]}, name, f"Do not call {name}.")
        if draw < 0.06:
            return RULES.event("rule.retired", rule.id, {}, author="human")
        body = rule._replace(severity=chance.choice(["error", "warning"]))._asdict()
        return RULES.event("rule.learned", rule.id, body, author="human")
    fact = wm.kit.Fact(f"Queue {number} is drained by worker {number % 97}", (), chance.random())
    if draw < 0.27:
        return FACTS.event(wm.ERASED, fact.id, {}, author="human")
    if draw < 0.35:
        return FACTS.event("fact.ended", fact.id, {"reason": "superseded"}, author="human")
    return FACTS.event("fact.stated", fact.id, {**fact._asdict(), "anchors": []}, author="agent")


def member(folder, url):
    folder.mkdir()
    project = wm.Project.open(folder)
    project.seed()
    persistently(lambda: join(project, url, "benchmark", True))
    return project


def persistently(act):
    while True:
        try:
            return act()
        except Unreachable:
            time.sleep(0.05)


def work(folder, url, count, subjects):
    """Returns what it wrote, each event with its clock."""
    project, chance, written = member(folder, url), random.Random(folder.name), []
    for _ in range(ROUNDS):
        events = [event(chance, subjects) for _ in range(count // ROUNDS)]
        project.journal.append(*events)
        stored = {x.id: x for new in events for x in project.journal.about(new.subject)}
        written += [new._replace(clock=stored[new.id].clock) for new in events]
        persistently(lambda: sync(project))
    return written


def final_state(folder):
    project = wm.Project.open(folder)
    with wm.operation() as operation:
        persistently(lambda: sync(project))
        rules = sorted(project.service(RuleBook).rules_in_force(), key=lambda rule: rule.id)
        # Confidence fades by the minute; `stated_confidence` is compared.
        facts = [fact | {"confidence": None} for fact in project.service(FactBook).current_facts()]
    assert not operation.problems, operation.problems
    ids = sorted(x.id for x in project.journal.read())
    return wm.content_id(rules, facts), len(rules), len(facts), wm.content_id(ids)


def survivors(events):
    """Worked out here from what was written, with none of the code that is measured."""
    erased = {}
    for x in events:
        if x.type == wm.ERASED:
            erased[x.subject] = max(x.clock, erased.get(x.subject, 0))
    return sorted(x.id for x in events if x.type == wm.ERASED or x.clock > erased.get(x.subject, 0))


def team(server, scratch, teammates, count):
    chance = random.Random(1)
    relay = Relay(server.port, lambda: int(10 ** chance.uniform(3, 6.8)))
    url = server.url(server.new_database(), relay.port)
    folders = [scratch / f"teammate-{number}" for number in range(teammates)]
    started = time.monotonic()
    with ProcessPoolExecutor(teammates, multiprocessing.get_context("spawn")) as pool:
        subjects = teammates * count // 5
        jobs = [pool.submit(work, folder, url, count, subjects) for folder in folders]
        written = [x for job in jobs for x in job.result()]
        states = list(pool.map(final_state, folders))
    expected = survivors(written)
    whole = sum(state[3] == wm.content_id(expected) for state in states)
    print(f"{teammates} teammates wrote {len(written)} events; {relay.cuts} connections were cut")
    print(f"distinct states of rules and facts: {len({state[0] for state in states})}")
    print(f"{states[0][1]} rules and {states[0][2]} facts in force")
    print(f"journals with exactly the {len(expected)} events that no one erased: {whole}")
    print(f"{time.monotonic() - started:.0f} s")


def idle(server, scratch):
    relay, projects = Relay(server.port, lambda: 2**60), {}
    for count in (1000, 100_000):
        project = member(scratch / f"idle-{count}", server.url(server.new_database(), relay.port))
        chance = random.Random(count)
        project.journal.append(*(event(chance, count) for _ in range(count)))
        started = time.monotonic()
        sync(project)
        print(f"first sync of {count} events: {time.monotonic() - started:.1f} s")
        projects[count] = project
    samples = {count: [] for count in projects}
    for _ in range(40):  # in turns, so that both meet the same load
        for count, project in projects.items():
            before = time.perf_counter(), time.thread_time(), relay.bytes
            sync(project)
            after = time.perf_counter(), time.thread_time(), relay.bytes
            samples[count].append([end - start for start, end in zip(before, after, strict=True)])
    for count, rows in samples.items():
        wall, cpu, sent = map(statistics.median, zip(*rows, strict=True))
        print(f"nothing new at {count}: {wall * 1e3:.1f} ms, {cpu * 1e3:.1f} ms CPU, {sent:.0f} B")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("team", "idle"))
    parser.add_argument("--teammates", type=int, default=20)
    parser.add_argument("--events", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, running() as server:
        os.environ["HOME"] = os.environ["XDG_CONFIG_HOME"] = scratch
        os.environ.pop("WORLD_MODEL_DB_PATH", None)
        if arguments.part != "idle":
            team(server, Path(scratch), arguments.teammates, arguments.events)
        if arguments.part != "team":
            idle(server, Path(scratch))


if __name__ == "__main__":
    main()
