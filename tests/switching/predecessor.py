"""A project that world-model-mcp has been used in."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import wm

CASES = Path(__file__).parent / "cases"
FOLDER = ".claude/world-model"
SOURCES = {
    "src/cart.py": "from src.tax import rate\n\n\ndef total(cart):\n    return sum(cart) * rate('fr')\n\n\nclass Cart: ...\n",
    "src/tax.py": "def rate(country):\n    return 0.2\n",
    "src/web/checkout.ts": "export function checkout(id: string) {}\n",
    "tests/test_cart.py": "from src.cart import total\n\n\ndef test_total():\n    assert total([1])\n",
    "tests/test_tax.py": "from src.tax import rate\n\n\ndef test_rate():\n    assert rate('fr')\n",
}


def restore(folder):
    folder.mkdir(parents=True)
    for dump in (CASES / "world-model").glob("*.sql"):
        run_sql(folder / f"{dump.stem}.db", dump.read_text("utf-8"))
    return folder


def run_sql(file, script):
    with closing(sqlite3.connect(file)) as db:
        db.executescript(f"PRAGMA synchronous = OFF; {script}")


def insert(file, table, **row):
    values = [json.dumps(x) if isinstance(x, dict | list) else x for x in row.values()]
    with closing(sqlite3.connect(file)) as db, db:
        marks = ", ".join("?" * len(row))
        db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", values)


def contents(folder):
    return {x.name: (x.read_bytes(), x.stat().st_mtime_ns) for x in folder.iterdir()}


def imported(project, agrees=False):
    """Setup's import alone: what it says, and the problems that it reports."""
    with wm.operation() as operation:
        opened = project.open()
        lines = opened.plugins.collect(
            wm.hookspecs.wm_setup, project=opened, confirm=lambda question: agrees
        )
    return "\n".join(lines), "\n".join(operation.problems)


def events(project, *streams):
    return list(project.open().journal.read(streams or None))
