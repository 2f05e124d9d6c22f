"""What `list_axes` and `list_roles` tell a model, which keeps the tool list itself short."""

from __future__ import annotations

import wm
from wm_plugins.features.wquestions.vocabulary import Domains

_AXIS_KEYS = ("code", "name", "description", "how_to_use", "example", "gotcha")
_AXES = (
    (
        "Q",
        "who",
        "People, organisations and anything else that acts.",
        "Add each once, then name it in roles such as agente or cliente.",
        '{"id": "ana", "axis": "Q", "label": "Ana"}',
        "A job title is a category (K), not a who.",
    ),
    (
        "O",
        "what",
        "Things, and situations: each assert_situation makes one.",
        "A situation's id can fill a role of another, such as causado_por.",
        '{"id": "invoice_7", "axis": "O"}',
        "The kind of a thing is a category (K).",
    ),
    (
        "L",
        "where",
        "Places, real or virtual.",
        "Name it in lugar_de, origen or destino.",
        '{"id": "room_2", "axis": "L"}',
        "A company that acts is a who (Q); its building is a where.",
    ),
    (
        "T",
        "when",
        "Named moments and periods.",
        "Make the id or the label an ISO 8601 time, so that ranges, min and max work.",
        '{"id": "2025-03-01", "axis": "T"}',
        "`at` ignores these: it reads valid_from and valid_to.",
    ),
    (
        "N",
        "how-much",
        "Magnitudes: a number with its unit.",
        "Give `value`, and a `unit` that is on K. Use a new id for each different amount.",
        '{"id": "eur_25", "axis": "N", "value": 25, "unit": {"id": "eur", "axis": "K"}}',
        "If the unit was not stated, ask for it. Units are never converted.",
    ),
    (
        "K",
        "which",
        "Categories: types, states and units.",
        "Build a hierarchy with correct(situation_id=narrow, role=subtipo_de, value=wide).",
        '{"id": "planned", "axis": "K"}',
        "One particular person or thing is not a category.",
    ),
    (
        "M",
        "how",
        "The roles that join everything else.",
        "Use them as the keys of `roles`; list_roles has the canonical ones.",
        "agente",
        "M holds no entities.",
    ),
)
_QUESTIONS = {
    "value": 'fixed: {"agent": "ana"}, or {"_subject": ID} for one situation.',
    "range": 'fixed: {"price": {"min": 10, "max": 50, "unit": "eur"}, '
    '"when": {"from": "2025-01-01", "to": "2025-02-01"}}. `to` is left out; 7d means 7 days ago.',
    "path": 'A dot follows a role into another situation: ask: ["caused_by.agent"].',
    "totals": 'sum, min and max name a role; group_by: ["agent"] splits them and the count.',
    "time": "`at` is when it was true: now by default, or `any`. `known_at` is when it was known.",
    "retraction": "correct with retract: true withdraws a value, a role or the whole situation; "
    "with valid_from it ends it then.",
    "universes": "reset and load_example keep the universe that they leave. show_model lists "
    "them, and reset(restore=NUMBER) returns to one.",
}
_POLICY = (
    "Prefer a listed role or its alias; the axes of both ends are checked (V is any). Any other "
    "name is accepted unchecked, and holds one value. A correction replaces the value of a "
    "functional role and adds to any other. Give roles of Q and K entities with `correct`."
)
_COMMON = (
    "agente",
    "cliente",
    "tema",
    "momento",
    "lugar_de",
    "por_cuanto",
    "unidad",
    "instancia_de",
    "estatus_factual",
)


def axes() -> wm.Json:
    return {
        "axes": [dict(zip(_AXIS_KEYS, axis, strict=True)) for axis in _AXES],
        "questions": _QUESTIONS,
    }


def roles(domains: Domains) -> wm.Json:
    return {
        "roles": [_role(role) for role in domains.vocabulary().roles.values()],
        "policy": _POLICY,
        "common": _COMMON,
        "domains": [
            {
                "name": model.name,
                "roles": [_role(role) for role in model.roles],
                "verbs": [verb._asdict() for verb in model.verbs],
                "examples": [example.name for example in model.examples],
                "has_records": model.records is not None,
            }
            for model in domains.models
        ],
    }


def _role(role: wm.Role) -> wm.Json:
    return {
        "name": role.name,
        "domain": role.domain or "V",
        "range": role.range or "V",
        "functional": role.single_valued,
        "description": role.description,
        "aliases": role.aliases,
    }
