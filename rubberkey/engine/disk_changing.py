"""Chooses the disk to put in drive A when a program asks for another of its own."""

from rubberkey.engine.inputs import InsertDisk
from rubberkey.machine import disks
from rubberkey.machine.machine import Machine
from rubberkey.ocr.disk_requests import request_in
from rubberkey.ocr.screen_text import Font, readable_text


def look(machine: Machine, font: Font, before_key: bool) -> InsertDisk | None:
    """Any change that is due. A screen is read once it has stood still, or as a key answers it."""
    box, screen, transfers = machine.disk_box, bytes(machine.screen), machine.ula.drive.transfers
    assert box
    if box.answered and screen != box.answered[0] and transfers != box.answered[1]:
        box = box._replace(answered=None)
    is_still = screen == box.seen
    is_due = not box.is_read if is_still else before_key
    machine.disk_box = box = box._replace(seen=screen, is_read=is_still or before_key)
    if not (is_due and (request := request_in(readable_text(machine, font)))):
        return None
    if any(request):
        wanted = box.find(*request)
    else:
        wanted = None if box.answered else (box.in_drive + 1) % len(box.disks)
    if wanted is None or wanted == box.in_drive:
        return None
    kept = [*box.disks]
    kept[box.in_drive] = disks.in_drive(machine) or kept[box.in_drive]  # with what has been written to it
    box = box._replace(disks=tuple(kept), in_drive=wanted, answered=(screen, transfers))
    return InsertDisk(kept[wanted], box=box)
