"""ROMs that are on a model's board, but without which it still runs."""

import rubberkey_roms as roms
from rubberkey_ula.models import Model


def tr_dos(model: Model) -> bytes:
    """TR-DOS, if the model has a Beta 128 and that ROM is found. Otherwise nothing."""
    try:
        return roms.genuine(("trdos.rom",)) if "beta" in model.devices else b""
    except roms.RomError:
        return b""
