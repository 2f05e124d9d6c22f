"""Terms that name a form of syntax, a decorator, or a comment that switches a check off."""

from __future__ import annotations

import re

import wm
from wm_plugins.learners.words import vocabulary
from wm_plugins.learners.words.bans import Ban
from wm_plugins.learners.words.phrases import Term
from wm_plugins.learners.words.surroundings import Surroundings


def _syntax(language: str, keyword: str, **where: str) -> wm.Rule:
    return wm.Rule("syntax", {"keyword": keyword, **where}, language=language)


_NAMED = {
    r"(?:bare |naked )?except(?:s|:| clauses?)?": _syntax("python", "except", next=":"),
    r"(?:wildcard|star) imports?|(?:from \S+ )?import \*": _syntax(
        "python", "*", parent="wildcard_import"
    ),
    r"walrus": _syntax("python", ":="),
    r"default exports?|export default": _syntax("typescript", "export", next="default"),
    r"non-null assertions?": _syntax("typescript", "!", parent="non_null_expression"),
    r"as any(?: casts)?": _syntax("typescript", "as", next="any"),
    r"loose equality|double equals": _syntax("typescript", "=="),
    r"(?:ts|typescript) enums": _syntax("typescript", "enum"),
    r"inline assembly": _syntax("solidity", "assembly"),
    r"using namespace": _syntax("cpp", "using", next="namespace"),
    r"using namespace std;?": wm.Rule(
        "regex", {"pattern": r"^\s*using\s+namespace\s+std\s*;"}, language="cpp"
    ),
}
_DIRECTIVES = {
    r"@?ts-(?:ignore|nocheck|expect-error)": "typescript",
    r"(?:eslint|biome|prettier)-(?:disable|ignore)[\w-]*": "typescript",
    r"type: ?ignore|noqa|(?:pylint|pyright): ?(?:disable|ignore)|pragma: ?no cover": "python",
    r"nolint": "go",
}
_NOT_IN_OUTLINES = "localStorage|sessionStorage|__dirname|__filename|dangerouslySetInnerHTML"
_BEFORE_ANY_STRING_OR_COMMENT = r"""^[^'"`/*#\n]*"""
_COMMENT_START = r"(?://|/\*|#)\s*"


def form_rules(term: Term, ban: Ban, language: str | None, around: Surroundings) -> list[wm.Rule]:
    described = f"Do not write `{term.text}`."  # reads better than the pattern
    return [
        rule._replace(description=described) if rule.kind == "regex" else rule
        for rule in _rules(term, ban, language, around)
    ]


def _rules(term: Term, ban: Ban, language: str | None, around: Surroundings) -> list[wm.Rule]:
    text = term.text if term.is_code else term.text.lower()
    spellings = (text, f"{text} imports") if term.label == "module" else (text,)
    for pattern, rule in _NAMED.items():
        if any(re.fullmatch(pattern, each) for each in spellings):
            return [rule] if language in (None, rule.language) else []
    return (
        _comment(term, text)
        or _spelling(term.text, language)
        or _keyword(term, text, ban, language, around)
    )


def _spelling(text: str, language: str | None) -> list[wm.Rule]:
    """What only its text shows: a runtime's global, a decorator, CSS."""
    if text == "!important":
        pattern = r":[^;{}\n]*!\s*important"
        return [wm.Rule("regex", {"pattern": pattern}, scope=("*.css", "*.scss", "*.less"))]
    if name := re.fullmatch(rf"(console)\.\*|({_NOT_IN_OUTLINES})", text):
        pattern, language = rf"\b{name[1] or name[2]}[.,)=]", "typescript"
    elif re.fullmatch(r"@\w[\w.]*", text):
        pattern = rf"(?<!\w){re.escape(text)}(?![\w.])"
        language = language or ("java" if text[1].isupper() else "python")
    else:
        return []
    match = {"pattern": _BEFORE_ANY_STRING_OR_COMMENT + pattern}
    return [wm.Rule("regex", match, language=language)]


def _comment(term: Term, text: str) -> list[wm.Rule]:
    if term.label == "comment" and text.upper() in ("TODO", "FIXME", "XXX", "HACK"):
        return [wm.Rule("regex", {"pattern": rf"(?:^|\s){_COMMENT_START}{text.upper()}\b"})]
    text = re.sub(rf"^{_COMMENT_START}| ?\*/$", "", text)
    for pattern, language in _DIRECTIVES.items():
        if re.fullmatch(pattern, text):
            body = re.sub(": ?", r":\\s*", re.sub("^@?ts-", "@ts-", text))
            return [wm.Rule("regex", {"pattern": rf"{_COMMENT_START}{body}\b"}, language=language)]
    return []


def _keyword(
    term: Term, text: str, ban: Ban, language: str | None, around: Surroundings
) -> list[wm.Rule]:
    if ban.verb in ("import", "install", "run") or term.label in ("module", "method", "command"):
        return []
    token = text if text in vocabulary.KEYWORDS or term.is_code else text.removesuffix("s")
    usual = vocabulary.KEYWORDS.get(token, ())
    is_pointed_at = term.label == "keyword" or (term.is_code and text not in vocabulary.GLOBALS)
    if not (is_pointed_at or (usual and not term.has_article)):
        return []
    if language:
        languages = [language]
    elif len(usual) == 1:
        languages = list(usual)
    else:
        present = sorted(around.languages.intersection(usual or around.languages))
        languages = present or list(usual)
    # Other keywords have so many uses that a sentence seldom means them all.
    is_sure = language in usual if language and usual else bool(usual) or "_" in token
    severity: wm.Severity = "error" if is_sure else "warning"
    return [
        _syntax(each, token)._replace(severity=severity)
        for each in languages
        if around.is_keyword(token, each)
    ]
