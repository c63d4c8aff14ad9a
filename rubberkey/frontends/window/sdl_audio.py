"""SDL's own queue of sound, which pygame does not offer. SDL's thread empties it, and runs no Python."""

import ctypes
import sys

import numpy as np
import pygame
from numpy.typing import NDArray

from rubberkey_ula.sound import SAMPLE_RATE

CHUNK = SAMPLE_RATE // 100  # what the device takes at a time
_AUDIO, _SIGNED_16 = 0x10, 0x8010
_PAIR = 4  # bytes


class _Spec(ctypes.Structure):
    _fields_ = (
        ("rate", ctypes.c_int),
        ("format", ctypes.c_uint16),
        ("channels", ctypes.c_uint8),
        ("silence", ctypes.c_uint8),
        ("samples", ctypes.c_uint16),
        ("padding", ctypes.c_uint16),
        ("size", ctypes.c_uint32),
        ("callback", ctypes.c_void_p),
        ("userdata", ctypes.c_void_p),
    )


def library() -> ctypes.CDLL:
    """The copy of SDL that pygame has loaded. Windows finds it by name, and others through what links it."""
    return ctypes.CDLL("SDL2.dll" if sys.platform == "win32" else pygame.base.__file__)


class SdlQueue:
    """SDL's queue of stereo samples. If no device opens, SDL drops them and the queue stays empty."""

    def __init__(self) -> None:
        self._sdl = sdl = library()
        sdl.SDL_GetCurrentAudioDriver.restype = ctypes.c_char_p
        self._device = 0
        if not sdl.SDL_InitSubSystem(_AUDIO) and sdl.SDL_GetCurrentAudioDriver() != b"dummy":
            wanted = _Spec(SAMPLE_RATE, _SIGNED_16, 2, 0, CHUNK)
            self._device = sdl.SDL_OpenAudioDevice(None, 0, ctypes.byref(wanted), None, 0)
            sdl.SDL_PauseAudioDevice(self._device, 0)
        pygame.register_quit(self._close)

    @property
    def is_open(self) -> bool:
        return bool(self._device)

    @property
    def length(self) -> int:
        return self._sdl.SDL_GetQueuedAudioSize(self._device) // _PAIR

    def add(self, samples: NDArray[np.int16]) -> None:
        self._sdl.SDL_QueueAudio(self._device, samples.tobytes(), samples.nbytes)

    def clear(self) -> None:
        self._sdl.SDL_ClearQueuedAudio(self._device)

    def _close(self) -> None:
        device, self._device = self._device, 0
        self._sdl.SDL_CloseAudioDevice(device)
