from contextlib import ExitStack, closing

import pytest

from tests.rubberkey.frontends.window.desktop import Desktop, Window
from tests.rubberkey.frontends.window.player import Player


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    with closing(Desktop(tmp_path_factory.mktemp("desktop"))) as desktop:
        yield desktop


@pytest.fixture
def play(desktop, tmp_path):
    """Starts the real command, with `tmp_path` as its home and current folder."""
    with ExitStack() as windows:

        def play(*words, title="Rubberkey (48|128)K", **variables):
            window = Window(desktop, tmp_path, *words, **variables)
            return windows.enter_context(closing(window)).appear(title)

        yield play


@pytest.fixture
def player(tmp_path, monkeypatch):
    """The same window in this process, with no display and a clock that the test turns."""
    with closing(Player(tmp_path, monkeypatch)) as player:
        yield player
