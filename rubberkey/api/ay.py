"""`zx.ay`, the sound chip."""

from rubberkey.api.handle import View


class Ay(View):
    """The AY-3-8912 of a model or add-on."""

    @property
    def registers(self) -> bytes:
        """Its 16 registers as last written, less the bits that the chip does not have."""
        return bytes(self._machine.ula.ay.registers)
