"""Tells test suites from their fixtures and helpers, by the naming customs of each language."""

from __future__ import annotations

import re

_SUITE = re.compile(
    r"(?:^|/)(?:"
    r"tests?(?:_[^/]*)?\.(?:py|c|cc|cpp|cxx)"
    r"|[^/]+[_-](?:unit)?tests?\.\w+"
    r"|[^/]+\.(?:test|spec|t|tests)\.\w+"
    r"|(?:Test[A-Z]\w*|\w+(?:Tests?|IT|TestCase))\.java"
    r"|tests/(?:[^/]+/main|[^/]+)\.rs"
    r"|tests\.rs"
    r"|(?:__tests__|tests?)/[^/]+\.[cm]?[jt]sx?"
    r")$"
)


def is_test_suite(path: str) -> bool:
    """Whether a runner would look for tests in this file."""
    return bool(_SUITE.search(path))
