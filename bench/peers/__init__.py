"""The other emulators. They get an environment of their own, so that their versions are fixed."""

import json
import os
import subprocess
import sys
import venv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
_PACKAGES = ("z80==1.2.0", "skoolkit==10.1", "ale-py==0.12.1", "gymnasium>=1.1")


@cache
def programs() -> Path:
    """The folder of that environment's commands."""
    home = _HERE.parent / ".peers"
    folder = home / ("Scripts" if os.name == "nt" else "bin")
    if not folder.exists():
        print(f"installing {', '.join(_PACKAGES)} in {home}", file=sys.stderr)
        venv.create(home, with_pip=True)
    install = [str(folder / "python"), "-Im", "pip", "install", "-qq", "--disable-pip-version-check"]
    subprocess.run([*install, *_PACKAGES], check=True)
    return folder


@contextmanager
def driver(script: str, *arguments: object) -> Iterator[Callable[[Any], Any]]:
    """Runs one of the scripts beside this file, which answers each line of JSON with another."""
    command = [str(word) for word in (programs() / "python", "-I", _HERE / script, *arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(question: Any) -> Any:
            assert process.stdin and process.stdout
            print(json.dumps(question), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask
