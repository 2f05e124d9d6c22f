"""A `project` whose plugins' commands run in the test's own process, which saves starting one."""

import subprocess
from contextlib import chdir

import pytest
from click.testing import CliRunner

import wm
from wm.testing import Scratch


class InProcess(Scratch):
    def run(self, *arguments, status=0, stdin=None, cwd=".", **variables):
        opened = wm.Project.open(self.root)
        commands = {x.name: x for x in opened.plugins.collect(wm.hookspecs.wm_commands)}
        if arguments[0] not in commands or variables:
            return super().run(*arguments, status=status, stdin=stdin, cwd=cwd, **variables)
        name, *rest = map(str, arguments)
        with chdir(self.root / cwd), wm.operation() as operation:
            result = CliRunner().invoke(commands[name], rest, stdin, obj=opened)
        error = result.exception
        if not isinstance(error, SystemExit | wm.WmError | None):
            raise error
        said = [result.stderr, *operation.problems, str(error) * isinstance(error, wm.WmError)]
        assert status in (None, result.exit_code), said
        return subprocess.CompletedProcess(name, result.exit_code, result.stdout, "".join(said))


@pytest.fixture
def project(tmp_path):
    return InProcess(tmp_path / "my project é")
