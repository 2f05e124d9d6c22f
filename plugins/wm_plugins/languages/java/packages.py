"""Finds packages and their classes: in the project, in the JDK and in the jars of a build."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

import wm
from wm_plugins.languages.java import UNPACKED, gradle, jdk
from wm_plugins.languages.java.archives import Archive
from wm_plugins.languages.java.build import Build
from wm_plugins.languages.java.forms import package_of, search_term
from wm_plugins.languages.java.maven import read_maven

OTHER_LANGUAGES = (".kt", ".groovy", ".scala")
_LANGUAGE_FOLDERS = ("java", "kotlin", "groovy", "scala")
_OTHER_BUILDS = (
    "BUILD",
    "BUILD.bazel",
    "BUCK",
    "build.xml",
    "build.sbt",
    "Android.bp",
    ".classpath",
)
_VERSION_FILES = (".java-version", ".sdkmanrc", ".tool-versions")
_MAX_COPIES = 16


class Classpath:
    """What the files under one source root can name."""

    def __init__(self, code: wm.Snapshot, language: wm.Language, root: str) -> None:
        self.code, self._language, self.root = code, language, root
        self._folders: dict[str, tuple[str, ...]] = {}
        self._holders: dict[str, list[Archive]] = {}

    # The build

    @cached_property
    def roots(self) -> list[str]:
        """This root and the others of its module, such as `src/main/java` for `src/test/java`."""
        src = self.root.rsplit("/", 2)[0]
        if not src.endswith("/src") or not src.startswith(self.code.root):
            return [self.root]
        sets = (f"{src}/{name}" for name, is_folder in self.code.entries(src).items() if is_folder)
        others = (
            f"{x}/{y}"
            for x in sets
            for y in self.code.entries(x)
            if y.startswith(_LANGUAGE_FOLDERS)
        )
        return list(dict.fromkeys([self.root, *others]))

    @cached_property
    def build(self) -> Build:
        for folder in self.code.folders_above(f"{self.root}/"):
            names = self.code.entries(folder)
            is_gradle = any(name in names for name in gradle.SCRIPTS)
            if "pom.xml" in names:
                build = read_maven(self.code, f"{folder}/pom.xml")
                return _doubted(build) if is_gradle else build
            if is_gradle:
                return gradle.read_gradle(self.code, folder)
            if other := next((name for name in _OTHER_BUILDS if name in names), None):
                return _doubted(Build(text=other))
        return Build()

    @cached_property
    def is_the_jdk(self) -> bool:
        """Whether the project is the standard library itself."""
        return self.code.is_file(f"{self.root}/java/lang/Object.java")

    @cached_property
    def jdk(self) -> Archive | None:
        level = self.build.level
        for folder in self.code.folders_above(f"{self.root}/"):
            for name in _VERSION_FILES:
                version = self.code.manifest(f"{folder}/{name}", _stated_version) or 0
                if version > level.least and not level.is_pinned:
                    level = level._replace(least=version)
        found = None if self.is_the_jdk else jdk.find_jdk(self.code, level)
        return found and Archive(self.code, found.sources, None, is_sure=found.is_sure)

    @cached_property
    def jars(self) -> list[Archive]:
        return [
            Archive(self.code, each.sources, each.classes, is_sure=each.is_sure)
            for each in self.build.dependencies
            if each.sources or each.classes
        ]

    def archives_with(self, package: str) -> list[Archive]:
        if package not in self._holders:
            jars = [] if is_standard(package) else self.jars
            archives = [self.jdk, *jars] if self.jdk else jars
            self._holders[package] = [each for each in archives if package in each.listing]
        return self._holders[package]

    # Packages

    def folders(self, package: str) -> tuple[str, ...]:
        """Some of the project's folders that hold classes of a package; none if there are none."""
        if package not in self._folders:
            suffixes = (".java", *OTHER_LANGUAGES)
            near = self._near(package)
            folders = [x for x in near if any(y.endswith(suffixes) for y in self.code.entries(x))]
            if not folders and not is_standard(package):
                folders = [x.folder for x in self._indexed(package, "", 4)]
            self._folders[package] = tuple(dict.fromkeys(folders))
        return self._folders[package]

    def package(self, name: str) -> wm.Module:
        """Open unless wm has seen where all of its classes would be."""
        if folders := self.folders(name):
            is_patch = is_standard(name) and not self.is_the_jdk and not self.jdk
            return wm.Module(name, (), folders, is_patch or self.may_be_split(name))
        archives = [each for each in self.archives_with(name) if each.names(name)]
        if self.jdk and is_standard(name):
            # Whole packages have left the JDK.
            is_open = not archives and not self.jdk.is_sure
            return wm.Module(name, (), (self.jdk.folder,), is_open)
        folders = tuple(each.folder for each in archives)
        return wm.Module(name, (), folders, not (archives and self.build.is_complete))

    def exists(self, package: str) -> bool:
        """Whether a package, or one below it, holds any class."""
        parts = package.split(".")
        below = self.code.search(self._language, sample=1, stores=search_term(package, "$"))
        is_own = any(package_of(each).split(".")[: len(parts)] == parts for each in below)
        return is_own or bool(self.archives_with(package))

    def packages_with(self, name: str) -> Iterator[str]:
        """The packages of dependencies, and the JDK's public ones, with a class of this name."""
        for archive in filter(None, [self.jdk, *self.jars]):
            for package in archive.listing:
                is_public = archive is not self.jdk or package.startswith("java")
                if is_public and archive.has(package, name):
                    yield package

    def unread_groups(self) -> Iterator[str]:
        return (x.group for x in self.build.dependencies if not (x.classes or x.sources))

    def may_be_split(self, package: str) -> bool:
        """Whether a dependency that is not on disk may put classes in a package of the project."""
        return any(f"{package}.".startswith(f"{group}.") for group in self.unread_groups())

    # Classes

    def find(self, package: str, name: str) -> list[wm.Symbol] | None:
        """Empty for a class that exists but cannot be read; None if none was seen."""
        near = self._near(package)
        if any(
            f"{name}{suffix}" in self.code.entries(x) for x in near for suffix in OTHER_LANGUAGES
        ):
            return []
        files = [f"{x}/{name}.java" for x in near if f"{name}.java" in self.code.entries(x)]
        if own := [x for x in map(self.code.source, files) if x and _may_be_in(x, package)]:
            return _types_in(own, name)
        if is_standard(package) and not self.is_the_jdk:
            return self._in_archives(package, name)
        # Other modules may hold several classes of this name, and any of them may be meant.
        elsewhere = [x for x in self._indexed(package, name, _MAX_COPIES) if _types_in([x], name)]
        archived = self._in_archives(package, name)
        if archived == [] or len(elsewhere) >= _MAX_COPIES:
            return []
        return [*_types_in(elsewhere, name), *(archived or ())] or None

    def stand_in(self, package: str, name: str) -> list[wm.Symbol]:
        file = f"{self.code.project.data.as_posix()}/{UNPACKED}/{package}.java"
        return _types_in([self.code.project.index.source_from(file, jdk.STAND_INS[package])], name)

    def archive_of(self, source: wm.Source) -> Archive | None:
        archives = self.archives_with(package_of(source))
        return next((x for x in archives if source.file.startswith(f"{x.folder}/")), None)

    def _in_archives(self, package: str, name: str) -> list[wm.Symbol] | None:
        holders = [each for each in self.archives_with(package) if each.has(package, name)]
        if holders:
            sources = [each.source(package, name) for each in holders]
            return _types_in(list(filter(None, sources)), name) if all(sources) else []
        if package in jdk.STAND_INS and name != jdk.ARRAY and not self.archives_with(package):
            return self.stand_in(package, name) or None
        return None

    def _near(self, package: str) -> list[str]:
        path = f"/{package.replace('.', '/')}" if package else ""
        return [root + path for root in self.roots]

    def _indexed(self, package: str, name: str, limit: int) -> list[wm.Source]:
        sources = self.code.search(self._language, sample=limit, stores=search_term(package, name))
        return [each for each in sources if package_of(each) == package]


