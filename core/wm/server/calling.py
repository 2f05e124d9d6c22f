"""Adapts the plugins' tools to MCP."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Sequence
from typing import Annotated, Any, get_args, get_origin

import anyio.from_thread
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from wm import hookspecs
from wm.errors import WmError, explain
from wm.operations import contained, operation
from wm.project import Project
from wm.tools import Tool
from wm.version import __version__

_TOOL_SECONDS = 300


class Server(MCPServer[Any]):
    def __init__(self, get_project: Callable[[], Project], only: Sequence[str] = ()) -> None:
        offered = get_project().plugins.by_plugin(hookspecs.wm_tools)
        tools = [(plugin, tool) for plugin, tool in offered if plugin in only or not only]
        advice = " ".join(tool.instruction for _, tool in tools if tool.instruction)
        super().__init__("wm", version=__version__, instructions=advice, log_level="WARNING")
        self._get_project = get_project
        self._parameters: dict[str, list[str]] = {}
        for plugin, tool in tools:
            with contained(plugin):
                self._add(tool)

    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **more: Any) -> Any:
        # The SDK would drop a misspelt argument and carry on without it.
        known = self._parameters.get(name)
        if known is not None and (unknown := [key for key in arguments if key not in known]):
            raise ToolError(
                f"{name} has no argument {', '.join(unknown)}. Its arguments: {', '.join(known)}."
            )
        return await super().call_tool(name, arguments, *rest, **more)

    def _add(self, tool: Tool) -> None:
        name = tool.function.__name__
        if name in self._parameters:
            raise WmError(f"there is a tool named {name} already")
        _, *parameters = inspect.signature(tool.function, eval_str=True).parameters.values()

        def run(ctx: Context[Any, Any], **arguments: Any) -> CallToolResult:
            return self._run(tool, ctx, arguments)

        context = inspect.Parameter("ctx", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
        signature = inspect.Signature([*map(_described, parameters), context])
        vars(run)["__signature__"] = signature
        run.__annotations__ = {key: each.annotation for key, each in signature.parameters.items()}
        run.__name__ = name
        self.add_tool(
            run,
            description=" ".join((tool.function.__doc__ or "").split()),
            annotations=ToolAnnotations(
                read_only_hint=tool.read_only,
                destructive_hint=tool.destructive,
                open_world_hint=tool.open_world,
            ),
            structured_output=False,
        )
        self._parameters[name] = [parameter.name for parameter in parameters]

    def _run(self, tool: Tool, ctx: Context[Any, Any], arguments: dict[str, Any]) -> CallToolResult:
        def progress(done: int, total: int) -> None:
            anyio.from_thread.run(ctx.report_progress, done, total)

        with operation(_TOOL_SECONDS, progress) as current:
            try:
                project = self._get_project()
                answer = tool.function(project, **arguments)
            except Exception as error:
                raise ToolError(explain(error)) from error
        problems = [*project.problems, *current.problems]
        if isinstance(answer, str):
            return CallToolResult(content=[TextContent(text=x) for x in (answer, *problems)])
        result = dict(answer)
        if problems:
            result["problems"] = problems
        text = json.dumps(result, ensure_ascii=False).encode(errors="replace").decode()
        return CallToolResult(content=[TextContent(text=text)], structured_content=json.loads(text))


def _described(parameter: inspect.Parameter) -> inspect.Parameter:
    if get_origin(parameter.annotation) is not Annotated:
        return parameter
    kind, description = get_args(parameter.annotation)
    return parameter.replace(annotation=Annotated[kind, Field(description=description)])
