import gc
import re
import subprocess
import sys
import tracemalloc
import wave

import numpy as np
import pytest
from PIL import Image, ImageSequence

from rubberkey import Error, Spectrum
from tests.support import module, rubberkey

FRAME_SECONDS = {"48k": 69888 / 3_500_000, "128k": 70908 / 3_546_900}
# Colours at both brightnesses, appearing in several places, while the border changes.
COLOURS = b'10 FOR i=0 TO 7: BORDER i: PRINT AT 2*i,3*i; PAPER i; BRIGHT i>3;"  ": PAUSE 7: NEXT i: GO TO 10'
CONCERT_A = b"10 BEEP 3,9"
# ei; halt; inc a; out (254),a; jr -7: another border in every frame.
STROBE = bytes.fromhex("fb763cd3fe18f9")


def running(listing, model="48k"):
    zx = Spectrum(model)
    zx.load(listing)
    zx.run(frames=10)
    return zx


def strobing(model="48k"):
    zx = Spectrum(model)
    zx.load(STROBE, address=0x8000)
    zx.registers.pc = 0x8000
    zx.run(frames=2)
    return zx


def next_pictures(zx, count):
    twin, pictures = zx.fork(), []
    for _ in range(count):
        twin.run(frames=1)
        pictures.append(twin.screen.pixels)
    return pictures


