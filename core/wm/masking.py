"""Replaces credentials with a marker. Everything that wm stores passes through here."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

MASK = "[masked]"

_SECRET_WORD = (
    r"(?:passw(?:or)?d|passphrase|pwd|secret|token|credentials?|(?<![a-z])(?:pass|pw|auth)(?![a-z])"
    r"|(?:api|access|private|secret|signing|encryption|account|auth|license)[_-]?key)"
)
_SECRET_NAME = rf"{_SECRET_WORD}(?:[_-]?(?:key|id|value|hash|base|\d+))?"
_CONSTANT_NAME = r"(?:PASS|PWD?(?![A-Z])|SECRET|TOKEN|CREDENTIAL|_KEY|APIKEY)[A-Z\d_]{0,20}"
_UNQUOTED = r"(?![\w.]*\()[^\s\"'`$<{(\[][^\s\"'`;&]*"
# From a name to its literal: an assignment, perhaps typed or wrapped in a call, or a default.
_GIVEN = (
    r"(?:[\"']\]?)?(?:(?: ?: ?[\w.\[\]| ]{1,40}?)? {0,40}(?::=|=>|=|:|\|\||\?\?)|\)? or"
    r"|(?<=[A-Z][\"']), ?(?:default=)?)\s{0,40}(?:[\w.]{0,30}[(\[]\s{0,40})?[bfr]?"
)
# One literal or several in a row, unless it is a variable's name or the end of another literal.
_LITERALS = (
    r"(?P<quote>\"\"\"|'''|[\"'`])(?![ +,)]|[A-Z]+(?:_[A-Z]+)*[\"'] ?[,)\]])"
    r"(?P<secret>(?:(?!(?P=quote))(?s:.)|(?P=quote),?\s+(?P=quote)(?!\w+[\"']:)){1,4000}+)(?P=quote)"
)
# Long, and with a digit, which tells it from a name that merely starts alike.
_RANDOM = r"(?=[\w-]{0,60}\d)[\w-]{27,}+"
_TYPE = r"(?:[A-Z]|(?:string|number|boolean|unknown|object|undefined|self|this)\b)"

# The group `secret` is masked. Each pattern has lower-case hints, one of which a match must
# contain: most text has none, and is spared both the compile and the search.
_PATTERNS: tuple[tuple[str, str], ...] = (
    (
        "private key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?P<secret>[\s\S]+?)(?=-----END|\Z)",
    ),
    ("sk-", r"\b(?P<secret>sk-(?=[\w-]*[A-Z\d])[\w-]{20,})"),
    ("_live_|_test_|whsec_", r"\b(?P<secret>(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,})"),
    ("ghp_|gho_|ghu_|ghs_|ghr_", r"\b(?P<secret>gh[pousr]_[A-Za-z0-9]{20,})"),
    ("github_pat_|glpat-|pypi-", r"\b(?P<secret>(?:github_pat_|glpat-|pypi-AgE)[\w-]{20,})"),
    ("npm_|hf_|dop_v1_|shpat_", r"\b(?P<secret>(?:npm|hf|dop_v1|shpat)_[A-Za-z0-9]{30,})"),
    (
        "dckr_pat_|hvs.|gsk_|xai-|pplx-|sbp_|lin_api_|ntn_|dapi|age-secret-key-",
        r"\b(?P<secret>(?:dckr_pat_|hvs\.|gsk_|xai-|pplx-|sbp_|lin_api_|ntn_|dapi|AGE-SECRET-KEY-)"
        rf"{_RANDOM})",
    ),
    ("akia|asia", r"\b(?P<secret>(?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    ("aiza|ya29.|gocspx-", r"\b(?P<secret>(?:AIza|ya29\.|GOCSPX-)[\w-]{24,})"),
    ("xox|xapp-", r"\b(?P<secret>(?:xox[a-z]|xapp)-[\w-]{10,})"),
    ("sg.", r"\b(?P<secret>SG\.[\w-]{16,}\.[\w-]{16,})"),
    ("hooks.slack.com", r"hooks\.slack\.com/services/(?P<secret>[\w/]+)"),
    ("/api/webhooks/", rf"/api/webhooks/\d{{1,30}}/(?P<secret>{_RANDOM})"),
    ("telegram", rf"/bot\d{{1,30}}:(?P<secret>{_RANDOM})"),
    ("sig=|signature=", r"[?&](?i:sig|[\w-]{0,10}signature)=(?P<secret>[\w%+/=.-]{16,})"),
    ("cookie", r"(?i:\bcookie): ?(?P<secret>(?=[^\n\"']{0,400}?=[\w%.+/-]{16})[^\n\"'`]+)"),
    ("eyj", r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    ("://", r"://[^\s:/@]{0,200}:(?P<secret>[^\s/]{1,500})@"),
    ("://", rf"://(?P<secret>{_RANDOM})@"),
    ("bearer ", r"(?i:\bbearer) +(?P<secret>(?=[\w.~+/=-]*[\dA-Z])[\w.~+/=-]{12,})"),
    ("authorization", r"(?i:authorization\W{1,6}(?:basic|token)) +(?P<secret>[\w.~+/=-]{6,})"),
    ("curl ", r"(?:\s-u|--user)[ =]?[\"']?[^\s:]{1,200}:(?P<secret>[^\s\"']+)"),
    ("mysql|sshpass", r"\b(?:mysql\w*\b[^\n]{0,200}? -p|sshpass -p ?)[\"']?(?P<secret>[^\s\"']+)"),
    (" login ", r"\b(?:docker|podman|az) login\b[^\n]{0,200}? -p[ =]?[\"']?(?P<secret>[^\s\"']+)"),
    (" login ", r"\bmachine \S{1,200} login \S{1,200} password (?P<secret>\S+)"),
    ("password '|identified by", r"(?i:password|identified by) '(?P<secret>[^\s']{1,200})'"),
    *(
        ("pass|pw|secret|token|credential|key|auth", pattern)
        for pattern in (
            rf"(?:(?i:{_SECRET_NAME})|{_CONSTANT_NAME}){_GIVEN}{_LITERALS}",
            rf"(?m)^[ \t-]*\w{{0,40}}(?i:password|secret): (?!{_TYPE})"
            r"(?P<secret>[\w!@#%^*+/-]{6,})$",
            rf"<\w{{0,20}}(?i:{_SECRET_NAME})>(?P<secret>[^\s<$]{{1,500}})</",
            # NAME=value in a shell or an env file
            rf"{_CONSTANT_NAME}=(?P<secret>{_UNQUOTED})",
            rf"(?<![\w-])--(?:\w{{1,20}}-)?{_SECRET_NAME}[ =][\"']?(?P<secret>(?!-){_UNQUOTED})",
            rf"[?&;]\w{{0,20}}(?i:{_SECRET_NAME})=(?P<secret>{_UNQUOTED})",
            # name: value, name = value, "the password is value". Code looks the same, so the
            # value must hold a digit and not be a call or an index.
            rf"(?i:{_SECRET_NAME}|api key)(?: ?[:=] ?| is )"
            r"(?P<secret>(?=[^\s(\[]{0,200}\d)[^\s\"'`,;()\[\]{}<>]{6,}+)(?![(\[<])",
        )
    ),
)
_SECRET_KEY = rf"(?:(?i:{_SECRET_NAME}|authorization)|{_CONSTANT_NAME})$"
_ANY_HINT = "|".join(re.escape(hint) for hints, _ in _PATTERNS for hint in hints.split("|"))
_SHORT = 200
_compiled = cache(re.compile)


def mask_text(text: str) -> str:
    lowered = text.lower()
    if len(text) < _SHORT and not _compiled(_ANY_HINT).search(lowered):  # most are keys and names
        return text
    for hints, pattern in _PATTERNS:
        if any(hint in lowered for hint in hints.split("|")):
            text = _compiled(pattern).sub(_blank, text)
    return text


def _blank(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    lines = "\n" * match["secret"].count("\n")  # line numbers stay true
    return match.string[match.start() : start] + MASK + lines + match.string[end : match.end()]


def mask(value: Any) -> Any:
    """Mask every string in a JSON value, and whatever sits under a key such as "password"."""
    if isinstance(value, str):
        return mask_text(value)
    if isinstance(value, dict):
        return {
            mask_text(key): MASK if _names_a_secret(key, item) else mask(item)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [mask(item) for item in value]
    return value


def _names_a_secret(key: str, value: object) -> bool:
    return bool(value) and isinstance(value, str) and bool(_compiled(_SECRET_KEY).search(key))
