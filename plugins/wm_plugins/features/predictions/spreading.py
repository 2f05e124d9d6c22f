"""Follows a change outwards through the graph, nearest first, guessing where types are unknown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .graph import Graph
from .linking import Node, is_constructor, is_operator

_MAX_DISTANCE = 20
_MAX_STEPS = 4000
# A resolved use is one step long. These are the lengths of looser connections.
_IMPORT = 2
_TO_USERS_OF_THE_TYPE = 3
_TO_IMPORTERS_OF_THE_FILE = 5


class Arrival(NamedTuple):
    node: Node
    distance: int
    origins: int
    """A bit for each starting point that gets here for the first time."""


def spread(graph: Graph, starts: Sequence[Node]) -> Iterator[Arrival]:
    waiting: defaultdict[int, defaultdict[Node, int]] = defaultdict(lambda: defaultdict(int))
    waiting[0].update({node: 1 << number for number, node in enumerate(starts)})
    seen: defaultdict[Node, int] = defaultdict(int)
    steps = 0
    for distance in range(_MAX_DISTANCE):
        for node, origins in waiting[distance].items():
            if not (origins := origins & ~seen[node]):
                continue
            seen[node] |= origins
            yield Arrival(node, distance, origins)
            for user, length in _steps_from(graph, node) if steps < _MAX_STEPS else ():
                steps += 1
                waiting[distance + length][user] |= origins


def _steps_from(graph: Graph, node: Node) -> Iterator[tuple[Node, int]]:
    path, name = node
    owner, _, member = name.rpartition(".")
    if path in graph.suites and member.startswith(("test", "Test")):
        return
    for user, kind in graph.users.get(node, {}).items():
        yield user, _IMPORT if kind == "imports" else 1
    if path and owner:
        # The more files define a name, the less a use of that name says.
        yield ("", member), min(max(graph.definers[member].bit_length(), 1), 5)
        yield (
            (path, owner),
            1 if is_constructor(node) or is_operator(node) else _TO_USERS_OF_THE_TYPE,
        )
    elif path and name:
        yield (path, ""), _TO_IMPORTERS_OF_THE_FILE
