"""Reads what can be told about a Gradle build without running its scripts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

import wm
from wm_plugins.languages.java.build import Build, Dependency
from wm_plugins.languages.java.jdk import Level, major_version

SCRIPTS = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_SHARED = ("gradle.properties", "gradle/libs.versions.toml")
_CONVENTIONS = [
    f"{x}/src/main/{y}" for x in ("buildSrc", "build-logic") for y in ("groovy", "kotlin")
]
_COORDINATE = re.compile(r"""["']([\w.-]+):([\w.-]+)(?::[^"'\s]*)?["']""")
_NAMED = re.compile(r"""group\s*[:=]\s*["']([\w.-]+)["']\s*,\s*name\s*[:=]\s*["']([\w.-]+)["']""")
_LOCKED = re.compile(r"^([\w.-]+):([\w.-]+):(\w[\w.+-]*)=.*ompileClasspath", re.MULTILINE)
_TOOLCHAIN = re.compile(r"(?:JavaLanguageVersion\.of|jvmToolchain)\(([^)]*)\)")
_COMPATIBILITY = re.compile(r"(?:(?:source|target)Compatibility|options\.release)\b(.*)")
_OTHER_LIBRARY = re.compile(r"android|options\.release|org\.gradle\.java\.home")
"""Signs that the code is not compiled against the library of the JDK that wm would pick."""


class _Script(NamedTuple):
    artifacts: list[tuple[str, str]]
    toolchains: list[int]
    levels: list[int]
    text: str


def read_gradle(code: wm.Snapshot, folder: str) -> Build:
    scripts = [script for file in _files(code, folder) if (script := code.manifest(file, _parse))]
    text = "\n".join(script.text for script in scripts)
    toolchains = {version for script in scripts for version in script.toolchains}
    levels = {version for script in scripts for version in script.levels} | toolchains
    least = max(levels, default=0)
    is_understood = bool(least) and all(toolchains) and not _OTHER_LIBRARY.search(text)
    level = Level(least, toolchains == {least} and is_understood, is_understood)
    locked = code.manifest(f"{folder}/gradle.lockfile", _locked) or {}
    artifacts = dict.fromkeys([*locked, *(x for script in scripts for x in script.artifacts)])
    dependencies = (_dependency(code, *each, locked.get(each, []), text) for each in artifacts)
    return Build(level, tuple(dependencies), False, text or "gradle")


def _files(code: wm.Snapshot, module: str) -> Iterator[str]:
    for folder in code.folders_above(f"{module}/"):
        yield from (f"{folder}/{name}" for name in (*SCRIPTS, *_SHARED))
        for conventions in (f"{folder}/{each}" for each in _CONVENTIONS):
            names = code.entries(conventions)
            yield from (f"{conventions}/{name}" for name in names if ".gradle" in name)


def _dependency(
    code: wm.Snapshot, group: str, artifact: str, locked: list[str], scripts: str
) -> Dependency:
    """Without a lock, a version is read only if it is the sole one cached and the build names it.

    Even then another dependency may raise it.
    """
    home = os.environ.get("GRADLE_USER_HOME") or os.path.expanduser("~/.gradle")
    folder = f"{home}/caches/modules-2/files-2.1/{group}/{artifact}"
    jars: dict[str, dict[str, str]] = {}
    for version in locked or code.entries(folder):
        for digest in code.entries(f"{folder}/{version}"):
            for name in code.entries(f"{folder}/{version}/{digest}"):
                ending = name.removeprefix(f"{artifact}-{version}")
                if ending in (".jar", "-sources.jar"):
                    jars.setdefault(version, {})[ending] = f"{folder}/{version}/{digest}/{name}"
    if len(jars) != 1 or len(locked) > 1:
        return Dependency(group)
    version, files = jars.popitem()
    stated = re.search(rf"{re.escape(f'{group}:{artifact}')}:(\d[\w.+-]*)", scripts)
    if not locked and (stated[1] != version if stated else version not in scripts):
        return Dependency(group)
    return Dependency(group, files.get(".jar"), files.get("-sources.jar"), bool(locked))


def _parse(text: str) -> _Script:
    return _Script(
        _COORDINATE.findall(text) + _NAMED.findall(text),
        [*map(major_version, _TOOLCHAIN.findall(text))],
        [*map(major_version, _COMPATIBILITY.findall(text))],
        text,
    )


def _locked(text: str) -> dict[tuple[str, str], list[str]]:
    versions: dict[tuple[str, str], list[str]] = {}
    for group, artifact, version in _LOCKED.findall(text):
        versions.setdefault((group, artifact), []).append(version)
    return versions
