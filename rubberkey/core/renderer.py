"""Picture and sound, compiled apart from the CPU so that a run that nobody watches never needs them."""

from ctypes import POINTER, Structure, c_int64

from rubberkey.compiler.hints import outlined
from rubberkey.core.bus import Bus
from rubberkey_ula import canvas, picture, sound, wide_picture


class Renderer(Structure):
    """Makes a frame's picture and sound from the ULA's logs."""

    TITLE = "picture and sound"
    ENTRIES: tuple[str, ...] = ("sample", "draw", "refresh", "mix")

    _fields_ = (
        ("bus", POINTER(Bus)),
        ("viewport", picture.Viewport),
        ("shown", POINTER(canvas.Shown)),
        ("other_flash_phase", c_int64),
        ("beam", picture.Beam),
        ("mixer", sound.Mixer),
    )

    @outlined
    def sample(self) -> None:
        bus = self.bus[0]
        picture.look(self.beam, bus.ula)
        picture.sample(self.beam, bus.ula, bus.t, picture.sample_frame)

    def last_frame(self) -> int:
        """Get ready to paint the last completed frame, and give which of the two that are kept it is."""
        self.sample()
        frame = self.bus[0].ula.frame
        self.viewport.flash = picture.flash_phase(frame) ^ self.other_flash_phase
        return (frame - 1) & 1

    def draw(self) -> None:
        picture.paint(self.viewport, self.bus[0].ula.cells[self.last_frame()])

    def refresh(self) -> None:
        canvas.refresh(self.viewport, self.shown[0], self.bus[0].ula.cells[self.last_frame()])

    def mix(self) -> int:
        return sound.render(self.mixer, self.bus[0].ula)


class WideRenderer(Renderer):
    """A renderer for the Timex's and ULAplus's pictures."""

    TITLE = "the Timex and ULAplus picture"
    ENTRIES = ("sample", "draw")

    @outlined
    def sample(self) -> None:
        bus = self.bus[0]
        wide_picture.look(self.beam, bus.ula)
        picture.sample(self.beam, bus.ula, bus.t, wide_picture.sample_frame)

    def draw(self) -> None:
        ula, half = self.bus[0].ula, self.last_frame()
        wide_picture.paint(self.viewport, ula.cells[half], ula.tints[half])
