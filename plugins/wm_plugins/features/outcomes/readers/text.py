"""What the readers share."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator


def lines_like(pattern: str, output: str) -> Iterator[re.Match[str]]:
    """Matches that begin a line."""
    return re.finditer(f"^(?:{pattern})", output, re.MULTILINE)


def counts_in(summaries: Iterable[str]) -> Counter[str]:
    """`1 failed, 2 passed` as numbers by word, summed over the summaries."""
    counts: Counter[str] = Counter()
    for summary in summaries:
        for number, word in re.findall(r"\b(\d{1,9}) ([a-z]+)", summary):
            counts[word] += int(number)
    return counts


def line_after(match: re.Match[str]) -> str | None:
    """The next line that is not blank."""
    following = match.string[match.end() : match.end() + 1000].strip()
    return following.partition("\n")[0] or None
