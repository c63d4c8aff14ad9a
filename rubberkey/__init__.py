"""A fast, cycle-exact, scriptable ZX Spectrum. Start with `Spectrum`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rubberkey.api.spectrum import Spectrum, Stop
    from rubberkey.errors import Error, MediaWarning
    from rubberkey.frontends.pytest_plugin import assert_screen

__all__ = ["Error", "MediaWarning", "Spectrum", "Stop", "assert_screen"]

_HOMES = {
    "Error": "errors",
    "MediaWarning": "errors",
    "Spectrum": "api.spectrum",
    "Stop": "api.spectrum",
    "assert_screen": "frontends.pytest_plugin",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rubberkey' has no attribute {name!r}")
    return getattr(import_module(f"rubberkey.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
