"""Builds the Claude Desktop bundle: `python packages/build_mcpb.py [OUT.mcpb]`.

It carries wm as a wheel, so installing it fetches only wm's dependencies.
"""

import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from uv import find_uv_bin

HERE = Path(__file__).resolve().parent
PROJECT = """\
[project]
name = "wm-bundle"
version = "{version}"
requires-python = ">=3.11"
dependencies = ["wm-memory"]

[tool.uv.sources]
wm-memory = {{ path = "{wheel}" }}
"""


def build(bundle: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [find_uv_bin(), "build", "--quiet", "--wheel", "--out-dir", folder]
        subprocess.run(command, cwd=HERE.parent, check=True)
        (wheel,) = Path(folder).glob("*.whl")
        version = wheel.name.split("-")[1]
        manifest = json.loads((HERE / "mcpb/manifest.json").read_bytes()) | {"version": version}
        bundle.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("manifest.json", json.dumps(manifest, indent=2))
            archive.writestr("pyproject.toml", PROJECT.format(version=version, wheel=wheel.name))
            archive.write(HERE / "mcpb/server.py", "server.py")
            archive.write(wheel, wheel.name)


if __name__ == "__main__":
    bundle = Path(sys.argv[1] if len(sys.argv) > 1 else "dist/wm.mcpb")
    build(bundle)
    print(bundle)
