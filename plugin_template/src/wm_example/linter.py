"""A linter reports all that it finds in a text. wm keeps what a change adds."""

from collections.abc import Iterator

import wm


def long_lines(project: wm.Project, path: str, text: str) -> Iterator[wm.Finding]:
    limit = project.config.settings("example").get("max_line_length", 120)
    for number, line in enumerate(text.split("\n"), start=1):
        if len(line) > limit:
            description = f"The line has {len(line)} characters, and the limit is {limit}."
            yield wm.Finding("linter", "long-line", "warning", path, number, description)
