"""Times as the journal writes them: ISO 8601 in UTC, so that they compare as text."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta

from wm.errors import WmError


def utc_now(days_later: float = 0) -> str:
    return (datetime.now(UTC) + timedelta(days_later)).isoformat(timespec="microseconds")


def utc_time(text: str) -> str:
    """Any ISO date or time. One without a zone is local."""
    try:
        return datetime.fromisoformat(text).astimezone(UTC).isoformat(timespec="microseconds")
    except (ValueError, OverflowError, OSError) as error:
        raise WmError(
            f"{text[:60]!r} is not a date or time, such as 2026-03-01 or 2026-03-01T14:30."
        ) from error


def days_since(time: str) -> float:
    return (datetime.now(UTC) - datetime.fromisoformat(time)) / timedelta(1)
