"""A day spa: a small domain to learn on, and a pattern for domain plugins."""

from __future__ import annotations

from collections.abc import Iterable

import wm

Step = tuple[str, wm.Json]


@wm.hookimpl
def wm_domain_models() -> Iterable[wm.DomainModel]:
    yield wm.DomainModel(
        "spa",
        roles=(
            wm.Role("terapeuta", "O", "Q", True, "Who gives the treatment.", ("therapist",)),
            wm.Role("cubierto_por", "O", "O", True, "The purchase that pays.", ("covered_by",)),
        ),
        verbs=(
            wm.Verb("offer_treatment", "offer", ("tema", "por_cuanto"), ("lugar_de",)),
            wm.Verb("buy_package", "purchase", ("cliente", "por_cuanto", "cantidad"), ("tema",)),
            wm.Verb("give_massage", "massage", ("cliente", "terapeuta"), ("cubierto_por",)),
            wm.Verb("give_facial", "facial", ("cliente", "terapeuta"), ("cubierto_por",)),
        ),
        examples=(wm.Example("spa", _visits), wm.Example("spa-full", _business)),
        everywhere=False,
    )


def _visits() -> list[Step]:
    """Logs of wquestions-mcp load this one by name, so it must never change."""
    visits = (("ana", "2024-03-01"), ("ana", "2025-06-10"), ("beto", "2025-06-11"))
    return [
        *_regulars(),
        *(_situation("visit", since, agente=who, lugar_de="spa_oasis") for who, since in visits),
    ]


def _business() -> list[Step]:
    return [
        *_regulars(),
        _entity("carla", "Q", "Carla"),
        _entity("dario", "Q", "Darío"),
        _entity("eur", "K", "EUR"),
        _entity("sessions", "K", "sessions"),
        _entity("treatment", "K", "Treatment"),
        _entity("hot_stone", "O", "Hot stone massage"),
        _situation("offer_treatment", "2025-01-01", theme="hot_stone", price=_euros(60)),
        _situation(
            "buy_package",
            client="ana",
            theme="hot_stone",
            quantity={"id": "sessions_5", "axis": "N", "value": 5, "unit": "sessions"},
            price=_euros(250),
            when=_day("2025-02-03"),
        ),
        _treatment("give_massage", "ana", "carla", "2025-02-10", covered_by="purchase_000002"),
        _treatment("give_massage", "beto", "carla", "2025-03-14", price=_euros(60)),
        _treatment("give_facial", "ana", "dario", "2025-04-02", price=_euros(54)),
        _treatment("give_massage", "beto", "dario", "2025-07-08", price=_euros(70)),
        _correction("massage", "subtype_of", "treatment"),
        _correction("facial", "subtype_of", "treatment"),
        # A slip of the pen, and then a price that rose.
        _correction("facial_000005", "price", _euros(45)),
        _correction("offer_000001", "price", _euros(70), "2025-07-01"),
    ]


def _regulars() -> list[Step]:
    return [
        _entity("ana", "Q", "Ana"),
        _entity("beto", "Q", "Beto"),
        _entity("spa_oasis", "L", "Spa Oasis"),
    ]


def _entity(id: str, axis: wm.Axis, label: str) -> Step:
    return "add_entity", {"entity_id": id, "axis": axis, "label": label}


def _situation(verb: str, since: str | None = None, **roles: object) -> Step:
    return "assert_situation", {"verb": verb, "roles": roles, "valid_from": since}


def _treatment(verb: str, client: str, therapist: str, day: str, **more: object) -> Step:
    roles = {"client": client, "therapist": therapist, "where": "spa_oasis", "when": _day(day)}
    return _situation(verb, None, **roles, **more)


def _correction(subject: str, role: str, value: object, since: str | None = None) -> Step:
    return "correct", {"situation_id": subject, "role": role, "value": value, "valid_from": since}


def _euros(amount: int) -> wm.Json:
    return {"id": f"eur_{amount}", "axis": "N", "value": amount, "unit": "eur"}


def _day(date: str) -> wm.Json:
    return {"id": date, "axis": "T"}
