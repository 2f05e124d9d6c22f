"""One of a client's settings files: plain data to change, saved with its comments and layout."""

from __future__ import annotations

import json
from collections.abc import MutableMapping
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any

import tomlkit

from wm.errors import WmError
from wm.files import Unreadable, read_bytes, read_text, write_text
from wm.kit.clients import jsonc
from wm.kit.clients.base import Dialect
from wm.project import Project
from wm.vcs import git_paths


class Unusable(WmError):
    """A settings file that the client would not read either."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{name} {reason}")
        self.name = name


class SettingsFile:
    def __init__(self, project: Project, name: str, dialect: Dialect) -> None:
        self._project, self.name = project, name
        self.path = project.root / project.relative(name)
        self.existed = self.path.exists()
        self._text, self._saved = _read(self.path, name, dialect)
        self.content = deepcopy(self._saved)

    @property
    def is_changed(self) -> bool:
        return self.content != self._saved

    @cached_property
    def is_tracked(self) -> bool:
        in_git = self._project.location.git_dir is not None
        return in_git and bool(git_paths(self._project.root, "ls-files", "--", self.name))

    def part(self, *keys: str, kind: type = dict) -> Any:
        """The table or list under these keys, which is added if it is missing."""
        part = self.content
        for key in keys:
            wanted = kind if key == keys[-1] else dict
            part = part.setdefault(key, wanted())
            if not isinstance(part, wanted):
                shape = "an object" if wanted is dict else "a list"
                raise Unusable(self.name, f"has a `{key}` that is not {shape}")
        return part

    def rendered(self) -> str:
        if self.name.endswith(".toml"):
            document = tomlkit.parse(self._text)
            _update(document, self.content)
            return f"{tomlkit.dumps(document).rstrip()}\n"
        return jsonc.rewritten(self._text if self._text.strip() else "{}\n", self.content)

    def save(self) -> None:
        has_crlf = self.existed and b"\r\n" in read_bytes(self.path)
        write_text(self.path, self.rendered().replace("\n", "\r\n" if has_crlf else "\n"))


def read_settings(path: Path, dialect: Dialect = "json") -> dict[str, Any]:
    """What a file outside the project says; nothing if it is missing or unusable."""
    try:
        return _read(path, path.name, dialect)[1]
    except Unusable:
        return {}


def lookup(settings: object, *keys: str) -> Any:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def _read(path: Path, name: str, dialect: Dialect) -> tuple[str, dict[str, Any]]:
    is_toml = path.suffix == ".toml"
    try:
        text = read_text(path) if path.exists() else ""
        if text:
            read_bytes(path).decode()
        content = tomlkit.parse(text).unwrap() if is_toml else _parse_json(text, dialect)
    except Unreadable as error:
        raise Unusable(name, f"cannot be read ({error})") from error
    except UnicodeDecodeError as error:
        raise Unusable(name, "is not saved as UTF-8") from error
    except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
        raise Unusable(name, f"is not valid {'TOML' if is_toml else 'JSON'} ({error})") from error
    if not isinstance(content, dict):
        raise Unusable(name, "is not a JSON object")
    return text, content


def _parse_json(text: str, dialect: Dialect) -> object:
    if not text.strip():
        return {}
    if dialect == "json":
        return json.loads(text)
    return jsonc.loads(text, trailing_commas=dialect != "comments")


def _update(table: MutableMapping[str, Any], wanted: dict[str, Any]) -> None:
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(table.get(key), MutableMapping):
            _update(table[key], value)
        elif table.get(key) != value:
            table[key] = value
