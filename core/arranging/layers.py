"""The inner notes of one staff, as chords in at most two layers."""

from collections.abc import Iterable
from itertools import groupby

from particella.core.arranging.arrangement import ArrangedNote, Role

SAME_LENGTH = 0.45  # notes whose lengths differ by no more than this share stand on one stem


def in_two_layers(notes: list[ArrangedNote], staff: int) -> list[ArrangedNote]:
    """Notes of one length form a chord, in the first layer that is free. If none is, the older chord ends."""
    chords: list[list[ArrangedNote]] = []
    last_of_layer: list[list[ArrangedNote]] = [[], []]
    for onset, struck in groupby(notes, lambda note: note.onset_ticks):
        open_layers = [0, 1]
        for chord in _as_chords(struck):
            ends = [held[0].end_ticks if held else 0 for held in last_of_layer]
            layer = min(open_layers, key=lambda layer: max(ends[layer], onset))
            if ends[layer] > onset:
                if chord[0].role == Role.DOUBLING:
                    continue
                last_of_layer[layer][:] = [_cut_short(note, onset) for note in last_of_layer[layer]]
            open_layers.remove(layer)
            last_of_layer[layer] = [note._replace(staff=staff, layer=layer) for note in chord]
            chords.append(last_of_layer[layer])
    return [note for chord in chords for note in chord]


def _as_chords(struck: Iterable[ArrangedNote]) -> list[list[ArrangedNote]]:
    """Notes that start together, as at most two chords. Each joins the one nearest its own length."""
    chords: list[list[ArrangedNote]] = []
    for note in sorted(struck, key=lambda note: (note.role, note.end_ticks)):
        length = note.end_ticks - note.onset_ticks
        distances = [abs(chord[0].end_ticks - note.end_ticks) / length for chord in chords]
        may_differ = len(chords) < 2 and note.role != Role.DOUBLING
        if not chords or (
            may_differ and (distances[0] > SAME_LENGTH or chords[0][0].strikes != note.strikes)
        ):
            chords.append([note])
        else:
            chord = chords[distances.index(min(distances))]
            chord.append(note._replace(end_ticks=chord[0].end_ticks, strikes=chord[0].strikes))
    return chords


def _cut_short(note: ArrangedNote, tick: int) -> ArrangedNote:
    share = (tick - note.onset_ticks) / (note.end_ticks - note.onset_ticks)
    return note._replace(end_ticks=tick, strikes=max(round(note.strikes * share), 1))
