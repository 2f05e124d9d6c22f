"""Random writes and questions, answered again by replaying a list for one day at a time."""

import random
from collections import Counter
from datetime import UTC, datetime

import pytest
from modelling import Model, amount, on

YEARS = range(2001, 2008)
ALWAYS = range(2000, 2009)
"""One moment from each stretch between the years that intervals can name. The last is now."""
PEOPLE, TYPES, PRICES = ["p0", "p1", "p2"], ["t0", "t1", "t2", "t3"], [1, 2, 3, 5]
MULTI = ("instancia_de", "causado_por", "subtipo_de")
PATHS = ["agente", "monto", "causado_por", "causado_por.agente", "own", "own.monto", "own.own"]


def day(year):
    return year and f"{year}-01-01"


class Naive:
    def __init__(self):
        self.situations, self.writes = [], []

    def held(self, subject, role, year, known):
        """Each fact that holds, as its place among the writes and its value."""
        facts = []
        for place, (adds, s, r, value, start, end) in enumerate(self.writes[:known]):
            if s == subject and r in (role, None) and (start or 0) <= year < (end or 9999):
                kept = [x for x in facts if adds or value not in (None, x[1])]
                facts = [*kept, (place, value)] if adds else kept
        return facts

    def values(self, subject, path, year, known):
        role, _, rest = path.partition(".")
        found = [value for _, value in self.held(subject, role, year, known)]
        found = found if role in MULTI else found[-1:]
        if not rest:
            return found
        return list(dict.fromkeys(y for x in found for y in self.values(x, rest, year, known)))

    def is_a(self, subject, type, year, known):
        types = set(self.values(subject, "instancia_de", year, known))
        for _ in TYPES:
            types |= {y for x in types for y in self.values(x, "subtipo_de", year, known)}
        return type in types

    def trail(self, subject, role, known):
        return [x[3] for x in self.writes[:known] if x[:3] == (True, subject, role)]


class Game:
    def __init__(self, model, seed):
        self.model, self.naive, self.random = model, Naive(), random.Random(seed)
        self.moments = []
        for entity in [*(on("Q", x) for x in PEOPLE), *(on("K", x) for x in TYPES)]:
            model.add_entity(entity_id=entity["id"], axis=entity["axis"])
        for type in TYPES:
            model.define_verb(verb=type, situation_type=type)
        for price in map(amount, PRICES):
            model.add_entity(entity_id=price.pop("id"), **price)

    def interval(self):
        return [self.random.choice([x, None]) for x in sorted(self.random.sample(YEARS, 2))]

    def fact(self):
        prices = [f"eur_{x}" for x in PRICES]
        choices = {"agente": PEOPLE, "monto": prices}
        if earlier := self.naive.situations:
            choices |= {"causado_por": earlier, "own": earlier}
        role = self.random.choice(list(choices))
        return role, self.random.choice(choices[role])

    def write(self):
        pick, naive = self.random.choice, self.naive
        start, end = self.interval()
        validity = {"valid_from": day(start), "valid_to": day(end)}
        kind = pick(["assert", "assert", "correct", "correct", "retract", "subtype"])
        if kind == "assert" or not naive.situations:
            type, roles = pick(TYPES), dict(self.fact() for _ in range(4))
            id = self.model.tell(type, **validity, **roles)
            naive.situations.append(id)
            facts = [("instancia_de", type), *roles.items()]
            naive.writes += [(True, id, role, value, start, end) for role, value in facts]
        else:
            subject, (role, value) = pick(naive.situations), self.fact()
            if kind == "subtype":
                subject, role, value = pick(TYPES), "subtipo_de", pick(TYPES)
            if retract := kind == "retract":
                role, value = pick([(role, value), (role, None), (role, None), (None, None)])
            change = {"situation_id": subject, "role": role, "value": value, "retract": retract}
            assert self.model.call("correct", **change, **validity)["ok"] or retract
            naive.writes.append((not retract, subject, role, value, start, end))
        self.moments.append((datetime.now(UTC).isoformat(), len(naive.writes)))

    def question(self):
        pick, naive = self.random.choice, self.naive
        known_at, known = pick([(None, None), pick(self.moments)])
        year, type = pick([None, *ALWAYS]), pick([None, *TYPES])
        asked = self.random.sample(PATHS, pick([1, 1, 2]))
        role, value = self.fact()
        low, high = sorted(self.random.choices(PRICES, k=2))
        within = {f"eur_{x}" for x in PRICES if low <= x <= high}
        path, wanted, allowed = pick([
            (role, value, {value}),
            (f"causado_por.{role}", value, {value}),
            ("monto", {"min": low, "max": high}, within),
            (None, None, None),
        ])  # fmt: skip

        def values(subject, path):
            return naive.values(subject, path, year or ALWAYS[-1], known)

        subjects = [
            x
            for x in naive.situations
            if (not type or naive.is_a(x, type, year or ALWAYS[-1], known))
            and (not path or allowed & set(values(x, path)))
            and all(values(x, each) for each in asked)
        ]
        given = {"fixed": path and {path: wanted}, "type": type, "ask": asked}
        given |= {"at": day(year), "known_at": known_at}
        answer = self.model.ask(**given, sum="monto")
        assert answer["results"] == [
            {"_subject": x}
            | {y: values(x, y) if "causado_por" in y else values(x, y)[0] for y in asked}
            for x in subjects
        ]
        prices = [int(y.removeprefix("eur_")) for x in subjects for y in values(x, "monto")]
        assert (answer["sum"] or {"value": 0})["value"] == sum(prices)
        groups = self.model.ask(**given, group_by=["agente"])["groups"]
        people = Counter(next(iter(values(x, "agente")), None) for x in subjects)
        assert {x["by"]["agente"]: x["count"] for x in groups} == people

        trails = [naive.trail(x, role, known) for x in naive.situations]
        assert self.model.column(role, history=True, known_at=known_at) == list(
            filter(None, trails)
        )
        ever = [
            x
            for x in naive.situations
            if any(value in naive.values(x, role, each, known) for each in ALWAYS)
        ]
        assert (
            self.model.column("_subject", fixed={role: value}, at="any", known_at=known_at) == ever
        )
        return len(subjects)


@pytest.mark.parametrize("seed", range(6))
def test_answers_agree(tmp_path, monkeypatch, seed):
    monkeypatch.setenv("WQUESTIONS_LOG", str(tmp_path / "log") if seed == 0 else "off")
    model = Model(tmp_path)
    model.reset()
    game, rows = Game(model, seed), 0
    for _ in range(60):
        game.write()
        rows += game.question() + game.question()
    assert rows > 20
