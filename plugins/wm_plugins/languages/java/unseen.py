"""Whether a name that no Java file defines may come from another language or from a generator."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

import wm
from wm.kit import mentions
from wm_plugins.languages.java.forms import ON_DEMAND, package_in, package_of
from wm_plugins.languages.java.jdk import JAVA_LANG
from wm_plugins.languages.java.packages import OTHER_LANGUAGES, Classpath

_TEMPLATES = (".template", ".java.in", ".java.ftl", ".java.peb", ".java.vm", ".clj", ".xtend")
_SCHEMAS = (
    *(".proto", ".avsc", ".avdl", ".avpr", ".thrift", ".g4", ".flex", ".jflex", ".aidl", ".fbs"),
    *(".graphql", ".graphqls", ".sq", ".smithy", ".mdo", ".xsd", ".wsdl", ".jj", ".jjt", ".cup"),
)
_BUILDS = ("pom.xml", ".gradle", ".gradle.kts", "build.xml", "BUILD", ".bazel")
_SPECIFICATIONS = (".yaml", ".yml", ".json")
_GENERATOR = re.compile(
    r"openapi[-.]?generator|swagger-codegen|jooq|jsonschema2pojo|xjc|wsdl2java|jaxb2?-maven"
    r"|codegen|generated[-/]|fmpp|modello|localizer|buildconfig|protobuf[-.](?:maven|gradle)",
    re.IGNORECASE,
)
_MADE_BY_TOOLS = re.compile(
    r"R2?|BR|Manifest|BuildConfig|(Dagger|Hilt|Glide|AutoValue|AutoOneOf|AutoBuilder)\w+"
    r"|\w*[a-z\d]_\w*|\w+(Binding|Directions|FragmentArgs|Kt)"
)
_QUERY_TYPE = re.compile(r"[QS_]?")
_NEVER_GENERATES = re.compile(
    r"(lombok|java|javax|jakarta|org\.springframework|org\.hibernate|com\.fasterxml|io\.swagger"
    r"|org\.junit|org\.jspecify|org\.jetbrains|com\.google\.errorprone)\b"
)


def may_supply_class(name: str, packages: Sequence[str], classpath: Classpath) -> bool:
    """`packages` are those that the class could be in."""
    code = classpath.code
    if _MADE_BY_TOOLS.fullmatch(name) or _is_derived(name, packages, code):
        return True
    files = code.all_files()
    return (
        _is_in_other_language(name, files, code)
        or any(_is_from_schema(name, x, packages, code) for x in files if x.endswith(_SCHEMAS))
        or _is_from_plugin(name, packages, files, code)
        or _is_built(name, files, code)
    )


def may_supply_package(package: str, classpath: Classpath) -> bool:
    code = classpath.code
    if has_generator(classpath) or re.search(r"\b(gen|generated|protos?|shaded)\b", package):
        return True
    suffixes = (*OTHER_LANGUAGES, *_SCHEMAS, *_TEMPLATES)
    others = (x for x in code.all_files() if x.endswith(suffixes))
    return any(package in (code.text(code.file(path)) or "") for path in others)


def may_supply_member(name: str, classpath: Classpath) -> bool:
    """Compiler plugins can add members to any class."""
    build = classpath.build.text
    if "aspectj" not in build:
        return "manifold" in build
    aspects = [x for x in classpath.code.all_files() if x.endswith(".aj")]
    return any(mentions(classpath.code, name, aspects))


def is_used_but_never_committed(name: str, users: Sequence[str], code: wm.Snapshot) -> bool:
    """Whether the last commit names a class in one of these files, and declares it in none."""

    def is_committed(pattern: str, *paths: str) -> bool:
        arguments = ("grep", "-lwE", "-e", pattern, "HEAD", "--", *paths)
        return bool(wm.git(code.project.root, *arguments, ok=(0, 1, 128)))

    if not code.project.location.git_dir:
        return False
    is_used = is_committed(name, *(f":(literal){path}" for path in users))
    return is_used and not is_committed(f"(class|interface|enum|record) +{name}", "*.java")


def has_generator(classpath: Classpath) -> bool:
    return _GENERATOR.search(classpath.build.text) is not None


def _is_in_other_language(name: str, files: list[str], code: wm.Snapshot) -> bool:
    others = [path for path in files if path.endswith((*OTHER_LANGUAGES, *_TEMPLATES))]
    if any(_stem(path) == name for path in others):
        return True
    keyword = r'\b(?:class|interface|object|trait|enum|record)\s+|JvmName\("'
    declaration = re.compile(rf"(?:{keyword}){re.escape(name)}\b")
    texts = (code.text(code.file(path)) or "" for path in mentions(code, name, others))
    return any(map(declaration.search, texts))


def _is_derived(name: str, packages: Sequence[str], code: wm.Snapshot) -> bool:
    """Annotation processors name a class after an annotated one: `QUser`, `UserMapperImpl`."""
    starts = [n for n, letter in enumerate(name) if letter.isupper()][:12]
    parts = {name[first:last] for first in starts for last in [*starts, len(name)] if first < last}
    for part in parts - {name}:
        is_query_type = _QUERY_TYPE.fullmatch(name.removesuffix(part))
        for source in code.search(defines=part):
            is_near = any(f"{x}.".startswith(f"{package_of(source)}.") for x in packages)
            for annotation in _annotations(source, part) if is_near else ():
                if is_query_type or not _NEVER_GENERATES.match(annotation):
                    return True
    return False


def _annotations(source: wm.Source, name: str) -> Iterator[str]:
    """The packages that the annotations on a class may come from."""
    definitions = (each.definition for each in source.declared(0))
    imports = [
        (x.name, package_in(x.value)) for x in definitions if x.kind in ("import", "wildcard")
    ]
    for symbol in source.symbols(name):
        for annotation in (x[1:] for x in symbol.definition.traits if x.startswith("@")):
            named = [path for simple, path in imports if simple == annotation.partition(".")[0]]
            on_demand = [path for simple, path in imports if simple == ON_DEMAND]
            if annotation not in JAVA_LANG:
                yield from named or on_demand or [annotation]


def _is_from_schema(name: str, path: str, packages: Sequence[str], code: wm.Snapshot) -> bool:
    """`UserOrBuilder` from `message User`, `ExprParser` from `Expr.g4`, or any in its package."""
    text = code.text(code.file(path)) or ""
    stem = re.sub(r"[\W_]", "", _stem(path)).lower()
    words = tuple(re.findall(r"\b[A-Z]\w{2,}", text))
    if path.endswith((".xsd", ".wsdl")):
        return name == "ObjectFactory" or f'"{name.lower()}"' in text.lower()
    if path.endswith((".jj", ".jjt", ".cup")):  # these bring classes that they do not name
        return any(package in text for package in packages)
    return name.lower().startswith(stem) or name.startswith(words)


def _is_from_plugin(
    name: str, packages: Sequence[str], files: list[str], code: wm.Snapshot
) -> bool:
    """Whether a generator is told to write to the package, or has the name in its input."""
    builds = (code.text(code.file(path)) or "" for path in files if path.endswith(_BUILDS))
    generating = "\n".join(filter(_GENERATOR.search, builds))
    if not generating:
        return False
    settings = re.sub(r"<groupId>.*?</groupId>|\bgroup\s*=.*", "", generating)
    for package in filter(None, packages):
        targets = "|".join(re.escape(x or package) for x in (package, package.rpartition(".")[0]))
        if re.search(rf"""[>"'](?:{targets})["'<]""", settings):
            return True
    specifications = [path for path in files if path.endswith(_SPECIFICATIONS)]
    plain = re.sub(r"(?<=\w)(Api|ApiDelegate|Dto|DTO)$", "", name)
    return any(any(mentions(code, x, specifications)) for x in {name, plain})


def _is_built(name: str, files: list[str], code: wm.Snapshot) -> bool:
    """Whether a build has left a generated file of this name."""
    modules = {"", *(path[: path.find("src/")] for path in files if "src/" in path)}
    outputs = (code.file(x + y) for x in modules for y in ("target", "build", "src", "src/main"))
    folders = (f"{x}/{y}" for x in outputs for y in code.entries(x) if y.startswith("gen"))
    return any(f"{name}.java" in names for folder in folders for _, _, names in os.walk(folder))


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]
