"""The values of each setting: their stored names, and their labels in the window."""

from typing import Any, NamedTuple

from rubberkey_ula.add_ons import ADD_ONS

KEY_MODES = {"typing": "Typing", "raw": "Raw, by position"}
JOYSTICKS = {
    "kempston": "Kempston",
    "sinclair": "Sinclair 1",
    "sinclair2": "Sinclair 2",
    "cursor": "Cursor",
    "qaop": "QAOP Space",
    "qaopm": "QAOP M",
    "qwert": "QWERT",
    "wasd": "WASD Space",
    "own": "Your own",
}


class MachineSetting(NamedTuple):
    """A choice that is kept for each program, beside its model. None leaves it to the chooser."""

    title: str
    labels: dict[Any, str]
    note: str


_AUTOMATIC: dict[Any, str] = {None: "Automatic"}
_LOADERS = {"basic": 'LOAD ""', "code": 'LOAD "" CODE', "usr0": "USR 0 mode"}
MACHINE = {"loader": MachineSetting("Loader", _AUTOMATIC | _LOADERS, "How a tape is started.")} | {
    name: MachineSetting(row.title, _AUTOMATIC | row.values, f"{row.help[0].upper()}{row.help[1:]}.")
    for name, row in ADD_ONS.items()
}

SETTINGS = {
    "keys": ("Keys", KEY_MODES),
    "arrows": ("Arrow keys", {"cursor": "Cursor keys", "joystick": "Joystick"}),
    "joystick": ("Joystick", JOYSTICKS),
    "loading": ("Tape loading", {"fast": "Flat out", "real": "Real time"}),
    "recording": ("Record as", {"gif": "GIF", "mp4": "MP4", "wav": "WAV", "rzx": "RZX"}),
    "stereo": ("Sound chip", {"mono": "Mono", "abc": "ABC stereo", "acb": "ACB stereo"}),
    "size": ("Size", {"whole": "Whole pixels", "fit": "Fit the window"}),
    "border": ("Border", {"none": "None", "small": "Small", "usual": "Usual", "full": "Full"}),
    "look": ("Look", {"sharp": "Sharp", "crt": "CRT"}),
    "blending": ("Frame blending", {"off": "Off", "on": "On"}),
}
