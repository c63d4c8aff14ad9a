"""What an environment shows of its machine."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rubberkey.arguments import whole_number
from rubberkey.engine.engine import Engine
from rubberkey.errors import UsageError
from rubberkey.machine import output
from rubberkey.machine.ram import all_ram
from rubberkey.machine.scaled_picture import PAPER_SIZE, ScaledPicture, camera
from rubberkey.machine.work_queue import NativeCall
from rubberkey.ocr import screen_text
from rubberkey_media.basic.charset import CHARACTERS
from rubberkey_ula.paging import BITMAP_SIZE, PAGE, SCREEN_SIZE

_PICTURES = "rgb", "grayscale"
_OBS_TYPES = *_PICTURES, "ram", "cells", "text"
_DEEPEST_STACK = 256


class Sight(NamedTuple):
    """What is to be observed, once the arguments have been checked."""

    obs_type: str
    view: tuple[int, int]  # width and height
    size: tuple[int, int]
    stack: int | None


def checked_sight(obs_type: str, size: Any, stack: int | None, border: bool) -> Sight:
    if obs_type not in _OBS_TYPES:
        raise UsageError(f"unknown obs_type {obs_type!r}: use {', '.join(_OBS_TYPES)}")
    width, height = view = output.SIZE if border else PAPER_SIZE
    if size is not None:
        if obs_type not in _PICTURES:
            raise UsageError(f"size is for rgb and grayscale, not for {obs_type}")
        if not isinstance(size, tuple | list) or len(size) != 2:
            raise UsageError(f"size is a height and a width, such as (84, 84), not {size!r}")
        height = whole_number("the height", size[0], height, lowest=1)
        width = whole_number("the width", size[1], width, lowest=1)
    if stack is not None:
        if obs_type == "text":
            raise UsageError("text cannot be stacked")
        stack = whole_number("stack", stack, _DEEPEST_STACK, lowest=1)
    return Sight(obs_type, view, (width, height), stack)


def space_of(sight: Sight, engine: Engine) -> spaces.Space[Any]:
    if sight.obs_type == "text":
        signs = "".join(sorted({*CHARACTERS.values(), screen_text.UNKNOWN, "\n"}))
        return spaces.Text(24 * 33 - 1, min_length=23, charset=signs)
    width, height = sight.size
    shape = {
        "rgb": (height, width, 3),
        "grayscale": (height, width),
        "ram": (len(engine.machine.model.banks) * PAGE,),
        "cells": (24, 32),
    }[sight.obs_type]
    return spaces.Box(0, 255, (sight.stack, *shape) if sight.stack else shape, np.uint8)


class Observer:
    def __init__(self, engine: Engine, sight: Sight, stacked: bytes = b"") -> None:
        self._engine, self._sight = engine, sight
        self._stacked = stacked  # the last observation, if it is a stack
        is_picture = sight.obs_type in _PICTURES
        self._camera = camera(sight.view, sight.size, sight.obs_type != "rgb") if is_picture else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Observer, (self._engine, self._sight, self._stacked)

    def observe(self, out: NDArray[Any], is_first: bool) -> None:
        """Into an array of the space's shape, which for text has one object."""
        self._look(out[-1] if self._sight.stack else out)
        self._stack(out, is_first)

    def new_camera(self) -> ScaledPicture | None:
        sight = self._sight
        return ScaledPicture(sight.view, sight.size, sight.obs_type != "rgb") if self._camera else None

    def errands(self, out: NDArray[Any], frame: int, own: ScaledPicture | None) -> list[NativeCall]:
        """As much of `observe` as compiled code can do, for when the machine is in that frame."""
        newest = out[-1] if self._sight.stack else out
        return own.errands(self._engine.machine.core, newest, frame) if own else []

    def complete(self, out: NDArray[Any]) -> None:
        """The rest."""
        self._stack(out, False) if self._camera else self.observe(out, is_first=False)

    def _stack(self, out: NDArray[Any], is_first: bool) -> None:
        if stack := self._sight.stack:
            # Copied as bytes, since numpy would hand the GIL over for each copy.
            flat = out.data.cast("B")
            size = len(flat) // stack
            flat[:-size] = bytes(flat[-size:]) * (stack - 1) if is_first else memoryview(self._stacked)[size:]
            self._stacked = bytes(flat)

    def repeat(self, out: NDArray[Any]) -> None:
        """Without moving a stack on."""
        if self._stacked:
            out.data.cast("B")[:] = self._stacked
        else:
            self.observe(out, is_first=True)

    def _look(self, out: NDArray[Any]) -> None:
        machine, obs_type = self._engine.machine, self._sight.obs_type
        if self._camera:
            self._camera.take(machine.core, out)
        elif obs_type == "text":
            out[0] = screen_text.screen_text(machine, self._engine.font)
        elif obs_type == "cells":
            out.data.cast("B")[:] = machine.screen[BITMAP_SIZE:SCREEN_SIZE]
        else:
            out.data[:] = all_ram(machine)


def blank(space: spaces.Space[Any], *batch: int) -> NDArray[Any]:
    """A new array for observations, since users keep the old ones."""
    return (
        np.empty((*batch, 1), object) if space.shape is None else np.empty((*batch, *space.shape), np.uint8)
    )
