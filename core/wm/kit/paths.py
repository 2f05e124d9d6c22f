"""Paths as snapshots name them: with forward slashes, on every system."""

import posixpath


def join(*parts: str) -> str:
    """Joins, and resolves `.` and `..` without looking at the disk."""
    return posixpath.normpath(posixpath.join(*parts))
