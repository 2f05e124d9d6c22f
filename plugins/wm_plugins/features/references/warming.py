"""Reads the dependencies that an edit will probably need, before an agent waits for them."""

from __future__ import annotations

import os

import wm

_FILES = 20


def warm_up(project: wm.Project) -> None:
    code, libraries = project.code(), set[wm.Library]()
    for path in sorted(code.paths(), key=lambda x: -os.lstat(code.file(x)).st_mtime)[:_FILES]:
        if source := code.source(path):
            resolver = code.resolver(source.language)
            for reference in source.references:
                resolver.verify(reference, source)
            libraries.update(resolver.libraries(source) or ())
    list(wm.libraries_with("", libraries, code))
