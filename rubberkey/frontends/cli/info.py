"""`rubberkey info`: what a tape, snapshot or screen holds."""

import argparse
import json
from collections.abc import Iterator
from typing import Any

from rubberkey.files.opening import open_media
from rubberkey_media.disk import hobeta
from rubberkey_media.info import facts_of
from rubberkey_media.listing.escapes import DIALECTS
from rubberkey_media.messages import plural
from rubberkey_media.rzx import names_beside
from rubberkey_media.snapshot.cartridge import EXTENSIONS
from rubberkey_media.snapshot.snapshot import KINDS

Facts = dict[str, Any]

_REGISTER_ROWS = (("af", "bc", "de", "hl"), ("af_", "bc_", "de_", "hl_"), ("ix", "iy", "sp", "pc"))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a tape, disk, snapshot, screen, listing or bundled game"
    )
    parser.add_argument("--json", action="store_true", help="print the facts as JSON")
    parser.add_argument("--dialect", choices=DIALECTS, help="the notation of a listing (default: detect it)")


def execute(args: argparse.Namespace) -> int:
    opened = open_media(args.file, dialect=args.dialect)
    facts = {"file": opened.name, "format": opened.format.lstrip("."), **facts_of(opened.value)}
    kinds = {"tape": _tape, "disk": _disk, "snapshot": _snapshot, "screen": _screen, "recording": _recording}
    describe = kinds[facts["type"]]
    print(json.dumps(facts, indent=2) if args.json else "\n".join(describe(facts)))
    return 0


def _minutes(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def _tape(facts: Facts) -> Iterator[str]:
    what = "BASIC listing, as a tape of" if facts["format"] == "bas" else f".{facts['format']} tape,"
    yield f"{facts['file']}: {what} {plural(len(facts['blocks']), 'block')}, {_minutes(facts['seconds'])}"
    row = "{:>5}  {:<11} {:>7}  {:<8} {:>7}  {}".format
    yield row("Block", "Kind", "Bytes", "Checksum", "Time", "Holds")
    for block in facts["blocks"]:
        yield row(
            block["number"],
            block["kind"],
            "" if block["length"] is None else block["length"],
            {True: "ok", False: "wrong", None: ""}[block["checksum_ok"]],
            _minutes(block["seconds"]) if block["seconds"] else "",
            block["description"],
        )


def _disk(facts: Facts) -> Iterator[str]:
    shape = f"{plural(facts['cylinders'], 'cylinder')}, {plural(facts['sides'], 'side')}"
    holds = plural(len(facts["files"]), "file") + " and a boot sector" * facts["boot_sector"]
    what = "Hobeta file, as a" if f".{facts['format']}" in hobeta.EXTENSIONS else f".{facts['format']}"
    yield f"{facts['file']}: {what} disk for {facts['system']}, {shape}, {holds}"
    row = "{:>4}  {:<12}  {:<15} {:>7}  {}".format
    if facts["files"]:
        yield row("File", "Name", "Kind", "Bytes", "Start")
    for file in facts["files"]:
        start = "" if file["start"] is None else "LINE " * (file["kind"] == "program") + str(file["start"])
        yield row(file["number"], file["name"], file["kind"], file["length"], start).rstrip()


def _snapshot(facts: Facts) -> Iterator[str]:
    registers, title = facts["registers"], KINDS[facts["model"]].title
    extras = ", ".join(facts.get("with", ()))
    if f".{facts['format']}" in EXTENSIONS:
        yield f"{facts['file']}: {extras}, for a {title}"
        return
    yield f"{facts['file']}: .{facts['format']} snapshot of a {title}{extras and ', with '}{extras}"
    for names in _REGISTER_ROWS:
        yield "   ".join(f"{name.upper().replace('_', chr(39)):<3} {registers[name]:04X}" for name in names)
    others = "I {i:02X}   R {r:02X}   IM {im}   IFF1 {iff1:d}   IFF2 {iff2:d}   MEMPTR {memptr:04X}"
    yield others.format(**registers) + "   halted" * facts["halted"]
    yield "Border {border}, issue {issue} keyboard, T-state {frame_tstate} of the frame".format(**facts)
    if "port_7ffd" in facts:
        port = facts["port_7ffd"]
        rom = port >> 4 & 1 | facts.get("port_1ffd", 0) >> 1 & 2
        yield (
            f"Port 7FFD {port:02X}: bank {port & 7} at C000, bank {7 if port & 8 else 5} on screen, "
            f"ROM {rom}{', locked' if port & 32 else ''}"
        )
    if "port_1ffd" in facts:
        yield f"Port 1FFD {facts['port_1ffd']:02X}{': RAM at every address' * (facts['port_1ffd'] & 1)}"
    if "port_ff" in facts:
        port = facts["port_ff"]
        yield f"Port F4 {facts['port_f4']:02X}, port FF {port:02X}: screen mode {port & 7}"
    if "ay_registers" in facts:
        yield f"AY {bytes(facts['ay_registers']).hex(' ').upper()}, register {facts['ay_selected']} selected"


def _screen(facts: Facts) -> Iterator[str]:
    extras = " and ".join([*facts.get("with", ()), *["FLASH"] * facts["flash"]])
    yield f"{facts['file']}: .scr screen, {facts.get('width', 256)} x 192{extras and ', with '}{extras}"


def _recording(facts: Facts) -> Iterator[str]:
    minutes, seconds = divmod(round(facts["seconds"]), 60)
    length = f"{plural(facts['frames'], 'frame')}, {minutes}:{seconds:02}"
    machine = f" of a {facts['model'].upper()}" if facts["model"] else ""
    yield f"{facts['file']}: .rzx recording{machine}, {length}"
    yield f"Made by {facts['creator'] or 'an unnamed program'}, with {plural(facts['snapshots'], 'snapshot')}"
    needed = facts["external_snapshots"] or [None] * (not facts["model"])
    for number, given in enumerate(needed):
        names = names_beside(facts["file"], given, is_first=not (number or facts["model"]))
        what = f"the snapshot {names[0]} beside it" if names else "a snapshot that it does not name"
        yield f"It needs {what}"
