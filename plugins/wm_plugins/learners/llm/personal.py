"""Masks personal data, on top of secrets, in text that is about to leave this machine."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from ipaddress import ip_address

import wm

MASK = "[personal]"
_FIELD = (
    r"(?:first|last|full|given|family|middle|sur|display|customer|patient|holder)[_ -]?name"
    r"|phone(?:[_ -]?number)?|mobile|ssn|passport(?:[_ -]?n\w{1,5})?|date[_ -]?of[_ -]?birth|dob"
    r"|birth[_ -]?(?:day|date)|street|address(?:[_ -]?line)?[_ ]?\d?"
    r"|post(?:al)?[_ -]?code|author|maintainer"
)


def _is_address(text: str) -> bool:
    try:
        address = ip_address(text)
    except ValueError:
        return False
    return not (address.is_loopback or address.is_unspecified)


def _is_card(text: str) -> bool:
    digits = [int(x) for x in reversed(text) if x.isdigit()]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return (sum(digits[::2]) + sum(doubled)) % 10 == 0


# The first group is masked, if it passes the test beside the pattern.
_PATTERNS: tuple[tuple[str, Callable[[str], bool]], ...] = (
    (rf"(?i)(?:{_FIELD})_*[\"']?\]? ?[:=] ?[\"']([^\"'\n]{{1,200}})[\"']", bool),
    (r"(?i:@author|\bauthors?:|-by:|\bcopyright (?:\(c\) |© )?[\d, -]{4,20}) *([A-Z][^\n]*)", bool),
    (r"\b(?:TODO|FIXME|XXX|NOTE)\((@?[^\W\d][\w. -]{0,40})\)", bool),
    (r"((?:[A-Z][\w.'-]{1,30} ){1,3})<[^\s@<>]{1,64}@", bool),
    (r"(?<![\w.%+-])(\w[\w.%+-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.[^\W\d]{2,24})", bool),
    (r"(?:/home/|/Users/|\\Users\\{1,2})([\w.-]{1,64})", bool),
    (r"\b([A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?)\b", bool),  # IBAN
    (r"(?<![\w.])([2-6](?:[ -]?\d){12,18})(?!\w)", _is_card),
    (r"(?<![\w-])(\d{3}-\d{2}-\d{4})(?![\w-])", bool),  # social security number
    (r"(?<![\w)])(\+\d(?:[ ().-]{0,2}\d){7,14})(?!\w)", bool),  # telephone
    (r"(?<![\w.])((?:\(\d{3}\) ?|\d{3}[-.])\d{3}[-.]\d{4})(?![\w-])", bool),
    (r"(?<![\w.])(\d{1,3}(?:\.\d{1,3}){3})(?!\w|\.\d)", _is_address),
    (r"(?i)(?<![\w:])([\da-f]{4}:[\da-f:]{2,35})(?![\w:])", _is_address),
)


def masked(project: wm.Project, text: str) -> str:
    text = wm.mask_text(text)
    for pattern, is_personal in _PATTERNS:
        text = re.sub(pattern, partial(_blank, is_personal), text)
    names = "|".join(map(re.escape, _names(project)))
    return re.sub(rf"(?<!\w)(?:{names})(?!\w)", MASK, text) if names else text


def _blank(is_personal: Callable[[str], bool], match: re.Match[str]) -> str:
    if not is_personal(match[1]):
        return match[0]
    start, end = (offset - match.start() for offset in match.span(1))
    return match[0][:start] + MASK + match[0][end:]


def _names(project: wm.Project) -> list[str]:
    """Of this user and of recent authors, the longest first. One plain word could be code."""
    if not project.location.git_dir:
        return []
    own = wm.git(project.root, "config", "user.name", ok=(0, 1))
    authors = wm.git(project.root, "log", "-n2000", "--format=%aN", ok=(0, 128))
    names = set((own + authors).decode(errors="replace").splitlines())
    return sorted((x for x in names if " " in x.strip()), key=len, reverse=True)
