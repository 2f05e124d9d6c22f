"""Reads and outlines many files, on every core when there are enough of them."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from wm.code.language import Language
from wm.code.packing import Packed, outline_key, pack, parse
from wm.errors import explain
from wm.files import Unreadable
from wm.operations import current_operation

_BATCH_BYTES = (80_000, 300_000)
_BATCHES_WANTED = 16
_PARALLEL_FROM_BATCHES = 3
_MAX_WORKERS = 8
_SECONDS_WORTH_A_POOL = 30


class Job(NamedTuple):
    path: str
    language: Language
    stamp: str


class Parsed(NamedTuple):
    path: str
    stamp: str
    key: str | None = None
    packed: Packed | None = None
    """None when the index has this content already."""
    skipped: str | None = None


class Parser(NamedTuple):
    root: str
    known_keys: Set[str]

    def parse_all(self, jobs: Sequence[Job]) -> Iterator[list[Parsed]]:
        batches = list(self._batches(jobs))
        workers = min(os.cpu_count() or 1, _MAX_WORKERS, len(batches))
        hurried = current_operation().time_left() < _SECONDS_WORTH_A_POOL
        if hurried or workers < 2 or len(batches) < _PARALLEL_FROM_BATCHES:
            yield from map(self.parse_batch, batches)
            return
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        can_fork = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork" if can_fork else "spawn")
        pool = ProcessPoolExecutor(workers, context, _start_worker, (self,))
        try:
            yield from pool.map(_work, batches)
        finally:
            pool.shutdown(cancel_futures=True)

    def parse_batch(self, jobs: Sequence[Job]) -> list[Parsed]:
        return [self._parse(job) for job in jobs]

    def _parse(self, job: Job) -> Parsed:
        try:
            text = job.language.read(inside(self.root, job.path))
            key = outline_key(job.language, job.path, text)
            packed = None if key in self.known_keys else pack(parse(job.language, job.path, text))
            return Parsed(job.path, job.stamp, key, packed)
        except Unreadable as reason:
            return Parsed(job.path, job.stamp, skipped=str(reason))
        except (Exception, SystemExit) as error:
            failure = f"plugin {job.language.name} failed: {explain(error)}"
            return Parsed(job.path, job.stamp, skipped=failure)

    def _batches(self, jobs: Sequence[Job]) -> Iterator[list[Job]]:
        """Largest first, so that no worker is left alone with a big file at the end."""
        batch: list[Job] = []
        total = 0
        sized = sorted(((self._size(job), job.path, job) for job in jobs), reverse=True)
        least, most = _BATCH_BYTES
        full = min(max(sum(size for size, _, _ in sized) // _BATCHES_WANTED, least), most)
        for size, _, job in sized:
            batch.append(job)
            total += size
            if total >= full:
                yield batch
                batch, total = [], 0
        if batch:
            yield batch

    def _size(self, job: Job) -> int:
        try:
            return os.path.getsize(f"{self.root}/{job.path}")
        except OSError:
            return 0


def inside(root: str, path: str) -> str:
    """The real file behind a project path."""
    real = os.path.realpath(f"{root}/{path}")
    if not real.startswith(os.path.join(os.path.normpath(root), "")):
        raise Unreadable("a link that leaves the project")
    return real


_worker: Parser


def _start_worker(parser: Parser) -> None:
    global _worker
    _worker = parser
    gc.set_threshold(200_000)  # outlines are many small objects and no cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(jobs: Sequence[Job]) -> list[Parsed]:
    return _worker.parse_batch(jobs)
