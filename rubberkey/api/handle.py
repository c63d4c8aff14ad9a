"""Joins a `Spectrum` and its views to their engine. None of this is public."""

from typing import TypeVar

from rubberkey.engine.engine import Engine


class View:
    """A part of a `Spectrum`, such as `zx.tape`. All its state is the engine's."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._machine = engine, engine.machine


class Handle:
    """An object that is pickled as its engine, and gives that to `engine_of`."""

    _engine: Engine

    def __getstate__(self) -> Engine:
        return self._engine

    def __setstate__(self, engine: Engine) -> None:
        self._engine = engine


Kind = TypeVar("Kind", bound=Handle)


def engine_of(handle: Handle) -> Engine:
    return handle.__getstate__()


def around(engine: Engine, kind: type[Kind]) -> Kind:
    """A `Spectrum` for an engine that is already there, as a fork's is."""
    handle = kind.__new__(kind)
    handle.__setstate__(engine)
    return handle
