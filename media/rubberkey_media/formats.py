"""Telling the formats apart, and reading or writing any of them."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from rubberkey_media import rzx, screen
from rubberkey_media.disk import dsk, trdos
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
DISK_WRITERS: dict[str, Writer] = {".dsk": dsk.write, ".trd": trdos.write_trd, ".scl": trdos.write_scl}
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
    ".dsk": dsk.SIGNATURES,
}
# Formats with no signature, the surest test first.
_GUESSES: dict[str, Callable[[bytes], bool]] = {
    ".dck": cartridge.looks_like_dck,
    ".tap": tap.looks_like,
    ".scl": trdos.looks_like_scl,
    ".trd": trdos.looks_like,
    ".z80": z80.looks_like,
    ".sna": sna.looks_like,
    ".scr": lambda data: len(data) == screen.SCREEN_BYTES and not _is_text(data),
}
_FOREIGN_FILES = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--)": "a web page",
    rb"\x89PNG|GIF8[79]a|\xff\xd8\xff[\xe0\xe1\xdb]": "a picture",
    rb"%PDF-": "a PDF document",
    rb"C64-TAPE": "a Commodore 64 tape",
    rb"\x16{3,}\x24": "an Oric tape",
    rb"Rar!\x1a|7z\xbc\xaf": "an archive that must be unpacked first",
    rb"ID3[\x02-\x04]|OggS|fLaC": "compressed sound that must be made a .wav first",
}


def extension_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def kind_of(extension: str) -> str | None:
    kinds = {"a tape": TAPE_WRITERS, "a snapshot": SNAPSHOT_WRITERS, "a disk": DISK_WRITERS}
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
    if recognised := recognise(data, name):
        return recognised
    extension = extension_of(name)
    named = None if extension in DISK_WRITERS else kind_of(extension)
    wanted = named or "a tape, snapshot, screen or BASIC listing"
    for pattern, what in _FOREIGN_FILES.items():
        if re.match(pattern, data[:1024]):
            raise MediaError(f"this is {what}, not {wanted}")
    if _is_text(data):
        raise MediaError(f"this is text, not {wanted}")
    if extension in _GUESSES:
        return extension
    if extension in READERS:
        raise MediaError(f"not {wanted}: it does not start as a {extension} file does")
    raise MediaError(f"not {wanted}")


def read(data: bytes, name: str = "") -> Value:
    return READERS[identify(data, name)](data)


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
        what, own = ("a TR-DOS disk", [".trd", ".scl"]) if value.model == TR_DOS else ("a +3 disk", [".dsk"])
        writers = {name: DISK_WRITERS[name] for name in own}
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


def screen_tape(picture: Still, name: bytes = b"screen") -> Tape:
    """What SAVE name SCREEN$ writes."""
    return Tape.of(code_blocks(name, 0x4000, picture.data))


def _signed(data: bytes) -> str | None:
    if wav.is_wav(data):
        return ".wav"
    return next((extension for extension, start in _SIGNATURES.items() if data.startswith(start)), None)


def _is_text(data: bytes) -> bool:
    start = data[:8192]
    return not re.search(rb"[\x00-\x08\x0e-\x19]", start) and bool(re.search(rb"[A-Za-z]{2}[ \r\n]", start))
