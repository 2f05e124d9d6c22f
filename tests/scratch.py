from wm.testing import WM, Scratch  # noqa: F401
