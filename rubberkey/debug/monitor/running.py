"""Running, forwards and backwards"""

from rubberkey.debug import wording
from rubberkey.debug.monitor.session import Session, command
from rubberkey.errors import UsageError


@command("step s", "[COUNT]")
def step(session: Session, count: str = "1") -> None:
    """Run one instruction, or COUNT.

    Taking an interrupt is a step, and so is the wait in HALT.
    """
    session.report(session.zx.step(session.value(count)))


@command("next n")
def step_over(session: Session) -> None:
    """Step over a CALL, RST, HALT, block repeat or interrupt."""
    session.report(session.zx.step_over(session.timeout))


@command("out o")
def step_out(session: Session) -> None:
    """Run until this routine returns."""
    session.report(session.zx.step_out(session.timeout))


@command("continue c", "[FRAMES]")
def run(session: Session, frames: str = "") -> None:
    """Run to a breakpoint, or for FRAMES.

    The default is --timeout. Ctrl-C stops it too.
    """
    session.report(session.zx.run(frames=session.value(frames) if frames else session.timeout))


@command("until u", "ADDRESS")
def until(session: Session, address: str) -> None:
    """Run to an address."""
    zx = session.zx
    with zx.break_at(target := session.address(address)) as point:
        zx._debug().instrument.pass_here()
        stop = zx.run(frames=session.timeout)
    if not stop.hit:
        raise TimeoutError(f"PC did not come to {zx.labels._describe(target)} in {session.timeout} frames")
    session.report(None if stop.hit.breakpoint is point else stop)


@command("back sb", "[COUNT]")
def step_back(session: Session, count: str = "1") -> None:
    """Undo one step, or COUNT.

    Going forward again replays the same keys and pokes, until you change something.
    """
    _need_history(session)
    session.report(session.zx.step_back(session.value(count)))


@command("reverse rc")
def run_back(session: Session) -> None:
    """Run back to a breakpoint or watchpoint.

    It stops just before the instruction, so a watched byte still has its old value.
    """
    _need_history(session)
    session.report(session.zx.run_back())


@command("who", "ADDRESS")
def last_write(session: Session, address: str) -> None:
    """Show what last wrote a byte."""
    _need_history(session)
    found = session.zx.last_write(session.address(address))
    print(wording.write(found, session.zx.labels) if found else "Nothing in the history wrote it.")


@command("trace t", "[COUNT]")
def trace(session: Session, count: str = "10") -> None:
    """Show the last 10 steps, or COUNT, each with the registers before it."""
    _need_history(session)
    with session.zx._debug().replay() as replay:
        for traced in replay.latest_steps(session.number("the count", count, 10_000_000, lowest=1)):
            print(traced)


def _need_history(session: Session) -> None:
    if not session.zx._debug().history:
        raise UsageError("there is no history, since --history is 0")
