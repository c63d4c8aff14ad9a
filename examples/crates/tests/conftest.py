from pathlib import Path

import pytest

GAME = Path(__file__).parent.parent / "crates.bas"


@pytest.fixture
def title(spectrum):
    """The game at its title screen."""
    spectrum.load(GAME)
    spectrum.wait_for("PRESS A KEY")
    spectrum.run(frames=5)
    return spectrum


@pytest.fixture
def game(title):
    """The game before its first move."""
    title.press("space")
    title.wait_for("Moves 0")
    title.run(frames=5)
    return title
