"""Observations: the picture, RAM, attributes or text of a machine, as arrays."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rubberkey.arguments import whole_number
from rubberkey.engine.engine import Engine
from rubberkey.errors import UsageError
from rubberkey.machine import output
from rubberkey.machine.ram import all_ram
from rubberkey.machine.scaled_picture import PAPER_SIZE, ScaledPicture, shared_picture
from rubberkey.machine.work_queue import NativeCall
from rubberkey.ocr import screen_text
from rubberkey_media.basic.charset import CHARACTERS
from rubberkey_ula.paging import BITMAP_SIZE, PAGE, SCREEN_SIZE

_PICTURES = "rgb", "grayscale"
_OBS_TYPES = *_PICTURES, "ram", "cells", "text"
_DEEPEST_STACK = 256


class ObservationSpec(NamedTuple):
    """What is to be observed, once the arguments have been checked."""

    obs_type: str
    view: tuple[int, int]  # width and height
    size: tuple[int, int]
    stack: int | None


def checked_spec(obs_type: str, size: Any, stack: int | None, border: bool) -> ObservationSpec:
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
    return ObservationSpec(obs_type, view, (width, height), stack)


def space_of(spec: ObservationSpec, engine: Engine) -> spaces.Space[Any]:
    if spec.obs_type == "text":
        signs = "".join(sorted({*CHARACTERS.values(), screen_text.UNKNOWN, "\n"}))
        return spaces.Text(24 * 33 - 1, min_length=23, charset=signs)
    width, height = spec.size
    shape = {
        "rgb": (height, width, 3),
        "grayscale": (height, width),
        "ram": (len(engine.machine.model.banks) * PAGE,),
        "cells": (24, 32),
    }[spec.obs_type]
    return spaces.Box(0, 255, (spec.stack, *shape) if spec.stack else shape, np.uint8)


class Observer:
    """Makes one machine's observations, and keeps its stack of frames."""

    def __init__(self, engine: Engine, spec: ObservationSpec, stacked: bytes = b"") -> None:
        self._engine, self._spec = engine, spec
        self._stacked = stacked  # the last observation, if it is a stack
        is_picture = spec.obs_type in _PICTURES
        self._scaler = shared_picture(spec.view, spec.size, spec.obs_type != "rgb") if is_picture else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Observer, (self._engine, self._spec, self._stacked)

    def observe(self, out: NDArray[Any], is_first: bool) -> None:
        """Write an observation into an array of the space's shape, which for text has one object."""
        self._look(out[-1] if self._spec.stack else out)
        self._stack(out, is_first)

    def new_scaler(self) -> ScaledPicture | None:
        spec = self._spec
        return ScaledPicture(spec.view, spec.size, spec.obs_type != "rgb") if self._scaler else None

    def native_calls(self, out: NDArray[Any], frame: int, own: ScaledPicture | None) -> list[NativeCall]:
        """As much of `observe` as compiled code can do, for when the machine is in that frame."""
        newest = out[-1] if self._spec.stack else out
        return own.calls(self._engine.machine.core, newest, frame) if own else []

    def complete(self, out: NDArray[Any]) -> None:
        """Do the part of `observe` that the native calls have left."""
        self._stack(out, False) if self._scaler else self.observe(out, is_first=False)

    def _stack(self, out: NDArray[Any], is_first: bool) -> None:
        if stack := self._spec.stack:
            # Copied as bytes, since numpy would hand the GIL over for each copy.
            flat = out.data.cast("B")
            size = len(flat) // stack
            flat[:-size] = bytes(flat[-size:]) * (stack - 1) if is_first else memoryview(self._stacked)[size:]
            self._stacked = bytes(flat)

    def repeat(self, out: NDArray[Any]) -> None:
        """Give the last observation again, without moving a stack on."""
        if self._stacked:
            out.data.cast("B")[:] = self._stacked
        else:
            self.observe(out, is_first=True)

    def _look(self, out: NDArray[Any]) -> None:
        machine, obs_type = self._engine.machine, self._spec.obs_type
        if self._scaler:
            self._scaler.take(machine.core, out)
        elif obs_type == "text":
            out[0] = screen_text.screen_text(machine, self._engine.font)
        elif obs_type == "cells":
            out.data.cast("B")[:] = machine.screen[BITMAP_SIZE:SCREEN_SIZE]
        else:
            out.data[:] = all_ram(machine)


def blank(space: spaces.Space[Any], *batch: int) -> NDArray[Any]:
    """A new array for observations, since users keep the old ones."""
    shape, kind = ((1,), object) if space.shape is None else (space.shape, np.uint8)
    return np.empty((*batch, *shape), kind)
