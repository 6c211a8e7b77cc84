"""A performance gets its bars and its written notes from its score."""

import numpy as np
import pytest

from particella.core import Beats, Project, beats, harmony, open_project, read, reduce
from particella.core.analysis.beats.alignment import grid_from_score
from particella.core.analysis.beats.following import search
from particella.core.analysis.beats.following.pairing import best_rising_chain
from particella.core.analysis.melody.reasons import melody_reasons
from particella.core.engraving.writing_down import written_score
from particella.core.model.as_written import as_written
from particella.core.model.beat_grid import BeatGrid
from particella.core.model.gridding import with_grid, without_grid
from particella.core.model.messages import messages_of
from particella.core.model.score import NOT_WRITTEN, Score
from particella.core.model.sections import excerpt
from particella.core.model.signs import Drawn, Sign
from particella.core.model.titles import heading_of
from particella.core.support.errors import Cancelled, ParticellaError
from particella.resources import EXAMPLES
from tests.support.pianist import played, seconds_at

SONATA, SYMPHONY = EXAMPLES / "k545.mid", EXAMPLES / "beethoven-5.krn"
OPENING = "d2 fe dc | B2 AG FE | D2 F2 A2 | ^G2 B2 e2 | a2 gf ed | c2 e2 g2 |"
SECOND_PART = "b2 ag fg | e2 ^d2 e2 | =c2 BA GA | F2 ^E2 F2 | G2 Bd gb | a2 fd AF | E2 GB ec | d4"
TRIO = "_B2 =F2 D2 | _E2 G_B _eg | =f2 =c2 A2 | _B,2 D=F _Bd | g2 _e2 =C2 | =F2 A=c _ea | _b2 =fd _B=F | D4"


def abc(tmp_path, music, metre="3/4", repeats=False):
    path = tmp_path / "piece.abc"
    path.write_text(f"X:1\nM:{metre}\nL:1/8\nK:D\n{music}\n", encoding="utf-8")
    return read(path, repeats=repeats)


def followed(performance, score):
    return with_grid(performance, grid_from_score(performance, score))


def bar_numbers(score):
    return score.bars.number_of(np.arange(score.bars.count)).tolist()


def heads(written):
    symbols = written.notation.symbols[written.is_head]
    return sorted(symbols[["bar", "offset", "staff", "pitch", "length", "spelling"]].tolist())


@pytest.mark.parametrize("path", [SONATA, SYMPHONY])
def test_beats_are_found_despite_rubato_and_mistakes(path):
    score = read(path)
    grid = grid_from_score(played(score, mistakes=0.05).performance, score)
    error = np.abs(grid.seconds - seconds_at(np.cumsum(grid.quarters) - grid.quarters))
    assert grid.is_downbeat.sum() == score.bars.index_at(score.onset_ticks[-1]) + 1
    assert (error < 0.07).mean() > 0.97


@pytest.mark.parametrize(
    ("music", "numbers"),
    [
        (f"|: {OPENING} A6 :| {SECOND_PART} z2 |]", [*range(1, 8), *range(1, 16)]),
        (f"|: {OPENING}1 A2 E2 C2 :|2 A6 | {SECOND_PART} z2 |]", [*range(1, 8), *range(1, 7), *range(8, 17)]),
        (f"{OPENING} A6 !fine! || {TRIO} z2 !D.C.! |]", [*range(1, 16), *range(1, 8)]),
        (f"A2 | {OPENING} A4 :: f2 | {SECOND_PART} :|", [*range(8), *range(1, 16), *range(8, 16)]),
    ],
    ids=["repeat", "two endings", "da capo", "repeat signs in mid-bar"],
)
def test_repeated_bars_keep_their_printed_numbers(tmp_path, music, numbers):
    performance = played(abc(tmp_path, music, repeats=True)).performance
    barred = followed(performance, abc(tmp_path, music))
    assert bar_numbers(barred) == numbers
    assert (barred.written_onset != NOT_WRITTEN).all()
    assert set(np.diff(np.flatnonzero(barred.grid.is_downbeat))) == {3}


