"""A learner turns a correction into rules. When unsure, it gives none."""

import re
from collections.abc import Iterator

import wm


def read_only_files(project: wm.Project, correction: wm.Correction) -> Iterator[wm.Rule]:
    if correction.path and re.match(r"(?i)this file is read-only(\.|$)", correction.reason):
        only_this_file = "/" + re.sub(r"[][*?\\]", r"\\\g<0>", correction.path)
        yield wm.Rule("path", {"paths": [only_this_file]}, reason=correction.reason, is_stated=True)
