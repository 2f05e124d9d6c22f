"""Errors that are meant to be read."""


class WmError(Exception):
    """A failure whose message tells a person or a model what to do. Shown without a traceback."""


class OutOfTime(WmError):
    """The current operation passed its deadline."""


def explain(error: BaseException) -> str:
    """One line for any failure."""
    return str(error) if isinstance(error, WmError) else f"{type(error).__name__}: {error}"
