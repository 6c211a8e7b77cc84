"""Selected notes as typed text."""

from dataclasses import replace

import numpy as np
import pytest

from particella.core import Beats, read
from particella.core.analysis.motifs.query import parse_query
from particella.core.reports.typed_motif import typed_motif
from tests.support.builders import midi_bytes
from tests.support.motifs import line, piece

PITCHES = [60, 67, 65, 64, 62, 64, 65, 67, 72]
RHYTHM = [1, 1.5, 0.5, 1, 0.75, 0.25, 1, 3, 3]
TYPED = "C4:1 G4:1.5 F4:0.5 E4 D4:0.75 E4:0.25 F4 G4:3 C5"
SECONDS_A_BEAT = 0.7


@pytest.fixture
def performance(tmp_path):
    """The tune, a little unevenly, with a file of its beats. The MIDI file's own quarters last 0.5 s."""
    slips = np.random.default_rng(0).uniform(-0.03, 0.03, len(RHYTHM))
    quarters = np.add(RHYTHM, slips) * SECONDS_A_BEAT / 0.5
    (tmp_path / "played.mid").write_bytes(midi_bytes(line(0, PITCHES, quarters)))
    (tmp_path / "beats.txt").write_text("".join(f"{beat * SECONDS_A_BEAT:.2f}\n" for beat in range(13)))
    return read(tmp_path / "played.mid", beats=Beats(file=tmp_path / "beats.txt"))


def test_a_performance_gives_the_note_values_of_its_score(performance):
    notes = np.arange(len(PITCHES))
    assert typed_motif(performance, notes) == typed_motif(piece(line(0, PITCHES, RHYTHM)), notes) == TYPED


def test_of_a_chord_that_is_played_unevenly_only_the_top_note_is_typed(performance):
    onsets, ends = performance.onset_ticks.copy(), performance.end_ticks.copy()
    onsets[6], ends[6], ends[5] = onsets[7] - 8, ends[7], onsets[7] - 8  # the F comes just before the G
    chordal = replace(performance, onset_ticks=onsets, end_ticks=ends)
    assert parse_query(typed_motif(chordal, np.arange(len(PITCHES)))).pitch.tolist()[-3:] == [64, 67, 72]


def test_triplets_are_typed_as_exact_fractions():
    score = piece(line(0, PITCHES[:6], [1, 2 / 3, 1 / 3, 1, 1, 1]))
    assert typed_motif(score, np.arange(6)) == "C4:1 G4:2/3 F4:1/3 E4 D4 E4"


def test_a_dotted_note_is_not_taken_for_the_unit():
    score = piece(line(0, PITCHES[:4], [0.75, 0.25, 2, 1]))
    assert typed_motif(score, np.arange(4)) == "C4:1.5 G4:0.5 F4:4 E4"
