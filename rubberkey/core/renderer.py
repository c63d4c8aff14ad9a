"""Picture and sound, compiled apart from the CPU so that a run that nobody watches never needs them."""

from ctypes import POINTER, Structure, c_int64

from rubberkey_ula import picture, sound, wide_picture
from rubberkey_ula.state import Ula


class Renderer(Structure):
    """Makes a frame's picture and sound from the ULA's logs."""

    TITLE = "picture and sound"
    ENTRIES: tuple[str, ...] = ("sample", "paint", "mix")

    _fields_ = (
        ("ula", POINTER(Ula)),
        ("now", POINTER(c_int64)),  # the CPU's T-state
        ("viewport", picture.Viewport),
        ("beam", picture.Beam),
        ("mixer", sound.Mixer),
    )

    def sample(self) -> None:
        picture.look(self.beam, self.ula[0])
        picture.sample(self.beam, self.ula[0], self.now[0], picture.sample_frame)

    def paint(self) -> None:
        ula = self.ula[0]
        picture.paint(self.viewport, ula.cells[(ula.frame - 1) & 1])

    def mix(self) -> int:
        return sound.render(self.mixer, self.ula[0])


class WideRenderer(Renderer):
    """A renderer for the Timex's and ULAplus's pictures."""

    TITLE = "the Timex and ULAplus picture"
    ENTRIES = ("sample", "paint")

    def sample(self) -> None:
        wide_picture.look(self.beam, self.ula[0])
        picture.sample(self.beam, self.ula[0], self.now[0], wide_picture.sample_frame)

    def paint(self) -> None:
        ula = self.ula[0]
        wide_picture.paint(self.viewport, ula.cells[(ula.frame - 1) & 1], ula.tints[(ula.frame - 1) & 1])
