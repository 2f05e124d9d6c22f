"""Adds the members that Lombok generates. Where it is not plain which, the class becomes open."""

from __future__ import annotations

import re
from collections.abc import Mapping

from wm import TYPE_KINDS, Definition, Expr, Guard, Op, Scope
from wm.kit import Outliner
from wm_plugins.languages.java.forms import inferred, instance

Annotations = dict[str, str]
"""The text of the arguments, by the annotation's name."""

_LOGGERS = {"Slf4j", "XSlf4j", "Log", "Log4j", "Log4j2", "CommonsLog", "JBossLog", "Flogger"}
_LOGGERS |= {"CustomLog"}
_GETTERS, _SETTERS = {"Getter", "Data", "Value"}, {"Setter", "Data"}
_WITHERS, _BUILDERS = {"With", "Wither"}, {"Builder", "SuperBuilder"}
_CONSTRUCTORS = {"NoArgsConstructor", "RequiredArgsConstructor", "AllArgsConstructor"}
_UNPREDICTABLE = {"Delegate", "FieldNameConstants", "WithBy"}
_ALL = _LOGGERS | _GETTERS | _SETTERS | _WITHERS | _BUILDERS | _CONSTRUCTORS | _UNPREDICTABLE
_ALL |= {"Accessors", "EqualsAndHashCode", "ExtensionMethod", "FieldDefaults", "Singular"}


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
        for name in re.findall(r'static(?:Name|Constructor)\s*=\s*"(\w+)"', str(on_type)):
            self._method(type, type.body, name, instance(inferred((Op.DEFINITION, number))), "…")
        fields = [(member, given) for member, given in members if member.kind == "field"]
        for field, given in fields:
            self._accessors(field, given if "static" in field.traits else {**on_type, **given})
        if any(_BUILDERS & set(given) for given in everywhere[1:]):
            self._open_builders(type)
        elif _BUILDERS & set(on_type):
            self._builder(number, on_type, fields)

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
        self, number: int, on_type: Annotations, fields: list[tuple[Definition, Annotations]]
    ) -> None:
        outliner = self._outliner
        type = outliner.definitions[number]
        name, settings = f"{type.name}Builder", on_type.get("Builder", "")
        is_written = any(x.name == name and x.scope == type.body for x in outliner.definitions)
        if is_written or '"' in settings or "Builder" not in on_type:
            self._open_builders(type)
            return
        body = outliner.open_scope(outliner.root.children[0], type.body)
        outliner.scopes[body] = Scope(type.body, len(outliner.definitions))
        builder = instance((Op.DEFINITION, len(outliner.definitions)))
        outliner.definitions.append(
            Definition(
                name,
                "class",
                type.body,
                type.line,
                type.line,
                None,
                name,
                body,
                ("public", "lombok"),
            )
        )
        self._method(type, type.body, "builder", builder)
        if "toBuilder" in settings:
            self._method(type, type.body, "toBuilder", builder)
        self._method(type, body, "build", instance(inferred((Op.DEFINITION, number))))
        for field, given in fields:
            self._method(field, body, field.name, builder, field.name)
            outliner.definitions.append(field._replace(scope=body, value=None, traits=("private",)))
            if "Singular" in given or type.body in outliner.open_scopes:
                outliner.open_scopes.add(body)

    def _open_builders(self, type: Definition) -> None:
        """A builder that is renamed, inherited or partly written by hand."""
        nested = (x for x in self._outliner.definitions if x.scope == type.body)
        self._outliner.open_scopes.update(
            [type.body], (x.body for x in nested if x.kind == "class")
        )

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
