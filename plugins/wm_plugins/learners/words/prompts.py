"""Separates what the user wrote in a prompt from what was pasted or put there by a program."""

from __future__ import annotations

import re
from collections.abc import Iterator

from wm_plugins.learners.words.passages import Passage, may_state_a_rule, plainly_spaced

MAX_PROMPT_LENGTH = 100_000
"""Of a longer one, only the opening paragraph is read."""
MAX_LENGTH = 12_000
"""Of the user's own words. More is a pasted document, of which only the two ends are theirs."""

_BY_A_PROGRAM = re.compile(
    r"\A\s{0,9}(?:/[\w:-]+(?:\s|\Z)|wm[: ]|\[wm\]|Caveat:|You are (?:an?|the) "
    r"|This session is being continued|Base directory for this skill)"
    r"|<(?:task-notification|command-(?:name|message)|local-command-\w+|teammate-message)\b"
    r"|\A.{0,60}\bhook (?:feedback|error|blocking error|additional context)\b"
)
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}|\"{3}|<!--|<[A-Za-z][\w-]{0,40}(?=[ >])")
_ITEM = re.compile(r"\s{0,8}(?:[-*•]|\d{1,2}[.)])\s+")
_PASTED = re.compile(
    r"""
    ^(?:\s{4}|\t)
    | ^\s*(?:[>$#%|+⎿●│]|//|/\*|--\s|@@|\[[^\]]{1,40}\]|\d+(?:[:-]\d+|\s*\|)|wm:|=\s)
    | ^\s*(?:eslint|biome|tsc|ruff|flake8|pylint|mypy|pyright|clippy|golangci-lint)(?:\(\S+\))?:
    | \s[(\[](?:[@\w-]+/)?(?:no|prefer)-[a-z-]+[)\]]$
    | ^\s*npm\ (?:err!|error|warn|notice)
    | ^\s*(?:\w{0,30}(?:error|warning|exception)|warn|deprecat\w+|fatal|hint|help|info|debug|remote
        |notice|assistant|claude|user|human|todo|fixme)(?:\[\w+\])?:
    | ^\s*\S{1,200}[:(]\d+[:,)]
    | [{};]\s*$
    | \S\ {3,}\S
    """,
    re.IGNORECASE | re.VERBOSE,
)
_INTRODUCES_A_PASTE = re.compile(
    r"\b(?:says?|said|wrote|reads|following|below|output|logs?|errors?|message|text|pasted?|got"
    r"|here(?:'s| is| are)|(?:at|is|read|see|getting|summari[sz]e|translate|review|proofread) this"
    r"|draft|e-?mail|article|transcript|readme|\w+\.md)\b[^.!]{0,60}:\s*$",
    re.IGNORECASE,
)
_ABOUT_OUR_RULES = re.compile(r"\b(?:my|our|house|ground|the) (?:rules|conventions)\b", re.I)
_CONTINUES = re.compile(r"(?:unless|except|if|when|in|for|until|without|on|outside|inside) ")


def own_words(prompt: str) -> list[Passage]:
    """Nothing if no rule can be among them."""
    if _BY_A_PROGRAM.search(prompt):
        return []
    if len(prompt) > MAX_PROMPT_LENGTH:
        prompt = prompt[:MAX_LENGTH].rpartition("\n")[0].partition("\n\n")[0]
    passages = list(_passages(plainly_spaced(prompt)))
    if sum(len(each.text) for each in passages) > MAX_LENGTH:
        passages = [each for each in (passages[0], passages[-1]) if len(each.text) < MAX_LENGTH / 2]
    return passages if any(may_state_a_rule(each.text) for each in passages) else []


def _passages(prompt: str) -> Iterator[Passage]:
    leads: tuple[str, ...] = ()
    for number, line in _unwrapped(_typed_lines(prompt)):
        if item := _ITEM.match(line):
            yield Passage(line[item.end() :], number, leads)
        else:
            yield Passage(line, number, leads if leads and leads[0].endswith(":") else ())
            if not (leads and leads[0].endswith(":")) or line.endswith(":"):
                leads = (line,)


def _unwrapped(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Joins a condition to the line that it was wrapped from."""
    joined: list[tuple[int, list[str]]] = []
    for number, line in lines:
        if joined and _CONTINUES.match(line.lstrip()) and joined[-1][1][-1][-1] not in ".:!?":
            joined[-1][1].append(line.strip())
        else:
            joined.append((number, [line]))
    return ((number, " ".join(parts)) for number, parts in joined)


def _typed_lines(prompt: str) -> Iterator[tuple[int, str]]:
    closer = ""  # what ends the fence, tag or comment that is open
    is_in_paste = False
    lines = [line.rstrip() for line in prompt.removeprefix("\ufeff").splitlines()]
    for number, line in enumerate(lines, 1):
        if closer:
            closer = "" if closer in line else closer
        elif opener := _FENCE.match(line.lstrip()):
            closer = _closer(opener[0])
            closer = "" if closer in line.lstrip()[opener.end() :] else closer
        elif not line:
            is_in_paste = False
        elif is_in_paste or _PASTED.search(line[:400]):
            is_in_paste = True
        else:
            yield number, line
            is_fenced = any(_FENCE.match(each) for each in lines[number : number + 2])
            introduces = _INTRODUCES_A_PASTE.search(line[-200:])
            if introduces and not is_fenced and not _ABOUT_OUR_RULES.search(line):
                return  # nothing marks where such a paste ends


def _closer(opener: str) -> str:
    if opener == "<!--":
        return "-->"
    return f"</{opener[1:]}>" if opener.startswith("<") else opener
