"""The DAP requests that read, write and disassemble memory."""

import base64

from rubberkey.arguments import whole_number
from rubberkey.debug.routines import instruction_at
from rubberkey.engine import banks
from rubberkey.errors import UsageError
from rubberkey.frontends.dap.frames import source_of
from rubberkey.frontends.dap.protocol import Arguments, Body
from rubberkey.frontends.dap.session import Session, request
from rubberkey.symbols.table import Address
from rubberkey_z80.disassembler import LONGEST

_END = 0x10000
_MOST_INSTRUCTIONS = 10_000


def _start(session: Session, arguments: Arguments) -> Address:
    return session.referred_to(arguments.get("memoryReference", str), arguments.get("offset", int, 0))


@request("readMemory")
def read(session: Session, arguments: Arguments) -> Body:
    start, count = _start(session, arguments), whole_number("count", arguments.get("count", int))
    if not 0 <= start < _END:
        return {"address": hex(max(start, 0)), "unreadableBytes": count}
    data = banks.read(session.engine.machine, start, min(count, _END - start))
    return {
        "address": session.reference(start),
        "data": base64.b64encode(data).decode(),
        "unreadableBytes": count - len(data),
    }


@request("writeMemory")
def write(session: Session, arguments: Arguments) -> Body:
    start, text = session.engine.symbols.address(_start(session, arguments)), arguments.get("data", str)
    try:
        data = base64.b64decode(text, validate=True)
    except ValueError:
        raise UsageError("data must be in base64") from None
    session.zx.memory[start : start + len(data)] = data
    return {"bytesWritten": len(data)}


@request("disassemble")
def disassemble(session: Session, arguments: Arguments) -> Body:
    start = session.engine.symbols.address(_start(session, arguments))
    count = whole_number("instructionCount", arguments.get("instructionCount", int), _MOST_INSTRUCTIONS)
    first = arguments.get("instructionOffset", int, 0)
    first = whole_number("instructionOffset", first, _MOST_INSTRUCTIONS, -_MOST_INSTRUCTIONS)
    before = _rows(session, start, max(start + first * LONGEST, 0), start)[first:] if first < 0 else []
    after = _rows(session, start, start, min(start + (first + count) * LONGEST, _END))
    nothing = {"address": "-1", "instruction": "", "presentationHint": "invalid"}
    rows = [*[nothing] * (-first - len(before)), *before, *after[max(first, 0) :]]
    return {"instructions": [*rows, *[nothing] * count][:count]}


def _rows(session: Session, anchor: Address, at: int, end: int) -> list[Body]:
    """Disassemble a range. No instruction may run over the anchor or a source line, lest data hide code."""
    rows, symbols = [], session.monitor.symbols_at(anchor)

    def is_known_start(address: int) -> bool:
        line = symbols.line_at(address) if address < _END else None
        return address in (anchor, _END) or bool(line and line.address == address)

    while at < end:
        address = Address.of(at, anchor.bank if at >> 14 == anchor >> 14 else None)
        instruction = instruction_at(session.engine, address)
        code, text = instruction.code, instruction.text
        if any(map(is_known_start, range(at + 1, at + len(code)))):
            code, text = code[:1], f"DEFB ${code[0]:02X}"
        row = {
            "address": session.reference(address),
            "instructionBytes": code.hex(" ").upper(),
            "instruction": text,
        }
        if name := symbols.names.get(at):
            row["symbol"] = name
        if (line := symbols.line_at(at)) and line.address == at:
            where = source_of(session, line.file, line.number)
            row |= {"location": where["source"], "line": where["line"]}
        rows.append(row)
        at += len(code)
    return rows
