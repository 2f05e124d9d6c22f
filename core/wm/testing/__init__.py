"""The pytest kit. Switch it on with `pytest_plugins = ["wm.testing"]` in a conftest.py.

It has no entry point, so that installing wm changes no one's tests.
"""

from wm.testing.fixtures import anyio_backend, guarded, home, lacking, project
from wm.testing.scratch import WM, Scratch

__all__ = ["WM", "Scratch", "anyio_backend", "guarded", "home", "lacking", "project"]
