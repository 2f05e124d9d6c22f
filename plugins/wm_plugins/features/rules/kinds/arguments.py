"""Rules that require or ban an argument."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import ClassVar

import wm
from wm import kit
from wm_plugins.features.rules.kinds import names
from wm_plugins.features.rules.kinds.kind import WORD, Hit, Kind, last_word

_USES = ("call", "type")  # a struct literal names its type
_MAX_ALIASES = 20


class Arguments(Kind):
    keys: ClassVar = {
        **dict.fromkeys((*names.NAME_KEYS, "modules"), list),
        **dict.fromkeys(("required", "banned", "value", "given"), str),
        **dict.fromkeys(("at_least", "position"), int),
    }
    needs: ClassVar = (("required", "banned", "at_least"), (*names.NAME_KEYS, "modules", "banned"))
    usual_type = "api_contract"

    def subject(self, match: wm.Json) -> str:
        if "banned" in match:
            return f"{match['banned']}={match['value']}" if "value" in match else match["banned"]
        return str(match.get("required") or f"{match['at_least']} arguments")

    def name(self, match: wm.Json) -> str:
        if "banned" in match:
            return super().name(match)
        return f"{_callee(match)}-needs-{self.subject(match).replace(' ', '-')}"

    def sentence(self, rule: wm.Rule) -> str:
        what, callee = self.subject(rule.match), _callee(rule.match)
        if "banned" in rule.match:
            return f"Do not pass `{what}`" + (f" to `{callee}`" if callee else "")
        if "required" in rule.match:
            case = f'("{rule.match["given"]}")' if "given" in rule.match else ""
            return f"Pass `{what}` to `{callee}{case}`"
        return f"Give `{callee}` its argument number {rule.match['at_least']}"

    def triggers(self, match: wm.Json) -> set[str]:
        if "banned" in match:
            return {last_word(match["banned"])}
        return {last_word(x) for x in (*names.names_in(match), *match.get("modules", ()))}

    def find(self, rule: wm.Rule, excerpt: kit.Excerpt) -> Iterator[Hit]:
        match = rule.match
        for reference in _callees(match, excerpt):
            if (given := excerpt.arguments_of(reference)) is None:
                continue
            literals = (_bare(kit.text_of(x)) for x in given.positional)
            if "given" in match and _bare(match["given"]) not in literals:
                continue
            written = excerpt.resolver.written(reference)
            named = kit.fields_in(given) if "value" in match else given.named
            if "banned" not in match:
                if _lacks(match, given, reference, excerpt):
                    yield Hit(written, reference.line)
            elif value := named.get(match["banned"]):
                is_banned = _bare(kit.text_of(value)) == _bare(match.get("value", ""))
                if is_banned or "value" not in match:
                    yield Hit(f"{written}({self.subject(match)})", value.start_point[0] + 1)

    def samples(self, match: wm.Json) -> Iterable[str]:
        callee = match if names.names_in(match) else {"names": [f"{_callee(match) or 'a'}.call"]}
        key, value = match.get("banned"), match.get("value", "value")
        forms: tuple[str, ...] = (f"{key}={value}", f"{{ {key}: {value} }}") if key else ("",)
        if "given" in match:
            forms = tuple(f'"{match["given"]}", {form}'.rstrip(", ") for form in forms)
        return [call for form in forms for call in names.sample_calls(callee, form)]


def _callee(match: wm.Json) -> str:
    return ", ".join(match.get("modules", ())) or (
        names.subject_of(match) if names.names_in(match) else ""
    )


def _callees(match: wm.Json, excerpt: kit.Excerpt) -> Iterable[wm.Reference]:
    named = list(names.references_to(match, excerpt, _USES))
    modules = [kit.module_key(module) for module in match.get("modules", ())]
    if names.names_in(match) and not modules:
        return named
    calls = [x for x in excerpt.source.references if x.use in _USES]
    return [
        call
        for call in calls
        if not modules
        or call in named
        or any(kit.is_within(kit.module_key(x), m) for x in excerpt.names_of(call) for m in modules)
    ]


def _bare(value: str) -> str:
    return value.strip("\"'`[] ").lower()


def _lacks(match: wm.Json, given: kit.Arguments, call: wm.Reference, excerpt: kit.Excerpt) -> bool:
    if given.is_open:
        return False
    if "at_least" in match:
        return bool(len(given.positional) + len(call.keywords) < match["at_least"])
    required = match["required"]
    if required in given.named:
        return False
    if not _has_keyword_arguments(excerpt):
        # An options object that is held in a variable may have it.
        start = match.get("position", max(1, len(given.positional) - 1))
        return all(
            kit.is_object(x) or _is_literal(kit.text_of(x)) for x in given.positional[start:]
        )
    callees = excerpt.resolver.targets(call, excerpt.source)
    parameters = (
        [x for x in excerpt.resolver.keywords_of(each) if x not in ("self", "cls")]
        for each in callees
    )
    if any(required in each[: len(given.positional)] for each in parameters):
        return False
    literals = {
        _bare(x)
        for node in (*given.positional, *given.named.values())
        if (x := kit.text_of(node))[:1] in "\"'"
    }
    return not any(_refuses(callee, required, literals, excerpt.resolver) for callee in callees)


def _has_keyword_arguments(excerpt: kit.Excerpt) -> bool:
    grammar = kit.grammar_of(excerpt.source.language, excerpt.path)
    return bool(grammar and grammar.id_for_node_kind("keyword_argument", True))


def _is_literal(text: str) -> bool:
    return text[:1] in "\"'`" or text[:1].isdigit()


def _refuses(overload: wm.Symbol, argument: str, literals: set[str], resolver: wm.Resolver) -> bool:
    """Whether the call's literals choose an overload that takes only None for the argument."""
    if not literals or not re.search(rf"\b{re.escape(argument)}: None\b", overload.signature):
        return False
    types, at = [overload], wm.Place(overload.source)
    for symbol in types:
        text = symbol.signature if symbol is overload else _definition_text(symbol, resolver)
        if literals & {x.lower() for x in re.findall(r"[\"'](\w+)[\"']", text)}:
            return True
        for word in WORD.findall(text) if len(types) < _MAX_ALIASES else ():
            things = wm.found(resolver.name(word, at._replace(source=symbol.source), "type"))
            origins = (x for thing in things for x in resolver.origins(thing))
            aliases = (x.symbol for x in origins if isinstance(x, wm.Value))
            types += [x for x in aliases if x.kind in ("type", "variable") and x not in types]
    return False


def _definition_text(symbol: wm.Symbol, resolver: wm.Resolver) -> str:
    lines = (resolver.code.text(symbol.source.file) or "").split("\n")
    return " ".join(lines[symbol.definition.line - 1 : symbol.definition.end_line])
