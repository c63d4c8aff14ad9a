"""Finds the source that can reach a structure's compiled code, without importing any of it."""

import ctypes
import re
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

_IMPORT = re.compile(rb"^ *(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.M)
_BY_VERSION = {*sys.stdlib_module_names, "llvmlite", "numba", "numpy"}


def sources(layout: type, compiler: str) -> dict[str, bytes]:
    """By module: `compiler`, whatever defines the structure or a field of it, and all that they import."""
    found: dict[str, bytes] = {}
    wanted = {compiler, *_homes(layout)}
    while wanted:
        name = wanted.pop()
        spec = None if name.partition(".")[0] in _BY_VERSION else _spec(name)
        found[name] = Path(spec.origin).read_bytes() if spec and spec.origin else b""
        for module, names in _IMPORT.findall(found[name]):
            # What follows `import` may be a module too.
            inner = [b".".join(filter(None, (module, each))) for each in re.findall(rb"\b[a-z][\w.]*", names)]
            wanted |= {each.decode() for each in (module, *inner) if each} - found.keys()
    return {name: text for name, text in sorted(found.items()) if text}


def _homes(ctype: Any) -> Iterator[str]:
    """A pointer's target may be given its fields later, and whatever uses them has imported them."""
    if issubclass(ctype, ctypes.Array):
        yield from _homes(ctype._type_)
    elif issubclass(ctype, ctypes.Structure):
        for base in ctype.__mro__:
            yield base.__module__
            for _, field in vars(base).get("_fields_", ()):
                yield from _homes(field)


def _spec(name: str) -> ModuleSpec | None:
    if name in sys.modules:
        return sys.modules[name].__spec__
    package = name.rpartition(".")[0]
    if not package:
        return PathFinder.find_spec(name)
    folders = (outer := _spec(package)) and outer.submodule_search_locations
    return PathFinder.find_spec(name, folders) if folders else None
