"""An MCP tool, declared without importing MCP."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class Tool(NamedTuple):
    function: Callable[..., Mapping[str, Any] | str]
    """Takes the project first. Its name, docstring and other parameters are the tool's, and
    `Annotated[T, "text"]` describes a parameter. Raise WmError for what the model should read."""
    read_only: bool = False
    destructive: bool = False
    open_world: bool = False
    """Whether it reaches beyond this machine."""
    instruction: str = ""
    """A sentence for the server's instructions, which a model reads before it looks for tools.
    Only for a tool that it should reach for unasked."""
    nested: bool = False
    """Whether structured content holds the answer under `result`, as older SDKs put it."""
