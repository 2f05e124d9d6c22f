"""Makes a renamed copy of the plugin template."""

from __future__ import annotations

import re
from pathlib import Path

from wm.errors import WmError

_PLACEHOLDER = "example"
_PACKAGE = Path(__file__).parent.parent
_PLACES = (_PACKAGE / "plugin_template", _PACKAGE.parent.parent / "plugin_template")
"""In a wheel, and in a checkout."""
_CONTENTS = ("pyproject.toml", "README.md", "src/**/*.py", "tests/**/*.py")
# `wm_hook` is wm's relay, `wm_plugins` its bundled plugins and `wm-memory` wm itself.
_RESERVED = ("hook", "plugins", "memory")


def copy_template(name: str, folder: Path) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]{0,29}([-_][a-z0-9]{1,30}){0,3}", name):
        raise WmError(
            f"{name!r} cannot name a plugin. Use lower-case letters, digits and hyphens, "
            "as in `wm plugins new my-plugin DIR`."
        )
    if name in _RESERVED:
        raise WmError(f"wm itself uses the name {name}. Run `wm plugins new` with another.")
    if folder.exists() and not (folder.is_dir() and _is_empty(folder)):
        raise WmError(f"{folder} is not an empty folder. Run `wm plugins new` with another.")
    template = next(place for place in _PLACES if place.is_dir())
    for source in (file for pattern in _CONTENTS for file in template.glob(pattern)):
        target = folder / _renamed(source.relative_to(template).as_posix(), name)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(_renamed(source.read_text("utf-8"), name), "utf-8")


def _is_empty(folder: Path) -> bool:
    return all(entry.name == ".git" for entry in folder.iterdir())


def _renamed(text: str, name: str) -> str:
    def replacement(match: re.Match[str]) -> str:
        return f"wm_{name.replace('-', '_')}" if match[1] else name

    return re.sub(rf"\b(wm_)?{_PLACEHOLDER}\b", replacement, text)
