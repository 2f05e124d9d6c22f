"""Finds the name that a query asks about."""

from __future__ import annotations

import re

_NAME = r"[\w$#@][\w$#@/-]*(?:(?:\.|::|->)[\w$#][\w$#@/-]*)*"
_FILLER = {
    *(
        "a",
        "an",
        "the",
        "is",
        "are",
        "does",
        "do",
        "did",
        "there",
        "exist",
        "exists",
        "have",
        "has",
    ),
    *(
        "what",
        "where",
        "who",
        "which",
        "how",
        "defined",
        "called",
        "named",
        "calls",
        "call",
        "uses",
    ),
    *("in", "on", "of", "for", "to", "it", "this", "we", "i", "can", "use", "any", "s", "really"),
    *("method", "function", "class", "module", "package", "field", "property", "attribute", "type"),
    *(
        "member",
        "api",
        "signature",
        "callers",
        "project",
        "codebase",
        "available",
        "still",
        "valid",
    ),
    *("export", "exports", "define", "defines", "interface", "endpoint", "file", "show", "me"),
}
_OWNER_FIRST = re.compile(r"(?i)\b(?:have|has|exports?|defines?)\b")
_OWNER_LAST = re.compile(r"(?i)\b(?:on|in|of)\b")
_ASKING = re.compile(r"(?i)\?|\b(?:exists?|is there|does|where|who|what)\b")
_CODE_LIKE = re.compile(r"[a-z][A-Z]|\w_|_\w|\w(?:\.|::|->|#|/)\w")


def name_in(query: str) -> str | None:
    """None for free text."""
    if re.fullmatch(r"\S+", query := query.strip()):
        query = re.sub(r"^\./|\(.*\)", "", query)
    else:
        query = re.sub(r"(?<=\w)\([^()]*\)", "", query)
    tokens = re.findall(_NAME, query)
    if len(tokens) == 1:
        return str(tokens[0])
    quoted = re.findall(rf"`({_NAME})`", query)
    words = [
        x
        for i, x in enumerate(tokens)
        if x in quoted or (x.lower() if i == 0 or x == "I" else x) not in _FILLER
    ]
    code_like = [word for word in words if word in quoted or _CODE_LIKE.search(word)]
    if len(words) == 1 and (code_like or _ASKING.search(query) or words[0][0].isupper()):
        return str(words[0])
    if len(words) == 2 and (code_like or _ASKING.search(query)):
        between = query.partition(words[0])[2].rpartition(words[1])[0]
        if _OWNER_FIRST.search(between):
            return f"{words[0]}.{words[1]}"
        if _OWNER_LAST.search(between):
            return f"{words[1]}.{words[0]}"
    return str(code_like[0]) if len(code_like) == 1 and _ASKING.search(query) else None


def parts_of(name: str) -> list[str]:
    parts = re.split(r"\.|::|->|(?<=\w)#", name)
    return [part for part in parts if part != "prototype"] or parts


def words_of(query: str) -> list[str]:
    return [word for word in re.findall(r"\w+", query) if word.lower() not in _FILLER]
