"""Finds the source of the standard library, without running any tool."""

from __future__ import annotations

import os
import posixpath
import shutil
from typing import NamedTuple

import wm
from wm_plugins.languages.rust.cargo import read_toml, table

SKETCH = os.path.realpath(f"{os.path.dirname(__file__)}/sketch.rs").replace(os.sep, "/")
"""Stands in for the standard library where its source is not on disk."""
_LIBRARY = "lib/rustlib/src/rust/library"


class StandardLibrary(NamedTuple):
    folder: str
    is_pinned: bool
    """Whether it belongs to the toolchain that builds the project."""


def find_standard_library(code: wm.Snapshot) -> StandardLibrary | None:
    sysroot = _sysroot(code)
    options = [
        (sysroot and f"{sysroot}/{_LIBRARY}", True),
        (os.environ.get("RUST_SRC_PATH"), False),
    ]
    for folder, is_pinned in options:
        if folder and os.path.isfile(f"{folder}/std/src/lib.rs"):
            return StandardLibrary(os.path.realpath(folder).replace(os.sep, "/"), is_pinned)
    return None


def names_a_toolchain(code: wm.Snapshot, folder: str) -> bool:
    return any(code.is_file(f"{folder}/{x}") for x in ("rust-toolchain", "rust-toolchain.toml"))


def _sysroot(code: wm.Snapshot) -> str | None:
    home = posixpath.abspath(os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup"))
    settings = read_toml(code, f"{home}/settings.toml")
    if not settings:
        compiler = shutil.which("rustc")
        return compiler and os.path.dirname(os.path.dirname(os.path.realpath(compiler)))
    channel = os.environ.get("RUSTUP_TOOLCHAIN") or _channel(code, table(settings, "overrides"))
    channel = channel or str(settings.get("default_toolchain"))
    # What follows the channel is the host, as in `stable-x86_64-...`, and not a nightly's date.
    installed = [
        name
        for name in code.entries(f"{home}/toolchains")
        if name == channel
        or (name.startswith(f"{channel}-") and name[len(channel) + 1 :][:1] > "9")
    ]
    return f"{home}/toolchains/{installed[0]}" if len(installed) == 1 else None


def _channel(code: wm.Snapshot, overrides: dict[str, str]) -> str | None:
    folder = code.root
    while folder != posixpath.dirname(folder):
        if folder in overrides:
            return str(overrides[folder])
        for file in (f"{folder}/rust-toolchain", f"{folder}/rust-toolchain.toml"):
            if os.path.isfile(file):
                if toolchain := table(read_toml(code, file), "toolchain"):
                    return str(toolchain.get("channel") or toolchain.get("path") or "")
                return (code.text(file) or "").strip()
        folder = posixpath.dirname(folder)
    return None