def test_a_player_who_takes_no_repeat_goes_to_the_second_ending(tmp_path):
    performance = played(abc(tmp_path, f"{OPENING} A4 C2 | {SECOND_PART} z2 |]")).performance
    barred = followed(performance, abc(tmp_path, f"|: {OPENING}1 A6 :|2 A4 C2 | {SECOND_PART} z2 |]"))
    assert bar_numbers(barred) == [*range(1, 7), *range(8, 17)]
    assert (barred.written_onset != NOT_WRITTEN).all()


def test_a_midi_score_is_repeated_without_signs(tmp_path):
    music = f"A2 | {OPENING} A4 :: f2 | {SECOND_PART} :|"
    reduce(abc(tmp_path, music), "original").save(tmp_path / "score.mid")
    barred = followed(played(abc(tmp_path, music, repeats=True)).performance, read(tmp_path / "score.mid"))
    assert bar_numbers(barred) == [*range(8), *range(1, 16), *range(8, 16)]
    assert set(np.diff(np.flatnonzero(barred.grid.is_downbeat))) == {3}


def test_a_part_of_the_score_starts_at_its_own_bar():
    score = read(SONATA)
    assert bar_numbers(followed(played(excerpt(score, (5, 10))).performance, score)) == list(range(5, 11))


def test_a_transposed_performance_gets_its_own_key_and_spelling(tmp_path):
    score = abc(tmp_path, f"{OPENING} {SECOND_PART}")
    barred = followed(played(score, semitones=1).performance, score)
    assert [key.fifths for key in barred.marks.keys] == [-3]  # D major becomes E flat
    assert np.array_equal(barred.spelling, score.spelling - 5)


def test_compound_time_has_dotted_beats(tmp_path):
    score = abc(tmp_path, f"A | {OPENING} d6 |]", metre="6/8")
    grid = grid_from_score(played(score).performance, score)
    assert grid.quarters.tolist() == [0.5, *[1.5] * 13]
    assert np.flatnonzero(grid.is_downbeat).tolist() == list(range(1, 14, 2))


def test_the_score_of_another_piece_is_refused():
    with pytest.raises(ParticellaError, match="not seem to be the score"):
        grid_from_score(played(read(SONATA)).performance, read(SYMPHONY))


def test_another_performance_is_no_score():
    score = read(SONATA)
    with pytest.raises(ParticellaError, match="a performance too"):
        grid_from_score(played(score).performance, followed(played(score, seed=1).performance, score))


def test_a_score_of_two_notes_is_refused():
    score = Score.from_notes(onset_ticks=[0, 480], end_ticks=[480, 960], pitch=[72, 76])
    with pytest.raises(ParticellaError, match="too few notes"):
        grid_from_score(played(read(SONATA)).performance, score)


def test_small_blocks_and_windows_give_the_same_beats(monkeypatch):
    score = read(SONATA)
    performance = played(score, mistakes=0.03).performance
    whole = grid_from_score(performance, score)
    sizes = {"BLOCK_NOTES": 20, "LOOKAHEAD_NOTES": 15, "SPARE_CHORDS": 8}
    for name, size in sizes.items():
        monkeypatch.setattr(search, name, size)
    monkeypatch.setattr(search, "SAMPLE_NOTES", 8)
    assert np.array_equal(grid_from_score(performance, score).seconds, whole.seconds)


def test_a_repeat_longer_than_a_block_is_followed_from_its_first_time(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "BLOCK_NOTES", 10)
    monkeypatch.setattr(search, "LOOKAHEAD_NOTES", 10)
    music = f"|: {OPENING} {SECOND_PART} z2 :|"
    barred = followed(played(abc(tmp_path, music, repeats=True)).performance, abc(tmp_path, music))
    assert bar_numbers(barred) == 2 * list(range(1, 15))
    assert (barred.written_onset != NOT_WRITTEN).all()


