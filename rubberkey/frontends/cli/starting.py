"""`--auto`."""

import argparse

from rubberkey.api.handle import around
from rubberkey.api.spectrum import Spectrum
from rubberkey.engine import choosing, loading
from rubberkey.files import Opened
from rubberkey.terminal import complain


def wishes_of(args: argparse.Namespace) -> choosing.Wishes:
    return choosing.Wishes(
        args.model,
        args.rom,
        args.issue,
        not args.no_kempston,
        args.loader,
        args.late,
        args.ay,
        args.ulaplus or None,
    )


def start_chosen(args: argparse.Namespace, opened: Opened) -> Spectrum:
    choice = choosing.choose(opened, wishes_of(args), args.load_timeout)
    complain(f"chose {choice}")
    engine = choosing.started(opened, choice, not args.real_time_load, args.load_timeout)
    loading.set_seed(engine, args.seed)
    engine.machine.stereo = args.stereo
    return around(engine, Spectrum)
