"""Reads a fact as words, values and a polarity, and tells whether two can both be true.

Two facts clash when they differ in exactly one thing: a number, a name that excludes another,
or a negation. Any second difference may be what tells their subjects apart.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from wm_plugins.features.health import vocabulary as english
from wm_plugins.features.health.vocabulary import stem

_TOKEN = r"`[^`]+`|\"[^\"]+\"|[=%]|[~/.#$]*\w(?:[\w./:@+#-]*[\w/+#])?|:(?=\s)"
_NUMBER = r"(?:[\w./:-]+:(?=\d{2,5}$)|\$|v(?=\d+\.))?(\d+(?:[.:-]\d+)*)\+?-?([a-z]*)"
_WORDS_THAT_FIX_A_TOPIC = 3


class Word(NamedTuple):
    written: str
    is_name: bool
    role: str
    """`subject`, `value` after the verb, or `scope` after a word such as `for`."""


class Number(NamedTuple):
    written: str
    dimension: str
    value: str


class Claim(NamedTuple):
    words: dict[str, Word]
    """By stem."""
    numbers: list[Number]
    verbs: frozenset[str]
    is_negated: bool
    has_purpose: bool
    """As in `X for linting` or `X is the linter`, where only one thing fills the place."""

    @property
    def topic(self) -> frozenset[str]:
        return frozenset(self.words.keys() - english.GENERIC_NOUNS)


def claim_of(text: str) -> Claim | None:
    """None for a statement about the past, which nothing in the present contradicts."""
    text = re.sub(english.ASIDE, "", " ".join(text.split()))
    if re.search(english.PAST, text):
        return None
    words: dict[str, Word] = {}
    numbers, verbs, negations, role = [], set(), 0, "subject"
    is_about_a_number = re.search(english.NUMBERED_SUBJECT, text)
    for place, token in enumerate(_tokens(text)):
        if isinstance(token, Number):
            if role == "subject" and is_about_a_number:
                words[token.value] = Word(token.written, True, role)
            else:
                numbers.append(token)
            continue
        if place and token.istitle() and stem(token) in english.LIGHT_VERBS:
            token = f"`{token}`"  # Go is a language
        key = _key(token)
        negations += token.lower() in english.NEGATIONS or key in english.OPPOSITES
        key = english.OPPOSITES.get(key, key)
        is_verb = key in english.LIGHT_VERBS | english.PLACING_VERBS | english.ADDING_VERBS
        if is_verb and (place or key not in english.SETTINGS):
            verbs.add(key)
            role = "value" if role == "subject" else role
        if token.lower() in english.SCOPING:
            role = "scope" if verbs else role
        elif not _is_empty(token, key, role):
            words.setdefault(key, Word(token, _is_name(token, place), role))
    has_purpose = bool(re.search(r"(?i)\b(?:use[sd]?\b.* (?:for|as)|is (?:the|our)) \w", text))
    return Claim(words, numbers, frozenset(verbs), negations % 2 == 1, has_purpose)


def clash(a: Claim, b: Claim) -> str | None:
    """Why both cannot be true; None if they can."""
    ours, theirs = _own_words(a, b), _own_words(b, a)
    mine, yours = _own_numbers(a, b), _own_numbers(b, a)
    if a.is_negated or b.is_negated:
        is_same = not (ours or theirs or mine or yours) and bool(a.words)
        is_denial = is_same and a.is_negated != b.is_negated
        return "one denies what the other says" if is_denial else None
    if len(mine) == len(yours) == 1 and mine[0].dimension == yours[0].dimension:
        is_clash = _is_same_topic(a, b, ours, theirs) and not _is_additive(a, b)
        return f"{mine[0].written} against {yours[0].written}" if is_clash else None
    if len(ours) == len(theirs) == 1 and not (mine or yours) and _exclude(a, b, *ours, *theirs):
        return f"{a.words[ours[0]].written} against {b.words[theirs[0]].written}"
    return None


def _tokens(text: str) -> Iterator[str | Number]:
    for wording, plainer in english.REWORDINGS:
        text = re.sub(wording, plainer, text)
    tokens = [{"=": "is", ":": "is"}.get(x, x) for x in re.findall(_TOKEN, text)]
    is_unit = False
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        digits = str(english.NUMBERS.get(token.lower(), token.strip('`"').lower()))
        match = re.fullmatch(_NUMBER, digits)
        if is_unit:
            is_unit = False
        elif not match or (stem(before) in english.LABELS and before[-1] != "s"):
            yield token
        else:
            is_unit = not match[2] and after.lower() in english.UNITS
            yield _number(token, match[1], after.lower() if is_unit else match[2])


def _number(written: str, digits: str, unit: str) -> Number:
    if unit not in english.UNITS or not re.fullmatch(r"\d+(\.\d+)?", digits):
        return Number(written, "", digits + unit)
    dimension, size = english.UNITS[unit]
    shown = written if written.lower().endswith(unit) else f"{written} {unit}"
    return Number(shown, dimension, f"{float(digits) * size:.12g}")


def _key(token: str) -> str:
    plain = token.strip('`"').rstrip("/")
    key = stem(plain) if plain.isalpha() and not plain.isupper() else plain.lower()
    return english.SYNONYMS.get(key, key)


def _is_empty(token: str, key: str, role: str) -> bool:
    is_light = key in english.LIGHT_VERBS and key not in english.SETTINGS | english.SINGLE
    is_light |= token.lower() == "written"
    return token[0] not in '`"' and (
        key in english.FILLER or token.lower() in english.NEGATIONS or is_light
    )


def _is_name(token: str, place: int) -> bool:
    return bool(re.search(r"[`\"./_\d]|.[A-Z]", token)) or (place > 0 and token[0].isupper())


def _own_words(claim: Claim, other: Claim) -> list[str]:
    """A generic noun counts only if the other has another in its place, as `API` has in `app`."""
    own, others = claim.words.keys() - other.words.keys(), other.words.keys() - claim.words.keys()
    return sorted(own if others & english.GENERIC_NOUNS else own - english.GENERIC_NOUNS)


def _own_numbers(claim: Claim, other: Claim) -> list[Number]:
    def agree(a: Number, b: Number) -> bool:
        """Version 3.11 holds 3.11.4."""
        shorter, longer = sorted((a.value, b.value), key=len)
        return shorter == longer or (not a.dimension and longer.startswith(f"{shorter}."))

    return [x for x in claim.numbers if not any(agree(x, y) for y in other.numbers)]


def _is_same_topic(a: Claim, b: Claim, ours: list[str], theirs: list[str]) -> bool:
    shared, extra = a.words.keys() & b.words.keys(), [*ours, *theirs]
    if not extra:
        return bool(shared)
    word = (a.words | b.words)[extra[0]]
    narrows = extra[0] in english.SETTINGS or word.role == "scope" or word.is_name
    return len(extra) == 1 and len(shared) >= _WORDS_THAT_FIX_A_TOPIC and not narrows


def _is_additive(a: Claim, b: Claim) -> bool:
    """`Supports 3.11` leaves room for 3.12; `accepts at most 10` leaves none for 20."""
    words = a.words | b.words
    is_bound = bool(words.keys() & {"max", "min", "limit"}) or any(x.dimension for x in a.numbers)
    verbs = (a.verbs | b.verbs) & english.ADDING_VERBS
    return not is_bound and any(words[x].written.lower() not in ("test", "tests") for x in verbs)


def _exclude(a: Claim, b: Claim, ours: str, theirs: str) -> bool:
    roles = {a.words[ours].role, b.words[theirs].role}
    has_purpose = a.has_purpose and b.has_purpose
    if "scope" in roles or _is_additive(a, b):
        return False
    if any({ours, theirs} <= group for group in english.RIVALS):
        return roles != {"subject"} or has_purpose or not a.verbs
    values, placing = (a.words[ours], b.words[theirs]), a.verbs & b.verbs & english.PLACING_VERBS
    if (
        roles != {"value"}
        or {ours, theirs} & english.SETTINGS
        or (len(a.words) < 2 and not placing)
    ):
        return False
    if any(value.written.endswith("ed") and not value.is_name for value in values):
        return False  # it says how, not which
    names = sum(value.is_name for value in values)
    # `Is` joins a thing to any number of qualities, so it takes two names to make a choice.
    are_names = names >= (1 if placing - english.COPULAS else 2)
    is_placed = all(claim.verbs & english.PLACING_VERBS for claim in (a, b))
    shared = a.words.keys() & b.words.keys()
    is_single = len(shared) > 1 and bool(shared & english.SINGLE)
    return has_purpose or (is_placed and (are_names or is_single))
