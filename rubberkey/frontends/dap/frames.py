"""The call stack: machine code's routines, and then BASIC's GO SUBs."""

from pathlib import Path

from rubberkey.debug import basic_lines
from rubberkey.debug.call_stack import ROM_END
from rubberkey.debug.coverage import basic_rows
from rubberkey.errors import UsageError
from rubberkey.frontends.dap.protocol import Arguments, Body
from rubberkey.frontends.dap.session import Session, request
from rubberkey.symbols.table import Address

IN_MEMORY = 1  # the sourceReference of a BASIC program that came from no text file


def source_of(session: Session, file: str, line: int) -> Body:
    path = Path(file).absolute().as_uri() if session.uses_uris else file
    return {"source": {"name": Path(file).name, "path": path}, "line": line - 1 + session.first_line}


@request("stackTrace")
def stack_trace(session: Session, arguments: Arguments) -> Body:
    zx, frames = session.zx, []
    in_basic = basic_lines.is_running(session.monitor.debugger) or (
        zx.basic.report and zx.registers.pc < ROM_END
    )
    if zx.basic.line is not None and (in_basic or basic_rows(session.engine.listing)[0]):
        frames = _basic_frames(session, [zx.basic.line, *basic_lines.callers(session.engine.machine)])
    if frames and in_basic:
        frames[0]["instructionPointerReference"] = session.reference(zx.registers.pc)
    else:
        frames[:0] = [
            {"name": frame.name + " (interrupted)" * frame.interrupted, "line": 0}
            | {"instructionPointerReference": session.reference(Address.of(frame.pc, frame.bank))}
            | (source_of(session, frame.file, frame.line) if frame.file and frame.line else {})
            for frame in zx.backtrace()
        ]
    numbered = [
        {"id": number, "column": session.first_column if "source" in frame else 0} | frame
        for number, frame in enumerate(frames, 1)
    ]
    shown = numbered[arguments.get("startFrame", int, 0) :][: arguments.get("levels", int, 0) or None]
    return {"stackFrames": shown, "totalFrames": len(frames)}


def _basic_frames(session: Session, lines: list[int]) -> list[Body]:
    path, rows = basic_rows(session.engine.listing, idle_too=True)  # a step stops at a REM as well
    if not path:
        rows = {line: row for row, line in enumerate(session.monitor.lines(), 1)}
    in_memory = {"source": {"name": "program.bas", "sourceReference": IN_MEMORY}}
    return [
        {"name": f"line {line}"} | source_of(session, path or "", rows[line]) | ({} if path else in_memory)
        for line in lines
        if line in rows
    ]


@request("source")
def source(session: Session, arguments: Arguments) -> Body:
    if arguments.get("sourceReference", int) != IN_MEMORY:
        raise UsageError("there is no source for this; see the disassembly")
    return {"content": "\n".join(session.monitor.lines().values())}
