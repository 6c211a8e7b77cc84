import itertools

import mido
import numpy as np
import pytest

from particella.core.formats.reading import read
from particella.core.playback.audio_file import blocks_of, render
from particella.core.playback.synth.soundfont import general_midi
from particella.core.support.errors import Cancelled, ParticellaError
from tests.support.builders import QUARTER, make_score, midi_bytes
from tests.support.servers import RATE, cents_between, decibels, hertz_of, read_wav, strongest_hertz
from tests.support.sound_checks import DRUMS, differences_from_fluidsynth

SECOND = 2 * QUARTER
FLUTE = 73


def control(tick, number, value):
    return tick, mido.Message("control_change", control=number, value=value)


def sound_of(notes, extra=(), program=FLUTE):
    score = make_score(notes, [(0, mido.Message("program_change", program=program)), *extra])
    return np.concatenate(list(blocks_of(score)))


def during(sound, start, end):
    return sound[int(start * RATE) : int(end * RATE)]


def test_a_dozen_instruments_and_the_drums_agree_with_fluidsynth_across_the_keyboard(tmp_path):
    programs = (0, 6, 11, 19, 24, 32, 40, 42, 48, 56, 68, 73)
    cases = [(program, pitch) for program in programs for pitch in (36, 60, 84)]
    cents, levels = differences_from_fluidsynth([*cases, (DRUMS, 36), (DRUMS, 38), (DRUMS, 46)], tmp_path)
    assert np.abs(cents).max() <= 25
    assert np.abs(levels).max() <= 4


@pytest.mark.parametrize(("program", "pitch"), [(65, 64), (78, 84), (67, 84), (0, 112), (68, 100)])
def test_a_key_for_which_the_soundfont_has_no_zone_sounds_at_its_own_pitch(program, pitch):
    sound, hertz = sound_of([(0, QUARTER, pitch)], program=program).sum(axis=1), hertz_of(pitch)
    assert np.abs(sound).max() > 0.003
    assert cents_between(strongest_hertz(sound, hertz / 1.4, hertz * 1.4), hertz) < 50


@pytest.mark.parametrize(
    ("program", "pitch"),
    [(21, 74), (21, 78), (21, 82), (21, 90), (22, 68), (22, 72), (57, 98), (58, 100), (61, 96), (81, 93)],
)
def test_a_key_whose_sample_has_a_loop_that_is_too_long_is_in_tune(program, pitch):
    sound, hertz = sound_of([(0, SECOND, pitch)], program=program).sum(axis=1), hertz_of(pitch)
    assert cents_between(strongest_hertz(during(sound, 0.3, 1), hertz / 1.2, hertz * 1.2), hertz) < 15


def test_every_key_of_every_program_has_a_sample():
    silent = []
    for program, key in itertools.product(range(128), range(128)):
        if not general_midi().zones(False, program, key):
            silent.append((program, key))
    assert not silent


def test_one_piano_note_is_easy_to_hear_and_starts_on_time():
    sound = np.abs(sound_of([(SECOND, SECOND, 60)], program=0))
    assert sound.max() > 10 ** (-30 / 20)
    assert np.flatnonzero(sound.max(axis=1) > 1e-3)[0] / RATE == pytest.approx(1, abs=0.005)


def test_a_tutti_beyond_the_polyphony_limit_does_not_clip():
    notes = [(0, QUARTER, pitch, 0, channel, 127) for channel in range(16) for pitch in range(40, 80)]
    assert 0.5 < np.abs(sound_of(notes)).max() < 1


@pytest.mark.parametrize(("number", "full"), [(7, 100), (11, 127)])
def test_volume_and_expression_follow_the_general_midi_curve(number, full):
    loud, soft = (sound_of([(0, QUARTER, 72)], [control(0, number, value)]) for value in (full, 50))
    assert decibels(soft) - decibels(loud) == pytest.approx(40 * np.log10(50 / full), abs=0.2)


def test_velocity_follows_the_same_curve():
    loud, soft = (during(sound_of([(0, SECOND, 72, 0, 0, velocity)]), 0, 1) for velocity in (120, 30))
    assert decibels(soft) - decibels(loud) == pytest.approx(40 * np.log10(30 / 120), abs=0.2)


