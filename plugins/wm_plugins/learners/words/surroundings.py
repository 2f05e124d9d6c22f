"""What the project, and the edit being corrected, tell about a word. Nothing is read unasked."""

from __future__ import annotations

import re
import shutil
import sys
from functools import cached_property

import wm
from wm.kit import grammar

_MANIFESTS = (
    *("package.json", "pyproject.toml", "requirements.txt", "Cargo.toml", "go.mod", "pom.xml"),
    *("build.gradle", "build.gradle.kts"),
)
_DEPENDENCY = re.compile(
    r'^\s*"([@\w./-]+)":\s*"(?:[\^~>=*\d]|workspace|catalog)'  # package.json
    r'|(?:^|")([\w.-]+)(?:\[[\w,-]+\])?\s?[<>=~]=\s?\d'  # Python's requirements
    r'|^([\w-]+) = (?:\{|"[\^~]?\d+\.)'  # Cargo and Poetry
    r"|(\b[\w.-]+/[\w./-]+?)(?:/v\d+)? v\d"  # go.mod
    r"|<artifactId>([\w.-]+)<",
    re.MULTILINE,
)


class Surroundings:
    def __init__(self, project: wm.Project, correction: wm.Correction | None = None) -> None:
        self._project = project
        self.path = correction.path if correction else None
        self.proposed = correction.before if correction else ""
        """What the agent wrote: code, or a command if there is no path."""

    @cached_property
    def language(self) -> str | None:
        """Of the file being corrected."""
        language = self._project.languages.of(self.path or "")
        return language.name if language else None

    @cached_property
    def languages(self) -> set[str]:
        return {found.name for found in map(self._project.languages.of, self._files) if found}

    def has_folder(self, name: str) -> bool:
        return f"/{name.strip('/')}/" in self._listing

    def has_file(self, name: str) -> bool:
        return f"/{name}\n" in self._listing

    def depends_on(self, name: str) -> bool:
        return name.lower() in self._dependencies

    def import_name(self, name: str) -> str:
        """`github.com/spf13/cobra` for `cobra`, if the project depends on it."""
        return self._dependencies.get(name, name)

    def is_standard_submodule(self, name: str) -> bool:
        """Such as Python's `os.path`."""
        python = self._project.languages.of("any.py")
        package, _, inner = name.partition(".")
        if python is None or not inner or package not in sys.stdlib_module_names:
            return False
        return bool(wm.found(self._project.code().resolver(python).modules_named(name)))

    def is_program(self, name: str) -> bool:
        return bool(re.fullmatch(r"[\w.-]+", name) and shutil.which(name))

    def is_keyword(self, word: str, language: str) -> bool:
        try:
            return bool(grammar(language).id_for_node_kind(word, False))
        except LookupError:  # a language that is not named after its grammar
            return False

    def relative(self, path: str) -> str | None:
        """With a slash in front if it starts at the root; None if it leads out of the project."""
        path = path.replace("\\", "/").removeprefix(self._project.root.as_posix())
        if path.startswith("~") or ".." in path.split("/"):
            return None
        return path[1:] if path.startswith("./") else path

    def proposed_imports(self) -> set[str]:
        """The modules that the agent's text brings into its file."""
        if not self.path or not self.language:
            return set()
        code = self._project.code()
        return _imports(code.with_texts({self.path: self.proposed}), self.path) - _imports(
            code, self.path
        )

    @cached_property
    def _files(self) -> list[str]:
        return self._project.index.all_files()

    @cached_property
    def _listing(self) -> str:
        return "".join(f"/{path}\n" for path in self._files)

    @cached_property
    def _dependencies(self) -> dict[str, str]:
        """From the name that people say to the one that code imports."""
        code = self._project.code()
        paths = [path for path in self._files if path.rpartition("/")[2] in _MANIFESTS]
        texts = (code.text(code.file(path)) or "" for path in sorted(paths, key=len)[:40])
        lines = (line[:200] for text in texts for line in text.splitlines())
        names = ("".join(groups) for line in lines for groups in _DEPENDENCY.findall(line))
        return {(x if x[0] == "@" else x.rpartition("/")[2]).lower(): x for x in names}


def _imports(code: wm.Snapshot, path: str) -> set[str]:
    source = code.source(path)
    expressions = (reference.expr for reference in source.references) if source else ()
    return {x[1] for x in expressions if isinstance(x, tuple) and x[0] == wm.Op.IMPORT}
