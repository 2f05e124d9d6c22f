"""Anthropic's memory tool over a project's journal. For programs to import; it has no hooks."""

from wm_plugins.features.memory_tool.tool import MemoryTool

__all__ = ["MemoryTool"]
