"""A text that may not be saved, with everything that can be read from it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from textwrap import dedent
from typing import TYPE_CHECKING

from wm.code.outline import Reference
from wm.code.resolver import Resolver
from wm.code.snapshot import Snapshot
from wm.code.source import Source
from wm.files import Unreadable
from wm.kit.arguments import Arguments, arguments_of
from wm.kit.imports import Import, imports_in
from wm.kit.syntax import syntax_tree
from wm.rules import Correction

if TYPE_CHECKING:
    from tree_sitter import Node

    from wm.project import Project

# Some grammars accept a statement only inside a function.
_SURROUNDINGS = (
    "{}",
    "{};",
    "contract C {{ function f() public {{ {}\n; }} }}",
    "class C {{ void f() {{ {}\n; }} }}",
    "void f() {{ {}\n; }}",
    "func f() {{ {}\n}}",
)


class Excerpt:
    """Each reading is made when it is first asked for."""

    def __init__(self, code: Snapshot, path: str, text: str) -> None:
        """`code` must show `text` at `path`."""
        self.code, self.path, self.text = code, path, text
        self.language = code.project.languages.of(path)
        self._names: dict[Reference, set[str]] = {}

    @classmethod
    def of(cls, project: Project, path: str, text: str) -> Excerpt:
        return cls(project.code().with_texts({path: text}), path, text)

    @classmethod
    def of_fragment(
        cls, project: Project, path: str, text: str, *, nested: bool = False
    ) -> Excerpt:
        """Inside whatever makes it parse, on the same lines. `nested` tries a function first."""
        forms = _SURROUNDINGS[::-1] if nested else _SURROUNDINGS
        excerpts = (cls.of(project, path, form.format(dedent(text))) for form in forms)
        return next((each for each in excerpts if each.parses), cls.of(project, path, dedent(text)))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def source(self) -> Source:
        source = self.code.source(self.path)
        assert source, "only for a text in a known language"
        return source

    @cached_property
    def resolver(self) -> Resolver:
        return self.code.resolver(self.source.language)

    @cached_property
    def tree(self) -> Node | None:
        return self.language and syntax_tree(self.language, self.path, self.text)

    @property
    def parses(self) -> bool:
        return self.tree is None or not self.tree.has_error

    @cached_property
    def imports(self) -> list[Import]:
        return imports_in(self.source, self.resolver)

    def names_of(self, reference: Reference) -> set[str]:
        if reference not in self._names:
            self._names[reference] = self.resolver.names_of(reference, self.source)
        return self._names[reference]

    def arguments_of(self, reference: Reference) -> Arguments | None:
        return self.tree and arguments_of(reference, self.source, self.tree)


def readings(project: Project, correction: Correction) -> Iterator[tuple[Excerpt, Excerpt]]:
    """Each way to read a correction's two sides, the best first: in its file, alone, and with no
    path in each language that it could be."""
    if path := correction.path:
        if project.languages.of(path):
            yield from _in_its_file(project, path, correction)
        yield _alone(project, path, correction)
        return
    used = {project.languages.of(path) for path in project.code().paths()}
    candidates = []
    for language in project.languages.all:
        old, new = _alone(project, f"correction{language.suffixes[0]}", correction)
        roots = {old.resolver.written(x).partition(".")[0] for x in old.source.references}
        is_at_home = any(old.resolver.is_global(root, old.source) for root in roots)
        is_plain = old.text == dedent(correction.before)
        rank = (old.parses and new.parses, is_at_home, language in used, is_plain)
        candidates.append((rank, old, new))
    best = max((rank for rank, _, _ in candidates), default=None)
    yield from ((old, new) for rank, old, new in candidates if rank == best)


def _alone(project: Project, path: str, correction: Correction) -> tuple[Excerpt, Excerpt]:
    old, new = (Excerpt.of_fragment(project, path, text) for text in correction[1:3])
    return old, new


def _in_its_file(
    project: Project, path: str, correction: Correction
) -> Iterator[tuple[Excerpt, Excerpt]]:
    """A fragment means more there, where the imports are."""
    sides = correction.before.strip(), correction.after.strip()
    with suppress(Unreadable):
        saved = project.read(path) or ""
        for present in reversed(sides) if saved.strip() not in sides else ():
            if present and present in saved:
                old, new = (Excerpt.of(project, path, saved.replace(present, x)) for x in sides)
                yield old, new
