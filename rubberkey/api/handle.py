"""Between a `Spectrum`, or a view of it, and its engine, for the front ends. None of this is public."""

from typing import TypeVar

from rubberkey.engine.engine import Engine


class Handle:
    _engine: Engine

    def __getstate__(self) -> Engine:
        return self._engine

    def __setstate__(self, engine: Engine) -> None:
        self._engine = engine


Door = TypeVar("Door", bound=Handle)


def engine_of(handle: Handle) -> Engine:
    return handle.__getstate__()


def around(engine: Engine, kind: type[Door]) -> Door:
    """A front door to an engine that is already there, as a fork's is."""
    handle = kind.__new__(kind)
    handle.__setstate__(engine)
    return handle
