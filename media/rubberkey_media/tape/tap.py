""".tap: standard blocks, each after its length, and nothing else."""

from dataclasses import replace

from rubberkey_media.cursor import Cursor, counted
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import plural
from rubberkey_media.tape.block import HEADER_BYTES, Block, Header, checksum, cut_short, standard_block
from rubberkey_media.tape.decode import data_blocks
from rubberkey_media.tape.tape import Tape, add_block

_HEADER_START = bytes([HEADER_BYTES, 0, 0])


def looks_like(data: bytes) -> bool:
    """Whether this is a .tap. It has no signature, so look for a sound header or all sound blocks."""
    cursor = Cursor(data, 2 if data.startswith(b"\0\0") else 0)
    while cursor.left >= 2:
        length = cursor.number(2)
        block = cursor.up_to(length)
        if length < 2 or len(block) < length or checksum(block):
            return False
        if Header.of(block) or not cursor.left:
            return True
    return False


def read(data: bytes) -> Tape:
    """A tape from bytes that may be something else altogether."""
    tape = parse(data) if data.strip(b"\0") else Tape.of([])
    exact = sum(len(block.data or b"") + 2 for block in tape.blocks) == len(data)
    whole = [block for block in tape.blocks if block.standard]
    if not (
        any(block.checksum_ok and any(block.data or b"") for block in whole)
        or (exact and whole and tape.blocks[-1].standard)
        or (tape.blocks and (data.startswith(_HEADER_START) or data[2] == 0xFF))
    ):
        raise MediaError("not a tape: it holds no readable block")
    return tape


def parse(data: bytes) -> Tape:
    blocks: list[Block] = []
    warnings = []
    cursor = Cursor(data)
    padding_from = len(data.rstrip(data[-1:]))
    while cursor.left:
        left, number = cursor.left, len(blocks) + 1
        length = int.from_bytes(cursor.up_to(2), "little")
        if left <= 2 or (len(data) - left >= padding_from and not 0 < length <= cursor.left):
            warnings.append(f"ignored {plural(left, 'stray byte')} at the end")
            break
        body = cursor.up_to(length)
        block = standard_block(body, 1000 if body else 0)
        if len(body) < length:
            warnings.append(f"block {number} is cut short: it has {len(body):,} of its {length:,} bytes")
            block = cut_short(block)
        elif not body:
            warnings.append(f"block {number} is empty")
        add_block(blocks, block)
    return Tape.checked(blocks, data, warnings) if blocks else replace(Tape.of([]), source=data)


def write(tape: Tape) -> tuple[bytes, list[str]]:
    datas, losses = data_blocks(tape)
    if not datas:
        raise MediaError("the tape holds no block that a .tap can store")
    return b"".join(counted(2, data) for data in datas), losses
