"""The monitor's commands that step and run, forwards and backwards."""

from rubberkey.debug import breakpoints
from rubberkey.engine.bare import BareEngine
from rubberkey.errors import Timeout, UsageError
from rubberkey.frontends import debug_text
from rubberkey.frontends.monitor.session import Monitor, command


@command("step s", "[COUNT]")
def step(monitor: Monitor, count: str = "1") -> None:
    """Run one instruction, or COUNT.

    Taking an interrupt is a step, and so is the wait in HALT.
    """
    monitor.report(monitor.cpu.step(monitor.value(count)))


@command("next n")
def step_over(monitor: Monitor) -> None:
    """Step over a CALL, RST, HALT, block repeat or interrupt."""
    monitor.report(monitor.cpu.step_over(monitor.timeout))


@command("out o")
def step_out(monitor: Monitor) -> None:
    """Run until this routine returns."""
    monitor.report(monitor.cpu.step_out(monitor.timeout))


@command("continue c", "[FRAMES]")
def run(monitor: Monitor, frames: str = "") -> None:
    """Run to a breakpoint, or for FRAMES.

    The default is --timeout. Ctrl-C stops it too, and so does a HALT on a bare Z80.
    """
    engine, machine = monitor.engine, monitor.engine.machine
    if isinstance(engine, BareEngine) and not frames:
        monitor.report(engine.run_to_halt(machine.clock + monitor.timeout * machine.frame_length))
    else:
        monitor.report(monitor.cpu.run(frames=monitor.value(frames) if frames else monitor.timeout))


@command("until u", "ADDRESS")
def until(monitor: Monitor, address: str) -> None:
    """Run to an address."""
    zx = monitor.cpu
    with zx.break_at(target := monitor.address(address)) as point:
        monitor.debugger.pass_here()
        stop = zx.run(frames=monitor.timeout)
    if not stop.hit:
        raise Timeout(
            f"PC did not come to {monitor.engine.symbols.describe(target)} in {monitor.timeout} frames"
        )
    monitor.report(None if stop.hit.breakpoint is point else stop)


@command("back sb", "[COUNT]")
def step_back(monitor: Monitor, count: str = "1") -> None:
    """Undo one step, or COUNT.

    Going forward again replays the same keys and pokes, until you change something.
    """
    monitor.need_history()
    monitor.report(monitor.cpu.step_back(monitor.value(count)))


@command("reverse rc")
def run_back(monitor: Monitor) -> None:
    """Run back to a breakpoint or watchpoint.

    It stops just before the instruction, so a watched byte still has its old value.
    """
    monitor.need_history()
    monitor.report(monitor.cpu.run_back())


@command("left", "[ADDRESS LENGTH]")
def left(monitor: Monitor, address: str = "", length: str = "") -> None:
    """Go back to where PC last left your code, as after a crash.

    Your code is from the first label or source line in RAM to the last, or else all of RAM.
    """
    past, symbols = monitor.past(), monitor.engine.symbols
    if address and not length:
        raise UsageError("give the range's length after its address")
    start, size = (monitor.address(address), monitor.value(length)) if address else symbols.extent
    trigger = breakpoints.on_leaving(start, size, None, monitor.engine)
    if not (stop := past.run_back_to(trigger)):
        raise UsageError(f"nothing in the history would {trigger.title}")
    monitor.report(stop)


@command("who", "ADDRESS")
def last_write(monitor: Monitor, address: str) -> None:
    """Show what last wrote a byte."""
    monitor.need_history()
    found = monitor.cpu.last_write(monitor.address(address))
    print(debug_text.write(found, monitor.engine.symbols) if found else "Nothing in the history wrote it.")


@command("trace t", "[COUNT]")
def trace(monitor: Monitor, count: str = "10") -> None:
    """Show the last 10 steps, or COUNT, each with the registers before it."""
    for traced in monitor.past().latest_steps(monitor.number("the count", count, 10_000_000, lowest=1)):
        print(traced)
