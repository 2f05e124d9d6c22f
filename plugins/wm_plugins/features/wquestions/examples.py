"""Turns an example's steps into the event that starts a universe with it."""

from __future__ import annotations

from contextlib import closing
from functools import lru_cache

from wm_plugins.features.wquestions import tables
from wm_plugins.features.wquestions.drafting import Draft, Write
from wm_plugins.features.wquestions.universe import Universe
from wm_plugins.features.wquestions.vocabulary import Domains

EMPTY = Write(tables.STARTED, {}, {})


@lru_cache(8)
def example(domains: Domains, name: str) -> Write:
    """Each step is checked against those before it."""
    steps = []
    with closing(tables.in_memory()) as db:
        tables.apply(db, 1, tables.STARTED, {"example": name}, 0)
        for operation, arguments in domains.example(name).steps():
            write = Draft(Universe.current(db, domains)).run(operation, arguments)
            tables.apply(db, 1, write.type, write.body, 0)
            steps.append(write.body)
        answer = {
            "loaded": name,
            "fact_count": db.execute("SELECT facts FROM universes").fetchone()[0],
        }
    return Write(tables.STARTED, {"example": name, "steps": steps}, answer)
