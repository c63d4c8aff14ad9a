"""A fast, cycle-exact, scriptable ZX Spectrum. Start with `Spectrum`, or `Z80` for the bare CPU."""

from importlib import import_module
from typing import TYPE_CHECKING

from rubberkey.version import __version__ as __version__

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum
    from rubberkey.api.z80 import Z80
    from rubberkey.engine.stop import Stop
    from rubberkey.errors import Error, MediaWarning, Timeout
    from rubberkey.frontends.pytest_plugin import assert_cycles, assert_screen, assert_sound

__all__ = [
    "Z80",
    "Error",
    "MediaWarning",
    "Spectrum",
    "Stop",
    "Timeout",
    "assert_cycles",
    "assert_screen",
    "assert_sound",
]

_HOMES = {
    "Error": "errors",
    "MediaWarning": "errors",
    "Spectrum": "api.spectrum",
    "Stop": "engine.stop",
    "Timeout": "errors",
    "Z80": "api.z80",
    "assert_cycles": "frontends.pytest_plugin",
    "assert_screen": "frontends.pytest_plugin",
    "assert_sound": "frontends.pytest_plugin",
}


if not TYPE_CHECKING:  # where it would make every misspelling pass

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'rubberkey' has no attribute {name!r}")
        return getattr(import_module(f"rubberkey.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
