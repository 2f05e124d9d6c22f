"""How a plugin declares a language."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from wm.files import Unreadable, decode, read_bytes, stamp


class Language(NamedTuple):
    """The two classes are named as "module:Class" and imported when a file first needs them."""

    name: str
    suffixes: tuple[str, ...]
    outliner: str
    """Built with a text and its suffix; `outline()` gives the Outline. See `wm.kit.Outliner`."""
    resolver: str = "wm:Resolver"
    dependency_folders: tuple[str, ...] = ()
    """Names of folders that hold other people's code. These are read on demand, never indexed.
    A common name needs proof: `vendor/modules.txt` means a `vendor` in which that glob matches."""
    encoding: Callable[[bytes], str] = json.detect_encoding

    def suffix_of(self, path: str) -> str:
        return max((suffix for suffix in self.suffixes if path.endswith(suffix)), key=len)

    def read(self, file: str | Path) -> str:
        return self.decode(read_bytes(file))

    def decode(self, data: bytes) -> str:
        try:
            return decode(data, self.encoding)
        except LookupError as error:
            raise Unreadable(error) from error

    @property
    def fingerprint(self) -> str:
        """Changes with the code that makes outlines, so that no upgrade leaves stale ones."""
        return _fingerprint(self.outliner.partition(":")[0])


@cache
def load(name: str) -> Any:
    module, _, attribute = name.partition(":")
    return getattr(import_module(module), attribute)


@cache
def _fingerprint(module: str) -> str:
    spec = find_spec(module)
    core = Path(__file__).parent
    files = [core / "outline.py", core / "packing.py", core.parent / "kit" / "outliner.py"]
    if spec and spec.origin:
        origin = Path(spec.origin)
        files += sorted(origin.parent.glob("*.py")) if spec.parent else [origin]
    return f"{crc32(b''.join(file.read_bytes() for file in files)):x}"


@lru_cache(256)
def _holds(folder: str, pattern: str, folder_stamp: str | None) -> bool:
    return any(Path(folder).glob(pattern))


class Languages:
    def __init__(self, languages: Iterable[Language]) -> None:
        self.all = list(languages)
        self._by_suffix = {suffix: each for each in self.all for suffix in each.suffixes}
        folders = [x.partition("/") for each in self.all for x in each.dependency_folders]
        self.dependency_folders = {name for name, _, proof in folders if not proof}
        self._proofs = [(f"/{name}/", proof) for name, _, proof in folders if proof]
        self.dependency_marks = [f"/{name}/" for name, _, _ in folders]
        """A path with none of these is surely the project's own."""

    def is_in_dependency(self, root: str, path: str) -> bool:
        if not self.dependency_folders.isdisjoint(path.split("/")):
            return True
        path = f"/{path}"
        for name, proof in self._proofs:
            if name in path:
                folder = root + path[: path.index(name) + len(name)]
                if _holds(folder, proof, stamp(folder)):
                    return True
        return False

    def of(self, path: str) -> Language | None:
        return self._by_suffix.get(path[path.rfind(".") :])

    def read(self, file: Path) -> str:
        language = self.of(file.name)
        return language.read(file) if language else decode(read_bytes(file))
