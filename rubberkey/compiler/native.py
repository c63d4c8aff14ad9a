"""Gives a structure's compiled methods, from the cache or by compiling them."""

import ctypes
import hashlib
import marshal
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache as remembered
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rubberkey.compiler import cache
from rubberkey.compiler.hints import ENTRY
from rubberkey.errors import Error
from rubberkey.terminal import complain
from rubberkey_z80.cpu import Cpu

_BUILD = "rubberkey.compiler.build"
_COMPILED = "rubberkey_z80", "rubberkey_ula", "rubberkey.core", "rubberkey.compiler"
_loaded: dict[type, SimpleNamespace] = {}
_files: dict[type, list[bytes]] = {}
_loading = threading.Lock()


def native(layout: Any, alongside: Any = None) -> SimpleNamespace:
    """The methods named in `layout.ENTRIES`. Each takes the address of an instance and gives an int.

    If they have to be compiled, so are those of `alongside`, which is likely to be wanted next.
    """
    if layout not in _loaded:
        with _loading:
            if layout not in _loaded:
                _loaded[layout] = link(layout, object_files(layout, alongside))
    return _loaded[layout]


@remembered
def key(layout: type) -> str:
    """A structure's key in the cache. It changes with the host, LLVM, and any source that is compiled."""
    import llvmlite.binding

    from rubberkey.compiler import host

    own = Path(sys.modules[layout.__module__].__file__ or "").read_bytes()
    versions = llvmlite.__version__, llvmlite.binding.llvm_version_info
    identity = host.description(), versions, layout.__module__, ctypes.sizeof(layout), _digest_of_sources()
    return hashlib.sha256(repr(identity).encode() + own).hexdigest()[:24]


@remembered
def _digest_of_sources() -> str:
    digest = hashlib.sha256()
    for package in _COMPILED:
        spec = find_spec(package)
        assert spec and spec.origin
        for folder, inner, names in os.walk(os.path.dirname(spec.origin)):
            inner[:] = sorted({*inner} - {"__pycache__"})
            for name in sorted(name for name in names if name.endswith(".py")):
                with open(os.path.join(folder, name), "rb") as file:
                    digest.update(b"%s\0%s\0" % (os.fsencode(name), file.read()))
    return digest.hexdigest()


def link(layout: Any, objects: Sequence[bytes]) -> SimpleNamespace:
    """A copy of the code in memory of its own, which lasts as long as its `engine`."""
    import llvmlite.binding as llvm

    from rubberkey.compiler import host

    # That memory manager keeps each object file's sections together, as short jumps need.
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), host.target_machine(), use_lmm=True)
    for part in objects:
        engine.add_object_file(llvm.ObjectFileRef.from_data(part))
    engine.finalize_object()
    entries = {name: entry_at(engine.get_function_address(name)) for name in layout.ENTRIES}
    return SimpleNamespace(**entries, engine=engine, objects=objects)


def entry_at(address: int) -> Any:
    entry: Any = ENTRY(address)
    entry.address = address
    return entry


def object_files(layout: Any, alongside: Any = None) -> list[bytes]:
    """What `link` takes."""
    if layout not in _files:
        _files[layout] = _objects(layout, alongside)
    return _files[layout]


def _objects(layout: Any, alongside: Any = None, *, quietly: bool = False) -> list[bytes]:
    def build() -> bytes:
        from rubberkey.compiler import child

        if not quietly:
            complain(f"compiling {layout.TITLE}; later starts come from the cache")
        parts = (1, 0) if issubclass(layout, Cpu) else (0,)  # the shorter first
        jobs = [(layout.__module__, layout.__name__, part) for part in parts]
        return marshal.dumps(child.object_code(layout.TITLE, _BUILD, jobs, after_first=start_other)[::-1])

    def start_other() -> None:
        """On the processor that the shorter part has left, so that the longer never has to share its own."""
        if alongside:
            key(alongside)  # here, so that the thread never enters LLVM
            threading.Thread(target=_prepare, args=(alongside,), daemon=True).start()

    objects: list[bytes] = marshal.loads(cache.fetch(layout.__name__, key(layout), build))
    return objects


def _prepare(layout: Any) -> None:
    with suppress(Error):  # whoever wants it will meet that again
        _objects(layout, quietly=True)
