"""The hardware that a .szx can name and that is not emulated, so that none of it is dropped in silence."""

from rubberkey_media.messages import spectrum_name

# Each chunk's hardware, and the bits of its first byte that say it is fitted; 0 if the chunk alone does.
_FITTED = {
    b"AMXM": ("AMX mouse", 1),
    b"COVX": ("Covox", 0),
    b"DIDE": ("DivIDE", 0),
    b"DMMC": ("DivMMC", 0),
    b"DOCK": ("cartridge in the EXROM bank", 0),
    b"DRUM": ("SpecDrum", 0),
    b"GS\0\0": ("General Sound", 0),
    b"IF1\0": ("Interface 1", 1),
    b"LEC\0": ("LEC memory", 0),
    b"MFCE": ("Multiface", 0),
    b"OPUS": ("Opus Discovery", 0),
    b"PLSD": ("+D disk interface", 0),
    b"SIDE": ("IDE interface", 0),
    b"SNET": ("Spectranet", 0),
    b"USPE": ("Currah speech unit", 0),
    b"ZMMC": ("ZXMMC", 0),
    b"ZXAT": ("ZXATASP", 0),
    b"ZXCF": ("ZXCF", 0),
}
_MEDIA = {b"TAPE": "tape", b"DSK\0": "disk", b"BDSK": "disk"}
# The memory and media of hardware that has a warning of its own.
_PARTS = b"+3\0\0 ATRP CFRP DIRP DMRP GSRP LCRP MDRV ODSK PDSK SNEF SNER".split()


def warnings_for(name: bytes, body: bytes) -> list[str]:
    """What to say of a chunk that nothing reads."""
    if name in _FITTED:
        what, bits = _FITTED[name]
        is_fitted = not bits or any(first & bits for first in body[:1])
        return [f"the snapshot's {what} is not emulated"] if is_fitted else []
    if name in _MEDIA:
        return [f"the {_MEDIA[name]} that another emulator put in the snapshot is not used"]
    if name in _PARTS or not name.strip(b"\0"):
        return []
    return [f"the snapshot's {spectrum_name(name.rstrip(bytes(1)))} chunk is not used"]
