import numpy as np
import pytest

from rubberkey import Spectrum
from tests.rig import CLOCK, FOREVER, FRAME, MODELS, out, rig

RATE = 44100


def listen(zx, frames):
    parts = []
    for _ in range(frames):
        zx.run(frames=1)
        parts.append(zx.sound)
    return np.concatenate(parts).astype(float)


def spectrum(samples):
    """Frequencies, and their levels in dB below the loudest."""
    levels = np.abs(np.fft.rfft(samples * np.blackman(len(samples)), 1 << 19)) + 1e-9
    return np.fft.rfftfreq(1 << 19, 1 / RATE), 20 * np.log10(levels / levels.max())


def pitch(samples):
    frequencies, levels = spectrum(samples)
    return frequencies[levels.argmax()]


def ay(**registers):
    zx = rig("00", "128k")
    for name, value in registers.items():
        out(zx, 0xFFFD, int(name[1:]))
        out(zx, 0xBFFD, value)
    return zx


def toggling(times):
    """A machine whose speaker flips at exactly these T-states, as no contended OUT could arrange."""
    from rubberkey_ula.devices import port_fe

    zx, parts, times = rig(FOREVER), [], np.asarray(times)
    for frame in range(times[-1] // FRAME["48k"]):
        for t in times[times // FRAME["48k"] == frame] % FRAME["48k"]:
            port_fe.write(zx._machine.ula, int(t), 0xFE, zx._machine.ula.port_fe.latch ^ 0x10)
        zx.run(frames=1)
        parts.append(zx.sound)
    return np.concatenate(parts[2:]).astype(float)


@pytest.mark.parametrize("model", MODELS)
def test_samples_keep_pace_with_the_clock(model):
    zx = Spectrum(model)
    samples = listen(zx, 500)
    assert abs(len(samples) - 500 * FRAME[model] * RATE / CLOCK[model]) <= 1
    assert zx.sound.dtype == np.int16
    assert not samples.any()


def test_beep_gives_middle_c():
    zx = Spectrum()
    zx.type("BEEP 2,0\n")
    samples = listen(zx, 50)
    assert pitch(samples) == pytest.approx(261.6, rel=0.005)
    assert abs(samples.mean()) < 50 < 3000 < samples.std()
    zx.run(frames=60)
    assert not zx.sound.any()


def test_a_5_khz_square_wave_has_no_aliases():
    frequencies, levels = spectrum(toggling(range(0, 3_500_000, 350)))
    assert frequencies[levels.argmax()] == pytest.approx(5000, abs=1)
    elsewhere = (abs(frequencies - 5000) > 100) & (abs(frequencies - 15000) > 100)
    assert levels[elsewhere].max() < -60


def test_pulse_widths_come_out_as_a_tone():
    starts = np.arange(0, 3_500_000, 100)  # a 35 kHz carrier
    widths = np.rint(50 + 38 * np.sin(2 * np.pi * 440 * starts / 3_500_000)).astype(int)
    frequencies, levels = spectrum(toggling(np.stack([starts, starts + widths], axis=1).ravel()))
    assert frequencies[levels.argmax()] == pytest.approx(440, abs=1)
    assert levels[abs(frequencies - 440) > 50].max() < -30


def test_a_step_fades_smoothly_across_the_frame_boundary():
    zx = rig("d3 fe" + FOREVER, a=0x17, t=FRAME["48k"] - 20_000)
    samples = listen(zx, 3)
    tail = samples[samples.argmax() + 20 :]
    assert samples.max() > 10_000
    assert -30 <= np.diff(tail).min() <= np.diff(tail).max() <= 0
    assert tail[-1] == 0


def test_an_out_that_overshoots_the_frame_is_heard_at_its_time():
    def onset(t):
        return np.argmax(listen(rig("d3 fe" + FOREVER, a=0x17, t=t), 2) > 5000)

    assert onset(FRAME["48k"] - 1) - onset(FRAME["48k"] - 1 - 7937) == 100  # 79.37 T-states a sample


@pytest.mark.parametrize("channel", range(3))
def test_ay_tone(channel):
    zx = ay(
        **{f"r{2 * channel}": 0x2C, f"r{2 * channel + 1}": 1, f"r{8 + channel}": 15}, r7=0x3F ^ 1 << channel
    )
    assert pitch(listen(zx, 50)) == pytest.approx(CLOCK["128k"] / 2 / 16 / 300, rel=0.001)


def test_ay_volumes_follow_the_measured_curve():
    loudness = [listen(ay(r0=100, r7=0x3E, r8=volume), 10)[2000:].std() for volume in (15, 12, 7)]
    assert np.array(loudness) / loudness[0] == pytest.approx([1, 0x9204 / 0xFFFF, 0x230C / 0xFFFF], rel=0.01)


def test_ay_noise_is_broad_up_to_its_rate():
    frequencies, levels = spectrum(listen(ay(r6=20, r7=0x37, r8=15), 100))
    rate = CLOCK["128k"] / 2 / 16 / 20

    def near(frequency):
        return np.median(levels[abs(frequencies - frequency) < 100])

    assert abs(near(500) - near(1500)) < 4
    assert near(rate) < near(1500) - 25  # random bits have nothing at their own rate


@pytest.mark.parametrize(("shape", "steps"), [(8, 16), (12, 16), (10, 32), (14, 32)])
def test_ay_repeating_envelopes(shape, steps):
    samples = listen(ay(r7=0x3F, r8=0x10, r11=20, r13=shape), 50)
    assert pitch(samples) == pytest.approx(CLOCK["128k"] / 2 / (16 * 20 * steps), rel=0.002)


@pytest.mark.parametrize("shape", [*range(8), 9, 11, 13, 15])
def test_ay_single_envelopes(shape):
    zx = ay(r0=30, r7=0x3E, r8=0x10, r12=5, r13=shape)  # a ramp of 9.2 frames
    loudness = [listen(zx, 1)[200:].std() for _ in range(14)]
    assert (loudness[1] < loudness[7]) == bool(shape & 4)
    assert (loudness[-1] > 2000) if shape in (11, 13) else (loudness[-1] == 0)
    out(zx, 0xBFFD, shape)  # the same value starts it again
    assert listen(zx, 2)[-600:].std() == pytest.approx(loudness[1], rel=0.3)


def test_ay_samples_play_with_tone_and_noise_off():
    zx = ay(r7=0x3F, r8=0)
    # XOR 15; OUT (C),A; LD D,100; DEC D; JR NZ,$-1; JR back
    zx.memory[0x9000:0x900B] = bytes.fromhex("ee 0f ed 79 16 64 15 20 fd 18 f5")
    zx.registers.pc = 0x9000
    assert pitch(listen(zx, 50)) == pytest.approx(CLOCK["128k"] / 2 / (7 + 12 + 7 + 1595 + 12), rel=0.001)


def test_a_frame_sounds_the_same_whether_or_not_earlier_ones_were_heard():
    heard, unheard = Spectrum("128k"), Spectrum("128k")
    for zx in heard, unheard:
        zx.type('PLAY "UX500W6cdefgab","M17O3CEGCEG"\n')
    listen(heard, 37)
    unheard.run(frames=37)
    assert heard.sound.any()
    assert (heard.sound == unheard.sound).all()
