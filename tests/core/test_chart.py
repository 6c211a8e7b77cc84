import numpy as np
import pytest

from particella.core import ParticellaError, Score, chart, read
from particella.core.reports.shades import STRAND_HUES, shades
from particella.core.similarity.charting.hearing import PAUSE_SECONDS, both_passages
from particella.core.similarity.splitting import parse_split
from tests.support.builders import midi_bytes, tune
from tests.support.corpora import CORPORA, needs_corpora
from tests.tools.make_variations import VARIATIONS

# A bar of 4/4 each: the bass, two inner notes and the tune of I IV V I vi ii V I.
BARS = [
    (48, 55, 64, 72),
    (41, 57, 60, 77),
    (43, 59, 62, 79),
    (48, 55, 60, 76),
    (45, 60, 64, 81),
    (50, 57, 65, 74),
    (43, 55, 62, 71),
    (36, 55, 64, 72),
]


def piece(bars, quarters=4):
    onsets = np.repeat(np.arange(len(bars)), 4) * quarters * 480
    return Score.from_notes(onset_ticks=onsets, end_ticks=onsets + quarters * 480, pitch=np.ravel(bars))


def charted(variation):
    (row,) = chart([variation], piece(BARS)).variations
    return row


@pytest.mark.parametrize(("up", "quarters"), [(0, 4), (-4, 4), (6, 8), (1, 2), (3, 6)])
def test_the_theme_in_another_key_and_other_note_values_keeps_everything(up, quarters):
    row = charted(piece(np.array(BARS) + up, quarters))
    assert row.transposition == up
    assert row.kept[:, :2] == pytest.approx(1, abs=1e-3) and row.means[2] > 0.9
    assert row.ticks[:, 0].tolist() == [bar * quarters * 480 for bar in range(8)]


def test_a_changed_tune_and_a_changed_bass_show_in_their_own_bars_and_stripes():
    bars = np.array(BARS)
    bars[1, 3], bars[3, 0] = 81, 40  # other notes of the same chords
    row = charted(piece(bars))
    assert np.argwhere(row.kept < 0.5).tolist() == [[1, 0], [3, 1]]


def test_a_minore_keeps_the_tune_although_its_thirds_and_sixths_are_lowered():
    bars = np.array(BARS)
    row = charted(piece(bars - np.isin(bars % 12, (4, 9))))
    assert row.transposition == 0 and row.means[:2] == pytest.approx(1, abs=1e-3)


def test_a_written_out_repeat_and_an_introduction_are_leapt_over():
    row = charted(piece([(42, 58, 61, 70)] * 2 + BARS[:4] * 2 + BARS[4:]))
    assert [row.bars(column)[0] for column in range(4, 8)] == [11, 12, 13, 14]
    assert row.bars(0)[0] in (3, 7) and row.means[0] == pytest.approx(1, abs=1e-3)


def test_a_long_theme_is_found_after_a_long_introduction_and_across_an_episode():
    """The variation is a tone higher, and has 150 bars of other music before it and 40 in its middle."""
    bars = np.random.default_rng(0).integers(12, size=(310, 4)) + np.array([36, 48, 60, 72])
    theme, introduction, episode = np.split(bars, [120, 270])
    variation = np.vstack((introduction, theme[:60] + 2, episode, theme[60:] + 2))
    (row,) = chart([piece(variation)], piece(theme)).variations
    assert row.transposition == 2
    assert [row.bars(column)[0] for column in range(120)] == [*range(151, 211), *range(251, 311)]


def test_a_bar_in_which_the_theme_rests_has_no_value():
    theme = piece(BARS)
    found = chart([piece(BARS)], theme.select(theme.onset_ticks != 2 * 4 * 480))
    assert np.isnan(found.variations[0].kept).any(axis=1).tolist() == [bar == 2 for bar in range(8)]
    assert found.describe(0, 2).endswith("bar 3: the theme is silent")


def test_both_passages_are_the_themes_bars_and_then_the_variations():
    found = chart([piece(np.array(BARS) + 2, 8)], piece(BARS))
    heard = both_passages(found, found.variations[0], range(1, 3))
    assert heard.pitch.tolist() == [*BARS[1], *BARS[2], *np.add(BARS[1], 2), *np.add(BARS[2], 2)]
    assert heard.onset_seconds[::4] == pytest.approx([0, 2, 4 + PAUSE_SECONDS, 8 + PAUSE_SECONDS])


def test_a_folder_is_charted_with_2_before_10_and_a_list_in_its_own_order(tmp_path):
    for name in ("theme", "var10", "var2"):
        (tmp_path / f"{name}.mid").write_bytes(midi_bytes(tune([60, 62, 64, 65, 67] * 4)))
    (tmp_path / "drums.mid").write_bytes(midi_bytes(tune([36, 38], channel=9)))
    found = chart(tmp_path)
    assert [row.title for row in found.variations] == ["var2.mid", "var10.mid"]
    assert found.left_out == ("drums.mid: there are no pitched notes to compare.",)
    assert found.work == tmp_path.name
    listed = chart([tmp_path / f"{name}.mid" for name in ("theme", "var10", "var2")])
    assert [row.title for row in listed.variations] == ["var10.mid", "var2.mid"]


def test_a_set_without_a_theme_and_an_endless_theme_are_refused():
    with pytest.raises(ParticellaError, match="one theme, not 0"):
        chart([VARIATIONS / "var1-running.mid", VARIATIONS / "var3-minor.mid"])
    with pytest.raises(ParticellaError, match="a theme may last 512 beats"):
        chart([piece(BARS)], piece(BARS * 17))


@pytest.mark.parametrize("text", ["Theme=1, Var=9", "A=1-8, A=9-16", "A=1-8, 9-16", "=1-8", "A=8-1", "A="])
def test_badly_named_sections_are_refused(text):
    with pytest.raises(ParticellaError):
        parse_split(text)


def test_the_three_hues_darken_alike_and_steadily_so_that_they_can_be_read_in_grey():
    greys = np.array(
        [shades(np.linspace(0, 1, 21), hue) @ (0.299, 0.587, 0.114) for hue in STRAND_HUES.values()]
    )
    assert (np.diff(greys) < 0).all() and np.ptp(greys, axis=0).max() < 16


@needs_corpora
def test_mozarts_variations_on_ah_vous_dirai_je_are_charted_as_they_sound():
    rows = chart(read(CORPORA / "notation/kern/K265.krn"), split="markers").variations
    assert [row.title for row in rows] == [f"Variation {number}" for number in range(1, 13)]
    assert {row.transposition for row in rows} == {0}
    # The first runs in the right hand over the theme's bass; the second and fourth run in the left.
    melody, bass, _ = np.array([row.means for row in rows]).T
    assert bass.argmax() == 0 and set(np.argsort(melody)[-2:]) == {1, 3}


@needs_corpora
def test_beethovens_opus_34_falls_by_thirds():
    rows = chart(CORPORA / "variations/Opus34").variations  # from F: D, B flat, G, E flat, C minor, F
    assert [row.transposition for row in rows] == [-3, 5, 2, -2, -5, 0]
