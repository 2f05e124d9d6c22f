"""For plugins that keep or move a project's journal."""

from wm.config import lasting_random
from wm.storing import backend_in_use, backend_named, mark_in_use

__all__ = ["backend_in_use", "backend_named", "lasting_random", "mark_in_use"]
