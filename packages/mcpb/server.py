"""Serves wm's tools for the project that the user chose in Claude Desktop."""

import sys

from wm.cli.main import main

if __name__ == "__main__":  # indexing starts worker processes, which import this file
    main(["serve", "--project-dir", sys.argv[1]])
