"""A suite of short tests, as a user would write it. bench/jobs.py runs it."""

import pytest


@pytest.mark.parametrize("seed", range(300))
def test_a_hand_is_played_out(spectrum, seed):
    spectrum.load("b-jack", seed=seed)
    spectrum.wait_for("D-DEAL")
    spectrum.press("d")
    spectrum.wait_for("S-STICK")
    spectrum.press("s")
    spectrum.wait_for("I HAVE")
    assert spectrum.basic.report is None
