"""Loads plugins and calls them one at a time, so that one failure stops no other."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import redirect_stdout
from importlib.metadata import EntryPoint, entry_points
from typing import Any, ParamSpec, TypedDict, TypeVar

import pluggy

from wm import debug, hookspecs
from wm.contributions import name_of, vetted
from wm.errors import WmError, explain
from wm.operations import current_operation
from wm.typos import suggestion

PLUGIN_API = 1
"""Rises only when a plugin written for the one before could break. A plugin states the one that
it was written for as `WM_API`; one that states none was written for 1."""
DISTRIBUTION = "wm-memory"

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
        self._installed = _installed()
        self._errors: dict[EntryPoint, str] = {}
        self._faults: dict[tuple[str, str], None] = {}
        """Each with its plugin. Kept, since what plugins declare is often asked for only once."""
        # Standard output carries JSON, MCP or a hook's answer; a stray print would spoil it.
        with redirect_stdout(sys.stderr):
            for entry in self._installed:
                if is_enabled(entry.name):
                    self._load(entry)

    def _load(self, entry: EntryPoint) -> None:
        try:
            if self._manager.has_plugin(entry.name):
                raise WmError(f"its name is taken; uninstall {entry.dist and entry.dist.name}")
            self._register(entry.name, entry.load())
        except (Exception, SystemExit) as error:
            debug.log(f"plugin {entry.name} failed to load", error)
            self._errors[entry] = explain(error)

    def _register(self, name: str, plugin: object) -> None:
        if (wanted := getattr(plugin, "WM_API", 1)) != PLUGIN_API:
            behind = "wm" if isinstance(wanted, int) and wanted > PLUGIN_API else "the plugin"
            raise WmError(
                f"it is for plugin API {wanted!r} and this wm has {PLUGIN_API}; upgrade {behind}"
            )
        self._manager.register(plugin, name)
        for caller in self._manager.get_hookcallers(plugin) or ():
            if not caller.has_spec():
                self._manager.unregister(plugin)
                hooks = [hook for hook in vars(hookspecs) if hook.startswith("wm_")]
                raise WmError(f"unknown hook {caller.name}{suggestion(caller.name, hooks)}")

    @property
    def names(self) -> list[str]:
        return sorted({entry.name for entry in self._installed})

    def is_loaded(self, name: str) -> bool:
        return self._manager.has_plugin(name)

    @property
    def problems(self) -> list[str]:
        return [
            *(f"plugin {e.name} failed to load: {error}" for e, error in self._errors.items()),
            *(_failed(plugin, fault) for plugin, fault in list(self._faults)),
        ]

    def report(self, plugin: str, fault: str) -> None:
        """Note a fault in what a plugin declares."""
        self._faults[plugin, fault] = None
        current_operation().report(_failed(plugin, fault))

    def blame(self, error: BaseException, called: str) -> str:
        """Says whose failure it is. The plugin that was called may have called another's code."""
        from traceback import walk_tb

        culprit = called
        for frame, _ in walk_tb(error.__traceback__):
            module = f"{frame.f_globals.get('__name__')}."
            owners = (x.name for x in self._installed if module.startswith(f"{x.module}."))
            culprit = next(owners, culprit)
        return _failed(culprit, explain(error))

    def collect(self, spec: Callable[P, Iterable[T]], *_: P.args, **arguments: P.kwargs) -> list[T]:
        """Everything that the plugins yield for a hook, whose arguments go by keyword."""
        return [item for _, item in self.by_plugin(spec, *_, **arguments)]

    def by_plugin(
        self, spec: Callable[P, Iterable[T]], *_: P.args, **arguments: P.kwargs
    ) -> list[tuple[str, T]]:
        """The same, each with the name of its plugin."""
        return self._gather(spec, arguments)

    def declared_by(self, spec: Callable[[], Iterable[T]], *names: str) -> list[tuple[str, T]]:
        """The same, asking only the named plugins."""
        return self._gather(spec, {}, names)

    def notify(self, spec: Callable[P, None], *_: P.args, **arguments: P.kwargs) -> None:
        """Call a hook that yields nothing."""
        for each in self._implementations(spec):
            self._call(spec, each, arguments, lambda result: None)

    def _gather(
        self, spec: Callable[..., Any], arguments: Mapping[str, Any], only: tuple[str, ...] = ()
    ) -> list[tuple[str, Any]]:
        found: list[tuple[str, Any]] = []

        def keep(result: Iterable[Any] | None) -> None:
            if isinstance(result, str) or hasattr(result, "_fields"):
                raise WmError(f"{spec.__name__} must yield its result, not return it")
            found.extend((each.plugin_name, vetted(spec, item)) for item in result or ())

        for each in self._implementations(spec):
            if each.plugin_name in only or not only:
                self._call(spec, each, arguments, keep)
        return list(self._without_clashes(spec, found)) if spec in _UNIQUE else found

    def _implementations(self, spec: Callable[..., Any]) -> list[pluggy.HookImpl]:
        implementations = getattr(self._manager.hook, spec.__name__).get_hookimpls()
        return sorted(implementations, key=lambda each: each.trylast - each.tryfirst)

    def _call(
        self,
        spec: Callable[..., Any],
        each: pluggy.HookImpl,
        arguments: Mapping[str, Any],
        consume: Callable[[Any], None],
    ) -> None:
        plugin, started = each.plugin_name, time.perf_counter()
        try:
            consume(each.function(*(arguments[name] for name in each.argnames)))
        except (Exception, SystemExit) as error:
            debug.log(f"{plugin}.{spec.__name__} failed", error)
            if spec in hookspecs.DECLARATIONS:
                self.report(plugin, explain(error))
            else:
                current_operation().report(self.blame(error, plugin))
        if (spent := 1000 * (time.perf_counter() - started)) >= 1:
            debug.log(f"{plugin}.{spec.__name__} took {spent:.0f} ms")

    def _without_clashes(
        self, spec: Callable[..., Any], found: list[tuple[str, Any]]
    ) -> Iterator[tuple[str, Any]]:
        """The first claim to a name or a suffix stands."""
        owners: dict[str, str] = {}

        def claim(what: str, plugin: str) -> bool:
            if what in owners:
                clash = f"{what} belongs to plugin {owners[what]}; disable one of the two"
                self.report(plugin, clash)
                return False
            owners[what] = plugin
            return True

        for plugin, item in found:
            if claim(f"the {_UNIQUE[spec]} {name_of(item)}", plugin):
                if spec is hookspecs.wm_languages:
                    free = [x for x in item.suffixes if claim(f"the suffix {x}", plugin)]
                    item = item._replace(suffixes=tuple(free))
                yield plugin, item

    def describe(self) -> list[PluginInfo]:
        """Every installed plugin. Hooks that only declare things are called, to show failures."""
        for spec in hookspecs.DECLARATIONS:
            self._gather(spec, {})
        return [self._describe(entry) for entry in sorted(self._installed, key=lambda x: x.name)]

    def _describe(self, entry: EntryPoint) -> PluginInfo:
        plugin = None if entry in self._errors else self._manager.get_plugin(entry.name)
        callers = plugin and self._manager.get_hookcallers(plugin)
        faults = [fault for name, fault in self._faults if name == entry.name]
        return PluginInfo(
            name=entry.name,
            version=entry.dist.version if entry.dist else None,
            distribution=entry.dist.name if entry.dist else None,
            enabled=self._is_enabled(entry.name),
            hooks=sorted(caller.name for caller in callers or ()),
            error=self._errors.get(entry) or "; ".join(faults) or None,
        )

    def summary(self, name: str) -> str:
        """The first line of a loaded plugin's docstring."""
        plugin = self._manager.get_plugin(name)
        return (plugin.__doc__ or "").strip().partition("\n")[0] if plugin else ""


_UNIQUE: dict[Callable[..., Any], str] = {
    hookspecs.wm_languages: "language",
    hookspecs.wm_linters: "linter",
    hookspecs.wm_domain_models: "domain model",
    hookspecs.wm_storage: "storage",
    hookspecs.wm_clients: "client",
    hookspecs.wm_tools: "tool",
    hookspecs.wm_commands: "command",
}


def _installed() -> list[EntryPoint]:
    """wm's own come first, so that no other can displace one or use up its time."""
    entries = entry_points(group="wm")
    distributions = {entry.dist for entry in entries}
    own = [x for x in distributions if len(distributions) > 1 and x and x.name == DISTRIBUTION]
    return sorted(entries, key=lambda entry: (entry.dist not in own, entry.name))


def _failed(plugin: str, fault: str) -> str:
    return f"plugin {plugin} failed: {fault}"
