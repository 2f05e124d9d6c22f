"""How well contradictions are found, and what facts cost as they grow.

    python benchmarks/memory.py

contradictions.jsonl is model-written and model-labelled, and the finder was not tuned on it.
"""

import json
import os
import random
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import wm
from common import share
from wm.kit import Fact, FactBook
from wm_plugins.features.briefing.briefing import brief
from wm_plugins.features.facts.forgetting import plan_erasure
from wm_plugins.features.health.contradictions import find_contradictions

FILES = 50


def new_project(folder):
    root = Path(tempfile.mkdtemp(dir=folder))
    for number in range(FILES):
        (root / f"m{number}.py").write_text(f"def handle_{number}(): ...\n")
    project = wm.Project.open(root)
    project.seed()
    return project


def accuracy(folder):
    project, counts = new_project(folder), Counter()
    book = project.service(FactBook)
    for line in Path(__file__).with_name("contradictions.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        ids = [book.remember(Fact(case[side]), author="agent") for side in "ab"]
        counts[case["clash"], bool(find_contradictions(project)["count"])] += 1
        book.end_facts(ids, "decayed", author="human")
    for label, title in ((True, "contradictions found"), (False, "compatible pairs reported")):
        print(title, share(counts[label, True], counts[label, True] + counts[label, False]))


def cpu_ms(action, runs):
    times = []
    for _ in range(runs):
        started = time.process_time()
        action()
        times.append(1000 * (time.process_time() - started))
    return f"{statistics.median(times):.1f} ms"


def speed(folder, count):
    project, chance = new_project(folder), random.Random(0)
    book = project.service(FactBook)
    words = ["".join(chance.choices("abcdefghijklmnop", k=7)) for _ in range(2000)]

    def remember():
        about = (f"handle_{chance.randrange(FILES)}",) if chance.random() < 0.5 else ()
        text = f"The {' '.join(chance.sample(words, 6))} is {chance.randrange(100)}"
        return book.remember(Fact(text, about), author="agent")

    def tell(step, **fields):
        session = os.urandom(8).hex()
        assert brief(project, wm.AgentEvent(step, session, "claude", project.root, **fields))

    def forget():
        project.erase(*plan_erasure(project, ids.pop()).subjects, author="human")

    ids = [remember() for _ in range(count)]
    book.current_facts()
    print(f"{count} facts, median CPU time:")
    for name, action, runs in (
        ("remember", remember, 9),
        ("search", lambda: book.search_facts(" ".join(chance.sample(words, 2))), 9),
        ("briefing at the start", lambda: tell("session_start"), 9),
        ("briefing on a read", lambda: tell("after_read", read=(project.root / "m1.py",)), 9),
        ("find_contradictions", lambda: find_contradictions(project), 3),
        ("forget", forget, 1),
    ):
        print(f"  {name:24}{cpu_ms(action, runs)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        accuracy(scratch)
        for size in (200, 10_000):
            speed(scratch, size)
