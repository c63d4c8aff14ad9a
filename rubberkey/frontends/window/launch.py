"""Opens the window for a checked command line, runs it, and shuts it down."""

import argparse
import gc
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pygame

from rubberkey.api.handle import around
from rubberkey.api.spectrum import Spectrum
from rubberkey.compiler.translation.translator import Translator
from rubberkey.engine import boot
from rubberkey.frontends.window.app import App
from rubberkey.frontends.window.display import Display
from rubberkey.frontends.window.progress import Closed, Waiter
from rubberkey.loader import LoadOptions
from rubberkey.machine.options import MachineOptions
from rubberkey.player import library, unclaimed
from rubberkey.player.file_watch import FileWatch
from rubberkey.player.notices import Notices
from rubberkey.player.program import Playable
from rubberkey.player.program_options import ProgramOptions
from rubberkey.player.session import Session
from rubberkey.player.settings import Settings
from rubberkey.player.thumbnails import ThumbnailMaker, Thumbnails

_ENDINGS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def launch(
    args: argparse.Namespace,
    program: Playable,
    named: MachineOptions,
    options: LoadOptions,
    make_thumbnail: ThumbnailMaker,
) -> bool:
    """Run the window until it closes. Gives whether everything that should have been written was."""
    Translator.may_compile = False  # a Spectrum's own speed needs none, and loading flat out is soon over
    settings, notices, closing = _settings(args), Notices(), threading.Event()
    watch = FileWatch(program) if args.watch else None
    program = watch.recognise(program) if watch else program
    with _closing_on_signals(closing), warnings.catch_warnings(), suppress(Closed):
        warnings.showwarning = lambda message, *_, **__: notices.trouble(f"warning: {message}")
        try:
            display = Display(args.scale, args.fullscreen)
            waiter = Waiter(display, closing)
            program_options = ProgramOptions(waiter, notices, named, options)
            with notices.catching():
                unclaimed.migrate()
            program = program_options.ready(program)
            assert program.choice
            zx = around(boot.switch_on(program.choice.board), Spectrum)
            session = Session(zx, args.seed, settings, notices, program_options)
            session.open(program)
            if args.disk_b:
                session.swap_disk(args.disk_b, "b")
            if not args.resume:
                library.note_played(program)
            if watch:
                with notices.catching(), session.writes.noting("The list of watched files"):
                    watch.remember()
            app = App(session, waiter, args.dialect, watch, Thumbnails(make_thumbnail))
            gc.freeze()  # a full collection of the libraries' objects would outlast the device's buffer
            app.run(closing)
            for path in args.paper:
                zx.printer.save(path)
            return not session.writes.failures
        finally:
            pygame.quit()
    return True


def _settings(args: argparse.Namespace) -> Settings:
    settings = Settings.read()
    settings.insist(**{name: value for name in ("keys", "stereo") if (value := getattr(args, name))})
    settings.muted |= args.mute
    if args.joystick:
        settings.insist(joystick=args.joystick, arrows="joystick")
    if args.real_time_load:
        settings.loading = "real"
    return settings


@contextmanager
def _closing_on_signals(closing: threading.Event) -> Iterator[None]:
    """Have a signal close the window between frames, so that no file is left half written."""
    before = {number: signal.signal(number, lambda *_: closing.set()) for number in _ENDINGS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
