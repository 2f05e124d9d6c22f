"""Settings in three layers: this user's defaults, the project's file, this user's choices here.

The project's file arrives with a clone, so it can switch things off but never on, and it cannot
choose storage.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from wm import hookspecs
from wm.errors import WmError
from wm.files import Unreadable, read_text, write_text
from wm.location import Location
from wm.plugins import Plugins
from wm.settings import drop_invalid, drop_unfit
from wm.typos import suggestion

SHARED_FILE = ".wm/config.toml"
_ID_FILE = "project-id"

Table = Mapping[str, Any]


def user_folder() -> Path:
    from platformdirs import user_config_path

    return user_config_path("wm", appauthor=False)


def lasting_random(file: Path) -> str:
    """The random word in an owner-only file, made if there is none."""
    if not file.exists() or not read_text(file).strip():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
        # Appended, so that processes which ask at once agree on the first line.
        with file.open("a", encoding="utf-8") as opened:
            opened.write(f"{os.urandom(16).hex()}\n")
    if word := _stored_word(file):
        return word
    raise WmError(f"{file} must hold only letters and digits. Delete it, and wm makes another.")


def _stored_word(file: Path) -> str | None:
    words = read_text(file).split() if os.path.exists(file) else ()
    return words[0] if words and words[0].isalnum() else None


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
        self._location.create_memory()
        return lasting_random(self._location.data / _ID_FILE)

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

    @property
    def files(self) -> list[tuple[Path | None, Table]]:
        """The three layers, each with its file. Later ones win."""
        layers = (self.defaults, self.shared, self.choices)
        return [(path, layer) for (path, _), layer in zip(self._texts, layers, strict=True)]

    def validate(self, plugins: Plugins) -> None:
        """Hold each plugin's table to what it declares. Only those with settings are asked."""
        for path, layer in self.files:
            for name, table in layer.get("plugins", {}).items():
                faults: Iterable[str] = ()
                if name not in plugins.names:
                    # This user's defaults also serve installations with other plugins.
                    if (near := suggestion(name, plugins.names)) or layer is not self.defaults:
                        faults = [
                            f"the settings name a plugin `{name}` that is not installed{near}"
                        ]
                elif table.keys() - {"enabled"} and plugins.is_loaded(name):
                    declared = [x for _, x in plugins.declared_by(hookspecs.wm_settings, name)]
                    faults = drop_unfit(table, name, declared, shared=layer is self.shared)
                self.problems += [f"{path}: {fault}" for fault in faults]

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

        path = self._shared_file() if shared else self.choices_file(create=True)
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

    def choices_file(self, *, create: bool = False) -> Path | None:
        """This user's file for the project. Named by its id, so that it survives a move."""
        project_id = self.project_id if create else _stored_word(self._location.data / _ID_FILE)
        return user_folder() / "projects" / f"{project_id}.toml" if project_id else None

    def _read_all(self) -> list[tuple[Path | None, str]]:
        paths = (user_folder() / "config.toml", self._shared_file(), self.choices_file())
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
        except (ValueError, RecursionError) as error:
            self.problems.append(f"{path} is ignored: {error}")
            return {}
        faults = drop_invalid(table, shared=path == self._location.root / SHARED_FILE)
        self.problems += [f"{path}: {fault}; that setting is ignored" for fault in faults]
        return table


def _settings(layer: Table, plugin: str) -> Table:
    settings: Table = layer.get("plugins", {}).get(plugin, {})
    return settings
