"""Reads go.mod, go.work and the settings that `go env -w` writes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_WORD = re.compile(r'//.*|"([^"]*)"|`([^`]*)`|([()]|=>|[^\s()]+)')


class Manifest(NamedTuple):
    module: str
    go: str
    toolchain: str
    requires: dict[str, str]
    replaces: dict[tuple[str, str], tuple[str, str]]
    """From a module and version to a module and version, or to a folder. No version is ""."""
    uses: list[str]


def parse_manifest(text: str) -> Manifest:
    single: dict[str, str] = {}
    requires: dict[str, str] = {}
    replaces: dict[tuple[str, str], tuple[str, str]] = {}
    uses: list[str] = []
    for directive in _directives(text):
        match directive:
            case ["require", module, version]:
                requires[module] = max(version, requires.get(module, ""), key=version_order)
            case ["replace", module, "=>", target, *rest]:
                replaces[module, ""] = (target, "".join(rest))
            case ["replace", module, version, "=>", target, *rest]:
                replaces[module, version] = (target, "".join(rest))
            case ["use", folder]:
                uses.append(folder)
            case [verb, value]:
                single[verb] = value
    module, go, toolchain = (single.get(verb, "") for verb in ("module", "go", "toolchain"))
    return Manifest(module, go, toolchain, requires, replaces, uses)


def _directives(text: str) -> Iterator[list[str]]:
    block: list[str] = []
    for line in text.splitlines():
        words = [word for groups in _WORD.findall(line) if (word := "".join(groups))]
        if words[-1:] == ["("]:
            block = words[:-1]
        elif words == [")"]:
            block = []
        elif words:
            yield block + words


def parse_settings(text: str) -> dict[str, str]:
    return dict(re.findall(r"(?m)^(\w+)=(.*)$", text))


def release(version: str) -> tuple[int, ...]:
    """(1, 22, 3) for both `go1.22.3` and `v1.22.3-rc.1`; empty without a number."""
    numbers = re.search(r"\d{1,9}(?:\.\d{1,9})*", version)
    return tuple(map(int, numbers[0].split("."))) if numbers else ()


def version_order(version: str) -> tuple[tuple[int, ...], bool, str]:
    prerelease = version.partition("-")[2]
    return release(version), not prerelease, prerelease
