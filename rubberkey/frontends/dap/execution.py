"""Running and stepping, forwards and backwards. The response goes first, and the run then begins."""

from collections.abc import Callable

from rubberkey.debug.reverse import Replay
from rubberkey.debug.stepping import Stepper
from rubberkey.engine.stop import Stop
from rubberkey.frontends.dap.protocol import Arguments, Body
from rubberkey.frontends.dap.session import FOREVER, Session, request


def _begin(
    session: Session, arguments: Arguments, by_line: Callable[[], Stop], by_instruction: Callable[[], Stop]
) -> None:
    session.need_stop()
    session.next_run = by_instruction if arguments.get("granularity", str, "") == "instruction" else by_line


@request("continue")
def run_on(session: Session, arguments: Arguments) -> Body:
    zx = session.zx
    if not session.is_running:
        session.next_run = lambda: zx.run(frames=FOREVER)
    return {"allThreadsContinued": True}


@request("pause")
def pause(session: Session, arguments: Arguments) -> None:
    if session.monitor and session.is_running:
        session.wants_pause = True
    else:
        session.after_response.append(lambda: session.stopped("pause"))


@request("next")
def step_over(session: Session, arguments: Arguments) -> None:
    stepper = Stepper(session.debugger, FOREVER)
    _begin(session, arguments, lambda: stepper.line(over=True), stepper.over)


@request("stepIn")
def step_in(session: Session, arguments: Arguments) -> None:
    stepper = Stepper(session.debugger, FOREVER)
    _begin(session, arguments, lambda: stepper.line(over=False), lambda: stepper.into(1))


@request("stepOut")
def step_out(session: Session, arguments: Arguments) -> None:
    stepper = Stepper(session.debugger, FOREVER)
    _begin(session, arguments, stepper.out_of_source, stepper.out)


@request("stepBack")
def step_back(session: Session, arguments: Arguments) -> None:
    debugger = session.debugger
    _begin(session, arguments, lambda: Replay(debugger).line_back(), session.zx.step_back)


@request("reverseContinue")
def run_back(session: Session, arguments: Arguments) -> None:
    _begin(session, arguments, session.zx.run_back, session.zx.run_back)
