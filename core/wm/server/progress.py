"""Tells a client how a long call is going, and that it is alive."""

from __future__ import annotations

import time
from typing import Any

import anyio
from mcp.server.mcpserver import Context

_EVERY_SECONDS = 0.25
_LONGEST_SILENCE_SECONDS = 5


class Progress:
    """MCP's progress must always rise, so a call's stages are counted one after another."""

    def __init__(self, context: Context[Any, Any]) -> None:
        self._context = context
        self._stage = (0, 0)
        self._earlier = 0
        self._told = 0.0
        self._told_at = time.monotonic()

    def note(self, done: int, total: int) -> None:
        """Called from the tool's thread."""
        if done < self._stage[0]:
            self._earlier += self._stage[0]
        self._stage = (done, total)

    async def keep_telling(self) -> None:
        while True:
            await anyio.sleep(_EVERY_SECONDS)
            await self.tell()

    async def tell(self) -> None:
        done, total = (self._earlier + count for count in self._stage)
        if done > self._told or time.monotonic() - self._told_at > _LONGEST_SILENCE_SECONDS:
            self._told, self._told_at = max(done, self._told + 0.001), time.monotonic()
            await self._context.report_progress(self._told, total if total >= self._told else None)
