"""Loads plugins and calls them one at a time, so that one failure stops no other."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from typing import Any, ParamSpec, TypedDict, TypeVar

import pluggy

from wm import hookspecs
from wm.errors import explain
from wm.operations import contained, current_operation

P = ParamSpec("P")
T = TypeVar("T")


class PluginInfo(TypedDict):
    name: str
    version: str | None
    distribution: str | None
    enabled: bool
    hooks: list[str]
    error: str | None


class Plugins:
    def __init__(self, is_enabled: Callable[[str], bool]) -> None:
        self._manager = pluggy.PluginManager("wm")
        self._manager.add_hookspecs(hookspecs)
        self._is_enabled = is_enabled
        self._installed = sorted(entry_points(group="wm"), key=lambda entry: entry.name)
        self._errors: dict[EntryPoint, str] = {}
        # Standard output carries JSON, MCP or a hook's answer; a stray print would spoil it.
        with redirect_stdout(sys.stderr):
            for entry in self._installed:
                if is_enabled(entry.name):
                    self._load(entry)

    def _load(self, entry: EntryPoint) -> None:
        try:
            plugin = entry.load()
            self._manager.register(plugin, entry.name)
        except (Exception, SystemExit) as error:
            self._errors[entry] = explain(error)
            return
        callers = self._manager.get_hookcallers(plugin) or ()
        if unknown := [caller.name for caller in callers if not caller.has_spec()]:
            self._manager.unregister(plugin)
            self._errors[entry] = f"unknown hook {', '.join(unknown)}"

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self._installed]

    @property
    def problems(self) -> list[str]:
        return [f"plugin {e.name} failed to load: {error}" for e, error in self._errors.items()]

    def collect(self, spec: Callable[P, Iterable[T]], *_: P.args, **arguments: P.kwargs) -> list[T]:
        """Everything that the plugins yield for a hook, whose arguments go by keyword."""
        return [item for _, item in self.by_plugin(spec, *_, **arguments)]

    def by_plugin(
        self, spec: Callable[P, Iterable[T]], *_: P.args, **arguments: P.kwargs
    ) -> list[tuple[str, T]]:
        """The same, each with the name of its plugin."""
        found: list[tuple[str, T]] = []
        for plugin, call in self._implementations(spec, arguments):
            with contained(plugin):
                found.extend((plugin, item) for item in call() or ())
        return found

    def notify(self, spec: Callable[P, None], *_: P.args, **arguments: P.kwargs) -> None:
        """Call a hook that yields nothing."""
        for plugin, call in self._implementations(spec, arguments):
            with contained(plugin):
                call()

    def _implementations(
        self, spec: Callable[..., Any], arguments: dict[str, Any]
    ) -> Iterator[tuple[str, Callable[[], Any]]]:
        implementations = getattr(self._manager.hook, spec.__name__).get_hookimpls()
        for each in sorted(implementations, key=lambda i: i.trylast - i.tryfirst):
            yield each.plugin_name, partial(each.function, *(arguments[a] for a in each.argnames))

    def describe(self) -> list[PluginInfo]:
        """Every installed plugin. Hooks that only declare things are called, to show failures."""
        errors: dict[str, str] = {}
        for spec in hookspecs.DECLARATIONS:
            for plugin, call in self._implementations(spec, {}):
                try:
                    list(call() or ())
                except (Exception, SystemExit) as error:
                    errors[plugin] = f"{spec.__name__}: {explain(error)}"
        for plugin, error_text in errors.items():
            current_operation().report(f"plugin {plugin} failed: {error_text}")
        return [
            PluginInfo(
                name=entry.name,
                version=entry.dist.version if entry.dist else None,
                distribution=entry.dist.name if entry.dist else None,
                enabled=self._is_enabled(entry.name),
                hooks=[] if entry in self._errors else self._hooks(entry.name),
                error=self._errors.get(entry) or errors.get(entry.name),
            )
            for entry in self._installed
        ]

    def _hooks(self, name: str) -> list[str]:
        plugin = self._manager.get_plugin(name)
        callers = plugin and self._manager.get_hookcallers(plugin)
        return sorted(caller.name for caller in callers or ())