def is_standard(package: str) -> bool:
    """Whether only the JDK may define this package."""
    return package.partition(".")[0] == "java"


def root_of(source: wm.Source) -> str:
    """The folder that a file's package starts in, or its own if the two do not match."""
    package = package_of(source)
    return source.folder.removesuffix(f"/{package.replace('.', '/')}")


def _may_be_in(source: wm.Source, package: str) -> bool:
    return package_of(source) in (package, "")


def _types_in(sources: list[wm.Source], name: str) -> list[wm.Symbol]:
    """Nothing if one of the files does not show the class, as when it is half written."""
    groups = [[x for x in each.declared(0, name) if x.kind in wm.TYPE_KINDS] for each in sources]
    return [symbol for group in groups for symbol in group] if all(groups) else []


def _doubted(build: Build) -> Build:
    """For a module that a tool which wm does not read may build."""
    dependencies = tuple(each._replace(is_sure=False) for each in build.dependencies)
    return Build(build.level._replace(is_understood=False), dependencies, False, build.text)


def _stated_version(text: str) -> int:
    """From a line `java=21.0.2-tem` or `java temurin-21`, or one that is only a version."""
    match = re.search(r"^(?:java[ =]+)?([\w.+-]+)\s*$", text, re.MULTILINE)
    return jdk.major_version(match[1]) if match else 0
