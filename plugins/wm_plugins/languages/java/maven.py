"""Works out a Maven module's dependencies from the POMs in the project and the local repository."""

from __future__ import annotations

import os
import posixpath
import re
from typing import TYPE_CHECKING, NamedTuple

import wm
from wm.kit import join
from wm_plugins.languages.java.build import Build, Dependency
from wm_plugins.languages.java.jdk import Level, major_version

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_PROPERTY = re.compile(r"\$\{([^}]*)\}")
_PLAIN = re.compile(r"\w[\w.+-]*")
_MAX_NESTING = 12
_LEVELS = ("maven.compiler.source", "maven.compiler.target", "java.version")
_RELEASE = "maven.compiler.release"


class _Entry(NamedTuple):
    group: str
    artifact: str
    version: str
    scope: str = ""
    classifier: str = ""
    type: str = ""
    optional: str = ""
    exclusions: frozenset[str] = frozenset()

    @property
    def key(self) -> tuple[str, str, str]:
        return self.group, self.artifact, "tests" if self.type == "test-jar" else self.classifier


class _Pom(NamedTuple):
    own: _Entry
    parent: _Entry | None
    parent_path: str
    properties: dict[str, str]
    dependencies: list[_Entry]
    managed: list[_Entry]
    modules: list[str]
    varying: frozenset[str]
    """The properties and artifacts that a profile sets."""
    text: str
    is_whole: bool = True
    """Whether every parent and imported POM was read."""


_resolved: dict[tuple[str, str], tuple[dict[str, str | None], Build]] = {}


def read_maven(code: wm.Snapshot, pom: str) -> Build:
    """Kept for as long as none of the files that were looked for changes."""
    settings = code.manifest(os.path.expanduser("~/.m2/settings.xml"), _local_repository)
    repository = os.path.expanduser(settings or "~/.m2/repository")
    stamps, build = _resolved.get((pom, repository), ({}, None))
    if build is None or any(wm.stamp(file) != stamp for file, stamp in stamps.items()):
        reader = _Reader(code, repository)
        build = reader.build(pom)
        _resolved[pom, repository] = (reader.stamps, build)
    return build


