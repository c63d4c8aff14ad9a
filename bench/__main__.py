"""python -m bench [PART...]: prints one table. docs/performance.md gives the method."""

import argparse
import compileall
import os
import tempfile
from importlib import import_module
from pathlib import Path

from bench.measure import PROJECT, SOURCE_FOLDERS, heading

PARTS = (
    "games",
    "jobs",
    "cpu",
    "bare",
    "machine",
    "models",
    "overheads",
    "tape",
    "start",
    "memory",
    "debugger",
    "call_stack",
    "check",
    "replay",
    "learning",
    "translation",
)

parser = argparse.ArgumentParser(prog="python -m bench", description="Speed and memory against peers.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
parts = parser.parse_args().parts or PARTS
if unknown := set(parts) - set(PARTS):
    parser.error(f"no part is called {unknown.pop()}")
for folder in SOURCE_FOLDERS:  # as pip does, and has done for the peers
    compileall.compile_dir(PROJECT / folder, quiet=1)
os.environ["RUBBERKEY_TRANSLATE"] = "0"  # so that no row changes half-way; some parts turn it on
heading()
for part in parts:
    with tempfile.TemporaryDirectory() as scratch:
        import_module(f"bench.{part}").main(Path(scratch))
