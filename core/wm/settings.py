"""What a settings file may hold."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, get_args, get_origin

from wm.typos import suggestion

SOURCES = ("world_model", "reference", "regression", "linter")
LEVELS = ("enforce", "note", "off")
_TYPE_WORDS: dict[object, str] = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    list[str]: "a list of strings",
    dict: "a table",
}


class Setting(NamedTuple):
    name: str
    type: type
    """str, int, float, bool, list, list[str] or dict."""
    description: str
    user_only: bool = False
    """Whether the project's file may not set it, as for trust, paths and servers."""

    @property
    def type_in_words(self) -> str:
        return _TYPE_WORDS.get(self.type, str(self.type))


def drop_invalid(table: dict[str, Any], *, shared: bool) -> list[str]:
    """Remove what is wrong with a settings file, whichever plugins there are, and say why."""
    faults = []

    def drop(parent: dict[str, Any], key: str, fault: str) -> None:
        del parent[key]
        faults.append(fault)

    for key, value in list(table.items()):
        if key not in ("plugins", "levels", "storage"):
            drop(table, key, f"`{key}` is not one of plugins, levels, storage")
        elif key == "storage" and shared:
            drop(table, key, "`storage` can only be chosen in your own settings")
        elif not isinstance(value, str if key == "storage" else dict):
            drop(table, key, f"`{key}` must be {'a name' if key == 'storage' else 'a table'}")
    for source, level in list(table.get("levels", {}).items()):
        if source not in SOURCES:
            drop(table["levels"], source, f"levels.{source} is not one of {', '.join(SOURCES)}")
        elif level not in LEVELS:
            drop(table["levels"], source, f"levels.{source} must be one of {', '.join(LEVELS)}")
    for name, settings in list(table.get("plugins", {}).items()):
        if not isinstance(settings, dict):
            drop(table["plugins"], name, f"plugins.{name} must be a table")
        elif not isinstance(settings.get("enabled", True), bool):
            drop(settings, "enabled", f"plugins.{name}.enabled must be true or false")
    return faults


def drop_unfit(
    table: dict[str, Any], plugin: str, declared: Sequence[Setting], *, shared: bool
) -> Iterator[str]:
    """The same for one plugin's table. An undeclared key stays, for a plugin that declares none."""
    known = {setting.name: setting for setting in declared}
    for key, value in list(table.items()):
        setting, name = known.get(key), f"plugins.{plugin}.{key}"
        if setting is None:
            if key != "enabled":
                near = suggestion(key, [*known, "enabled"])
                yield f"{name} is not a setting{near}; `wm plugins show {plugin}` lists them"
        elif shared and setting.user_only:
            del table[key]
            yield f"{name} is ignored: it can only be chosen in your own settings"
        elif not _fits(value, setting.type):
            del table[key]
            yield f"{name} is ignored: it must be {setting.type_in_words}"


def _fits(value: Any, kind: type) -> bool:
    if get_origin(kind) is list:
        return isinstance(value, list) and all(_fits(item, get_args(kind)[0]) for item in value)
    # Exactly, since true is an int too.
    return type(value) is (get_origin(kind) or kind) or (kind, type(value)) == (float, int)
