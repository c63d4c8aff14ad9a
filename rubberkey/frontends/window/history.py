"""The recent past, for rewinding."""

from collections import deque
from typing import Generic, TypeVar

from rubberkey.machine.machine import Checkpoint, Machine

FRAMES_APART = 6
_SECONDS = 90
_PIECE = 2048  # bytes; most pieces are as they were a moment ago, and are then shared

Context = TypeVar("Context")


class History(Generic[Context]):
    """Moments of a machine, each with whatever else its owner needs back."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._moments: deque[tuple[Checkpoint, Context]] = deque(maxlen=_SECONDS * 50 // FRAMES_APART)
        self._pieces: dict[int, tuple[int, bytes]] = {}

    def __len__(self) -> int:
        return len(self._moments)

    def remember(self, context: Context) -> None:
        whole, known = self._machine.checkpoint(), self._pieces
        image = []
        for offset, data in whole.image:
            for start in range(0, len(data), _PIECE):
                piece = offset + start, data[start : start + _PIECE]
                if known.get(piece[0]) != piece:
                    known[piece[0]] = piece
                image.append(known[piece[0]])
        self._moments.append((whole._replace(image=tuple(image)), context))

    def go_back(self) -> Context:
        """To the last moment, which is used up unless it is the only one left."""
        checkpoint, context = self._moments.pop() if len(self._moments) > 1 else self._moments[0]
        self._machine.restore(checkpoint)
        return context