def test_a_leap_across_a_long_score_is_followed_both_ways():
    """The score has a note on each of 12,000 quarters, and the player takes three passages of 30 bars."""
    pitch, ticks = np.random.default_rng(0).integers(48, 84, 12_000), 480 * np.arange(12_000)
    score = Score.from_notes(onset_ticks=ticks, end_ticks=ticks + 480, pitch=pitch)
    heard = np.concatenate([first + np.arange(120) for first in (400, 11_600, 2_000)])
    passages = Score.from_notes(onset_ticks=ticks[:360], end_ticks=ticks[1:361], pitch=pitch[heard])
    barred = followed(played(passages, mistakes=0.03).performance, score)
    assert bar_numbers(barred)[:90] == (heard[::4] // 4 + 1).tolist()


def test_one_hand_is_followed_though_the_other_has_most_of_the_chords():
    """The left hand plays 400 quarter notes, and the right hand the eighths between them."""
    pitch, ticks = np.random.default_rng(0).integers(36, 60, 800), 240 * np.arange(800)
    is_left = ticks % 480 == 0
    score = Score.from_notes(onset_ticks=ticks, end_ticks=ticks + 240, pitch=pitch + 30 * ~is_left)
    barred = followed(played(score.select(is_left)).performance, score)
    assert bar_numbers(barred) == list(range(1, 101))


def test_following_can_be_cancelled():
    def cancel(done, total):
        if done:
            raise Cancelled

    score = read(SONATA)
    with pytest.raises(Cancelled):
        grid_from_score(played(score).performance, score, cancel)


def test_the_best_chain_prefers_worth_to_length():
    rows, columns, worth = np.array([0, 1, 2, 2, 3]), np.array([2, 0, 1, 3, 3]), np.array([3, 1, 1, 1, 2.0])
    assert best_rising_chain(rows, columns, worth).tolist() == [0, 4]


def test_a_performance_is_printed_as_its_score_and_a_trill_stays_a_sign(tmp_path):
    score = abc(tmp_path, f"{OPENING} TA4 {{c}}B2 | (3ABc (3def g2 | {TRIO} z2 |]")
    trill = [(18 + turn / 6, 71 if turn % 2 else 69) for turn in range(1, 9)]
    barred = followed(played(score, extra=trill).performance, score)
    written = written_score(barred)
    assert heads(written) == heads(written_score(score))
    assert (written.notation.symbols["signs"] & Sign.TRILL != 0).sum() == 1
    assert (barred.written_onset == NOT_WRITTEN).sum() == len(trill)


def test_without_a_score_a_trill_is_one_note_and_uneven_sixteenths_are_plain(tmp_path):
    score = abc(tmp_path, f"{OPENING} z4 B2 | A/B/c/d/ e/f/g/a/ b2 | {TRIO} z2 |]")
    trill = [(18 + turn / 6, 71 if turn % 2 else 69) for turn in range(11)]
    beats = np.arange(48)
    grid = BeatGrid(seconds_at(beats), beats % 3 == 0, np.ones(len(beats)))
    written = written_score(with_grid(played(score, extra=trill).performance, grid))
    symbols = written.notation.symbols[written.is_head]
    assert symbols[symbols["signs"] & Sign.TRILL != 0][["bar", "offset", "pitch"]].tolist() == [(6, 0, 69)]
    assert (symbols["bar"] == 6).sum() == 2
    assert (written.notation.symbols["tuplet_actual"] == 1).all()


def test_a_wrong_note_stands_where_the_right_one_would(tmp_path):
    music = f"{OPENING} {SECOND_PART} z2 |]"
    slipped = abc(tmp_path, music.replace("a2 gf", "a2 ge", 1))
    barred = followed(played(slipped).performance, abc(tmp_path, music))
    assert heads(written_score(barred)) == heads(written_score(slipped))


def test_each_hand_gets_its_staff_and_a_reduction_names_the_played_notes():
    score = read(SONATA)
    barred = followed(played(score).performance, score)
    assert [head[:4] for head in heads(written_score(barred))] == [
        head[:4] for head in heads(written_score(score))
    ]
    reduced = reduce(barred, "melody").reduced
    written = written_score(reduced, barred)
    symbols = written.notation.symbols[written.is_head]
    assert np.array_equal(reduced.pitch[written.note_of_symbol[written.is_head]], symbols["pitch"])
    assert ((symbols["drawn"] & Drawn.TIE_STOP) == 0).sum() == len(reduced)


@pytest.mark.parametrize("pitch", [90, 0], ids=["only a slip", "nothing"])
def test_a_reduction_that_keeps_no_written_note_is_a_page_of_rests(pitch):
    score = read(SONATA)
    barred = followed(played(score, extra=[(0.6, 90)]).performance, score)
    written = written_score(barred.select(barred.pitch == pitch), barred)
    assert len(written.notation.bars) == score.bars.count and not written.is_head.any()


def test_the_sound_keeps_the_players_timing():
    score = read(SONATA)
    performance = played(score, mistakes=0.03).performance
    barred = followed(performance, score)
    assert np.array_equal(messages_of(barred).events.tick, messages_of(performance).events.tick)


@pytest.mark.parametrize("preset", ["piano", "short-score", "chords"])
def test_an_arrangement_of_a_performance_is_in_written_time(preset):
    score = read(SONATA)
    barred = followed(played(score, extra=[(0.6, 90)]).performance, score)
    arrangement = reduce(barred, preset).arrangement
    assert np.array_equal(arrangement.score.pitch % 12, barred.pitch[arrangement.source] % 12)
    sixteenths = 4 * barred.timeline.quarters(arrangement.score.onset_ticks)
    assert np.abs(sixteenths - sixteenths.round()).max() < 0.01
    assert (written_score(arrangement.score, barred).notation.symbols["tuplet_actual"] == 1).all()


def test_an_excerpt_counts_its_written_notes_from_its_own_start():
    score = read(SONATA)
    part = as_written(excerpt(followed(played(score).performance, score), (3, 6))).score
    expected = excerpt(score, (3, 6))
    assert np.allclose(*(one.timeline.quarters(one.onset_ticks) for one in (part, expected)), atol=0.01)


def test_the_tune_and_the_bass_are_those_of_the_score():
    score = read(SONATA)
    barred = followed(played(score).performance, score)
    of_score, of_performance = reduce(score, "melody-and-bass"), reduce(barred, "melody-and-bass")
    kept = [np.bincount(one.reduced.pitch, minlength=128) for one in (of_score, of_performance)]
    assert np.abs(kept[0] - kept[1]).sum() <= 0.03 * len(score)  # the tempo differs, and counts a little
    assert len(of_score.reduced) < len(score)
    assert melody_reasons(barred, int(barred.pitch.argmax()))


def test_the_harmony_is_that_of_the_score():
    score = read(SONATA)
    barred = followed(played(score).performance, score)
    assert [span.numeral for span in harmony(barred).chords] == [
        span.numeral for span in harmony(score).chords
    ]


def test_a_score_lends_its_title_and_composer_for_as_long_as_its_bars(tmp_path):
    path = tmp_path / "played.mid"
    reduce(played(read(SYMPHONY)).performance, "original").save(path)
    own, named = read(path, beats=Beats(grid="own")), read(path, beats=Beats(score=SYMPHONY))
    assert heading_of(named) == heading_of(read(SYMPHONY)) != heading_of(own)
    assert heading_of(without_grid(named)) == heading_of(own)
    Project(reduce(named)).save(tmp_path / "study.particella")
    assert heading_of(open_project(tmp_path / "study.particella").reduction.score) == heading_of(named)


@pytest.mark.parametrize(
    ("music", "metre", "quarters"),
    [
        ("d2 fe dc B2 AG FE | D2 F2 A2 ^G2 B2 e2 | a2 gf ed c6 |", "6/4", [3] * 6),
        ("A2 | d2 fe dc B2 AG FE | D2 F2 A2 ^G2 B2 e2 | a6 c6 |", "6/4", [3] * 6),
        ("d2 fe dc B2 | AG FE D2 F2 | [M:6/4] A2 ^G2 B2 e2 a2 gf | [M:4/4] e2 d2 c2 d2 |", "4/4", [1] * 18),
    ],
)
def test_a_score_and_its_performance_have_the_same_conductor(tmp_path, music, metre, quarters):
    """6/4 is beaten in two, but not a lone bar of it. Only a performance lists an upbeat within a beat."""
    score = abc(tmp_path, music, metre)
    assert beats(score).quarters.tolist() == quarters
    of_performance = beats(followed(played(score).performance, score)).quarters.tolist()
    assert of_performance == [1] * music.startswith("A2") + quarters
