"""Translates a program's hot code ahead of time."""

from rubberkey.engine.engine import Engine


def translate(engine: Engine, frames: int) -> None:
    """The code that a copy runs in so many frames. The machine itself stays where it is."""
    twin = engine.bare_fork()
    engine.machine.translator.translate(twin.machine.translator, lambda: twin.run_frames(frames))
