"""The pages that open over the game, by the name that `Controls.view` holds."""

from rubberkey.frontends.window.views.cheats import CheatsView
from rubberkey.frontends.window.views.help import HelpView
from rubberkey.frontends.window.views.joystick_map import JoystickMapView
from rubberkey.frontends.window.views.library import OfferView, OpenView, SwapView
from rubberkey.frontends.window.views.listing_faults import ListingFaultsView
from rubberkey.frontends.window.views.options import OptionsView
from rubberkey.frontends.window.views.paper import PaperView
from rubberkey.frontends.window.views.save_as import SaveAsView
from rubberkey.frontends.window.views.saves import SavesView
from rubberkey.frontends.window.views.tape import TapeView
from rubberkey.frontends.window.views.unsaved import UnsavedView
from rubberkey.frontends.window.views.view import View

VIEWS: dict[str, type[View]] = {
    "help": HelpView,
    "open": OpenView,
    "swap": SwapView,
    "offer": OfferView,
    "saves": SavesView,
    "save as": SaveAsView,
    "joystick map": JoystickMapView,
    "tape": TapeView,
    "cheats": CheatsView,
    "faults": ListingFaultsView,
    "unsaved": UnsavedView,
    "paper": PaperView,
    "options": OptionsView,
}
