"""The interfaces through which a toolkit gives the player its video, audio and input."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from rubberkey.engine.inputs import MoveMouse
from rubberkey.player.key_queue import Editor
from rubberkey.player.thumbnails import Thumbnails

Result = TypeVar("Result")


class Video(Protocol):
    is_fullscreen: bool

    def toggle_fullscreen(self) -> None: ...


class Audio(Protocol):
    is_audible: bool

    @property
    def surplus(self) -> float | None:
        """Seconds of sound queued beyond what is wanted, while the device is taking it."""

    def push(self, samples: NDArray[np.int16], gain: float) -> None: ...

    def rest(self) -> None:
        """Fade out, as no more sound is coming for now."""


class KeySource(Protocol):
    def next_frame(self, editor: Editor) -> int:
        """The keys that are down in it."""

    def release_all(self) -> None: ...


class Typing(KeySource, Protocol):
    def forget(self) -> None:
        """Drop what has been typed but has not yet reached the machine."""


class Pointing(Protocol):
    def next_frame(self) -> MoveMouse:
        """How far the mouse goes in it, and the buttons that are down."""

    def release_all(self) -> None: ...


class Waiting(Protocol):
    def wait(self, work: Callable[[], Result], heading: str, detail: str) -> Result:
        """Do something slow, and stay alive meanwhile."""


class Host(NamedTuple):
    """The devices that a toolkit gives the player."""

    video: Video
    audio: Audio
    keyboard: Typing
    joystick: KeySource
    mouse: Pointing
    clipboard: Callable[[], str]
    waiter: Waiting
    thumbnails: Thumbnails
