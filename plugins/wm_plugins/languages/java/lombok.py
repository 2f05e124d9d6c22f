"""Adds the members that Lombok generates. Where it is not plain which, the class becomes open."""

from __future__ import annotations

import re
from collections.abc import Mapping

from wm import TYPE_KINDS, Definition, Expr, Guard, Op, Scope, last_name
from wm.kit import Outliner
from wm_plugins.languages.java.forms import inferred, instance

Annotations = dict[str, str]
"""The text of the arguments, by the annotation's name."""

_LOGGERS = {"Slf4j", "XSlf4j", "Log", "Log4j", "Log4j2", "CommonsLog", "JBossLog", "Flogger"}
_LOGGERS |= {"CustomLog"}
_GETTERS, _SETTERS = {"Getter", "Data", "Value"}, {"Setter", "Data"}
_WITHERS, _BUILDERS = {"With", "Wither"}, {"Builder", "SuperBuilder"}
_CONSTRUCTORS = {"NoArgsConstructor", "RequiredArgsConstructor", "AllArgsConstructor"}
_UNPREDICTABLE = {"Delegate", "WithBy"}
_ALL = _LOGGERS | _GETTERS | _SETTERS | _WITHERS | _BUILDERS | _CONSTRUCTORS | _UNPREDICTABLE
_ALL |= {"Accessors", "EqualsAndHashCode", "ExtensionMethod", "FieldDefaults", "Singular"}
_ALL |= {"FieldNameConstants"}


