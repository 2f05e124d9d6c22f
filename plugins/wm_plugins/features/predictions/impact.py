"""simulate_change: what depends on a file, or on the definitions in it that a change names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

import wm
from wm.kit import FixBook, OutcomeLog, RuleBook

from .asking import absence_of, file_in
from .co_edits import partners_of
from .graph import Graph, current_graph
from .linking import Node, is_constructor, is_operator, node_of
from .naming import described_in
from .ranking import rank_tests
from .running import command_for

_MAX_DISTANCE = 3
_MAX_USES = 1500
_MAX_FILES = 40
_MAX_LISTED = 10
_GUESS = "may_call"


class Use(NamedTuple):
    user: Node
    used: Node
    kind: str
    distance: int
    """In files."""

    @property
    def weight(self) -> float:
        return (0.3 if self.kind == _GUESS else 1) * 0.5 ** (self.distance - 1)

    def __str__(self) -> str:
        user, used = self.user[1] or "the file", self.used[1] or self.used[0]
        if self.kind == _GUESS:
            return f"{user} uses a `{used.rpartition('.')[2]}` of unknown type"
        verb = "is overridden by" if self.kind == "overrides" else self.kind
        where = f" ({self.used[0]})" if self.distance > 1 and self.used[1] else ""
        return f"{user} {verb} {used}{where}"


def simulate_change(project: wm.Project, file_path: str, change_description: str = "") -> wm.Json:
    """Before a change, see the code, rules, guards and tests that it reaches.

    Name the symbols in the description to narrow it.
    """
    path = file_in(project, file_path)
    source = project.code().source(path)
    symbols = described_in(source, change_description) if source else []
    named = list(dict.fromkeys(map(node_of, symbols)))
    with current_graph(project) as graph:
        uses = list(_uses_of(graph, named or graph.nodes_in(path), is_narrowed=bool(named)))
        tests, _ = rank_tests(project, graph, {path: named}, _MAX_LISTED)
    radius = _by_file([use for use in uses if use.user[0] != path])
    outcomes = project.service(OutcomeLog)
    notes = absence_of(project, path)
    if not source and not notes:
        notes.append("No language plugin reads this file, so what depends on it is unknown.")
    if len(radius) > _MAX_FILES:
        notes.append(f"The nearest {_MAX_FILES} of {len(radius):,} files are listed.")
    if len(uses) >= _MAX_USES:
        notes.append(f"The search stopped after {len(uses):,} uses, so more files are affected.")
    direct = [use.kind != _GUESS for use in uses if use.distance == 1]
    resolved = (sum(direct) + 1) / (len(direct) + 1)
    return {
        "file_path": path,
        "change_description": change_description,
        "symbols": [name for _, name in named][:_MAX_FILES],
        "blast_radius": radius[:_MAX_FILES],
        "files_reached": len(radius),
        "rules": _rules(project, path),
        "guards": _guards(project, path, symbols),
        "tests": [test["test_file"] for test in tests],
        "test_command": command_for(project, [test["test_file"] for test in tests]),
        "co_edit_files": [x.path for x in partners_of(project, path)[:5] if x.times > 1],
        "historical_outcomes": outcomes.outcomes(path, _MAX_LISTED) if outcomes else [],
        "confidence": round((0.9 if named else 0.7) * (1 + resolved) / 2, 2) if source else 0.0,
        "message": " ".join(notes),
    }


def _uses_of(graph: Graph, starts: Sequence[Node], *, is_narrowed: bool) -> Iterator[Use]:
    """Nearest first. Steps within a file cost nothing, and a guess is followed no further."""
    first = frozenset(starts)
    rings, seen, count = [list(starts)], set(starts), 0
    for distance in range(1, _MAX_DISTANCE + 1):
        rings.append([])
        for node in rings[distance - 1]:
            for use in _direct_uses(graph, node, distance, first, is_narrowed=is_narrowed):
                yield use
                count += 1
                # A file that only imports a name passes no change in it on to its own importers.
                leads_on = use.kind != _GUESS and not (is_narrowed and use.kind == "imports")
                if leads_on and use.user not in seen:
                    seen.add(use.user)
                    rings[distance - (use.user[0] == node[0])].append(use.user)
            if count >= _MAX_USES:
                return


def _direct_uses(
    graph: Graph, node: Node, distance: int, starts: Set[Node], *, is_narrowed: bool
) -> Iterator[Use]:
    path, name = node
    owner, _, member = name.rpartition(".")
    for user, kind in graph.users.get(node, {}).items():
        yield Use(user, node, kind, distance)
    if node in starts and (is_constructor(node) or is_operator(node)):
        yield Use((path, owner), node, "uses", distance)
    elif is_constructor(node):
        users = graph.users.get((path, owner), {}).items()
        yield from (Use(user, node, kind, distance) for user, kind in users if kind == "calls")
    elif owner and node in starts and (is_narrowed or graph.definers[member] == 1):
        yield from (Use(user, node, _GUESS, 1) for user in graph.users.get(("", member), ()))


def _by_file(uses: Sequence[Use]) -> list[wm.Json]:
    counts = Counter(use.user[0] for use in uses)
    best: dict[str, Use] = {}
    for use in sorted(uses, key=lambda x: (-x.weight, x.kind != "calls", x.kind == "imports", x)):
        best.setdefault(use.user[0], use)
    return [
        {"file_path": path, "kind": use.kind, "weight": f"{use.weight:.2f}", "reason": str(use)}
        for path, use in sorted(best.items(), key=lambda x: (-x[1].weight, -counts[x[0]], x[0]))
    ]


def _rules(project: wm.Project, path: str) -> list[wm.Json]:
    book = project.service(RuleBook)
    rules = book.rules_for(path)[:_MAX_LISTED] if book else []
    return [{"rule": x.name, "severity": x.severity, "description": x.description} for x in rules]


def _guards(project: wm.Project, path: str, symbols: Sequence[wm.Symbol]) -> list[wm.Json]:
    book, spans = project.service(FixBook), [x.definition for x in symbols]
    guards: list[wm.Json] = []
    for fix in book.fixes(path) if book else ():
        lines = [
            f"{first}-{last}"
            for file, first, last in fix.regions
            if file == path
            and (not spans or any(x.line <= last and first <= x.end_line for x in spans))
        ]
        if lines:
            guard = {"id": fix.id, "description": fix.description, "test": fix.test}
            guards.append({**guard, "lines": lines})
    return guards[:_MAX_LISTED]
