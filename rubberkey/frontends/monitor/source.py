"""The monitor's commands for source lines: stepping by them, listing them, and the backtrace."""

from pathlib import Path

from rubberkey.debug import basic_lines
from rubberkey.errors import UsageError
from rubberkey.frontends import debug_text
from rubberkey.frontends.monitor.session import Monitor, command
from rubberkey.symbols.table import source_line

_AROUND = 5  # lines shown on either side


@command("stepline sl")
def step_line(monitor: Monitor) -> None:
    """Run to the next line of assembly, C or BASIC, into any call."""
    monitor.report(monitor.cpu.step_line(timeout=monitor.timeout), with_line=True)


@command("nextline nl")
def next_line(monitor: Monitor) -> None:
    """The same, over any call or GO SUB."""
    monitor.report(monitor.cpu.step_line(over=True, timeout=monitor.timeout), with_line=True)


@command("backline bl")
def back_line(monitor: Monitor) -> None:
    """Go back to the line before, over any call or GO SUB."""
    monitor.report(monitor.past().line_back(), with_line=True)


@command("where bt")
def where(monitor: Monitor) -> None:
    """Show the routines that are under way, the innermost first, and BASIC's GO SUBs."""
    for depth, frame in enumerate(monitor.cpu.backtrace()):
        print(f"#{depth} {frame._replace(file=frame.file and debug_text.short_path(frame.file))}")
    if basic_lines.is_running(monitor.debugger):
        lines = monitor.zx.basic.line, *basic_lines.callers(monitor.engine.machine)
        print(", from ".join(f"line {line}" for line in lines))


@command("source", "[PLACE]")
def source(monitor: Monitor, place: str = "") -> None:
    """Show the source round PC, an address, or a line such as game.asm:12."""
    here = monitor.symbols.line_at(monitor.cpu.registers.pc)
    if named := source_line(place):
        file, number = monitor.symbols.lines.file_named(named[0]) or named[0], named[1]
    elif line := monitor.symbols_at(at := monitor.address(place or "@pc")).line_at(at):
        file, number = line[:2]
    else:
        raise UsageError("no source line is known there; for BASIC, use `list`")
    if not (rows := debug_text.source_rows(file)):
        raise UsageError(f"{Path(file).name}: the source cannot be read")
    for shown in range(max(number - _AROUND, 1), min(number + _AROUND, len(rows)) + 1):
        print(f"{'>' if here and here[:2] == (file, shown) else ' '}{shown:5}  {rows[shown - 1]}")
