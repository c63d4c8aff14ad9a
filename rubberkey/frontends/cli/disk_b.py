"""`--disk-b`: a disk for the second drive."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from rubberkey.errors import Error, blaming
from rubberkey_ula.models import MODELS

if TYPE_CHECKING:
    from rubberkey.files.opening import Opened


def add_disk_b(add: Callable[..., object]) -> None:
    add("--disk-b", metavar="FILE", help="a disk for drive B of a +3 or Pentagon")


def choose_for_disk_b(args: argparse.Namespace, program: Opened | None) -> None:
    """Name the disk's model, unless the flags or the program bring one. Refuses a disk that does not fit."""
    if not args.disk_b:
        return
    from rubberkey.files import opening
    from rubberkey.machine import disks
    from rubberkey_media.disk.disk import Disk

    opened = opening.open_media(args.disk_b)
    if not isinstance(disk := opened.value, Disk):
        raise Error(f"{opened.name}: not a disk, but a {opened.format} file")
    if not (model := args.model or getattr(program and program.value, "model", None)):
        model = args.model = disk.model
    with blaming(opened.name):
        disks.rom_for(disk, MODELS[model])
