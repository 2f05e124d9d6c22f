"""Reads a shell command line into the programs that it runs."""

from __future__ import annotations

import posixpath
import re
import shlex
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from wm.kit.outliner import grammar
from wm.kit.syntax import text_of
from wm.operations import current_operation

if TYPE_CHECKING:
    from tree_sitter import Node

# Programs that run their arguments, each with its options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g"),
    "env": ("-u", "-C"),
    "nice": ("-n",),
    "timeout": ("-s", "-k"),
    "xargs": ("-n", "-I", "-P", "-L", "-d"),
    **dict.fromkeys(("time", "nohup", "exec", "command", "stdbuf", "corepack"), ()),
}
_SHELLS = ("sh", "bash", "zsh", "dash")
_WRAPPER_ARGUMENT = re.compile(r"-.*|\w+=.*|[\d.]+[smhd]?", re.DOTALL)
_IN_PLACE = re.compile(r"-[a-zA-Z]{0,2}i|--in-place")
_MAX_NESTING = 4
_PARSE_SECONDS = 1
_ALWAYS_QUICK_BYTES = 4096


class ShellCommand(NamedTuple):
    words: tuple[str, ...]
    """Unquoted, without variables in front and wrappers such as `sudo` or `timeout`."""
    folder: str = "."
    """Where an earlier `cd` has led, relative to where the line starts unless absolute."""
    writes: tuple[str, ...] = ()
    """Files that its output is redirected to."""
    is_piped: bool = False
    """Whether another program reads its output."""
    is_background: bool = False
    wrappers: tuple[str, ...] = ()
    """The words that were left out in front."""

    @property
    def changed_files(self) -> list[str]:
        """Those that it plainly writes or removes, as `folder` names them."""
        arguments = self.words[1:]
        files = [each for each in arguments if not each.startswith("-")]
        if self.program in ("sed", "perl") and any(map(_IN_PLACE.match, arguments)):
            files = files[1:]
        elif self.program in ("cp", "install", "ln"):
            files = files[-1:]
        elif self.program == "git" and files[:1] in (["rm"], ["mv"]):
            files = files[1:]
        elif self.program not in ("rm", "mv", "tee", "touch", "truncate"):
            files = []
        return [posixpath.normpath(posixpath.join(self.folder, x)) for x in (*files, *self.writes)]

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0]).removesuffix(".exe") if self.words else ""


@lru_cache(8)
def shell_commands(line: str) -> tuple[ShellCommand, ...]:
    """In order, with those inside `$(...)` and `sh -c`. Quoted text and here-documents are data."""
    return tuple(_commands(line, ".", 0))


def _commands(line: str, folder: str, depth: int) -> Iterator[ShellCommand]:
    if (root := _parsed(line.encode(errors="replace"))) is None:
        current_operation().report("a command was not checked: it is too tangled to read in time")
        return
    pending = [(root, ShellCommand(()))]
    folders = [(root.end_byte, folder)]  # each with the end of the subshell that it holds for
    while pending:
        node, around = pending.pop()
        while len(folders) > 1 and node.start_byte >= folders[-1][0]:
            folders.pop()
        if node.type in ("subshell", "command_substitution"):
            folders.append((node.end_byte, folders[-1][1]))
        elif node.type == "command":
            words = _words(node)
            own = _unwrapped(words)
            wrappers = tuple(words[: len(words) - len(own)])
            command = around._replace(words=own, folder=folders[-1][1], wrappers=wrappers)
            if command.program in ("cd", "pushd") and len(command.words) > 1:
                there = posixpath.normpath(posixpath.join(command.folder, command.words[-1]))
                folders[-1] = (folders[-1][0], there)
            yield command
            if depth < _MAX_NESTING and (script := _script(command)):
                yield from _commands(script, command.folder, depth + 1)
        pending += reversed(list(_children(node, around)))


def _parsed(line: bytes) -> Node | None:
    """None if it takes too long: the parser's way round a syntax error can be quadratic."""
    from tree_sitter import Parser

    parser, deadline = Parser(grammar("bash")), time.thread_time() + _PARSE_SECONDS
    if len(line) <= _ALWAYS_QUICK_BYTES:
        return parser.parse(line).root_node
    try:
        tree = parser.parse(
            lambda at, _: line[at : at + _ALWAYS_QUICK_BYTES],
            progress_callback=lambda *_: time.thread_time() > deadline,
        )
    except ValueError:
        return None
    return parser.parse(line, tree).root_node  # again from bytes, which its nodes then quote


def _children(node: Node, around: ShellCommand) -> Iterator[tuple[Node, ShellCommand]]:
    children = node.children
    for child, following in zip(children, [*children[1:], None], strict=False):
        inner = around
        if node.type in ("command", "list", "pipeline") and following:
            inner = inner._replace(writes=())  # the grammar hangs `a && b > f` on the whole list
        if node.type == "redirected_statement":
            inner = inner._replace(writes=_written(node) if child == children[0] else ())
        if following and following.type in ("|", "|&"):
            inner = inner._replace(is_piped=True)
        if following and following.type == "&":
            inner = inner._replace(is_background=True)
        if child.is_named:
            yield child, inner


def _written(statement: Node) -> tuple[str, ...]:
    parts = statement.named_children[1:]
    parts += [x for part in parts if part.type == "heredoc_redirect" for x in part.named_children]
    return tuple(
        _unquoted(destination)
        for part in parts
        if part.type == "file_redirect"
        and any(x.type in (">", ">>", "&>", "&>>", ">|") for x in part.children)
        and (destination := part.child_by_field_name("destination"))
    )


def _words(command: Node) -> list[str]:
    nodes = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    return [_unquoted(node) for node in nodes]


def _unquoted(node: Node) -> str:
    text = text_of(node)
    with suppress(ValueError):
        return " ".join(shlex.split(text))
    return text


def _unwrapped(words: list[str]) -> tuple[str, ...]:
    while words and (with_value := _WRAPPERS.get(posixpath.basename(words[0]))) is not None:
        if words[0] == "command" and words[1:2] in (["-v"], ["-V"]):
            break
        start = 1
        while start < len(words) and _WRAPPER_ARGUMENT.fullmatch(words[start]):
            start += 2 if words[start] in with_value else 1
        if start >= len(words):
            break
        words = words[start:]
    return tuple(words)


def _script(command: ShellCommand) -> str | None:
    if command.program == "eval":
        return " ".join(command.words[1:])
    if command.program in _SHELLS:
        pairs = zip(command.words, command.words[1:], strict=False)
        return next((text for option, text in pairs if re.fullmatch(r"-[a-z]*c", option)), None)
    return None
