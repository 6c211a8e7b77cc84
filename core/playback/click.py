"""A click on every beat, to be heard with a piece."""

from dataclasses import replace

import numpy as np

from particella.core.model.beat_list import BeatList
from particella.core.model.midi.codes import DRUM_CHANNEL
from particella.core.model.score import NOTE_COLUMNS, Score, note_columns
from particella.core.model.voice import Voice
from particella.core.support.arrays import Ints, Mask

HIGH_WOOD_BLOCK, LOW_WOOD_BLOCK = 76, 77  # General MIDI's
DOWNBEAT_VELOCITY, BEAT_VELOCITY = 127, 85
CLICK_SECONDS = 0.05


class Click:
    """Adds clicks to a piece.

    It remembers the last piece that it joined, since a slider asks for the same one again and again.
    """

    def __init__(self, beats: BeatList) -> None:
        self._beats = beats
        self._last: tuple[Score, Score, Ints] | None = None

    def added_to(self, score: Score, wanted: Mask | None = None) -> tuple[Score, Mask]:
        """The piece with the clicks, and which of all those notes to hear: the `wanted`, and every click."""
        if self._last is None or self._last[0] is not score:
            self._last = score, *_with_clicks(score, self._beats)
        _, clicked, order = self._last
        heard = np.ones(len(clicked), dtype=bool)
        heard[: len(score)] = True if wanted is None else wanted
        return clicked, heard[order]


def _with_clicks(score: Score, beats: BeatList) -> tuple[Score, Ints]:
    """The piece with a voice of wood blocks; and each note's place among the piece's, and then the clicks."""
    first_voice = min(score.voices, key=lambda voice: voice.port, default=Voice(track=0, channel=0))
    voice = Voice(track=first_voice.track, channel=DRUM_CHANNEL, port=first_voice.port, is_drum=True)
    clicks = note_columns(
        onset_ticks=score.timeline.ticks(beats.seconds).round(),
        end_ticks=np.ceil(score.timeline.ticks(beats.seconds + CLICK_SECONDS)),
        pitch=np.where(beats.is_downbeat, HIGH_WOOD_BLOCK, LOW_WOOD_BLOCK),
        velocity=np.where(beats.is_downbeat, DOWNBEAT_VELOCITY, BEAT_VELOCITY),
        voice=len(score.voices),
    )
    columns = {name: np.concatenate((getattr(score, name), clicks[name])) for name in NOTE_COLUMNS}
    order = np.argsort(columns["onset_ticks"], kind="stable")
    return replace(score, **columns, voices=(*score.voices, voice)).select(order), order  # type: ignore[arg-type]
