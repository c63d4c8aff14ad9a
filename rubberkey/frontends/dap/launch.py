"""The DAP requests that begin and end a session."""

import os
from functools import partial

from rubberkey.debug.stepping import every_line
from rubberkey.engine.stop import Stop
from rubberkey.errors import Error, UsageError, blaming
from rubberkey.frontends.dap.execution import run_on
from rubberkey.frontends.dap.protocol import Arguments, Body
from rubberkey.frontends.dap.session import FOREVER, THREAD, Session, request
from rubberkey.frontends.monitor.session import Monitor
from rubberkey_ula.add_ons import ADD_ONS

_TIMEOUT = 3000  # frames, of a command in the console
_SUPPORTED = """ConfigurationDoneRequest ConditionalBreakpoints HitConditionalBreakpoints LogPoints
FunctionBreakpoints InstructionBreakpoints DataBreakpoints DataBreakpointBytes StepBack SteppingGranularity
SetVariable EvaluateForHovers CompletionsRequest ReadMemoryRequest WriteMemoryRequest DisassembleRequest"""


@request("initialize")
def initialize(session: Session, arguments: Arguments) -> Body:
    session.first_line = int(arguments.get("linesStartAt1", bool, True))
    session.first_column = int(arguments.get("columnsStartAt1", bool, True))
    session.takes_invalidated = arguments.get("supportsInvalidatedEvent", bool, False)
    if (path_format := arguments.get("pathFormat", str, "path")) not in ("path", "uri"):
        raise UsageError(f"pathFormat must be path or uri, not {path_format!r}")
    session.uses_uris = path_format == "uri"
    errors = {"filter": "basic", "label": "BASIC errors", "default": True}
    return {f"supports{name}": True for name in _SUPPORTED.split()} | {"exceptionBreakpointFilters": [errors]}


@request("launch")
def launch(session: Session, arguments: Arguments) -> None:
    if session.launched:
        raise UsageError("a program has been launched already")
    labels = [Arguments({"labels": path}).path("labels") for path in arguments.get("labels", list, [])]
    words = [f"--labels={path}" for path in labels]
    for name in "model", "rom", *ADD_ONS, "loader", "seed", "address", "start":
        value, row = arguments.fields.get(name), ADD_ONS.get(name)
        if row and type(value) is bool:
            words += [f"--{'' if value else 'no-'}{row.flag}"] * (value != row.default)
        elif name == "rom" and value is not None:
            words.append(f"--rom={arguments.path(name)}")
        elif value is not None:
            words.append(f"--{name}={value if type(value) is int else arguments.get(name, str)}")
    session.is_debugging = not arguments.get("noDebug", bool, False)
    session.stops_on_entry = arguments.get("stopOnEntry", bool, False) and session.is_debugging
    program, wants_window = arguments.path("program"), arguments.get("window", bool, True)
    if folder := arguments.path("cwd", ""):
        with blaming(folder):
            os.chdir(folder)
    zx = session.starter([*words, "--", program])
    session.launched = Monitor(zx, _TIMEOUT)
    if wants_window:
        from rubberkey.frontends.window.debug_window import DebugWindow

        try:
            session.window = session.closing.enter_context(DebugWindow(zx))
        except Error as error:
            session.say(f"{error}, so the machine runs unseen; `screen` shows its text")
    session.after_response.append(partial(session.event, "initialized"))


@request("configurationDone")
def configuration_done(session: Session, arguments: Arguments) -> None:
    session.need_stop()
    if session.monitor and session.stops_on_entry:
        session.next_run = partial(_run_to_entry, session)
    else:
        run_on(session, arguments)


def _run_to_entry(session: Session) -> Stop:
    """Run to the first source line, whose code may have yet to be loaded from its tape."""
    engine, stop = session.engine, None
    if engine.symbols.lines.all and engine.machine.cassette and not engine.listing:
        with session.monitor.debugger.aiming(goals=every_line(engine)):
            stop = engine.run_frames(FOREVER)
    session.monitor.debugger.pass_here()
    return stop if stop and stop.hit else Stop("entry", engine.machine.core.pc)


@request("threads")
def threads(session: Session, arguments: Arguments) -> Body:
    return {"threads": [{"id": THREAD, "name": "Z80"}]}


@request("disconnect")
def disconnect(session: Session, arguments: Arguments) -> None:
    session.is_over = True
    session.after_response.append(partial(session.event, "terminated"))
