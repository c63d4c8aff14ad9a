"""What the settings and the command line choose between: each stored name, and how it is shown."""

from typing import Any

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
ARROWS = {"cursor": "Cursor keys", "joystick": "Joystick"}
LOADING = {"fast": "Flat out", "real": "Real time"}
RECORDINGS = {"gif": "GIF", "mp4": "MP4", "wav": "WAV", "rzx": "RZX"}

# Kept for each program, beside its model. None leaves it to the chooser.
MACHINE: dict[str, tuple[str, dict[Any, str]]] = {
    "loader": (
        "Loader",
        {None: "Automatic", "basic": 'LOAD ""', "code": 'LOAD "" CODE', "usr0": "USR 0 mode"},
    ),
    "ulaplus": ("ULAplus", {None: "Automatic", True: "Fitted", False: "Not fitted"}),
    "ay": ("Melodik", {None: "Automatic", "melodik": "Fitted", False: "Not fitted"}),
    "late": ("Timings", {False: "Early", True: "Late"}),
}

SETTINGS = {
    "keys": ("Keys", KEY_MODES),
    "arrows": ("Arrow keys", ARROWS),
    "joystick": ("Joystick", JOYSTICKS),
    "loading": ("Tape loading", LOADING),
    "recording": ("Record as", RECORDINGS),
    "stereo": ("Sound chip", {"mono": "Mono", "abc": "ABC stereo", "acb": "ACB stereo"}),
    "size": ("Size", {"whole": "Whole pixels", "fit": "Fit the window"}),
    "border": ("Border", {"none": "None", "small": "Small", "usual": "Usual", "full": "Full"}),
    "look": ("Look", {"sharp": "Sharp", "crt": "CRT"}),
    "blending": ("Frame blending", {"off": "Off", "on": "On"}),
}
