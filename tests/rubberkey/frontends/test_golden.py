"""Users keep golden frames for years, so the pictures here are built from the documented format."""

import io

import numpy as np
import pytest
from PIL import Image

from rubberkey import Error, Spectrum
from rubberkey.frontends import golden
from tests.support import rubberkey

# Top left: a cell whose first line is half red ink, on cyan paper. Bottom right: bright flashing yellow.
DRAWING = b"10 BORDER 1: CLS : POKE 16384,240: POKE 22528,42: POKE 23295,240: PAUSE 0"


def drawn(width=320, height=240, flashed=False):
    pixels = np.full((height, width, 3), (0, 0, 215), np.uint8)
    left, top = (width - 256) // 2, (height - 192) // 2
    paper = pixels[top : top + 192, left : left + 256]
    paper[:] = 215
    paper[176:] = (0, 0, 215)  # the bottom two lines take the border's colour
    paper[:8, :8] = (0, 215, 215)
    paper[0, :4] = (215, 0, 0)
    paper[-8:, -8:] = (0, 0, 0) if flashed else (255, 255, 0)
    return pixels


@pytest.fixture
def zx():
    zx = Spectrum()
    zx.load(DRAWING)
    zx.run(frames=10)
    return zx


@pytest.fixture
def path(tmp_path):
    return tmp_path / "golden.png"


def test_a_written_frame_is_a_plain_320_by_240_rgb_png(zx, path):
    zx.screen.save(path)
    with Image.open(path) as image:
        assert (image.format, image.mode, image.size, image.info) == ("PNG", "RGB", (320, 240), {})
        assert any(np.array_equal(image, drawn(flashed=flashed)) for flashed in (False, True))


@pytest.mark.parametrize("size", [(320, 240), (352, 288), (256, 192)])
@pytest.mark.parametrize("flashed", [False, True])
def test_a_stored_frame_matches_in_either_phase_of_flash(zx, path, size, flashed):
    Image.fromarray(drawn(*size, flashed)).save(path)
    seen = set()
    for _ in range(2):
        assert golden.compare(zx, path) is None
        seen.add(zx.screen.pixels.tobytes())
        zx.run(frames=16)
    assert len(seen) == 2


@pytest.mark.parametrize("mode", ["P", "RGBA"])
def test_a_frame_that_an_optimiser_has_repacked_still_matches(zx, path, mode):
    Image.fromarray(drawn()).convert(mode, palette=Image.Palette.ADAPTIVE).save(path, optimize=True)
    assert golden.compare(zx, path) is None


@pytest.mark.parametrize("flashed", [False, True])
def test_one_level_of_one_pixel_is_a_difference(zx, path, flashed):
    pixels = drawn(flashed=flashed)
    pixels[3, 300, 2] -= 1
    Image.fromarray(pixels).save(path)
    assert str(golden.compare(zx, path)) == "1 pixel differs, within x 300-300 and y 3-3"


def png(width, height):
    Image.new("RGB", (width, height)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a PNG"),
        (png(320, 240)[:100], "damaged"),
        (png(640, 480), "640 x 480 pixels"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    ],
    ids=["empty", "cut", "doubled", "pointer"],
)
def test_a_bad_frame_is_named(zx, path, data, cause):
    path.write_bytes(data)
    with pytest.raises(Error, match=rf"golden\.png: .*{cause}"):
        golden.compare(zx, path)


def test_expect_passes_in_silence(tmp_path):
    steps = ["run", "b-jack", "--wait", "D-DEAL", "--frames", 50]
    assert rubberkey(*steps, "--png", "title.png", cwd=tmp_path).returncode == 0
    done = rubberkey(*steps, "--expect", "title.png", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert [path.name for path in tmp_path.iterdir()] == ["title.png"]


def test_expect_fails_with_evidence_and_takes_no_more_steps(tmp_path, path):
    (tmp_path / "a.bas").write_bytes(DRAWING.replace(b"CLS :", b'CLS : PRINT AT 5,5;"HI":'))
    Image.fromarray(drawn()).save(path)
    done = rubberkey("run", "a.bas", "--frames", 10, "--expect", path.name, "--text", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert "pixels differ, within x 73-86 and y 65-70" in done.stderr
    assert "\n     HI\n" in done.stderr

    left = tmp_path / "rubberkey-failures"
    actual = np.asarray(Image.open(left / "golden-actual.png"))
    panels = np.asarray(Image.open(left / "golden-difference.png"))
    assert np.array_equal(panels[:, :320], drawn())
    assert np.array_equal(panels[:200, 324:644], actual[:200])
    marked = panels[:200, 648:, 0] != panels[:200, 648:, 1]
    assert np.array_equal(marked, (actual != drawn()).any(axis=2)[:200])
    revived = Spectrum()
    revived.load(left / "golden.szx")
    assert "HI" in revived.screen.text


def test_expect_without_its_frame_is_bad_usage(tmp_path):
    done = rubberkey("run", "--expect", "none.png", cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr == "rubberkey: none.png: no such file; --png in place of --expect makes it\n"


def test_a_notebook_gets_the_picture(zx):
    shown = Image.open(io.BytesIO(zx.screen._repr_png_()))  # the name that IPython asks for
    assert np.array_equal(np.asarray(shown)[:200], drawn()[:200])
