"""Whether wm may ask a model, and with which key and models."""

from __future__ import annotations

import io
import os
from importlib.util import find_spec
from typing import NamedTuple

import wm

_KEY = "ANTHROPIC_API_KEY"
_DEFAULTS = {
    _KEY: "",
    "WORLD_MODEL_EXTRACTION_MODEL": "claude-haiku-5-5",
    "WORLD_MODEL_REASONING_MODEL": "claude-sonnet-5-6",
}
_DAILY_REQUESTS = 50
_ENV_FILE = ".env"


class Access(NamedTuple):
    key: str
    extraction_model: str
    reasoning_model: str


def has_consent(project: wm.Project) -> bool:
    return project.config.user_settings("llm").get("consent") is True


def daily_requests(project: wm.Project) -> int:
    return int(project.config.user_settings("llm").get("daily_requests", _DAILY_REQUESTS))


def require_extra() -> None:
    if not (find_spec("anthropic") and find_spec("dotenv")):
        raise wm.WmError("This needs wm's `llm` extra: install it as `wm-memory[llm]`.")


def access(project: wm.Project) -> Access:
    """Raises WmError with what stands in the way."""
    if not has_consent(project):
        raise wm.WmError("The language model is off, and a key is not consent: `wm llm enable`.")
    require_extra()
    saved = _env_file(project)
    values = (os.environ.get(name) or saved.get(name) or x for name, x in _DEFAULTS.items())
    found = Access(*(value.strip() for value in values))
    if not found.key:
        raise wm.WmError(f"Set {_KEY} in the environment, or in a {_ENV_FILE} that git ignores.")
    if not (found.key.isascii() and found.key.isprintable()):
        raise wm.WmError(f"{_KEY} holds more than a key. Set it again.")
    return found


def _env_file(project: wm.Project) -> dict[str, str | None]:
    """A tracked file is never ignored, so one that came with a clone is not read."""
    from dotenv import dotenv_values

    file = project.root / _ENV_FILE
    if not (
        project.location.git_dir and file.is_file() and wm.git_ignores(project.root, file.name)
    ):
        return {}
    try:
        return dotenv_values(stream=io.StringIO(wm.read_text(file)), interpolate=False)
    except wm.Unreadable as reason:
        raise wm.WmError(f"{file} cannot be read: {reason}.") from reason
