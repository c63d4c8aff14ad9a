"""Gives a structure's compiled methods, from the cache or by compiling them."""

import atexit
import ctypes
import hashlib
import marshal
import os
import sys
import threading
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any

from rubberkey.compiler import cache, sources
from rubberkey.errors import Error
from rubberkey.terminal import complain
from rubberkey_z80.cpu import Cpu

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # such a call releases the GIL
_loaded: dict[type, SimpleNamespace] = {}
_loading = threading.Lock()


def native(layout: Any) -> SimpleNamespace:
    """The methods named in `layout.ENTRIES`. Each takes the address of an instance and gives an int."""
    if layout not in _loaded:
        with _loading:
            if layout not in _loaded:
                _loaded[layout] = _link(
                    layout, cache.fetch(layout.__name__, _key(layout), lambda: _compile(layout))
                )
    return _loaded[layout]


def _key(layout: type) -> str:
    """Changes with the host, the compiler, and any source that can reach compiled code."""
    import llvmlite

    from rubberkey.compiler import host

    digest = hashlib.sha256(repr((host.description(), llvmlite.__version__, layout.__module__)).encode())
    for text in sources.sources(layout).values():
        digest.update(text)
    return digest.hexdigest()[:24]


def _compile(layout: Any) -> bytes:
    from subprocess import DEVNULL, PIPE, Popen

    complain(f"compiling {layout.TITLE}; later starts come from the cache")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment["PYTHONPATH"] = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
    command = [sys.executable, "-P", "-m", "rubberkey.compiler.build", layout.__module__, layout.__name__]
    with ExitStack() as running:
        builds = []
        for part in range(2 if issubclass(layout, Cpu) else 1):
            build = Popen([*command, str(part)], stdin=DEVNULL, stdout=PIPE, stderr=PIPE, env=environment)
            builds.append(running.enter_context(build))
            running.callback(build.kill)
            atexit.register(build.kill)  # the window compiles on a thread that it does not wait for
        objects = []
        for build in builds:
            code, complaint = build.communicate()
            if build.returncode:
                error = Error(f"compiling {layout.TITLE} failed with status {build.returncode}")
                error.add_note(complaint.decode(errors="replace"))
                raise error
            objects.append(code)
    return marshal.dumps(objects)


def _link(layout: Any, code: bytes) -> SimpleNamespace:
    import llvmlite.binding as llvm

    from rubberkey.compiler import host

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), host.target_machine())
    for part in marshal.loads(code):
        engine.add_object_file(llvm.ObjectFileRef.from_data(part))
    engine.finalize_object()
    entries = {name: _ENTRY(engine.get_function_address(name)) for name in layout.ENTRIES}
    return SimpleNamespace(**entries, engine=engine)  # the engine owns the code's memory
