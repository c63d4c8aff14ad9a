"""For a machine that nobody chose: what has gone wrong, and the option that would help."""

from rubberkey.engine import fittings, sights, signs
from rubberkey.engine.engine import Engine
from rubberkey.machine.machine import Machine

_NONSENSE = 12  # the report that 48 BASIC gives to a keyword of 128 BASIC


def advice(engine: Engine, path: str) -> str | None:
    """It goes by this machine alone, so that no other core is compiled."""
    machine = engine.machine
    cassette, model = machine.cassette, machine.model
    sign = signs.for_128k(cassette.tape, path) if cassette and not model.has_menu else None
    other = "--loader usr0, or --auto" if model.has_menu else "--model 128k, or --auto"
    if missed := fittings.missed(machine):
        outcome = "has reset after it wrote" if cassette and sights.has_reset(machine) else "writes"
        option = missed[0].option if cassette else "--auto"
        return f"the program {outcome} to {missed[0].title}, which this {model.title} lacks; try {option}"
    if not cassette:
        return None
    if machine.report and signs.opens_with_running_code(cassette.tape) and sights.has_program(machine):
        return 'LOAD "" has passed over code that starts itself; try --loader code, or --auto'
    if sights.has_reset(machine) and machine.tape_index:
        return f"the program has reset the {model.title}; try {other}"
    if machine.report:
        if machine.report[0] == _NONSENSE and sign:
            return f"the program seems to be for a 128K, as {sign}; try {other}"
        return _unstarted(machine)
    if cassette.next_step(machine.tape_index) is None and sights.awaits_tape(engine):
        return "the tape has ended, and the program is waiting for more; try --rewind, or --auto"
    return None


def _unstarted(machine: Machine) -> str | None:
    if machine.core.reports > 1 or not sights.is_unstarted(machine):
        return None
    if sights.awaits_run(machine):
        return "the program has no autostart line, so it has not run; try --auto, or --type 'RUN\\n'"
    return "the code has loaded, but nothing has started it; try --auto"
