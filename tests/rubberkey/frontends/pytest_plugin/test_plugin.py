import re
from pathlib import Path

import pytest
from PIL import Image

from rubberkey import Error, Spectrum, assert_screen
from tests.rubberkey.frontends.pytest_plugin.project import run_pytest, write
from tests.support import module

GAME = """
    from pathlib import Path
    import pytest
    from rubberkey import assert_screen

    @pytest.mark.parametrize("name", ["one", "level/two"])
    def test_game(spectrum, name):
        spectrum.load(Path(__file__).with_name("game.bas"))
        spectrum.run(frames=10)
        assert_screen(spectrum, name)
"""


def left_in(folder):
    return sorted(path.name for path in folder.glob("rubberkey-failures/*/*"))


@pytest.mark.parametrize("attempt", range(2))
def test_the_fixture_is_fresh_and_booted(spectrum, attempt):
    assert (spectrum.model, spectrum.frames, spectrum.memory[40000]) == ("48k", 0, 0)
    assert "1982 Sinclair" in spectrum.screen.text
    spectrum.memory[40000] = 1
    spectrum.run(frames=1)


@pytest.mark.spectrum("128k")
class TestMarker:
    def test_on_a_class(self, spectrum):
        assert spectrum.model == "128k"

    @pytest.mark.spectrum(kempston=False)
    def test_the_nearest_wins(self, spectrum):
        spectrum.type("PRINT IN 31>0\n")
        assert (spectrum.model, spectrum.screen.text[0]) == ("48k", "1")

    @pytest.mark.parametrize(("spectrum", "model"), [("48k", "48k"), ("128k", "128k")], indirect=["spectrum"])
    def test_a_parameter_wins(self, spectrum, model):
        assert spectrum.model == model


@pytest.mark.parametrize("name", ["", "../up", "/root", Path("a")])
def test_a_name_stays_under_screens(spectrum, name):
    with pytest.raises(Error, match="name"):
        assert_screen(spectrum, name)


@pytest.mark.parametrize("words", [(), ("-n", "2")], ids=["alone", "xdist"])
def test_the_life_of_a_golden_frame(tmp_path, words):
    if words:
        module("xdist")
    write(tmp_path, {"sub/test_game.py": GAME, "sub/game.bas": '10 PRINT "BEFORE": PAUSE 0'})
    screens = tmp_path / "sub/screens"

    done = run_pytest(tmp_path, *words)
    assert "2 failed" in done.stdout
    assert "one.png: there is no such golden frame" in done.stdout
    assert not screens.exists()

    done = run_pytest(tmp_path, *words, "--update-screens")
    assert done.returncode == 0
    assert re.search(r"golden frames written: 2 =+\n.*level.two\.png\n.*one\.png\n", done.stdout)
    assert not left_in(tmp_path)
    stored = (screens / "one.png").read_bytes()

    write(tmp_path, {"sub/game.bas": '10 PRINT "AFTER": PAUSE 0'})
    done = run_pytest(tmp_path, *words)
    assert "2 failed" in done.stdout
    assert re.search(r"one\.png: \d+ pixels differ", done.stdout)
    assert done.stdout.count("\nAFTER\n") == 2
    assert (screens / "one.png").read_bytes() == stored
    named = re.findall(r"(?m)^(?:actual|difference|snapshot): +(.+)", done.stdout)
    assert sorted(Path(path).name for path in named) == [
        name for name in left_in(tmp_path) if name[-4:] != ".rzx"
    ]
    assert left_in(tmp_path)[:4] == ["one-actual.png", "one-difference.png", "one.rzx", "one.szx"]
    zx = Spectrum()
    zx.load(named[-1])
    assert "AFTER" in zx.screen.text


def test_updating_touches_only_frames_that_differ_and_keeps_their_size(tmp_path):
    write(tmp_path, {"test_game.py": GAME, "game.bas": "10 CLS : PAUSE 0", "screens/level/keep": ""})
    right, wrong = tmp_path / "screens/one.png", tmp_path / "screens/level/two.png"
    Image.new("RGB", (320, 240), (215, 215, 215)).convert("P", palette=Image.Palette.ADAPTIVE).save(right)
    Image.new("RGB", (352, 288)).save(wrong)
    before = right.read_bytes()
    assert "golden frames written: 1" in run_pytest(tmp_path, "--update-screens").stdout
    assert right.read_bytes() == before
    assert Image.open(wrong).getcolors() == [(352 * 288, (215, 215, 215))]
    assert run_pytest(tmp_path).returncode == 0


def test_updating_refuses_two_pictures_by_one_name(tmp_path):
    tests = """
        def test_a(spectrum, assert_screen):
            assert_screen(spectrum, "same")

        def test_b(spectrum, assert_screen):
            spectrum.type("BORDER 2\\n")
            assert_screen(spectrum, "same")
    """
    write(tmp_path, {"test_a.py": tests})
    done = run_pytest(tmp_path, "--update-screens")
    assert "1 failed, 1 passed" in done.stdout
    assert "test_a.py::test_a has another picture by this name" in done.stdout


def test_any_failure_shows_each_machine(tmp_path):
    tests = """
        import pytest
        from rubberkey import Spectrum

        @pytest.fixture
        def broken(spectrum):
            spectrum.wait_for("NEVER", timeout=1)

        def test_in_a_fixture(broken):
            pass

        def test_with_locals():
            mine = Spectrum()
            twin = mine.fork()
            twin.type("PRINT 6*7\\n")
            assert False

        def test_with_no_machine():
            assert False
    """
    write(tmp_path, {"test_a.py": tests})
    done = run_pytest(tmp_path)
    assert "2 failed, 1 error" in done.stdout
    assert re.search(r"twin: 48K at frame \d+ -+\n-+\n42\n", done.stdout)
    stems = ("mine", "spectrum", "twin")
    assert left_in(tmp_path) == [
        stem + ending for stem in stems for ending in ("-actual.png", ".rzx", ".szx")
    ]
    zx = Spectrum()
    zx.load(re.search(r"""(?m)^watch it: +rubberkey ['"]?(.+twin\.rzx)""", done.stdout)[1])
    zx.wait_for("PRINT 6*7")
    zx.replay.finish()
    assert zx.screen.text.split()[0] == "42"


@pytest.mark.skipif(pytest.version_tuple < (9,), reason="subtests came with pytest 9")
def test_later_subtests_keep_the_evidence_of_earlier_ones(tmp_path):
    tests = """
        def test_a(spectrum, assert_screen, subtests):
            for name in "ab":
                with subtests.test():
                    assert_screen(spectrum, name)
            with subtests.test():
                pass
    """
    write(tmp_path, {"test_a.py": tests})
    assert run_pytest(tmp_path).returncode == 1
    assert {"a-actual.png", "b-actual.png"} <= set(left_in(tmp_path))


def test_the_idle_plugin_loads_nothing_heavy(tmp_path):
    tests = """
        import sys

        def test_fails():
            assert False

        def test_modules(request):
            assert request.config.pluginmanager.has_plugin("rubberkey")
            packages = {name.partition(".")[0] for name in sys.modules}
            assert not packages & {"numba", "llvmlite", "numpy", "PIL", "pygame", "rubberkey_ula"}
    """
    write(tmp_path, {"test_a.py": tests})
    assert "1 failed, 1 passed" in run_pytest(tmp_path).stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["pytest.ini", "test_a.py"]
