"""The tool's six commands, as the SDK calls them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import wm
from wm_plugins.features.memory_tool.files import Files, checked_path

try:
    from anthropic.lib.tools import BetaAbstractMemoryTool, BetaFunctionToolResultType, ToolError
except ImportError as error:
    raise ImportError("The memory tool needs an extra: install wm-memory[llm].") from error

if TYPE_CHECKING:
    from anthropic.types import beta

_COMMANDS = ("view", "create", "str_replace", "insert", "delete", "rename")


class MemoryTool(BetaAbstractMemoryTool):
    """Keeps Claude's memory files in the journal of a project, or of any folder."""

    def __init__(
        self,
        project: wm.Project | Path | str = ".",
        session: str | None = None,
        *,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        if not isinstance(project, wm.Project):
            project = wm.Project.open(project)
        project.location.create_memory()
        self._files = Files(project, session)

    def execute(self, command: beta.BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        """The SDK validates nothing, and shows the model a ToolError as a failed call."""
        if getattr(command, "command", None) not in _COMMANDS:
            raise ToolError(f"`command` must be one of {', '.join(_COMMANDS)}.")
        try:
            return super().execute(command)
        except wm.WmError as error:
            raise ToolError(str(error)) from error

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        path = checked_path(command.path)
        files = self._files.existing(path)
        if not files or files[0].path != path:
            listing = [f"{len(file.text)}\t{file.path}" for file in files]
            return "\n".join([f"{path} holds {len(files)} files (characters, path):", *listing])
        lines = _lines(files[0].text)
        first, last = _range(command.view_range, len(lines))
        numbered = (f"{number:6}\t{line}" for number, line in enumerate(lines, 1))
        return "\n".join([f"{path}, with line numbers:", *list(numbered)[first - 1 : last]])

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        path, text = checked_path(command.path), _text(command.file_text, "file_text")
        self._files.write(path, text)
        return _saved(path, text)

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        path, old = checked_path(command.path), _text(command.old_str, "old_str")
        new = _text(command.new_str, "new_str")

        def replace(text: str) -> str:
            if (times := text.count(old) if old else 0) != 1:
                raise wm.WmError(f"`old_str` must occur once in {path}, not {times} times.")
            return text.replace(old, new)

        self._files.edit(path, replace)
        return _saved(path, new)

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        path, new = checked_path(command.path), _text(command.insert_text, "insert_text")
        after = command.insert_line

        def add(text: str) -> str:
            lines = _lines(text)
            if type(after) is not int or not 0 <= after <= len(lines):
                raise wm.WmError(f"`insert_line` must be from 0 to {len(lines)}.")
            lines.insert(after, new.removesuffix("\n"))
            return "\n".join(lines) + "\n"

        self._files.edit(path, add)
        return _saved(path, new)

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        self._files.delete(path := checked_path(command.path))
        return f"Deleted {path}."

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        old, new = checked_path(command.old_path), checked_path(command.new_path)
        self._files.move(old, new)
        return f"Renamed {old} to {new}."

    def clear_all_memory(self) -> str:
        """Erases earlier versions and deleted files too."""
        self._files.erase_all()
        return "All memory files are erased."


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise wm.WmError(f"`{name}` must be text.")
    return value


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _range(asked: object, count: int) -> tuple[int, int]:
    match asked:
        case None:
            return 1, count
        case [int(first), int(last)] if 1 <= first <= max(count, 1) and (
            last == -1 or last >= first
        ):
            return first, count if last == -1 else last
    raise wm.WmError(f"`view_range` is [first, last] within 1 to {count}; -1 stands for the end.")


def _saved(path: str, text: str) -> str:
    masked = " What looked like a credential was masked." if wm.mask_text(text) != text else ""
    return f"Saved {path}.{masked}"
