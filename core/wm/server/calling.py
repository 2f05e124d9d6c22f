"""Adapts the plugins' tools to MCP."""

from __future__ import annotations

import inspect
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, get_args, get_origin

import anyio.to_thread
import mcp.types
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field, ValidationError

from wm import debug, hookspecs
from wm.errors import WmError, explain
from wm.masking import mask_text
from wm.operations import current_operation, operation
from wm.project import Project
from wm.server.progress import Progress
from wm.server.results import result_of
from wm.server.schemas import compact
from wm.tools import Tool
from wm.typos import suggestion
from wm.version import __version__

_TOOL_SECONDS = 300
_MAX_FAULTS = 10


class Server(MCPServer[Any]):
    def __init__(self, get_project: Callable[[], Project], only: Sequence[str] = ()) -> None:
        self._plugins = plugins = get_project().plugins
        tools = plugins.declared_by(hookspecs.wm_tools, *only)
        advice = " ".join(tool.instruction for _, tool in tools if tool.instruction)
        super().__init__("wm", version=__version__, instructions=advice, log_level="WARNING")
        self._get_project = get_project
        self._parameters: dict[str, dict[str, inspect.Parameter]] = {}
        for plugin, tool in tools:
            try:
                self._add(plugin, tool)
            except Exception as error:
                plugins.report(plugin, f"the tool {tool.function.__name__}: {explain(error)}")

    async def list_tools(self) -> list[mcp.types.Tool]:
        tools = await super().list_tools()
        return [x.model_copy(update={"input_schema": compact(x.input_schema)}) for x in tools]

    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **more: Any) -> Any:
        known = self._parameters.get(name)
        if known is None:
            raise ToolError(
                f"There is no tool {name}{suggestion(name, self._parameters)}. "
                f"The tools: {', '.join(self._parameters)}."
            )
        usage = f"Its arguments: {', '.join(known) or 'none'}."
        # The SDK would drop a misspelt argument and carry on without it.
        if unknown := [key + suggestion(key, known) for key in arguments if key not in known]:
            raise ToolError(f"{name} has no argument {', '.join(unknown)}. {usage}")
        given = {key: x for key, x in arguments.items() if not _means_default(known[key], x)}
        try:
            return await super().call_tool(name, given, *rest, **more)
        except ToolError as error:
            if isinstance(error.__cause__, ValidationError):
                raise ToolError(f"{name}: {_faults(error.__cause__)}. {usage}") from None
            raise

    def _add(self, plugin: str, tool: Tool) -> None:
        name = tool.function.__name__
        _, *parameters = inspect.signature(tool.function, eval_str=True).parameters.values()

        async def run(ctx: Context[Any, Any], **arguments: Any) -> mcp.types.CallToolResult:
            return await self._run(plugin, tool, Progress(ctx), arguments)

        context = inspect.Parameter("ctx", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
        signature = inspect.Signature([*map(_described, parameters), context])
        vars(run)["__signature__"] = signature
        run.__annotations__ = {key: each.annotation for key, each in signature.parameters.items()}
        run.__name__ = name
        self.add_tool(
            run,
            description=" ".join((tool.function.__doc__ or "").split()),
            annotations=mcp.types.ToolAnnotations(
                read_only_hint=tool.read_only,
                destructive_hint=None if tool.read_only else tool.destructive,
                open_world_hint=tool.open_world,
            ),
            structured_output=False,
        )
        self._parameters[name] = {parameter.name: parameter for parameter in parameters}

    async def _run(
        self, plugin: str, tool: Tool, progress: Progress, arguments: Mapping[str, Any]
    ) -> mcp.types.CallToolResult:
        with operation(_TOOL_SECONDS, progress.note) as current:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(progress.keep_telling)
                try:
                    result = await anyio.to_thread.run_sync(
                        self._answer, plugin, tool, arguments, abandon_on_cancel=True
                    )
                except anyio.get_cancelled_exc_class():
                    current.deadline = 0  # the work stops when it next looks at the time
                    raise
                finally:
                    tasks.cancel_scope.cancel()
        await progress.tell()
        return result

    def _answer(
        self, plugin: str, tool: Tool, arguments: Mapping[str, Any]
    ) -> mcp.types.CallToolResult:
        name, started = tool.function.__name__, time.perf_counter()
        try:
            project = self._get_project()
            answer = tool.function(project, **arguments)
            problems = dict.fromkeys([*project.problems, *current_operation().problems])
            return result_of(tool, answer, list(problems))
        except WmError as error:
            return _error(str(error))
        except (Exception, SystemExit) as error:
            debug.log(f"tool {name} failed", error)
            return _error(
                f"{self._plugins.blame(error, plugin)}. Go on without {name}, "
                "and tell the user, who can run `wm doctor`."
            )
        finally:
            debug.log(f"tool {name} took {1000 * (time.perf_counter() - started):.0f} ms")


def _error(message: str) -> mcp.types.CallToolResult:
    text = mask_text(message).encode(errors="replace").decode()
    return mcp.types.CallToolResult(content=[mcp.types.TextContent(text=text)], is_error=True)


def _means_default(parameter: inspect.Parameter, value: object) -> bool:
    """Some models give null for each argument that they have no use for."""
    return value is None and parameter.default is not parameter.empty


def _faults(error: ValidationError) -> str:
    faults = error.errors()[:_MAX_FAULTS]
    return "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in faults)


def _described(parameter: inspect.Parameter) -> inspect.Parameter:
    if get_origin(parameter.annotation) is not Annotated:
        return parameter
    kind, description = get_args(parameter.annotation)
    return parameter.replace(annotation=Annotated[kind, Field(description=description)])
