"""What the reliability tests share. With WM_STRESS=1 they take their long form."""

import multiprocessing
import os
import re
import signal
import sqlite3
import threading
import traceback
import zlib
from contextlib import closing, contextmanager, suppress
from functools import partial

from hypothesis import HealthCheck, Phase, settings

import wm

IS_STRESS = os.environ.get("WM_STRESS") == "1"
SEED = int(os.environ.get("WM_SEED", "0"))
PAGE = 4096
# wm words any failure that it did not expect with the name of its class.
UNEXPECTED = re.compile(r"\b[A-Z]\w*(?:Error|Exception): |\berror: Error -\d")

# Children start from a process that has imported wm and has none of pytest's threads.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["hypothesis", "wm.testing", "wm.cli.main", "sqlite_utils"])
# Starting one collects the status of others, which two threads cannot both read.
_reaping = threading.Lock()


def amount(quick, long):
    return long if IS_STRESS else quick


def examples(quick, long):
    """Settings for hypothesis, which draws the same examples on every run."""
    return settings(
        max_examples=amount(quick, long),
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.explicit, Phase.generate],  # shrinking would take many minutes
        suppress_health_check=list(HealthCheck),
    )


def tools_of(opened):
    """Each tool as a function of its own arguments, without the seed that `Scratch.tool` does."""
    tools = opened.plugins.collect(wm.hookspecs.wm_tools)
    return {x.function.__name__: partial(x.function, opened) for x in tools}


def start(function, *arguments):
    """Run a module's function in another process. Returns it and a pipe that gets the result."""
    ours, theirs = _processes.Pipe()
    child = _processes.Process(target=_child, args=(theirs, dict(os.environ), function, arguments))
    with _reaping:
        child.start()
    theirs.close()
    return child, ours


def status_of(child):
    with _reaping:
        child.join()
        return child.exitcode


def apart(function, *arguments):
    """The result of a function that changes its process for good, as by a limit."""
    child, pipe = start(function, *arguments)
    try:
        failure, result = pipe.recv()
    except EOFError:
        raise AssertionError(f"the process ended with {status_of(child)}") from None
    status_of(child)
    assert failure is None, failure
    return result


def _child(pipe, environment, function, arguments):
    os.environ.clear()
    os.environ.update(environment)
    try:
        pipe.send((None, function(*arguments)))
    except BaseException:
        pipe.send((traceback.format_exc(), None))


class Hang(BaseException):
    """No `except Exception` of wm's can swallow it."""


@contextmanager
def no_hang(seconds):
    """Counts this process's own work, so that a busy machine fails nothing."""

    def stop(*_):
        raise Hang(f"still at work after {seconds} seconds of CPU time")

    earlier = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def contents_under(*folders):
    """Each file's bytes, with its database's values, since those may be split or compressed."""
    files = [x for folder in folders for x in sorted(folder.rglob("*")) if x.is_file()]
    contents = {file: file.read_bytes() for file in files}
    for file in files:
        if file.suffix == ".db":
            rows = (row for table in tables_in(file).values() for row in table)
            contents[file] += b"\0".join(_plain(value) for row in rows for value in row)
    return contents


def tables_in(file):
    with closing(sqlite3.connect(file)) as db:
        names = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        return {name: db.execute(f'SELECT * FROM "{name}"').fetchall() for (name,) in names}


def _plain(value):
    if not isinstance(value, bytes):
        return str(value).encode()
    with suppress(zlib.error):
        return zlib.decompress(value)
    return value


def projections():
    """Those of the bundled plugins that have been imported."""
    return [x for x in wm.Projection.__subclasses__() if x.__module__.startswith("wm_plugins.")]


def folded(opened):
    """The rows of every projection, up to date, without the insides of its full-text tables."""

    def content(db, table):
        columns = db.execute("SELECT name, type, pk FROM pragma_table_info(?)", (table,)).fetchall()
        if [type for _, type, pk in columns if pk] == ["INTEGER"]:  # SQLite picks these numbers
            columns = [x for x in columns if not x[2]] or columns
        selected = ", ".join(f'"{name}"' for name, *_ in columns)
        return sorted(map(repr, db.execute(f'SELECT {selected} FROM "{table}"')))

    def tables(db):
        listed = db.execute("PRAGMA main.table_list").fetchall()
        names = [x[1] for x in listed if x[2] != "shadow" and not x[1].startswith("sqlite_")]
        return {x: content(db, x) for x in names}

    return {
        f"{projection.name}.{table}": rows
        for projection in projections()
        for table, rows in opened.view(projection).read(tables).items()
    }