def test_pan_moves_a_note_from_left_to_right():
    sound = sound_of([(0, SECOND, 72)], [control(0, 10, 0), control(QUARTER, 10, 127)])
    (left, right), (later_left, later_right) = during(sound, 0.1, 0.4).T, during(sound, 0.6, 0.9).T
    assert decibels(left) > decibels(right) + 20
    assert decibels(later_right) > decibels(later_left) + 20


@pytest.mark.parametrize(("setting", "semitones"), [([], 2), ([(101, 0), (100, 0), (6, 12)], 12)])
def test_pitch_bend_has_the_range_that_the_file_sets(setting, semitones):
    extra = [*(control(0, *pair) for pair in setting), (0, mido.Message("pitchwheel", pitch=-8192))]
    sound = sound_of([(0, SECOND, 84)], extra)
    assert cents_between(strongest_hertz(sound[:, 0]), hertz_of(84 - semitones)) < 20


@pytest.mark.parametrize(("pedal", "holds_later_note"), [(64, True), (66, False)])
def test_a_pedal_holds_notes_until_it_is_lifted(pedal, holds_later_note):
    notes = [(0, 200, 72), (300, 100, 77), (4 * SECOND, 1, 0)]
    sound = sound_of(notes, [control(100, pedal, 127), control(2 * SECOND, pedal, 0)])[:, 0]
    power = np.abs(np.fft.rfft(during(sound, 1, 2)))  # a bin for each hertz
    first, later = (power[round(hertz_of(pitch)) - 8 :][:16].max() for pitch in (72, 77))
    assert first > 20
    assert (later > 20) == holds_later_note
    assert decibels(during(sound, 3, 3.9)) < -80


def test_sudden_changes_make_no_click():
    def roughness(sound):
        return np.abs(np.diff(sound, 4, axis=0)).max()

    note = [(0, 2 * SECOND, 60)]
    jumps = [control(300, 7, 0), control(500, 7, 100), control(700, 10, 0), control(900, 120, 0)]
    assert roughness(sound_of(note, jumps)) < 2 * roughness(sound_of(note))


def test_a_closed_hi_hat_ends_an_open_one():
    def hi_hats(*notes):
        return sound_of([(0, 10, 46, 0, 9), *notes, (SECOND, 1, 0)])

    closed = hi_hats((100, 10, 42, 0, 9, 1))
    assert decibels(during(closed, 0.2, 0.4)) < decibels(during(hi_hats(), 0.2, 0.4)) - 30


def test_the_same_channel_of_two_ports_has_two_volumes():
    extra = [(0, mido.MetaMessage("midi_port", port=1), 1), (*control(0, 7, 0), 1)]
    both, alone = sound_of([(0, SECOND, 72), (0, SECOND, 50, 1)], extra), sound_of([(0, SECOND, 72)])
    assert np.allclose(during(both, 0, 1), during(alone, 0, 1), atol=1e-5)


def test_a_wav_file_holds_the_piece_at_its_pitch_and_ends_in_silence(tmp_path):
    score = make_score([(0, SECOND, 81)], [(0, mido.Message("program_change", program=FLUTE))])
    seconds = render(score, tmp_path / "out.wav")
    sound = read_wav(tmp_path / "out.wav")
    assert sound.shape == (round(seconds * RATE), 2)
    assert cents_between(strongest_hertz(sound[:, 0]), 880) < 15
    assert not sound[-10:].any()


def test_rendering_spares_the_input_refuses_months_and_leaves_nothing_when_cancelled(tmp_path):
    def cancel(done, total):
        raise Cancelled

    source = tmp_path / "piece.mid"
    source.write_bytes(midi_bytes([(0, SECOND, 60)]))
    with pytest.raises(ParticellaError, match="overwrite the input"):
        render(read(source), source)
    with pytest.raises(ParticellaError, match="limit for audio is 6 hours"):
        render(make_score([(0, 1, 60), (2**27, 1, 60)]), tmp_path / "long.wav")
    with pytest.raises(Cancelled):
        render(read(source), tmp_path / "cancelled.wav", cancel)
    assert list(tmp_path.iterdir()) == [source]
