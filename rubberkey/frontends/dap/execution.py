"""The DAP requests that run and step, both ways. The response goes first, and the run then begins."""

from collections.abc import Callable
from functools import partial

from rubberkey.debug.reverse import Reverser
from rubberkey.debug.stepping import Stepper
from rubberkey.engine.stop import Stop
from rubberkey.frontends.dap.protocol import Arguments, Body
from rubberkey.frontends.dap.session import FOREVER, Session, request

# What each request does by lines, and by instructions.
_STEPS: dict[str, tuple[Callable[[Stepper], Stop], Callable[[Stepper], Stop]]] = {
    "next": (lambda stepper: stepper.line(over=True), Stepper.over),
    "stepIn": (lambda stepper: stepper.line(over=False), lambda stepper: stepper.into(1)),
    "stepOut": (Stepper.out_of_source, Stepper.out),
}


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


def _step(name: str, session: Session, arguments: Arguments) -> None:
    stepper = Stepper(session.monitor.debugger, FOREVER)
    _begin(session, arguments, *(partial(step, stepper) for step in _STEPS[name]))


for _name in _STEPS:
    request(_name)(partial(_step, _name))


@request("stepBack")
def step_back(session: Session, arguments: Arguments) -> None:
    debugger = session.monitor.debugger
    _begin(session, arguments, lambda: Reverser(debugger).line_back(), session.zx.step_back)


@request("reverseContinue")
def run_back(session: Session, arguments: Arguments) -> None:
    _begin(session, arguments, session.zx.run_back, session.zx.run_back)
