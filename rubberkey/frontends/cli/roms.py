"""`rubberkey roms`: which ROMs are found, and keeping more."""

import argparse
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

import rubberkey_roms as roms
from rubberkey.errors import Error, UsageError, blaming
from rubberkey.files import opening, writing
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import printable
from rubberkey_roms.catalogue import ROMS
from rubberkey_ula.models import MODELS

_FOR_DISKS = {"TR-DOS": ("pentagon-0.rom", "trdos.rom")}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("add",), help="keep the ROMs found in each PATH")
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a ROM file, a folder or a zip")


def execute(args: argparse.Namespace) -> int:
    if args.action:
        _add([Path(path) for path in args.paths])
    found = roms.survey()
    for title, names in ({name: model.roms for name, model in MODELS.items()} | _FOR_DISKS).items():
        if identities := roms.matching_set(names, found):
            folders = dict.fromkeys(str(found[identity][0].parent) for identity in identities)
            print(f"{title:<9} found in {printable(' and '.join(folders))}")
        else:
            print(f"{title:<9} missing: {ROMS[names[0]].source}")
    return 0


def _add(paths: list[Path]) -> None:
    if not paths:
        raise UsageError("roms add takes a ROM file, a folder or a zip")
    pages: dict[roms.Identity, bytes] = {}
    for path in paths:
        with blaming(printable(str(path))):
            known = dict(each for image in _images(path) for each in roms.recognise(image))
        if not known:
            raise Error(f"{printable(str(path))}: no ROM that Rubberkey knows; --rom takes any other")
        pages |= known
    folder = roms.own_folder()
    with blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for (name, edition), page in sorted(pages.items()):
        target = folder / (name.replace(".", f"-edition-{edition + 1}.") if edition else name)
        writing.write_atomically(target, page)
        print(f"kept {target}")


def _images(path: Path) -> Iterator[bytes]:
    if path.is_dir():
        for inner in sorted(path.rglob("*")):
            if inner.is_file() and roms.could_hold_roms(inner.stat().st_size):
                yield inner.read_bytes()
        return
    data = opening.read_bytes(path)
    if not data.startswith(b"PK"):
        yield data[: roms.LARGEST_FILE]
        return
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                if roms.could_hold_roms(member.file_size):
                    with archive.open(member) as file:
                        yield file.read(roms.LARGEST_FILE)
    except Exception as error:  # each of its codecs has errors of its own
        raise MediaError(f"the zip cannot be read: {error}") from None
