"""Settings in three layers: this user's defaults, the project's file, this user's choices here.

The project's file arrives with a clone, so it can switch things off but never on, and it cannot
choose storage.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from wm.errors import WmError
from wm.files import Unreadable, read_text, write_text
from wm.location import Location

SHARED_FILE = ".wm/config.toml"
_ID_FILE = "project-id"
SOURCES = ("world_model", "reference", "regression", "linter")
LEVELS = ("enforce", "note", "off")

Table = Mapping[str, Any]


class Setting(NamedTuple):
    name: str
    type: type
    description: str
    user_only: bool = False
    """Whether the project's file may not set it, as for trust, paths and servers."""


def user_folder() -> Path:
    from platformdirs import user_config_path

    return user_config_path("wm", appauthor=False)


class Config:
    def __init__(self, location: Location) -> None:
        self._location = location
        self.problems: list[str] = []
        self._texts = self._read_all()
        self.defaults, self.shared, self.choices = (
            self._parse(path, text) for path, text in self._texts
        )

    def is_current(self) -> bool:
        return self._read_all() == self._texts

    @property
    def project_id(self) -> str:
        """Names this project's memory, wherever it moves. Made on first use, with the memory."""
        if stored := self._stored_id():
            return stored
        self._location.create_memory()
        file, made = self._location.data / _ID_FILE, os.urandom(16).hex()
        # Of several processes that ask at once, the first line wins.
        with file.open("a", encoding="utf-8") as opened:
            opened.write(f"\n{made}\n")
        return self._stored_id() or made

    @property
    def storage(self) -> str | None:
        """The storage plugin that this user chose."""
        name: str | None = self.choices.get("storage", self.defaults.get("storage"))
        return name

    def level(self, source: str) -> str:
        """How far findings from one source are enforced: one of LEVELS."""
        layers = (self.choices, self.shared, self.defaults)
        return next(
            (x["levels"][source] for x in layers if source in x.get("levels", ())), "enforce"
        )

    def is_enabled(self, plugin: str) -> bool:
        chosen = _settings(self.choices, plugin).get("enabled")
        if chosen is not None:
            return bool(chosen)
        return all(_settings(x, plugin).get("enabled", True) for x in (self.defaults, self.shared))

    def plugins_named(self) -> list[str]:
        """Plugins that the settings for this project mention."""
        return sorted({*self.shared.get("plugins", ()), *self.choices.get("plugins", ())})

    def settings(self, plugin: str) -> Table:
        """A plugin's table, with the project's file. Never base trust or a path on these."""
        layers = (self.defaults, self.shared, self.choices)
        return {key: value for x in layers for key, value in _settings(x, plugin).items()}

    def user_settings(self, plugin: str) -> Table:
        """A plugin's table as this user wrote it, without the project's file."""
        return {**_settings(self.defaults, plugin), **_settings(self.choices, plugin)}

    def loosened_by_project(self) -> list[str]:
        """What the project's file switches off or softens."""
        plugins, levels = self.shared.get("plugins", {}), self.shared.get("levels", {})
        return [
            *(f"plugin {name} is off" for name in plugins if not self.is_enabled(name)),
            *(
                f"{s} findings are set to {self.level(s)}"
                for s in levels
                if self.level(s) != "enforce"
            ),
        ]

    def choose(self, plugin: str, key: str, value: object, *, shared: bool = False) -> Path:
        """Write one setting, for this user in this project or for the team. Returns the file."""
        import tomlkit

        path = self._shared_file() if shared else self._choices_file(create=True)
        if path is None:
            raise WmError(f"{SHARED_FILE} is a link out of the project; wm will not write there.")
        try:
            document = tomlkit.parse(read_text(path) if path.exists() else "")
            plugins = document.setdefault("plugins", tomlkit.table(is_super_table=True))
            plugins.setdefault(plugin, tomlkit.table())[key] = value
        except (ValueError, TypeError, AttributeError, Unreadable) as error:
            raise WmError(f"{path} was left unchanged. Mend it first: {error}") from error
        write_text(path, tomlkit.dumps(document))
        return path

    def _shared_file(self) -> Path | None:
        path = self._location.root / SHARED_FILE
        return path if Path(os.path.realpath(path)).is_relative_to(self._location.root) else None

    def _choices_file(self, *, create: bool = False) -> Path | None:
        # Keyed by an id that lives with the memory, so that the choices survive a move.
        project_id = self.project_id if create else self._stored_id()
        return user_folder() / "projects" / f"{project_id}.toml" if project_id else None

    def _stored_id(self) -> str | None:
        file = self._location.data / _ID_FILE
        lines = read_text(file).split() if os.path.exists(file) else ()
        return next(filter(str.isalnum, lines), None)

    def _read_all(self) -> list[tuple[Path | None, str]]:
        paths = (user_folder() / "config.toml", self._shared_file(), self._choices_file())
        return [(path, self._read(path)) for path in paths]

    def _read(self, path: Path | None) -> str:
        try:
            return read_text(path) if path and os.path.exists(path) else ""
        except Unreadable as error:
            if (problem := f"{path} is ignored: {error}") not in self.problems:
                self.problems.append(problem)
            return ""

    def _parse(self, path: Path | None, text: str) -> Table:
        if not text:
            return {}
        import tomllib

        try:
            table = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            self.problems.append(f"{path} is ignored: {error}")
            return {}
        faults = _drop_invalid(table, shared=path == self._location.root / SHARED_FILE)
        self.problems += [f"{path}: {fault}; that setting is ignored" for fault in faults]
        return table


def _settings(layer: Table, plugin: str) -> Table:
    settings: Table = layer.get("plugins", {}).get(plugin, {})
    return settings


def _drop_invalid(table: dict[str, Any], *, shared: bool) -> list[str]:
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