class _Reader:
    def __init__(self, code: wm.Snapshot, repository: str) -> None:
        self._code = code
        self._repository = repository
        self.stamps: dict[str, str | None] = {}
        self._modules: dict[tuple[str, str], str] = {}
        self._effective_poms: dict[str, _Pom | None] = {}

    def build(self, file: str) -> Build:
        for folder in self._code.folders_above(file):
            self._find_modules(f"{folder}/pom.xml", set())
        pom = self._effective(file)
        if pom is None:
            return Build(Level(is_understood=False), text="<project>")
        dependencies, is_complete = self._dependencies(pom)
        return Build(_level(pom), dependencies, is_complete, pom.text)

    def _dependencies(self, root: _Pom) -> tuple[tuple[Dependency, ...], bool]:
        """Breadth first, since the nearest declaration of an artifact decides its version."""
        managed = {entry.key: entry for entry in root.managed}
        direct = {entry.key for entry in root.dependencies}
        pending, seen, found = list(root.dependencies), set(), []
        is_complete = root.is_whole and "<dependency>" not in root.varying
        is_overridden = self._exists(f"{self._code.root}/.mvn/maven.config")
        for entry in pending:
            if entry.key in seen:
                continue
            seen.add(entry.key)
            wm.current_operation().check_time()
            if entry.key in managed and entry.key not in direct:
                entry = entry._replace(version=managed[entry.key].version)
            pom = self._effective(self._pom_of(entry))
            is_complete = is_complete and pom is not None and pom.is_whole
            if entry[:2] not in self._modules and entry.type != "pom":
                is_fixed = entry.key in direct or (entry.key in managed and root.is_whole)
                is_sure = is_fixed and not is_overridden and entry.artifact not in root.varying
                found.append(self._dependency(entry, is_sure=is_sure))
                is_complete = is_complete and found[-1].classes is not None
            pending += [
                each._replace(exclusions=each.exclusions | entry.exclusions)
                for each in (pom.dependencies if pom else ())
                if each.scope in ("", "compile", "runtime")
                and each.optional != "true"
                and entry.exclusions.isdisjoint((each.artifact, "*"))
            ]
        return tuple(found), is_complete

    def _dependency(self, entry: _Entry, *, is_sure: bool) -> Dependency:
        stem, classifier = self._stem(entry), entry.key[2]
        classes = f"{stem}-{classifier}.jar" if classifier else f"{stem}.jar"
        sources = f"{stem}-sources.jar"
        return Dependency(
            entry.group,
            classes if stem and self._exists(classes) else None,
            sources if stem and not classifier and self._exists(sources) else None,
            is_sure and not entry.version.endswith("SNAPSHOT"),
        )

    def _stem(self, entry: _Entry) -> str:
        """An artifact's files without their ending; empty for a range or an unset property."""
        group, artifact, version = entry[:3]
        if not all(map(_PLAIN.fullmatch, (group, artifact, version))):
            return ""
        folder = f"{self._repository}/{group.replace('.', '/')}/{artifact}/{version}"
        return f"{folder}/{artifact}-{version}"

    def _pom_of(self, entry: _Entry) -> str:
        stem = self._stem(entry)
        return self._modules.get(entry[:2]) or (stem and f"{stem}.pom")

    def _find_modules(self, file: str, seen: set[str]) -> None:
        pom = self._read(file) if file not in seen and file.startswith(self._code.root) else None
        seen.add(file)
        if pom and pom.own[:2] not in self._modules:
            self._modules[pom.own[:2]] = file
            for module in pom.modules:
                self._find_modules(_beside(file, module), seen)

    def _exists(self, file: str) -> bool:
        self.stamps[file] = wm.stamp(file)
        return self.stamps[file] is not None

    def _read(self, file: str) -> _Pom | None:
        return self._code.manifest(file, _parse) if file and self._exists(file) else None

    def _inherited(self, file: str, depth: int = 0) -> _Pom | None:
        pom = self._read(file) if depth < _MAX_NESTING else None
        if pom is None or pom.parent is None:
            return pom
        nearby = _beside(file, pom.parent_path)
        neighbour = self._read(nearby) if file.startswith(self._code.root) else None
        is_nearby = neighbour is not None and neighbour.own[:2] == pom.parent[:2]
        home = nearby if is_nearby else self._pom_of(pom.parent)
        parent = self._inherited(home, depth + 1)
        if parent is None:
            return pom._replace(is_whole=False)
        return pom._replace(
            properties=parent.properties | pom.properties,
            dependencies=pom.dependencies + parent.dependencies,
            managed=pom.managed + parent.managed,
            varying=pom.varying | parent.varying,
            text=pom.text + parent.text if home.startswith(self._code.root) else pom.text,
            is_whole=parent.is_whole,
        )

    def _effective(self, file: str) -> _Pom | None:
        if file not in self._effective_poms:
            self._effective_poms[file] = None  # for a POM that imports itself
            pom = self._inherited(file)
            self._effective_poms[file] = pom and self._with_versions(pom)
        return self._effective_poms[file]

    def _with_versions(self, pom: _Pom) -> _Pom:
        managed: dict[tuple[str, str, str], _Entry] = {}
        entries, is_whole = [_filled(each, pom) for each in pom.managed], pom.is_whole
        for entry in entries:
            if entry.scope != "import":
                managed.setdefault(entry.key, entry)
            elif imported := self._effective(self._pom_of(entry)):
                entries += imported.managed
                is_whole = is_whole and imported.is_whole
            else:
                is_whole = False
        dependencies = []
        for entry in (_filled(each, pom) for each in pom.dependencies):
            default = managed.get(entry.key, entry)
            version, scope = entry.version or default.version, entry.scope or default.scope
            exclusions = entry.exclusions | default.exclusions
            dependencies.append(entry._replace(version=version, scope=scope, exclusions=exclusions))
        return pom._replace(
            dependencies=dependencies, managed=[*managed.values()], is_whole=is_whole
        )


