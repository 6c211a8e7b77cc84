"""A click on every beat, to be heard with a piece."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from particella.core.model.beat_list import BeatList
from particella.core.model.midi.codes import DRUM_CHANNEL
from particella.core.model.score import NOTE_COLUMNS, Score, note_columns
from particella.core.model.voice import Voice
from particella.core.support.arrays import Ints, Mask

HIGH_WOOD_BLOCK, LOW_WOOD_BLOCK = 76, 77  # General MIDI's
DOWNBEAT_VELOCITY, BEAT_VELOCITY = 127, 85
CLICK_SECONDS = 0.05


class Clicked(NamedTuple):
    score: Score  # the piece's notes and the clicks, in order of time
    order: Ints  # for each of them, its place among the piece's notes followed by the clicks

    def wanted(self, notes: Mask) -> Mask:
        """These notes of the piece, and every click."""
        wanted: Mask = np.pad(notes, (0, len(self.order) - len(notes)), constant_values=True)[self.order]
        return wanted


def with_clicks(score: Score, beats: BeatList) -> Clicked:
    """The piece with a voice of wood blocks, which is higher and louder on downbeats."""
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
    return Clicked(replace(score, **columns, voices=(*score.voices, voice)).select(order), order)  # type: ignore[arg-type]
