"""The shell command that runs some test files. wm shows it, and never runs it."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Callable, Sequence
from typing import NamedTuple

import wm


class Package(NamedTuple):
    code: wm.Snapshot
    folder: str
    manifest: str

    def has(self, name: str) -> bool:
        return self.code.is_file(f"{self.folder}/{name}")

    def text(self, name: str) -> str:
        return (self.has(name) and self.code.text(f"{self.folder}/{name}")) or ""


def _python(package: Package, files: Sequence[str]) -> list[str]:
    prefix = next(([x, "run"] for x in ("uv", "poetry") if package.has(f"{x}.lock")), [])
    settings = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "requirements.txt")
    is_pytest = any("pytest" in package.text(name) for name in settings)
    if not is_pytest and package.has("manage.py"):
        labels = [file.removesuffix(".py").replace("/", ".") for file in files]
        return [*prefix, "python", "manage.py", "test", *labels]
    if not is_pytest and all("TestCase" in package.text(file) for file in files[:3]):
        return [*prefix, "python", "-m", "unittest", *files]
    return [*prefix, "python", "-m", "pytest", *files]


def _javascript(package: Package, files: Sequence[str]) -> list[str]:
    for folder in package.code.folders_above(f"{package.folder}/package.json"):
        manifest = package._replace(folder=folder).text("package.json")
        if runner := re.search(r'"(vitest|jest|mocha)"\s*:', manifest):
            return ["npx", runner[1], *(["run"] if runner[1] == "vitest" else []), *files]
    return ["npm", "test", "--", *files]


def _go(package: Package, files: Sequence[str]) -> list[str]:
    folders = dict.fromkeys(f"./{posixpath.dirname(file)}".rstrip("/") for file in files)
    return ["go", "test", *folders]


def _rust(package: Package, files: Sequence[str]) -> list[str]:
    if not all(file.startswith("tests/") for file in files):
        return ["cargo", "test"]
    return ["cargo", "test", *(f"--test={x.split('/')[1].removesuffix('.rs')}" for x in files)]


def _java(package: Package, files: Sequence[str]) -> list[str]:
    classes = [posixpath.basename(file).removesuffix(".java") for file in files]
    if package.manifest.startswith("build.gradle"):
        gradle = "./gradlew" if package.has("gradlew") else "gradle"
        return [gradle, "test", *(f"--tests={name}" for name in classes)]
    return ["./mvnw" if package.has("mvnw") else "mvn", "test", f"-Dtest={','.join(classes)}"]


def _solidity(package: Package, files: Sequence[str]) -> list[str]:
    return ["forge", "test", "--match-path", f"{{{','.join(files)}}}"]


_Builder = Callable[[Package, Sequence[str]], list[str]]
_RUNNERS: dict[str, tuple[_Builder, tuple[str, ...]]] = {
    "python": (_python, ("manage.py", "pyproject.toml", "setup.py", "pytest.ini")),
    "typescript": (_javascript, ("package.json",)),
    "go": (_go, ("go.mod",)),
    "rust": (_rust, ("Cargo.toml",)),
    "java": (_java, ("pom.xml", "build.gradle", "build.gradle.kts")),
    "solidity": (_solidity, ("foundry.toml",)),
}


def command_for(project: wm.Project, test_files: Sequence[str]) -> str | None:
    """To be run in the project's root. None if no runner is known for these files."""
    code = project.code()
    groups: dict[tuple[_Builder, Package], list[str]] = {}
    for path in test_files:
        if (language := project.languages.of(path)) and language.name in _RUNNERS:
            build, manifests = _RUNNERS[language.name]
            file = code.file(path)
            above = (Package(code, x, name) for x in code.folders_above(file) for name in manifests)
            package = next((x for x in above if x.has(x.manifest)), Package(code, code.root, ""))
            within = file.removeprefix(f"{package.folder}/")
            groups.setdefault((build, package), []).append(re.sub("^-", "./-", within))
    commands = []
    for (build, package), files in groups.items():
        command = shlex.join(build(package, files))
        if package.folder != code.root:
            folder = shlex.quote(f".{package.folder.removeprefix(code.root)}")
            command = f"(cd {folder} && {command})"
        commands.append(command)
    return " && ".join(commands) or None
