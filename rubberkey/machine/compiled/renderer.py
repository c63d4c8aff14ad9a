"""Picture and sound, compiled apart from the CPU so that a run that nobody watches never needs them."""

from ctypes import POINTER, Structure, c_int64

from rubberkey_ula import picture, sound
from rubberkey_ula.state import Ula


class Renderer(Structure):
    TITLE = "picture and sound"
    ENTRIES = ("sample", "paint", "mix")

    _fields_ = (
        ("ula", POINTER(Ula)),
        ("now", c_int64),
        ("viewport", picture.Viewport),
        ("beam", picture.Beam),
        ("mixer", sound.Mixer),
    )

    def sample(self) -> None:
        picture.sample(self.beam, self.ula[0], self.now)

    def paint(self) -> None:
        ula = self.ula[0]
        picture.paint(self.viewport, ula.cells[(ula.frame - 1) & 1])

    def mix(self) -> int:
        return sound.render(self.mixer, self.ula[0])