def gif_frames(path):
    """Each picture, with its milliseconds."""
    with Image.open(path) as image:
        return [(np.asarray(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(image)]


def wav_samples(path):
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getsampwidth(), file.getframerate()) == (1, 2, 44100)
        return np.frombuffer(file.readframes(file.getnframes()), "<i2")


def pitch(samples):
    spectrum = abs(np.fft.rfft(samples - samples.mean()))
    return spectrum.argmax() * 44100 / len(samples)


def decoded(path, options):
    command = [module("imageio_ffmpeg").get_ffmpeg_exe(), "-i", path, *options.split(), "-"]
    return subprocess.run(command, capture_output=True, check=True)


def test_a_gif_shows_each_picture_at_its_time(tmp_path):
    zx = running(COLOURS)
    expected = next_pictures(zx, 100)
    with zx.record(tmp_path / "a.gif"):
        zx.run(frames=100)
    shown = [pixels for pixels, delay in gif_frames(tmp_path / "a.gif") for _ in range(delay // 20)]
    assert len({pixels.tobytes() for pixels in expected}) > 10
    assert np.array_equal(shown, expected)


@pytest.mark.parametrize("model", FRAME_SECONDS)
def test_a_gif_keeps_true_speed_without_delays_that_browsers_stretch(tmp_path, model):
    zx = strobing(model)
    with zx.record(tmp_path / "a.gif"):
        zx.run(frames=800)
    with Image.open(tmp_path / "a.gif") as image:
        assert image.info["loop"] == 0
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(image)]
    assert min(delays) == 20
    assert sum(delays) == pytest.approx(800_000 * FRAME_SECONDS[model], abs=15)


def test_a_still_screen_is_one_gif_frame(tmp_path):
    zx = Spectrum()
    zx.run(frames=2)
    with zx.record(tmp_path / "a.GIF"):
        zx.run(frames=50)
    assert [delay for _, delay in gif_frames(tmp_path / "a.GIF")] == [1000]


@pytest.mark.parametrize("model", FRAME_SECONDS)
def test_a_wav_has_true_length_and_pitch(tmp_path, model):
    zx = running(CONCERT_A, model)
    with zx.record(tmp_path / "a.wav"):
        zx.run(frames=100)
    samples = wav_samples(tmp_path / "a.wav")
    assert len(samples) == pytest.approx(100 * FRAME_SECONDS[model] * 44100, abs=1)
    assert pitch(samples) == pytest.approx(440, rel=0.02)


def test_an_mp4_has_picture_and_sound(tmp_path):
    module("imageio_ffmpeg")
    zx = running(b'10 BORDER 2: PRINT PAPER 4;"HELLO": BEEP 3,9')
    with zx.record(tmp_path / "a.mp4"):
        zx.run(frames=50)
    video = decoded(tmp_path / "a.mp4", "-f rawvideo -pix_fmt rgb24")
    pictures = np.frombuffer(video.stdout, np.uint8).reshape(-1, 480, 640, 3)
    assert len(pictures) == 50
    assert re.search(rb"h264.* 50\.08 fps", video.stderr)
    assert abs(pictures[-1, ::2, ::2].astype(int) - zx.screen.pixels).mean() < 3
    samples = np.frombuffer(decoded(tmp_path / "a.mp4", "-f s16le").stdout, "<i2")
    assert len(samples) == pytest.approx(44100, abs=1200)
    assert pitch(samples) == pytest.approx(440, rel=0.02)
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"]


def test_mp4_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(Error, match=r"a\.mp4: .*imageio-ffmpeg"), Spectrum().record(tmp_path / "a.mp4"):
        pass
    assert not list(tmp_path.iterdir())


def test_numbered_pngs_get_every_frame_however_the_machine_is_run(tmp_path):
    zx = strobing()
    expected = next_pictures(zx, 17)
    with zx.record(tmp_path / "shot.png"):
        zx.run(frames=2)
        zx.press("a")
        for _ in range(7):
            zx.run(tstates=30_000)
        zx.wait_for(lambda zx: zx.frames == 19)
        zx.fork().run(frames=3)
    zx.run(frames=3)
    paths = sorted(tmp_path.iterdir())
    assert [path.name for path in paths] == [f"shot-{number:06}.png" for number in range(1, 18)]
    assert np.array_equal([np.asarray(Image.open(path)) for path in paths], expected)


def test_numbered_pngs_warn_of_a_longer_earlier_recording(tmp_path):
    zx = Spectrum()
    with zx.record(tmp_path / "shot.png"):
        zx.run(frames=3)
    with pytest.warns(match=r"shot-000003\.png .*earlier"), zx.record(tmp_path / "shot.png"):
        zx.run(frames=2)


def test_recording_does_not_change_the_run(tmp_path):
    zx = running(COLOURS)
    twin = zx.fork()
    with zx.record(tmp_path / "a.gif"), zx.record(tmp_path / "a.wav"):
        zx.run(tstates=1_234_567)
    twin.run(tstates=1_234_567)
    assert (zx.tstates, zx.registers.pc, zx.memory[:]) == (twin.tstates, twin.registers.pc, twin.memory[:])


@pytest.mark.parametrize("name", ["a.gif", "a.wav"])
def test_frames_are_not_kept_in_memory(tmp_path, name):
    zx = strobing()
    with zx.record(tmp_path / name):
        zx.run(frames=10)
        tracemalloc.start()
        try:
            zx.run(frames=10)
            gc.collect()
            before, _ = tracemalloc.get_traced_memory()
            zx.run(frames=200)
            gc.collect()
            after, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert after - before < 50_000


def test_the_recording_of_a_block_that_fails_is_kept(tmp_path):
    zx = Spectrum()
    with pytest.raises(TimeoutError), zx.record(tmp_path / "a.gif"):
        zx.wait_for("NEVER", timeout=25)
    assert sum(delay for _, delay in gif_frames(tmp_path / "a.gif")) == 500


def test_an_empty_block_gives_a_file_that_opens(tmp_path):
    zx = Spectrum()
    with zx.record(tmp_path / "a.gif"), zx.record(tmp_path / "a.wav"):
        pass
    assert np.array_equal(gif_frames(tmp_path / "a.gif")[0][0], zx.screen.pixels)
    assert len(wav_samples(tmp_path / "a.wav")) == 0


def test_a_write_that_fails_ends_the_recording_but_not_the_machine(tmp_path):
    (tmp_path / "shot-000002.png").mkdir()
    zx = Spectrum()
    with zx.record(tmp_path / "shot.png"):
        with pytest.raises(Error, match=r"shot-000002\.png: is a folder"):
            zx.run(frames=5)
        zx.run(frames=5)
    assert zx.frames == 7
    assert not (tmp_path / "shot-000003.png").exists()


def test_a_loaded_tape_is_not_recorded_over(tmp_path):
    tape = tmp_path / "game.wav"
    assert rubberkey("convert", "twenty-one", tape).returncode == 0
    size = tape.stat().st_size
    zx = Spectrum()
    zx.tape.insert(tape)
    with pytest.raises(Error, match="not overwritten"), zx.record(tape):
        pass
    assert tape.stat().st_size == size


def test_the_record_step_runs_from_there_to_the_end_even_when_a_wait_fails(tmp_path):
    steps = "--frames 5 --record a.gif --frames 25 --record b.wav --wait NEVER --timeout 25"
    assert rubberkey("run", "b-jack", *steps.split(), cwd=tmp_path).returncode == 1
    assert sum(delay for _, delay in gif_frames(tmp_path / "a.gif")) == 1000
    assert len(wav_samples(tmp_path / "b.wav")) == pytest.approx(25 * FRAME_SECONDS["48k"] * 44100, abs=1)


@pytest.mark.parametrize("name", ["a.avi", "no/a.gif", "no/a.wav", "no/a.png", "no/a.mp4"])
def test_a_bad_path_is_one_line(tmp_path, name):
    done = rubberkey("run", "--record", name, "--frames", 1, cwd=tmp_path)
    assert done.returncode == 2
    assert re.fullmatch(rf"rubberkey: {name.replace('/', '.')}: .+\n", done.stderr)
    assert not list(tmp_path.iterdir())
