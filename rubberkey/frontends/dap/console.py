"""The debug console, which takes the monitor's commands, and watches and hovers."""

import io
from contextlib import redirect_stdout
from functools import partial

from rubberkey.errors import UsageError
from rubberkey.frontends.dap import variables
from rubberkey.frontends.dap.protocol import Arguments, Body
from rubberkey.frontends.dap.session import Interrupted, Session, request
from rubberkey.frontends.monitor import completion
from rubberkey.frontends.monitor.commands import run_command
from rubberkey.frontends.monitor.session import COMMANDS

# These neither run the machine nor replace it, so they can be obeyed between two frames of a run.
_WHILE_RUNNING = """break line watch port leave interrupt bounds points delete registers memory disassemble
stack print screen list variables search where source set poke hold release labels save
profile coverage help"""


@request("evaluate")
def evaluate(session: Session, arguments: Arguments) -> Body:
    text = arguments.get("expression", str)
    found = COMMANDS.get("".join(text.lower().split()[:1]))
    if arguments.get("context", str, "repl") != "repl" or not found or _is_a_register(text):
        shown = variables.evaluated(session, text)
        return {"result": shown.pop("value")} | {
            key: shown[key] for key in shown.keys() - {"name", "evaluateName"}
        }
    if found.names[0] == "quit":
        raise UsageError("use the editor's button to stop")
    printed, place = io.StringIO(), _place(session)
    with redirect_stdout(printed):
        if found.names[0] in _WHILE_RUNNING.split():
            run_command(session.monitor, text)
            session.after_response.append(partial(_refresh, session, place, "goto"))
        else:
            _run(session, text, place)
    return {"result": printed.getvalue().rstrip("\n"), "variablesReference": 0}


def _is_a_register(text: str) -> bool:
    """Whether the text is a lone letter that means a register or variable, and not a command."""
    return text.strip().lower() in tuple("bcdlr")


def _place(session: Session) -> object:
    return session.engine.machine.clock, session.zx.registers.pc


def _refresh(session: Session, place: object, reason: str, text: str = "") -> None:
    """Tell the editor of a change. `stopped` takes the console's focus, so it is kept for a real move."""
    if not session.is_running and (session.client_sees_it_run or _place(session) != place):
        session.stopped(reason, text)
    elif session.takes_invalidated:
        session.event("invalidated", areas=["variables"])


def _run(session: Session, text: str, place: object) -> None:
    session.need_stop()
    session.is_running, why = True, ("step",)
    try:
        run_command(session.monitor, text)
    except Interrupted as interruption:
        why = interruption.args
    finally:
        session.is_running = session.wants_pause = False
        session.after_response.append(partial(_refresh, session, place, *why))


@request("completions")
def completions(session: Session, arguments: Arguments) -> Body:
    rows = arguments.get("text", str).split("\n")
    line = arguments.get("line", int, session.first_line) - session.first_line
    column = max(arguments.get("column", int) - session.first_column, 0)
    typed = _utf16(rows[min(max(line, 0), len(rows) - 1)])[: 2 * column].decode("utf-16-le", "replace")
    before, space, word = typed.rpartition(" ")
    choices = completion.choices(session.monitor, before + space, word)
    return {"targets": [{"label": choice, "length": len(_utf16(word)) // 2} for choice in choices]}


def _utf16(text: str) -> bytes:
    """Text in the units in which the protocol counts columns."""
    return text.encode("utf-16-le", "surrogatepass")
