"""A score, handed to scripts that work with mido."""

import io

import mido

from particella.core.formats.midi.writer import encode_midi, well_formed
from particella.core.model.score import Score
from particella.core.reduction.export import WHOLE_PIECE, ExportOptions
from particella.core.reduction.midi_export import exported_messages


def to_mido(piece: Score, options: ExportOptions = WHOLE_PIECE) -> mido.MidiFile:
    """What an export of the piece would hold, less its stamp.

    >>> to_mido(Score.from_notes(onset_ticks=[0], end_ticks=[960], pitch=[60])).ticks_per_beat
    480
    """
    messages = exported_messages(piece, options)
    events, _ = well_formed(messages.events)
    return mido.MidiFile(file=io.BytesIO(encode_midi(events, messages.layout)))
