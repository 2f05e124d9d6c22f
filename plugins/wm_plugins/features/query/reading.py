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
    *(
        "import",
        "export",
        "exports",
        "define",
        "defines",
        "interface",
        "endpoint",
        "file",
        "show",
        "me",
    ),
}
_OWNER_FIRST = re.compile(r"(?i)\b(?:have|has|exports?|defines?)\b")
_OWNER_LAST = re.compile(r"(?i)\b(?:on|in|of)\b")
_MEMBER = r"(?:method|function|field|property|attribute|member)"
_PHRASES = [
    re.compile(pattern)
    for pattern in (
        r"^from \.*(?P<owner>[\w.]+) import (?P<member>\w+)$",
        rf"(?P<owner>[\w$.]+)`?(?: class)? ha(?:s|ve) an? `?(?P<member>[\w$]+)`? {_MEMBER}\b",
        rf"(?P<owner>[\w$.]+)`?(?: class)? ha(?:s|ve) an? {_MEMBER} "
        r"(?:called |named )?`?(?P<member>[\w$]+)",
        rf"\ban? `?(?P<member>[\w$]+)`? {_MEMBER} (?:on|in) `?(?P<owner>[A-Z][\w$.]*\w)",
        r"(?i:does) `?(?P<owner>[\w$.]+)`? (?:have|export) `?(?P<member>[\w$]+)`?\??$",
    )
]
_ASKING = re.compile(r"(?i)\?|\b(?:exists?|is there|does|where|who|what)\b")
_CODE_LIKE = re.compile(r"[a-z][A-Z]|\w_|_\w|\w(?:\.|::|->|#|/)\w")


def name_in(query: str) -> str | None:
    """None for free text."""
    query = re.sub(r"^\./|(?<=\w)\([^()]*\)", "", query.strip())
    for phrase in _PHRASES:
        if said := phrase.search(query):
            return f"{said['owner']}.{said['member']}"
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
    folders, slash, last = name.rpartition("/")  # `example.com/pkg.Name` has two parts
    parts = re.split(r"\.|::|->|(?<=\w)#", last)
    parts[0] = folders + slash + parts[0]
    return [part for part in parts if part != "prototype"] or parts


def words_of(query: str) -> list[str]:
    return [word for word in re.findall(r"\w+", query) if word.lower() not in _FILLER]
