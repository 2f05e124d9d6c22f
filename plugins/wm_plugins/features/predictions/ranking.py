"""predict_test_failures: the test files that a change is most likely to break."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import NamedTuple

import wm
from wm.kit import OutcomeLog, words_in
from wm.kit.services.outcomes import Failures

from .asking import absence_of, counted, file_in, topic_of
from .co_edits import partners_of
from .graph import Graph, current_graph
from .linking import Node, node_of
from .naming import shared_symbols, uncommitted_in
from .running import command_for
from .spreading import Arrival, spread

_MAX_PATHS = 200
_PER_STEP = 0.7
_topic_of = lru_cache(20_000)(topic_of)


class Sign(NamedTuple):
    test_file: str
    chance: float
    reason: str


def predict_test_failures(project: wm.Project, file_paths: list[str], limit: int = 50) -> wm.Json:
    """Rank the test files that a change to these files may break, with a command to run them."""
    if not 0 < len(file_paths) <= _MAX_PATHS:
        raise wm.WmError(f"Name from 1 to {_MAX_PATHS} files. For more, run the whole suite.")
    paths, code = [file_in(project, given) for given in file_paths], project.code()
    changed = {
        path: [node_of(x) for x in uncommitted_in(code, source)] if source else []
        for path, source in zip(paths, map(code.source, paths), strict=True)
    }
    with current_graph(project) as graph:
        tests, related = rank_tests(project, graph, changed, limit)
    notes = absence_of(project, *paths)
    if related > len(tests):
        notes.append(f"These are the first {len(tests)} of {related:,} related test files.")
    elif not related:
        notes.append("No test file is known to reach this; that does not make a change safe.")
    return {
        "file_paths": paths,
        "likely_failing_tests": tests,
        "command": command_for(project, [test["test_file"] for test in tests]),
        "message": " ".join(notes),
    }


def rank_tests(
    project: wm.Project, graph: Graph, changed: Mapping[str, Sequence[Node]], limit: int
) -> tuple[list[wm.Json], int]:
    """The first ones, and how many there are.

    For each file, `changed` has the definitions in question; none stands for all of them.
    """
    log = project.service(OutcomeLog)
    signs: defaultdict[str, list[Sign]] = defaultdict(list)
    failed: dict[str, Failures] = {}
    for path, nodes in changed.items():
        failures = log.failures_after(path) if log else []
        failed |= {x.file: x for x in reversed(failures) if x.file}
        for sign in (
            *_reaching(graph, nodes or _functions_in(project, path)),
            *_by_place(graph, path),
            *_by_history(project, graph, path, failures),
        ):
            signs[sign.test_file].append(sign)
    scores = {file: 1 - prod(1 - x.chance for x in signs[file]) for file in signs}
    first = sorted(scores, key=lambda x: (-scores[x], x))[: max(limit, 0)]
    return [_described(x, scores[x], signs[x], failed.get(x)) for x in first], len(scores)


def _functions_in(project: wm.Project, path: str) -> list[Node]:
    source = project.code().source(path)
    symbols = shared_symbols(source) if source else []
    functions = [x for x in symbols if x.kind in wm.FUNCTION_KINDS]
    return list(dict.fromkeys(map(node_of, functions or symbols))) or [(path, "")]


def _reaching(graph: Graph, starts: Sequence[Node]) -> Iterator[Sign]:
    """A test file that gets to more of them, in fewer steps, is likelier to notice a change."""
    reached: defaultdict[str, int] = defaultdict(int)
    nearness: defaultdict[str, float] = defaultdict(float)
    nearest: dict[str, Arrival] = {}
    for arrival in spread(graph, starts):
        file = arrival.node[0]
        if file in graph.suites or _is_inline_test(arrival.node):
            new = arrival.origins & ~reached[file]
            reached[file] |= new
            nearness[file] += new.bit_count() * _PER_STEP ** max(arrival.distance - 1, 0)
            nearest.setdefault(file, arrival)
    sizes = {file: 1 + len(graph.files[file].links) for file in nearest if file in graph.files}
    largest = max(sizes.values(), default=1)
    for file, arrival in nearest.items():
        breadth = (sizes.get(file, 1) / largest) ** 0.3
        path, name = starts[arrival.origins.bit_length() - 1]
        reason = f"{'uses' if arrival.distance <= 1 else 'may reach'} {name or path}"
        yield Sign(file, 0.9 * breadth * nearness[file] / len(starts), reason)


def _is_inline_test(node: Node) -> bool:
    return node[0].endswith(".rs") and node[1].startswith(("tests.", "test."))


def _by_place(graph: Graph, path: str) -> Iterator[Sign]:
    if path in graph.suites:
        yield Sign(path, 1, "is the changed file")
    folder, name = posixpath.split(path)
    if name == "conftest.py":
        below = (x for x in graph.suites if x.startswith(folder and f"{folder}/"))
        yield from (Sign(file, 0.1, "loads it") for file in below)
    topic, place = _topic_of(path), set(words_in(folder))
    namesakes: defaultdict[frozenset[str], dict[str, float]] = defaultdict(dict)
    for file in graph.suites - {path}:
        if topic & _topic_of(file):
            namesakes[_topic_of(file)][file] = 4 ** len(place.intersection(words_in(file)))
    # Several tests of one name share its weight, by how like this file's their folders are.
    for other, files in namesakes.items():
        weight = 0.5 * len(topic & other) / len(topic | other) / sum(files.values())
        yield from (Sign(file, weight * part, "named alike") for file, part in files.items())


def _by_history(
    project: wm.Project, graph: Graph, path: str, failures: Sequence[Failures]
) -> Iterator[Sign]:
    for partner in partners_of(project, path):
        if partner.path in graph.suites and partner.times > 1:
            reason = f"changed with it {counted(partner.times, 'time')}"
            yield Sign(partner.path, 0.5 * partner.chance, reason)
    for file, test in {x.file: x for x in reversed(failures)}.items():
        if file and (project.root / file).exists():
            reason = f"failed after {test.failures} of {counted(test.runs, 'edit')} to it"
            yield Sign(file, test.failures / (test.runs + 0.25), reason)


def _described(file: str, score: float, signs: list[Sign], failed: Failures | None) -> wm.Json:
    reasons = dict.fromkeys(x.reason for x in sorted(signs, key=lambda x: -x.chance))
    return {
        "test_file": file,
        "test_name": failed and failed.name,
        "score": round(score, 3),
        "reason": "; ".join(list(reasons)[:3]),
        "failure_rate": failed and round(failed.failures / failed.runs, 2),
        "sample_size": failed.runs if failed else 0,
        "last_failure": failed and failed.last_failure,
    }
