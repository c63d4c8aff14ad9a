"""`rubberkey call`: counts the T-states of one machine code routine, for one input or a sweep of them."""

import argparse
import json
from functools import partial
from typing import Any

from rubberkey.api.spectrum import Spectrum
from rubberkey.api.z80 import Z80
from rubberkey.errors import UsageError
from rubberkey.files import writing
from rubberkey.frontends import debug_text
from rubberkey.frontends.cli import bare
from rubberkey.frontends.cli.code_options import add_code_options, read_labels, start_with_code
from rubberkey.frontends.cli.options import BARE, add_machine_options
from rubberkey.frontends.cli.step_options import parse_poke, resolve_poke
from rubberkey.loader import usr_entry
from rubberkey.loader.seed import set_seed
from rubberkey.symbols.table import Symbols

_JSON_VERSION = 1


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a tape, a snapshot, an .ihx, or raw machine code with --address")
    add("routine", metavar="ROUTINE", help="its address or label")
    summary = "such as hl=-5, de=buffer or carry=1; a range such as h=0..255 is swept"
    add("registers", nargs="*", default=[], metavar="REGISTER=VALUE", help=summary)
    add_code_options(parser, with_start=False)
    add_many = partial(add, action="append", default=[])
    add_many("--poke", type=parse_poke, metavar="ADDRESS,VALUE", help="before the call")
    summary = "when in the frame to start (default 0), or a range to sweep"
    add("--frame-tstate", default="0", metavar="N", help=summary)
    add_many("--stack", metavar="WORD", help="an argument on the stack, or a range; the first is nearest")
    add("--interrupts", action="store_true", help="take interrupts, and count their time")
    add("--plot", metavar="PATH", help="draw the spread of a sweep's times, as .svg")
    add("--json", action="store_true", help="print the result as JSON")
    add_machine_options(parser, bare=True)


def _start(args: argparse.Namespace, labels: Symbols) -> Spectrum | Z80:
    if args.model == BARE:
        return bare.start(args, labels)[0]
    zx, engine, _ = start_with_code(args, labels, args.routine)
    if engine.machine.raw_code:
        usr_entry.as_just_booted(engine)  # as Python finds it
        if args.seed is not None:
            set_seed(engine, args.seed)
    return zx


def execute(args: argparse.Namespace) -> int:
    labels = read_labels(args)
    read = partial(debug_text.value_or_range, evaluate=labels.resolve)
    timed = [word for word in args.registers if word.startswith("frame_tstate=")]
    texts = debug_text.assignments([word for word in args.registers if word not in timed], with_flags=True)
    texts["frame_tstate"] = timed[-1].partition("=")[2] if timed else args.frame_tstate
    given: dict[str, Any] = {name: read(text) for name, text in texts.items()}
    given |= {"stack": [*map(read, args.stack)], "interrupts": args.interrupts, "timeout": args.timeout}
    is_sweep = debug_text.has_range(given)
    if args.plot is not None:
        if not is_sweep:
            raise UsageError("--plot draws a sweep: give a range, such as h=0..255")
        debug_text.chart("plot", args.plot)  # which checks its name
    pokes = [resolve_poke(poke, labels) for poke in args.poke]
    zx = _start(args, labels)
    for address, value in pokes:
        zx.memory[address] = value
    fields: dict[str, object] = {"version": _JSON_VERSION}
    if is_sweep:
        sweep = zx.sweep(args.routine, **given)
        fields["inputs"] = sweep.tstates.size
        fields |= {name: getattr(sweep, name) for name in ("min", "mean", "max", "best", "worst")}
        print(json.dumps(fields) if args.json else sweep)
        if args.plot is not None:
            writing.write_atomically(args.plot, sweep.plot().encode())
    else:
        result = zx.call(args.routine, **given)
        fields |= {name: getattr(result, name) for name in ("tstates", "contended", "contended_share")}
        fields["registers"] = vars(result.registers)
        print(json.dumps(fields) if args.json else debug_text.call(result))
    return 0
