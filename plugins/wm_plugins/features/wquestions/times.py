"""Times as whole microseconds since 1970. One that names no zone is in UTC."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import wm

EARLIEST, LATEST = -(2**62), 2**62
EVER = LATEST - 1
"""By this time everything is known."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_AGO = re.compile(r"(\d{1,6})([hdw])")
_YEAR, _MONTH = re.compile(r"\d{4}"), re.compile(r"\d{4}-\d\d")
_SPANS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}


def now() -> int:
    return time.time_ns() // 1000


def parse(text: object) -> int | None:
    """None for anything but an ISO 8601 time."""
    if not isinstance(text, str):
        return None
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        return (moment - _EPOCH) // _MICROSECOND
    return None


def parse_period(text: object) -> int | None:
    """Also reads a month, as its first moment."""
    return parse(f"{text}-01" if isinstance(text, str) and _MONTH.fullmatch(text) else text)


def named_by(text: str | None) -> int | None:
    """The time that an entity on T stands for. Only there is `2025` surely a year."""
    return parse_period(f"{text}-01" if text and _YEAR.fullmatch(text) else text)


def parse_relative(text: object) -> int | None:
    """Also reads `now`, and `7d` as seven days ago."""
    if text == "now":
        return now()
    if ago := _AGO.fullmatch(str(text)):
        return now() - int(ago[1]) * _SPANS[ago[2]] // _MICROSECOND
    return parse_period(text)


def required(text: object, argument: str, default: int, *, relative: bool = False) -> int:
    if text is None:
        return default
    moment = parse_relative(text) if relative else parse(text)
    if moment is None:
        raise wm.WmError(
            f"{argument} must be an ISO 8601 time such as 2025-03-01 or 2025-03-01T09:30+01:00, "
            f"not {text!r:.80}."
        )
    return moment


def interval(valid_from: object, valid_to: object) -> tuple[int, int]:
    return required(valid_from, "valid_from", EARLIEST), required(valid_to, "valid_to", LATEST)


def written(**moments: int) -> dict[str, str]:
    """As text, without the open ends."""
    return {
        name: (_EPOCH + moment * _MICROSECOND).isoformat().removesuffix("T00:00:00+00:00")
        for name, moment in moments.items()
        if EARLIEST < moment < LATEST
    }
