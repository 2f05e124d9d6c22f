"""The pytest kit. Switch it on with `pytest_plugins = ["wm.testing"]` in a conftest.py.

It has no entry point, so that installing wm changes no one's tests.
"""

from wm.testing.fixtures import anyio_backend, guarded, home, install, lacking, project
from wm.testing.language import LanguageConformance
from wm.testing.linter import LinterConformance
from wm.testing.scratch import WM, Scratch
from wm.testing.storage import StorageConformance

__all__ = [
    "WM",
    "LanguageConformance",
    "LinterConformance",
    "Scratch",
    "StorageConformance",
    "anyio_backend",
    "guarded",
    "home",
    "install",
    "lacking",
    "project",
]
