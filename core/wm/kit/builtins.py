"""Names that a Python project adds to the built-ins, so that its files use them unimported."""

from __future__ import annotations

import re

from wm.code.snapshot import Snapshot

_OF_GETTEXT = ("_", "gettext", "ngettext", "pgettext", "npgettext")


def is_installed_builtin(code: Snapshot, name: str) -> bool:
    """By `gettext.install`, a translation's `install`, or an assignment into `builtins`."""
    if name in _OF_GETTEXT and _occurs(code, "install", r"\bgettext\b", r"\binstall\("):
        return True
    word = re.escape(name)
    assigned = (
        rf"builtins_*(?:\.{word} *=[^=]|(?:\.__dict__)?\[[\"']{word}[\"']|, *[\"']{word}[\"'])"
    )
    return any(_occurs(code, module, assigned) for module in ("builtins", "__builtins__"))


def _occurs(code: Snapshot, used: str, *patterns: str) -> bool:
    texts = (code.text(source.file) or "" for source in code.search(uses=used))
    return any(all(re.search(pattern, text) for pattern in patterns) for text in texts)
