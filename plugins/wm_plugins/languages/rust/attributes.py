"""Reads what an item's attributes mean for name lookup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from wm_plugins.languages.rust import known

_STRING = r'"(?:[^"\\]|\\.)*"'
_ORDINARY = re.compile(
    r"\b(?:all|any|not|test|debug_assertions)\b|[\s(),]"
    r'|feature\s*=\s*"(?![\w-]*(?:nightly|unstable|\d))[\w-]*"'
)
_HEAD = re.compile(r"\s*([\w:]*)")


@dataclass
class Attributes:
    names: set[str] = field(default_factory=set)
    derives: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    """From `#[path]`. An empty one stands for the usual place."""
    is_conditional: bool = False
    is_guarded: bool = False
    """Whether it may be meant for another platform, compiler or version of a dependency."""
    is_rewritten: bool = False
    """By a macro that could do anything to the item."""

    @property
    def adds_members(self) -> bool:
        return self.is_rewritten or any(x not in known.DERIVES for x in self.derives)

    @property
    def adds_items(self) -> bool:
        return self.is_rewritten or any(
            x not in known.DERIVES and x not in known.METHOD_DERIVES for x in self.derives
        )


NO_ATTRIBUTES = Attributes()


def read_attributes(texts: Iterable[str]) -> Attributes:
    """Each text is what stands between the brackets of one attribute."""
    attributes = Attributes()
    for text in texts:
        _read(text, attributes, is_certain=True)
    return attributes


def _read(text: str, attributes: Attributes, *, is_certain: bool) -> None:
    head = _HEAD.match(text)
    assert head is not None
    name, arguments = head[1].rpartition("::")[2], text[head.end() :].strip()[1:-1]
    attributes.names.add(name)
    if name == "cfg_attr":
        for inner in list(_split(arguments))[1:]:
            _read(inner, attributes, is_certain=False)
    elif name in ("derive", "derive_const"):
        attributes.derives += re.findall(r"(\w+)\s*(?:,|$)", re.sub(r"//.*", "", arguments))
    elif name == "cfg":
        attributes.is_conditional |= arguments.strip() != "test"
        attributes.is_guarded |= bool(_ORDINARY.sub("", arguments))
    elif name == "path":
        attributes.paths += re.findall(r'"([^"]*)"', text) + ([] if is_certain else [""])
    elif name and name not in known.PLAIN_ATTRIBUTES and "test" not in name.split("_"):
        # After a derive such as `Serialize`, an attribute is taken for one of its settings.
        is_setting = any(x not in known.STANDARD_DERIVES for x in attributes.derives)
        is_setting = is_setting and name not in ("pin_project", "enum_dispatch")
        attributes.is_rewritten |= not is_setting and not head[1].startswith(known.TOOL_ATTRIBUTES)


def _split(arguments: str) -> Iterator[str]:
    """At the commas outside of parentheses and strings."""
    depth = start = 0
    for mark in re.finditer(rf"{_STRING}|[(),]", arguments):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if mark[0] == "," and not depth:
            yield arguments[start : mark.start()]
            start = mark.end()
    yield arguments[start:]
