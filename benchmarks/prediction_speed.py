"""The prediction tools' time over MCP, warm, beside that of a trivial tool call.

    python benchmarks/prediction_speed.py CORPUS [--files 40]

Each file is asked about once by each tool: the largest source files, and a sample of the others.
"""

import argparse
import os
import random
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import anyio
from mcp import Client, StdioServerParameters

from common import seeded
from wm.kit.repository import is_test

TRIVIAL = ("get_decision_log", {"limit": 1})


def questions(project, path):
    symbols = project.code().source(path).symbols()
    description = f"change {symbols[len(symbols) // 2].name}" if symbols else "tidy up"
    return [
        TRIVIAL,
        ("get_co_edit_suggestions", {"file_path": path}),
        ("predict_regression", {"file_path": path}),
        ("simulate_change", {"file_path": path, "change_description": description}),
        ("predict_test_failures", {"file_paths": [path]}),
        ("get_context_for_action", {"file_path": path, "action_type": "edit"}),
    ]


async def measure(project, count):
    sources = [x for x in project.code().paths() if not is_test(x)]
    sources.sort(key=lambda x: -(project.root / x).stat().st_size)
    paths = sources[: count // 4] + random.Random(0).sample(sources[count // 4 :], count * 3 // 4)
    command = str(Path(sys.executable).with_name("wm"))
    serve = StdioServerParameters(
        command=command, args=["serve"], cwd=project.root, env=dict(os.environ)
    )
    async with Client(serve) as client:

        async def seconds(name, arguments):
            started = time.perf_counter()
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result
            return time.perf_counter() - started

        first = sum([await seconds(*each) for each in questions(project, sources[-1])])
        times = defaultdict(list)
        for path in paths:
            for name, arguments in questions(project, path):
                times[name].append(1000 * await seconds(name, arguments))
    print(f"first questions, which resolve the graph: {first:.1f} s")
    for name, spent in times.items():
        ratio = median(spent) / median(times[TRIVIAL[0]])
        print(f"{name}: median {median(spent):.1f} ms ({ratio:.1f}x), slowest {max(spent):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--files", type=int, default=40)
    args = parser.parse_args()
    with seeded(args.corpus) as project:
        anyio.run(measure, project, args.files)


if __name__ == "__main__":
    main()
