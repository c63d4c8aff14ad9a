"""Telling the formats apart, and reading or writing any of them."""

import re
from collections.abc import Callable, Container
from pathlib import PurePath
from typing import Any

from rubberkey_media import foreign, rzx, screen
from rubberkey_media.disk import dsk, fdi, hobeta, trdos, udi
from rubberkey_media.disk.disk import TR_DOS, Disk
from rubberkey_media.errors import MediaError
from rubberkey_media.screen import Still
from rubberkey_media.snapshot import cartridge, sna, szx, z80
from rubberkey_media.snapshot.snapshot import Snapshot
from rubberkey_media.tape import csw, plus3_file, pzx, tap, tzx, tzx_writer, wav
from rubberkey_media.tape.block import code_blocks
from rubberkey_media.tape.tape import Tape

Value = Tape | Snapshot | Still | Disk | rzx.Recording
Writer = Callable[[Any], tuple[bytes, list[str]]]

READERS: dict[str, Callable[[bytes], Value]] = {
    ".tap": tap.read,
    ".tzx": tzx.read,
    ".pzx": pzx.read,
    ".csw": csw.read,
    ".wav": wav.read,
    ".z80": z80.read,
    ".sna": sna.read,
    ".szx": szx.read,
    ".scr": screen.read,
    ".dsk": dsk.read,
    ".trd": trdos.read_trd,
    ".scl": trdos.read_scl,
    ".fdi": fdi.read,
    ".udi": udi.read,
    **dict.fromkeys(hobeta.EXTENSIONS, hobeta.read),
    ".rom": cartridge.read_rom,
    ".dck": cartridge.read_dck,
    ".plus3dos": plus3_file.read,
    ".rzx": rzx.read,
}
TAPE_WRITERS: dict[str, Writer] = {
    ".tap": tap.write,
    ".tzx": tzx_writer.write,
    ".pzx": pzx.write,
    ".csw": csw.write,
    ".wav": wav.write,
}
SNAPSHOT_WRITERS: dict[str, Writer] = {".z80": z80.write, ".sna": sna.write, ".szx": szx.write}
DISK_WRITERS: dict[str, Writer] = {
    ".dsk": dsk.write,
    ".trd": trdos.write_trd,
    ".scl": trdos.write_scl,
    ".fdi": fdi.write,
    ".udi": udi.write,
}
DISK_FORMATS = (*DISK_WRITERS, *hobeta.EXTENSIONS)
STILL_WRITERS: dict[str, Writer] = {
    ".scr": lambda picture: (picture.stored(), []),
    ".png": lambda picture: (screen.png(picture.pixels()), ["FLASH is lost"] * picture.flashes),
}

_SIGNATURES: dict[str, bytes | tuple[bytes, ...]] = {
    ".plus3dos": plus3_file.SIGNATURE,
    ".tzx": tzx.SIGNATURE,
    ".pzx": pzx.SIGNATURE,
    ".csw": csw.SIGNATURE,
    ".szx": szx.SIGNATURE,
    ".rzx": rzx.SIGNATURE,
    ".fdi": fdi.SIGNATURES,
    ".udi": udi.SIGNATURE,
}
# Formats with no signature, the surest test first.
_GUESSES: dict[str, Callable[[bytes], bool]] = {
    ".dck": cartridge.looks_like_dck,
    hobeta.PROGRAM: hobeta.looks_like_program,
    hobeta.OTHER: hobeta.looks_like,
    ".tap": tap.looks_like,
    ".scl": trdos.looks_like_scl,
    ".trd": trdos.looks_like,
    ".z80": z80.looks_like,
    ".sna": sna.looks_like,
    ".scr": lambda data: len(data) == screen.SCREEN_BYTES and not _is_text(data),
}


def extension_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def kind_of(extension: str) -> str | None:
    kinds: dict[str, Container[str]] = {
        "a tape": TAPE_WRITERS,
        "a snapshot": SNAPSHOT_WRITERS,
        "a disk": DISK_FORMATS,
    }
    return next((kind for kind, writers in kinds.items() if extension in writers), None)


