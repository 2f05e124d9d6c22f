"""Reads tsconfig.json and package.json."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import wm
from wm.kit import join

_STRING = r'("(?:[^"\\\n]|\\.)*")'


class CompilerOptions(NamedTuple):
    base_url: str | None = None
    paths: tuple[tuple[str, str], ...] = ()
    """Each pattern with one absolute target."""
    is_partial: bool = False
    """Whether modules can come from places that these options do not show."""


def read_json(code: wm.Snapshot, file: str) -> dict[str, Any]:
    return table(code.manifest(file, _lenient_json))


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]


def _lenient_json(text: str) -> object:
    """JSON with comments and trailing commas."""
    text = re.sub(rf"{_STRING}|//.*|/\*[\s\S]*?\*/", r"\1", text)
    return json.loads(re.sub(rf"{_STRING}|,(?=\s*[\]}}])", r"\1", text))


def compiler_options(code: wm.Snapshot, file: str) -> CompilerOptions:
    """Those of the nearest tsconfig.json or jsconfig.json, and of the projects it refers to."""
    for folder in code.folders_above(file):
        for name in ("tsconfig.json", "jsconfig.json"):
            if code.is_file(config := f"{folder}/{name}"):
                references = read_json(code, config).get("references")
                related = [
                    join(folder, path)
                    for each in (references if isinstance(references, list) else ())
                    for path in strings(table(each).get("path"))
                    if path.endswith(".json")
                ]
                own, *others = (_options(code, each, folder) for each in (config, *related))
                return own._replace(paths=own.paths + tuple(x for o in others for x in o.paths))
    return CompilerOptions()


def _options(code: wm.Snapshot, config: str, top: str) -> CompilerOptions:
    base_url, paths, paths_folder, is_partial = None, {}, top, False
    for file in _lineage(code, config, set()):
        if not (content := read_json(code, file)):
            is_partial = True
        options, folder = table(content.get("compilerOptions")), posixpath.dirname(file)
        for url in strings(options.get("baseUrl")):
            base_url = join(folder, url.replace("${configDir}", top))
        if "paths" in options:
            paths, paths_folder = table(options["paths"]), folder
        is_partial = is_partial or "rootDirs" in options
    targets = tuple(
        (pattern, join(base_url or paths_folder, target.replace("${configDir}", top)))
        for pattern, listed in paths.items()
        for target in strings(listed)
    )
    return CompilerOptions(base_url, targets, is_partial)


def _lineage(code: wm.Snapshot, config: str, seen: set[str]) -> Iterator[str]:
    """The files that a config extends, farthest first, and then itself."""
    if config in seen:
        return
    seen.add(config)
    for name in strings(read_json(code, config).get("extends")):
        above = [f"{folder}/node_modules" for folder in code.folders_above(config)]
        folders = [posixpath.dirname(config)] if name.startswith(".") else above
        files = [join(x, name + end) for x in folders for end in ("", ".json", "/tsconfig.json")]
        yield from _lineage(code, next(filter(code.is_file, files), f"{config}/{name}"), seen)
    yield config


def substitute(pattern: str, target: str, specifier: str) -> str | None:
    """Apply a mapping such as `@/*` to `src/*`; None if the specifier does not match."""
    prefix, star, suffix = pattern.partition("*")
    if not star:
        return target if pattern == specifier else None
    rest = specifier[len(prefix) :]
    if not specifier.startswith(prefix) or not rest.endswith(suffix):
        return None
    return target.replace("*", rest.removesuffix(suffix))


def mapped_targets(mapping: object, subpath: str) -> list[str]:
    """What `exports` or `imports` give for a subpath, under any condition."""
    entries = table(mapping)
    if not any(key.startswith((".", "#")) for key in entries):
        entries = {".": mapping}
    matching = [key for key in entries if substitute(key, "", subpath) is not None]
    if not matching:
        return []
    best = max(matching, key=lambda key: ("*" not in key, key.find("*"), len(key)))
    return [substitute(best, target, subpath) or target for target in _leaves(entries[best])]


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)


def workspace_folders(code: wm.Snapshot, file: str) -> Iterator[str]:
    """The package folders of any monorepo above a file."""
    for folder in code.folders_above(file):
        declared = read_json(code, f"{folder}/package.json").get("workspaces")
        patterns = strings(table(declared).get("packages", declared))
        listing = code.text(f"{folder}/pnpm-workspace.yaml") or ""
        patterns += re.findall(r"(?m)^\s*-\s*[\"']?([^\s\"'!]+)", listing)
        for pattern in patterns:
            folders = [folder]
            for part in pattern.removeprefix("./").strip("/").split("/"):
                folders = [
                    f"{parent}/{name}"
                    for parent in folders
                    for name, is_folder in code.entries(parent).items()
                    if is_folder and (name == part or ("*" in part and name != "node_modules"))
                ]
            yield from folders
