"""Calls that cannot be judged, but whose name occurs nowhere at all."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

import wm
from wm.kit import mentions, nearest, whole_word


def unheard_of_calls(
    check: wm.Check, change: wm.Change, reported: Collection[str]
) -> Iterator[wm.Finding]:
    code, source = check.after, check.after.source(change.path)
    if source is None:
        return
    resolver = code.resolver(source.language)
    own_names = {*reported, *(definition.name for definition in source.definitions)}
    earlier = check.before.source(change.path)
    old_names = {reference.name for reference in earlier.references} if earlier else set()
    calls: dict[str, list[wm.Reference]] = {}
    for reference in source.references:
        if reference.use == "call" and reference.name not in own_names:
            calls.setdefault(reference.name, []).append(reference)
    for name, references in calls.items():
        if name in old_names:
            continue
        unknown = [
            x
            for x in references
            if resolver.must_be_written_somewhere(x, source) and not source.expects_absence(x.line)
        ]
        if not unknown or _is_indexed(name, code, source):
            continue
        libraries = resolver.once(("libraries", source), lambda: resolver.libraries(source), None)
        if libraries is None:
            return
        if _occurrences(name, change.after or "") <= len(references) and _is_nowhere(
            name, libraries, code, source
        ):
            options = nearest(name, code.project.index.defined_names())
            yield wm.Finding(
                source="reference",
                rule=f"unheard-of:{name}",
                severity="warning",
                path=source.path,
                line=unknown[0].line,
                description=f"`{name}` occurs nowhere in the project, "
                "its dependencies or the standard library.",
                suggestion=f"Nearest: {', '.join(f'`{x}`' for x in options)}." if options else "",
                details={"name": name, "alternatives": options, "full_name": name},
            )


def _occurrences(name: str, text: str) -> int:
    return len(re.findall(whole_word(name), text))


def _is_indexed(name: str, code: wm.Snapshot, own: wm.Source) -> bool:
    if any(x.symbols(name) for x in code.search(sample=2, defines=name)):
        return True
    users = (x for x in code.search(sample=3, uses=name) if x is not own)
    return any(reference.name == name for source in users for reference in source.references)


def _is_nowhere(
    name: str, libraries: Sequence[wm.Library], code: wm.Snapshot, own: wm.Source
) -> bool:
    if any(wm.libraries_with(name, libraries, code)):
        return False
    return not any(mentions(code, name, (path for path in code.paths() if path != own.path)))
