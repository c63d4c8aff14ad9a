"""The pages that open over the game, by the name that `Controls.view` holds."""

from rubberkey.window.views.cheats import CheatsView
from rubberkey.window.views.help import HelpView
from rubberkey.window.views.options import OptionsView
from rubberkey.window.views.picker import OpenView, SwapView
from rubberkey.window.views.tape import TapeView
from rubberkey.window.views.view import View

VIEWS: dict[str, type[View]] = {
    "help": HelpView,
    "open": OpenView,
    "swap": SwapView,
    "tape": TapeView,
    "cheats": CheatsView,
    "options": OptionsView,
}
