"""Rules against a form of syntax: one of the grammar's tokens, or an ast-grep pattern."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import ClassVar

import wm
from wm import kit
from wm_plugins.features.rules.kinds.kind import ALWAYS, WORD, Hit, Kind

_SAMPLES = (
    "{} x = 1",
    "x = a {} b",
    "let x: {}",
    "{} {{ }}",
    "{} X {{ }}",
    "{} x;",
    "try: f()\n{} pass",
    "from m import {}",
    "x = {};",
    "{};",
)
# ast-grep's own names, where they are not wm's.
_GRAMMARS = {".tsx": "tsx", ".jsx": "tsx", ".c": "c"}
_PATTERN_LANGUAGES = ("python", "typescript", "go", "rust", "java", "solidity", "cpp")


class Syntax(Kind):
    keys: ClassVar = dict.fromkeys(("keyword", "parent", "next"), str)
    needs: ClassVar = (("keyword",),)

    def subject(self, match: wm.Json) -> str:
        token, following = match["keyword"], match.get("next", "")
        written = f"{token} {following}" if following.isalnum() else token + following
        is_plain = token.isalnum() or "parent" not in match
        return str(written if is_plain else f"{written} ({match['parent'].replace('_', ' ')})")

    def name(self, match: wm.Json) -> str:
        return re.sub(r"[()]", "", super().name(match))

    def triggers(self, match: wm.Json) -> set[str]:
        return {match["keyword"] if WORD.fullmatch(match["keyword"]) else ALWAYS}

    def find(self, rule: wm.Rule, excerpt: kit.Excerpt) -> Iterator[Hit]:
        match = rule.match
        if match["keyword"] not in excerpt.text or not (tree := excerpt.tree):
            return
        text = excerpt.text.encode(errors="replace")
        for place in re.finditer(re.escape(match["keyword"].encode()), text):
            token = tree.descendant_for_byte_range(*place.span())
            if not token or token.byte_range != place.span() or not kit.is_keyword(token):
                continue
            parent = token.parent.type if token.parent else ""
            if parent == "ERROR" or not f"_{parent}".endswith(f"_{match.get('parent', parent)}"):
                continue
            if parent == "as_expression" and kit.token_after(token) == "const":
                continue  # which is no cast
            if "next" not in match or _is_followed_by(match["next"], text[place.end() :][:200]):
                yield Hit(self.subject(match), token.start_point[0] + 1)

    def samples(self, match: wm.Json) -> Iterable[str]:
        written = self.subject({key: match[key] for key in ("keyword", "next") if key in match})
        return [sample.format(written) for sample in _SAMPLES]

    def fault(self, project: wm.Project, rule: wm.Rule) -> str | None:
        token = rule.match["keyword"]
        for language in project.languages.all:
            if rule.language in (None, language.name):
                grammars = filter(None, (kit.grammar_of(language, x) for x in language.suffixes))
                kinds = ((token, False), (token.lower(), True))
                if any(x.id_for_node_kind(*kind) for x in grammars for kind in kinds):
                    return None
        return f"`{token}` is no keyword or operator of {rule.language or 'any language'}"


def _is_followed_by(wanted: str, rest: bytes) -> bool:
    tokens = re.compile(r"[\w$]+|\S")
    following = tokens.findall(rest.decode(errors="replace"))
    choices = map(tokens.findall, wanted.split("|") if wanted.strip("|") else [wanted])
    return any(each and following[: len(each)] == each for each in choices)


class Patterns(Kind):
    keys: ClassVar = dict.fromkeys(("pattern", "selector"), str)
    needs: ClassVar = (("pattern",),)

    def subject(self, match: wm.Json) -> str:
        return str(match["pattern"])

    def triggers(self, match: wm.Json) -> set[str]:
        return {ALWAYS}  # a match can be far longer than the lines that changed

    def could_be_in(self, match: wm.Json, text: str) -> bool:
        words = (x for x in WORD.findall(match["pattern"]) if not x.startswith("$"))
        return "selector" in match or all(word in text for word in words)

    def find(self, rule: wm.Rule, excerpt: kit.Excerpt) -> Iterator[Hit]:
        try:
            from ast_grep_py import SgRoot
        except ImportError as error:
            raise wm.WmError("code patterns need wm's `patterns` extra (ast-grep-py)") from error
        language = excerpt.source.language
        if language.name not in _PATTERN_LANGUAGES:
            return
        pattern = rule.match["pattern"]
        if "selector" in rule.match:
            pattern = {"context": pattern, "selector": rule.match["selector"]}
        root = SgRoot(excerpt.text, _GRAMMARS.get(language.suffix_of(excerpt.path), language.name))
        try:
            found = root.root().find_all(pattern=pattern)
        except RuntimeError as error:
            raise wm.WmError(
                f"ast-grep refuses the pattern: {' '.join(str(error).split())}"
            ) from error
        for node in found:
            yield Hit(node.text().partition("\n")[0][:80], node.range().start.line + 1)

    def samples(self, match: wm.Json) -> Iterable[str]:
        return [re.sub(r"\$+([A-Z_]*)", lambda name: name[1].lower() or "x", match["pattern"])]

    def fault(self, project: wm.Project, rule: wm.Rule) -> str | None:
        if rule.language not in _PATTERN_LANGUAGES:
            return f"a pattern needs a `language`, one of {', '.join(_PATTERN_LANGUAGES)}"
        return None
