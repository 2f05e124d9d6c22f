"""A `project` whose commands run in the test's own process, which saves starting one."""

import gc
import io
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch

import pytest

from wm.cli.main import main
from wm.testing import Scratch


class InProcess(Scratch):
    def run(self, *arguments, status=0, stdin=None, cwd=".", **variables):
        if arguments[0] in ("hook", "serve"):  # these take the process over
            return super().run(*arguments, status=status, stdin=stdin, cwd=cwd, **variables)
        output, errors, code = io.StringIO(), io.StringIO(), 0
        with (
            chdir(self.root / cwd),
            redirect_stdout(output),
            redirect_stderr(errors),
            patch.dict(os.environ, variables),
            patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO((stdin or "").encode()))),
            patch.object(gc, "freeze"),
            patch.object(gc, "set_threshold"),
        ):
            try:
                main([str(argument) for argument in arguments])
            except SystemExit as ending:
                code = ending.code or 0
        assert status in (None, code), errors.getvalue()
        return subprocess.CompletedProcess(arguments, code, output.getvalue(), errors.getvalue())


@pytest.fixture
def project(tmp_path):
    return InProcess(tmp_path / "my project é")
