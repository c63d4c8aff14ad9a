"""Files of a Spectrum collection that hold programs, but none that can be run here. Each gets its row."""

from rubberkey_media import archives, formats

_KINDS = {
    "a disk image of another kind": ".td0 .opd .opu .d40 .d80",
    "a +D or DISCiPLE disk": ".mgt",
    "a Microdrive cartridge": ".mdr .mdv",
    "a snapshot in another emulator's own format": ".sp .slt .zx .zxs .zsf .snp .frz .ach .sem .sit",
    "a tape in another emulator's own format": ".ltp .spc .sta .blk .itm .pan .voc",
    "a program for the Spectrum Next": ".nex .snx",
    "a program for the ZX Evolution": ".spg",
    "a program for the ZX80 or ZX81": ".p .p81 .81 .80",
    "music ripped from a program": ".ay",
    "an archive that must be unpacked first": ".7z .rar .lzh .lha",
}
UNRUNNABLE = {extension: words for words, extensions in _KINDS.items() for extension in extensions.split()}


def kind_of(name: str) -> str:
    """The extension, under any packing."""
    return formats.extension_of(archives.unpacked_name(name))