def recognise(data: bytes, name: str = "") -> str | None:
    """The extension that the content deserves, if it speaks for itself. The name only settles a tie."""
    if data.startswith(plus3_file.SIGNATURE) and extension_of(name) == ".scr":
        return ".scr"
    if signed := _signed(data):
        return signed
    if extension_of(name) in cartridge.EXTENSIONS and not _is_text(data):
        return extension_of(name)
    likely = [extension for extension, looks_like in _GUESSES.items() if looks_like(data)]
    if extension_of(name) in likely or (extension_of(name) == ".scr" and len(data) == screen.SCREEN_BYTES):
        return extension_of(name)
    return likely[0] if likely else None


def identify(data: bytes, name: str = "") -> str:
    """The extension of the format to read `data` as."""
    if not data:
        raise MediaError("the file is empty")
    extension, recognised = extension_of(name), recognise(data, name)
    is_sure = _signed(data) or recognised in (".tap", ".trd", ".scl") or extension == ".trd"
    if not is_sure and (what := foreign.by_layout(data)):
        raise MediaError(foreign.refusal(what))
    if recognised:
        return recognised
    wanted = kind_of(extension) or "a tape, snapshot, screen or BASIC listing"
    if what := foreign.by_start(data):
        raise MediaError(f"this is {what}, not {wanted}")
    if _is_text(data):
        raise MediaError(f"this is text, not {wanted}")
    if extension in foreign.BY_EXTENSION:
        raise MediaError(foreign.refusal(foreign.BY_EXTENSION[extension]))
    if extension in _GUESSES:
        return extension
    if extension in READERS:
        raise MediaError(f"not {wanted}: it does not start as a {extension} file does")
    raise MediaError(f"not {wanted}")


def read(data: bytes, name: str = "") -> Value:
    return read_as(identify(data, name), data)


def read_as(extension: str, data: bytes) -> Value:
    value = READERS[extension](data)
    if isinstance(value, Tape) and foreign.is_for_zx81(value):
        raise MediaError(foreign.refusal(foreign.ZX81))
    return value


def read_tape(data: bytes) -> Tape:
    """The tape whose `stored()` gave these bytes."""
    value = READERS[signed](data) if (signed := _signed(data)) else tap.parse(data)
    if not isinstance(value, Tape):
        raise MediaError("not a tape")
    return value


def write(value: Value, extension: str) -> tuple[bytes, list[str]]:
    """The bytes of a file of that kind, and a line for each thing that it cannot hold."""
    extension = extension.lower()
    if isinstance(value, rzx.Recording):
        raise MediaError("an input recording must be played before it can be saved as anything else")
    if isinstance(value, Tape):
        what, writers = "a tape", TAPE_WRITERS
    elif isinstance(value, Disk):
        is_for_plus_3 = value.model != TR_DOS
        what = "a +3 disk" if is_for_plus_3 else "a TR-DOS disk"
        writers = {name: each for name, each in DISK_WRITERS.items() if (name == ".dsk") == is_for_plus_3}
    elif isinstance(value, Snapshot):
        what, writers = "a snapshot", SNAPSHOT_WRITERS | STILL_WRITERS
        if extension in STILL_WRITERS:
            value = value.still
    else:
        what, writers = "a screen", STILL_WRITERS | TAPE_WRITERS
        if extension in TAPE_WRITERS:
            if value.needs:
                raise MediaError(f"a SCREEN$ on tape cannot hold {value.needs[0]}")
            value = screen_tape(value)
    if extension not in writers:
        raise MediaError(f"{what} is saved as one of {', '.join(writers)}")
    return writers[extension](value)


def lossless_extension(disk: Disk) -> str:
    """The most usual format that keeps all of this disk."""
    return ".dsk" if disk.model != TR_DOS else ".trd" if trdos.fits_trd(disk) else ".udi"


def screen_tape(picture: Still, name: bytes = b"screen") -> Tape:
    """What SAVE name SCREEN$ writes."""
    return Tape.of(code_blocks(name, 0x4000, picture.data))


def _signed(data: bytes) -> str | None:
    if wav.is_wav(data):
        return ".wav"
    if dsk.looks_like(data):
        return ".dsk"
    return next((extension for extension, start in _SIGNATURES.items() if data.startswith(start)), None)


def _is_text(data: bytes) -> bool:
    start = data[:8192]
    return not re.search(rb"[\x00-\x08\x0e-\x19]", start) and bool(re.search(rb"[A-Za-z]{2}[ \r\n]", start))