class Lombok:
    def __init__(self, outliner: Outliner) -> None:
        self._outliner = outliner
        self._imported: set[str] = set()
        self._accessor_settings: list[str] = []

    def note_import(self, names: list[str], *, is_on_demand: bool) -> None:
        if names[0] == "lombok":
            self._imported |= _ALL if is_on_demand else {names[-1]}

    def generate(self, annotations: Mapping[int, Annotations]) -> None:
        """`annotations` are by the number of a definition."""
        if b"lombok" not in self._outliner.source:
            return
        definitions = self._outliner.definitions
        own = {number: self._own(given) for number, given in annotations.items()}
        self._accessor_settings = [x["Accessors"] for x in own.values() if "Accessors" in x]
        for number in [x for x in own if definitions[x].kind in TYPE_KINDS]:
            body = definitions[number].body
            members = [(x, own.get(n, {})) for n, x in enumerate(definitions) if x.scope == body]
            members = [
                (member, given) for member, given in members if member.kind not in TYPE_KINDS
            ]
            if own[number] or any(given for _, given in members):
                self._extend(number, own[number], members)

    def _own(self, annotations: Annotations) -> Annotations:
        return {
            name.rpartition(".")[2]: arguments
            for name, arguments in annotations.items()
            if name in self._imported or name.startswith("lombok.")
        }

    def _extend(
        self, number: int, on_type: Annotations, members: list[tuple[Definition, Annotations]]
    ) -> None:
        outliner = self._outliner
        type = outliner.definitions[number]
        everywhere = [on_type, *(given for _, given in members)]
        outliner.amend(number, traits=(*type.traits, "lombok"))
        if "ExtensionMethod" in on_type:
            outliner.guards.append(Guard(type.line, type.end_line, True))
        if self._accessors_have("prefix") or any(_UNPREDICTABLE & set(x) for x in everywhere):
            outliner.open_scopes.add(type.body)
        if _LOGGERS & set(on_type):
            outliner.definitions.append(
                Definition("log", "field", type.body, type.line, type.line, traits=("private",))
            )
        if {"Data", "Value", "EqualsAndHashCode"} & set(on_type):
            self._method(type, type.body, "canEqual", None, "Object other")
        for name in _named("staticName|staticConstructor", on_type):
            self._method(type, type.body, name, instance(inferred((Op.DEFINITION, number))), "…")
        fields = [(member, given) for member, given in members if member.kind == "field"]
        for field, given in fields:
            self._accessors(field, given if "static" in field.traits else {**on_type, **given})
        if "FieldNameConstants" in on_type:
            for name in _named("innerTypeName", on_type) or ["Fields"]:
                outliner.open_scopes.add(self._nested(type, name)[1])
        if _BUILDERS & set(on_type):
            self._builder(number, type, on_type, fields)
        for member, given in members:
            if _BUILDERS & set(given):
                self._builder(number, member, given, None)

    def _accessors_have(self, setting: str) -> bool:
        """Anywhere in the file, since nested classes take `@Accessors` from those around them."""
        return any(setting in arguments for arguments in self._accessor_settings)

    def _accessors(self, field: Definition, given: Annotations) -> None:
        name = field.name
        is_flag = "boolean" in field.signature.split()
        stem = name[2:] if is_flag and re.match(r"is[^a-z]", name) else name[:1].upper() + name[1:]
        # A setter may be chained, by an annotation or by a file of settings.
        wanted = [
            (_GETTERS, f"is{stem}" if is_flag else f"get{stem}", field.value, ""),
            (_SETTERS, f"set{stem}", (Op.SELF,), name),
            (_WITHERS, f"with{stem}", (Op.SELF,), name),
        ]
        is_fluent = self._accessors_have("fluent")
        for triggers, method, result, parameter in wanted:
            if triggers & set(given):
                for each in (method, name) if is_fluent else (method,):
                    self._method(field, field.scope, each, result, parameter)

    def _builder(
        self,
        number: int,
        target: Definition,
        given: Annotations,
        fields: list[tuple[Definition, Annotations]] | None,
    ) -> None:
        """`target` is the class, or one of its constructors or methods; those have no `fields`."""
        outliner = self._outliner
        type = outliner.definitions[number]
        built = last_name(target.value) or type.name
        builder, body = self._nested(
            type, (_named("builderClassName", given) or [f"{built}Builder"])[0]
        )
        for name in _named("builderMethodName", given) or ["builder"]:
            self._method(target, type.body, name, builder, "…")
        self._method(target, type.body, "toBuilder", builder)
        is_plain = "Builder" in given and not _named("setterPrefix|buildMethodName", given)
        if fields is None or not is_plain:
            outliner.open_scopes.add(body)
            if "SuperBuilder" in given:
                outliner.open_scopes.add(self._nested(type, f"{built}BuilderImpl")[1])
            return
        self._method(type, body, "build", instance(inferred((Op.DEFINITION, number))))
        for field, on_field in fields:
            self._method(field, body, field.name, builder, field.name)
            outliner.definitions.append(field._replace(scope=body, value=None, traits=("private",)))
            if "Singular" in on_field or type.body in outliner.open_scopes:
                outliner.open_scopes.add(body)

    def _nested(self, type: Definition, name: str) -> tuple[Expr, int]:
        """An instance of a nested class, and its body. Lombok adds to one that is written out."""
        outliner = self._outliner
        for number, each in enumerate(outliner.definitions):
            if each.name == name and each.scope == type.body and each.kind in TYPE_KINDS:
                outliner.amend(number, traits=(*each.traits, "lombok"))
                return instance(inferred((Op.DEFINITION, number))), each.body
        number = len(outliner.definitions)
        body = outliner.open_scope(outliner.root.children[0], type.body)
        outliner.scopes[body] = Scope(type.body, number)
        lines, traits = (type.line, type.line), ("public", "lombok")
        outliner.definitions.append(
            Definition(name, "class", type.body, *lines, None, f"class {name}", body, traits)
        )
        return instance((Op.DEFINITION, number)), body

    def _method(
        self, origin: Definition, scope: int, name: str, result: Expr, parameter: str = ""
    ) -> None:
        keywords = None if parameter == "…" else tuple(filter(None, [parameter]))
        lines, signature = (origin.line, origin.line), f"{name}({parameter})"
        self._outliner.definitions.append(
            Definition(
                name, "method", scope, *lines, result, signature, 0, ("public",), (), keywords
            )
        )


def _named(settings: str, annotations: Annotations) -> list[str]:
    """The names that annotations choose with settings such as `staticName = "of"`."""
    return re.findall(rf'\b(?:{settings})\s*=\s*"(\w+)"', " ".join(annotations.values()))