def _beside(pom: str, path: str) -> str:
    target = join(posixpath.dirname(pom), path)
    return target if target.endswith(".xml") else f"{target}/pom.xml"


def _filled(entry: _Entry, pom: _Pom) -> _Entry:
    group, artifact, version = (_expanded(text, pom) for text in entry[:3])
    return _Entry(group, artifact, version, *entry[3:])


def _expanded(text: str, pom: _Pom) -> str:
    """A property that a profile sets is left as it is."""
    for _ in range(_MAX_NESTING):
        if "${" not in text or len(text) > 200:
            break
        text = _PROPERTY.sub(
            lambda x: x[0] if x[1] in pom.varying else pom.properties.get(x[1], x[0]), text
        )
    return text


def _level(pom: _Pom) -> Level:
    def versions(tags: str, *properties: str) -> list[int]:
        texts = re.findall(rf"<(?:{tags})>([^<]+)<", pom.text)
        texts += [f"${{{name}}}" for name in properties if name in pom.properties]
        return [major_version(_PROPERTY.sub("", _expanded(text, pom))) for text in texts]

    releases = versions("release|testRelease", _RELEASE)
    stated = releases + versions(r"source|target|maven\.compiler\.\w+", *_LEVELS)
    least = max(stated, default=0)
    is_pinned = least > 0 and set(releases) == {least} and _RELEASE in pom.properties
    is_understood = pom.is_whole and (is_pinned or not releases) and "toolchain" not in pom.text
    return Level(least, is_pinned, is_understood)


def _parse(text: str) -> _Pom:
    from xml.etree.ElementTree import ParseError, fromstring

    try:
        root = fromstring(text.lstrip())
    except ParseError as error:
        raise ValueError(error) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    parent = next(map(_entry, root.iterfind("parent")), None)
    own = _entry(root)
    if parent:
        own = own._replace(group=own.group or parent.group, version=own.version or parent.version)
    properties = {x.tag: (x.text or "").strip() for x in root.iterfind("properties/*")}
    properties |= {"project.groupId": own.group, "project.version": own.version}
    properties["project.parent.version"] = parent.version if parent else ""
    varying = {x.tag for x in root.iterfind("profiles/profile/properties/*")}
    for each in ("dependencies", "dependencyManagement/dependencies"):
        for entry in map(_entry, root.iterfind(f"profiles/profile/{each}/dependency")):
            varying |= {entry.artifact, "<dependency>"}
    return _Pom(
        own,
        parent,
        root.findtext("parent/relativePath") or "..",
        properties,
        [*map(_entry, root.iterfind("dependencies/dependency"))],
        [*map(_entry, root.iterfind("dependencyManagement/dependencies/dependency"))],
        [(x.text or "").strip() for x in root.iterfind(".//modules/module")],
        frozenset(varying),
        text,
    )


def _entry(element: Element) -> _Entry:
    tags = ("groupId", "artifactId", "version", "scope", "classifier", "type", "optional")
    group, artifact, version, scope, classifier, type, optional = (
        element.findtext(tag, "").strip() for tag in tags
    )
    excluded = frozenset(x.text or "" for x in element.iterfind("exclusions/exclusion/artifactId"))
    return _Entry(group, artifact, version, scope, classifier, type, optional, excluded)


def _local_repository(settings: str) -> str:
    active = re.sub(r"(?s)<!--.*?-->", "", settings)
    match = re.search(r"<localRepository>\s*([^<]*?)\s*<", active)
    return match[1].replace("${user.home}", "~") if match else ""
