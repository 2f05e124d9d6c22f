"""Turns an example's steps into the writes that start a universe with it."""

from __future__ import annotations

from contextlib import closing

from wm_plugins.features.wquestions import tables
from wm_plugins.features.wquestions.drafting import Draft, Write
from wm_plugins.features.wquestions.universe import Universe
from wm_plugins.features.wquestions.vocabulary import Domains


def example_writes(domains: Domains, name: str | None) -> list[Write]:
    """With no name, the universe is empty. Each step is checked against those before it."""
    writes = [Write(tables.STARTED, {"example": name}, {})]
    if name is None:
        return writes
    steps = domains.example(name).steps()
    with closing(tables.in_memory()) as db:
        tables.apply(db, 1, writes[0].type, writes[0].body, 0)
        for operation, arguments in steps:
            write = Draft(Universe.current(db, domains)).run(operation, arguments)
            tables.apply(db, 1, write.type, write.body, 0)
            writes.append(write)
    return writes
