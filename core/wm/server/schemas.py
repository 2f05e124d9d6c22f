"""Input schemas without what a model does not need: it reads them all in every session."""

from __future__ import annotations

from typing import Any

Schema = dict[str, Any]
_NULL = {"type": "null"}
_GO_WITHOUT_SAYING: tuple[tuple[str, object], ...] = (
    ("default", None),
    ("default", False),
    ("default", ""),
    ("default", []),
    ("additionalProperties", True),
    ("items", {}),
)


def compact(schema: Schema, *, optional: bool = False) -> Schema:
    """An `optional` value does not mention null, which means the same as leaving it out."""
    kept = {
        key: value
        for key, value in schema.items()
        if key != "title" and not _goes_without_saying(key, value)
    }
    for key in ("properties", "$defs"):
        if key in kept:
            needed = kept.get("required", ()) if key == "properties" else kept[key]
            kept[key] = {
                name: compact(each, optional=name not in needed) for name, each in kept[key].items()
            }
    for key in ("items", "additionalProperties"):
        if isinstance(kept.get(key), dict):
            kept[key] = compact(kept[key])
    if "anyOf" in kept:
        options = [compact(each) for each in kept.pop("anyOf") if not (optional and each == _NULL)]
        kept = (options[0] if len(options) == 1 else {"anyOf": options}) | kept
    return kept


def _goes_without_saying(key: str, value: object) -> bool:
    # By type too, since 0 equals False.
    return any((key, value, type(value)) == (k, v, type(v)) for k, v in _GO_WITHOUT_SAYING)
