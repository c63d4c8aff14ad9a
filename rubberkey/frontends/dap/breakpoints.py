"""The DAP requests for breakpoints. Each replaces all those of its source or kind."""

import re
from collections.abc import Callable
from itertools import count

from rubberkey.arguments import whole_number
from rubberkey.debug import breakpoints
from rubberkey.debug.breakpoints import Trigger
from rubberkey.engine.engine import Engine
from rubberkey.errors import Error, UsageError
from rubberkey.frontends.dap import frames, variables
from rubberkey.frontends.dap.protocol import Arguments, Body
from rubberkey.frontends.dap.session import Session, request

Maker = Callable[[Arguments, str | None], tuple[Trigger, Body]]  # given the condition

_ACCESSES = {"read": "read", "write": "write", "readWrite": "access"}


def _replace(session: Session, arguments: Arguments, group: str, reason: str, make: Maker) -> Body:
    debugger, wanted, answers = session.monitor.debugger, arguments.each("breakpoints"), []
    for point in session.points.pop(group, []):
        point.remove()
    for each in wanted if session.is_debugging else ():
        try:
            trigger, details = make(each, each.get("condition", str, "").strip() or None)
            point = debugger.add(trigger._replace(function=_extras(session, each)))
        except Error as error:
            answers.append({"verified": False, "message": str(error), "reason": "failed"})
            continue
        session.points.setdefault(group, []).append(point)
        session.ids[point] = len(session.ids) + 1, reason
        answers.append({"verified": True, "id": len(session.ids)} | details)
    return {"breakpoints": answers or [{"verified": False} for _ in wanted]}


def _extras(session: Session, wanted: Arguments) -> Callable[[Engine], bool] | None:
    """A count of hits to wait for, or a message to log in place of a stop. The past is spared both."""
    message, hits = wanted.get("logMessage", str, ""), wanted.get("hitCondition", str, "").strip()
    if hits and not re.fullmatch(r"(>= *)?\d{1,9}", hits):
        raise UsageError(f"a hit count is the number of the first hit to stop at, not {hits!r}")
    first, counter = int(hits.lstrip(">= ") or 1), count(1)

    def agrees(engine: Engine) -> bool:
        if engine is not session.engine:
            return not message
        if next(counter) < first:
            return False
        if message:
            session.say(re.sub(r"\{([^{}]*)\}", lambda found: _text_of(session, found[1]), message))
        return not message

    return agrees if message or hits else None


def _text_of(session: Session, expression: str) -> str:
    try:
        return variables.evaluated(session, expression)["value"]
    except Error as error:
        return f"<{error}>"


@request("setBreakpoints")
def in_source(session: Session, arguments: Arguments) -> Body:
    source, shift = Arguments(arguments.get("source", dict)), 1 - session.first_line
    is_in_memory = source.get("sourceReference", int, 0) == frames.IN_MEMORY
    path = "" if is_in_memory else source.path("path")

    def make(wanted: Arguments, condition: str | None) -> tuple[Trigger, Body]:
        row = wanted.get("line", int) + shift
        if not is_in_memory:
            trigger, row = breakpoints.at_source_line(path, row, condition, session.engine)
        else:
            lines = list(session.monitor.lines())
            line = lines[whole_number("the line", row, len(lines), 1) - 1]
            trigger = breakpoints.at_line(line, 1, condition, session.engine)
        return trigger, {"line": row - shift, "source": source.fields}

    return _replace(session, arguments, f"source {path}", "breakpoint", make)


@request("setFunctionBreakpoints")
def at_labels(session: Session, arguments: Arguments) -> Body:
    def make(wanted: Arguments, condition: str | None) -> tuple[Trigger, Body]:
        name = variables.label_for(session, wanted.get("name", str))
        return breakpoints.at_address(name, 1, condition, session.engine), {}

    return _replace(session, arguments, "functions", "function breakpoint", make)


@request("setInstructionBreakpoints")
def at_instructions(session: Session, arguments: Arguments) -> Body:
    def make(wanted: Arguments, condition: str | None) -> tuple[Trigger, Body]:
        address = session.referred_to(wanted.get("instructionReference", str), wanted.get("offset", int, 0))
        return breakpoints.at_address(address, 1, condition, session.engine), {}

    return _replace(session, arguments, "instructions", "instruction breakpoint", make)


@request("dataBreakpointInfo")
def describe_data(session: Session, arguments: Arguments) -> Body:
    """Describe a data breakpoint. Its id is the expression and a length, so it outlasts a new build."""
    name, symbols = variables.label_for(session, arguments.get("name", str)), session.engine.symbols
    is_variable = arguments.get("variablesReference", int, 0) and not arguments.get("asAddress", bool, False)
    try:
        if is_variable and name not in symbols.labels:
            raise UsageError(f"{name} has no fixed place in memory")
        address = symbols.address(name)
    except Error as error:
        return {"dataId": None, "description": str(error)}
    length = arguments.get("bytes", int, 0) or (
        variables.size_at(session, address) if name in symbols.labels else 1
    )
    details = {"accessTypes": list(_ACCESSES), "canPersist": True}
    return {"dataId": f"{name} {length}", "description": symbols.describe(address)} | details


@request("setDataBreakpoints")
def on_data(session: Session, arguments: Arguments) -> Body:
    def make(wanted: Arguments, condition: str | None) -> tuple[Trigger, Body]:
        address, _, length = wanted.get("dataId", str).rpartition(" ")
        access = wanted.get("accessType", str, "write")
        on = _ACCESSES.get(access, access)
        return breakpoints.on_memory(address, length, on, condition, session.engine), {}

    return _replace(session, arguments, "data", "data breakpoint", make)


@request("setExceptionBreakpoints")
def on_errors(session: Session, arguments: Arguments) -> None:
    session.stops_on_errors = "basic" in arguments.get("filters", list)
