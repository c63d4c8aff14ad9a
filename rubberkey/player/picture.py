"""The picture as the player has chosen to see it. Screenshots and recordings never pass through here."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from rubberkey.machine import output
from rubberkey.machine.machine import Machine
from rubberkey.player.settings import Settings

SIZES = {"none": (256, 192), "small": (288, 216), "usual": output.SIZE, "full": output.FULL_SIZE}
_GAMMA = 2.2


@cache
def _mixtures() -> NDArray[np.uint8]:
    """By two levels, the one that gives the average of their light."""
    light = np.linspace(0, 1, 256) ** _GAMMA
    return np.rint(255 * ((light[:, None] + light) / 2) ** (1 / _GAMMA)).astype(np.uint8).ravel()


class Picture:
    """The machine's picture, with the chosen border and frame blending."""

    def __init__(self, machine: Machine, settings: Settings) -> None:
        self._machine, self._settings = machine, settings
        self._earlier: tuple[int, NDArray[np.uint8]] | None = None

    def before_frame(self) -> None:
        """Keep this frame for blending, which takes the machine's last two, shown or not."""
        is_wanted = self._settings.blending == "on"
        self._earlier = (self._machine.ula.frame, self._exact()) if is_wanted else None

    def forget(self) -> None:
        self._earlier = None

    @property
    def pixels(self) -> NDArray[np.uint8]:
        pixels = self._exact()
        if self._earlier and self._settings.blending == "on":
            frame, earlier = self._earlier
            if frame + 1 == self._machine.ula.frame and earlier.shape == pixels.shape:
                rows = (earlier != pixels).any(axis=(1, 2))
                pixels[rows] = _mixtures().take(earlier[rows].astype(np.uint16) << 8 | pixels[rows])
        return pixels

    def _exact(self) -> NDArray[np.uint8]:
        core, size = self._machine.core, SIZES[self._settings.border]
        return output.wide_picture(core, size) if output.is_hi_res(core) else output.picture(core, size)
