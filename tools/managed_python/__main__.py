"""Stages the managed CPython in a folder, and prints the folder that it was copied from."""

import argparse
from pathlib import Path

from tools.managed_python import fetch
from tools.managed_python.stage import stage
from tools.project import run_tool


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.managed_python", description=__doc__)
    parser.add_argument("destination", type=Path)
    parser.add_argument("--root", help="an unpacked CPython to use instead of a download")
    parser.add_argument("--archive", help="URL or path of a python-build-standalone archive")
    parser.add_argument("--sha256", help="the archive's digest, if it is not the pinned one")
    options = parser.parse_args()
    root = Path(options.root) if options.root else fetch.fetch(options.archive, options.sha256)
    stage(root, options.destination)
    print(root)


run_tool(main)
