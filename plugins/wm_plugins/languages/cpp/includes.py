"""Finds the file behind an `#include`, with the build's flags where they are written down."""

from __future__ import annotations

import json
import os
import posixpath
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from glob import escape, glob
from typing import NamedTuple

import wm
from wm.kit import join
from wm_plugins.languages.cpp.forms import word_set

_OPTION = re.compile(r"(-I|-isystem|-iquote|-idirafter|-include|-isysroot|--sysroot=?|-D)(.*)")
_CONVENTIONAL = ("", "/include", "/inc", "/src")
_MAC_SDKS = (
    "/Library/Developer/CommandLineTools/SDKs/MacOSX.sdk",
    "/Applications/Xcode.app/Contents/Developer/Platforms/MacOSX.platform/Developer/SDKs/MacOSX.sdk",
)
C_HEADERS = word_set(
    "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal "
    "stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string tgmath "
    "threads time uchar wchar wctype fcntl pthread strings unistd"
)


class Flags(NamedTuple):
    folders: tuple[str, ...] = ()
    forced: tuple[str, ...] = ()
    """Headers that are included before the file."""
    macros: tuple[str, ...] = ()
    sysroot: str = ""
    working_folder: str = ""


def is_standard(header: str) -> bool:
    """Whether it comes with any compiler, and so declares nothing in a project's namespaces."""
    name = header[1:]
    is_c = name.removesuffix(".h") in C_HEADERS or name.startswith("sys/")
    return is_c or (header.startswith("<") and name.islower() and name.isidentifier())


class SearchPath:
    """Where one source file, and all that it includes, look for headers."""

    def __init__(self, code: wm.Snapshot, file: str) -> None:
        self._code = code
        above = list(code.folders_above(file)) if file.startswith(f"{code.root}/") else []
        self.flags = _flags_of(code, file, above)
        flags = self.flags or Flags()
        guesses = [folder + each for folder in above for each in _CONVENTIONAL]
        variables = (
            os.environ.get(x, "") for x in ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH")
        )
        given = [x for value in variables for x in value.split(os.pathsep) if os.path.isabs(x)]
        self.system = _system_folders(flags.sysroot or os.environ.get("SDKROOT", ""))
        self.configured = (*flags.folders, *given)
        self._folders = [x for x in dict.fromkeys((*self.configured, *guesses)) if code.entries(x)]
        self._found: dict[str, str | None] = {}

    def find(self, header: str, folder: str, *, is_needed: bool) -> Sequence[str]:
        """Several files if only a search of the project finds it, and more than one fits."""
        name = header[1:]
        if header.startswith('"') and (file := self._within([folder], name)):
            return (file,)
        if header not in self._found:
            # A project's `string.h` or `list` is not what <string.h> or <list> mean.
            first = (
                (*self.configured, *self.system)
                if header[:1] == "<" and is_standard(header)
                else self._folders
            )
            self._found[header] = self._within(first, name) or self._within(self.system, name)
        if file := self._found[header]:
            return (file,)
        if not name or is_standard(header) or not (is_needed or header.startswith('"')):
            return ()
        ending = "/" + posixpath.normpath(name).replace("../", "")
        return [x for x in self._by_name.get(name.rpartition("/")[2], ()) if x.endswith(ending)]

    def is_named_by_build(self, file: str) -> bool:
        """Whether the flags lead to this header, and the build does not generate it."""
        if self.flags is None:
            return False
        is_outside = not file.startswith(f"{self._code.root}/")
        if is_outside and file.startswith(f"{self.flags.working_folder}/"):
            return False
        folders = (each for each in self.flags.folders if each not in self.system)
        return file.startswith(tuple(f"{each}/" for each in folders))

    def folders_of(self, header: str, folder: str) -> tuple[str, ...]:
        """The project's folders in which a header by this name would be."""
        parent = posixpath.dirname(header[1:])
        places = (posixpath.normpath(f"{x}/{parent}") for x in (folder, *self._folders) if x)
        index = self._code.project.index
        return tuple(
            x for x in places if self._code.entries(x) and not index.is_dependency(f"{x}/")
        )

    def _within(self, folders: Iterable[str], name: str) -> str | None:
        if name.startswith("/"):
            return name if self._code.is_file(name) else None
        head = name.partition("/")[0]
        for folder in folders:
            if head in (".", "..") or head in self._code.entries(folder):
                file = posixpath.normpath(f"{folder}/{name}")
                if self._code.is_file(file):
                    return file
        return None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for path in self._code.paths():
            files.setdefault(path.rpartition("/")[2], []).append(self._code.file(path))
        return files


@cache
def _system_folders(sysroot: str) -> tuple[str, ...]:
    """The usual places, with the newest compiler's own. The C++ library comes first."""
    sysroot = sysroot or next(filter(os.path.isdir, _MAC_SDKS), "")
    root = escape(sysroot.rstrip("/"))
    patterns = (
        *("usr/include/c++/*", "usr/include/*-linux-*/c++/*", "usr/include/c++/*/*-linux*"),
        *("usr/lib*/gcc/*/*/include", "usr/local/include", "opt/homebrew/include"),
        *("usr/include/*-linux-*", "usr/include"),
    )
    matches = (glob(f"{root}/{pattern}") for pattern in patterns)
    return tuple(max(each, key=_version_in) for each in matches if each)


def _version_in(path: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", path)]


def _flags_of(code: wm.Snapshot, file: str, above: Sequence[str]) -> Flags | None:
    for folder in above:
        if words := code.manifest(f"{folder}/compile_flags.txt", _read_lines):
            return _read_flags(words, folder)
        for build in (folder, f"{folder}/build"):
            if commands := code.manifest(f"{build}/compile_commands.json", _read_commands):
                # Headers and new files have no entry, so they borrow a neighbour's.
                nearest = file if file in commands else _nearest(file, commands)
                directory, command = commands[nearest]
                return _read_flags(_split(command), posixpath.join(build, directory))
    return None


def _nearest(file: str, others: Collection[str]) -> str:
    folder = file
    while folder := folder.rpartition("/")[0]:
        if neighbour := next((x for x in others if x.startswith(f"{folder}/")), None):
            return neighbour
    return next(iter(others))


def _split(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def _read_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines()]


def _read_commands(text: str) -> dict[str, tuple[str, str]]:
    """Each file's working folder and command."""
    commands = {}
    try:
        for entry in json.loads(text):
            folder = entry["directory"]
            command = entry.get("command") or shlex.join(entry["arguments"])
            file = join(folder, entry["file"])
            commands[file] = (folder, str(command))
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError("not a compilation database") from error
    return commands


def _options(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if option := _OPTION.match(word):
            yield option[1], option[2].strip() or following


def _read_flags(words: Sequence[str], folder: str) -> Flags:
    folders, forced, macros, sysroot = [], [], [], ""
    for option, value in _options(words):
        path = join(folder, value)
        if option == "-D":
            macros.append(value.partition("=")[0].partition("(")[0])
        elif option == "-include":
            forced.append('"' + (path if os.path.exists(path) else value))
        elif "sysroot" in option:
            sysroot = path
        else:
            folders.append(path)
    return Flags(tuple(folders), tuple(forced), tuple(macros), sysroot, posixpath.normpath(folder))
