"""Rules that need no language: a regular expression, and advice."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import ClassVar

import wm
from wm.kit import Excerpt
from wm_plugins.features.rules.kinds.kind import ALWAYS, Hit, Kind

_TIME_LIMIT_SECONDS = 0.25
_MAX_HITS = 1000


class Regexes(Kind):
    keys: ClassVar = {"pattern": str}
    needs: ClassVar = (("pattern",),)
    reads_code = False

    def subject(self, match: wm.Json) -> str:
        return str(match["pattern"])

    def sentence(self, rule: wm.Rule) -> str:
        return f"Write nothing that matches `{rule.match['pattern']}`"

    def triggers(self, match: wm.Json) -> set[str]:
        return {ALWAYS}

    def could_be_in(self, match: wm.Json, text: str) -> bool:
        return _needed_literal(match["pattern"]) in text

    def find(self, rule: wm.Rule, excerpt: Excerpt) -> Iterator[Hit]:
        import regex

        pattern, text = rule.match["pattern"], excerpt.text
        try:
            found = regex.finditer(pattern, text, regex.MULTILINE, timeout=_TIME_LIMIT_SECONDS)
            for match, _ in zip(found, range(_MAX_HITS), strict=False):
                written = wm.mask_text(match[0].strip()).partition("\n")[0][:80]
                yield Hit(written, text.count("\n", 0, match.end() - len(match[0].lstrip())) + 1)
        except TimeoutError as error:
            raise wm.WmError(f"its regex takes over {_TIME_LIMIT_SECONDS} seconds") from error

    def samples(self, match: wm.Json) -> Iterable[str]:
        spaced = re.sub(
            r"\\s[*+]?|\\b|[$^]", lambda x: " " * x[0].startswith(r"\s"), match["pattern"]
        )
        return [spaced.replace("\\", "")]

    def fault(self, project: wm.Project, rule: wm.Rule) -> str | None:
        import regex

        if re.search(r"\{[\d,]*\d{4}|(?:\{[\d,]*\d\d+\}.*){3}", rule.match["pattern"]):
            return "the regex repeats something too often; the limit is 999 times"
        try:
            matches_nothing = regex.fullmatch(rule.match["pattern"], "")
        except (regex.error, RecursionError) as error:
            return f"the regex is not valid: {error}"
        return "the regex matches the empty text" if matches_nothing else None


@cache
def _needed_literal(pattern: str) -> str:
    """What every match holds, or nothing if in doubt. It spares compiling most patterns."""
    plain = re.sub(r"\\[bBsSwWdDAZnt\W]", ".", pattern)
    if re.search(r"\\|\(\?(?![:=!]|<[=!])|\[\^?\]|\[[^\]]*\[", plain):
        return ""
    plain = re.sub(r"\[[^\]]*\]", ".", plain)
    while (outer := re.sub(r"\([^()]*\)", ".", plain)) != plain:
        plain = outer
    if "|" in plain:
        return ""
    plain = re.sub(r".(?:[*?]|\{[^}]*\})+", ".", plain, flags=re.DOTALL)
    return str(max(re.findall(r"[\w @#:=<>/-]+", plain), key=len, default=""))


class Advice(Kind):
    keys: ClassVar = {"text": str}
    needs: ClassVar = (("text",),)
    reads_code = False

    def subject(self, match: wm.Json) -> str:
        return " ".join(match["text"].split()).rstrip(".")

    def name(self, match: wm.Json) -> str:
        words = re.findall(r"\w+", match["text"].casefold())
        return "-".join([*words[:5], wm.content_id(words)[:4]])

    def sentence(self, rule: wm.Rule) -> str:
        return self.subject(rule.match)

    def triggers(self, match: wm.Json) -> set[str]:
        return set()

    def samples(self, match: wm.Json) -> Iterable[str]:
        return ()
