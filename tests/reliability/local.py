"""A scratch project whose whole command line and hooks run in this process."""

import gc
import io
import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch

import wm
from wm.cli.main import main
from wm.hook.handling import answer
from wm.testing import Scratch


class Local(Scratch):
    def run(self, *arguments, status=0, stdin=None, cwd=".", **variables):
        output, errors, code = io.StringIO(), io.StringIO(), 0
        thresholds = gc.get_threshold()
        with (
            chdir(self.root / cwd),
            redirect_stdout(output),
            redirect_stderr(errors),
            patch.dict(os.environ, variables),
            patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO((stdin or "").encode()))),
            patch.object(gc, "freeze"),
        ):
            try:
                main([str(argument) for argument in arguments])
            except SystemExit as ending:
                code = ending.code or 0
            finally:
                gc.set_threshold(*thresholds)
        assert status in (None, code), errors.getvalue()
        return subprocess.CompletedProcess(arguments, code, output.getvalue(), errors.getvalue())

    def hook(self, event, session="one", *, raw=None, **payload):
        fields = {"hook_event_name": event, "session_id": session, "cwd": str(self.root), **payload}
        given = json.dumps(fields).encode() if raw is None else raw
        return json.loads(answer(wm.Project, "claude", str(self.root), given) or "{}")
