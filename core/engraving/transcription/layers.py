"""Layers within one staff. Notes that start and end together are a chord, and the tune stays in layer 0."""

from typing import NamedTuple

import numpy as np

from particella.core.engraving.transcription.barring import Barring
from particella.core.engraving.transcription.notes import Notes
from particella.core.engraving.transcription.touch import EXACT_TOUCH, Touch
from particella.core.support.arrays import Ints, Mask, run_starts

LOOK_AHEAD = 8  # chords
LINE_SHARE = 0.3  # of a bar's notes, for a lower layer to count as a line throughout it


class Stack(NamedTuple):
    """Notes that start and end together, with their highest and lowest pitch."""

    start: int
    end: int
    top: int
    bottom: int


def choose_layers(notes: Notes, barring: Barring, touch: Touch) -> None:
    """Set `layer`. Played notes get two layers at most, and one that is in the way is let go early."""
    main = np.flatnonzero(~notes.is_grace)
    if not len(main):
        return
    main = main[np.lexsort((notes.end[main], notes.start[main]))]
    opens = run_starts(notes.start[main], notes.end[main])
    firsts = np.flatnonzero(opens)
    start, end = notes.start[main][firsts], notes.end[main][firsts]
    top, bottom = (reduce.reduceat(notes.pitch[main], firsts) for reduce in (np.maximum, np.minimum))

    is_overlapped = np.append(False, np.maximum.accumulate(end)[:-1] > start[1:])
    crowded = np.flatnonzero(is_overlapped | np.append(is_overlapped[1:], False))
    crowded = crowded[np.lexsort((-top[crowded], start[crowded]))]
    chords = list(map(Stack, *(column[crowded].tolist() for column in (start, end, top, bottom))))
    layer = np.zeros(len(firsts), dtype=np.int64)
    layer[crowded], end[crowded] = _layered(chords, 3 if touch.has_exact_ends else 2)

    chord = np.cumsum(opens) - 1
    notes.layer[main] = layer[chord]
    if touch is not EXACT_TOUCH:
        notes.end[main] = end[chord]
    is_alone = np.ones(len(firsts), dtype=bool)
    is_alone[crowded] = False
    if len(crowded):
        _continue_lower_line(notes, main, chord, is_alone[chord], barring)
    _follow_main_notes(notes, main)


def _continue_lower_line(notes: Notes, main: Ints, chord: Ints, is_alone: Mask, barring: Barring) -> None:
    """Where two lines share a bar, they stay two lines when they move together or one of them rests.

    `main` are the notes in order of their `chord`; `is_alone` marks those whose chord overlaps no other.
    """
    start, pitch, is_lower = notes.start[main], notes.pitch[main], notes.layer[main] > 0
    bar, pulse = barring.bar_at(start), barring.pulse_edges.searchsorted(start, "right")
    lower_count = np.bincount(bar, is_lower)
    lower_pitch = np.bincount(bar, pitch * is_lower) / lower_count.clip(1)
    is_upper = ~is_lower & ~is_alone
    upper_pitch = np.bincount(bar, pitch * is_upper) / np.bincount(bar, is_upper).clip(1)
    has_two_lines = (np.bincount(pulse, is_lower)[pulse] > 0) | (
        lower_count >= LINE_SHARE * np.bincount(bar)
    )[bar]

    firsts = np.flatnonzero(run_starts(chord))
    top, bottom = (reduce.reduceat(pitch, firsts)[chord] for reduce in (np.maximum, np.minimum))
    is_nearer_lower = np.abs(pitch - lower_pitch[bar]) < np.abs(pitch - upper_pitch[bar])
    is_moved = np.where(top > bottom, (pitch < top) & (is_nearer_lower | (pitch == bottom)), is_nearer_lower)
    is_within_bar = notes.end[main] <= barring.edges[bar + 1]
    notes.layer[main[is_alone & has_two_lines & is_moved & is_within_bar]] = 1


def _layered(chords: list[Stack], most_layers: int) -> tuple[list[int], list[int]]:
    """Each chord's layer and end. Chords are in order of time, and from the top down."""
    layers: list[int] = []
    ends = [chord.end for chord in chords]
    held: list[list[int]] = [[] for _ in range(most_layers)]  # the chords on each layer's latest stem
    for index, chord in enumerate(chords):
        sounding = {
            layer: chords[stem[0]] for layer, stem in enumerate(held) if stem and ends[stem[0]] > chord.start
        }
        layer = _free_layer(chord, sounding, chords[index + 1 : index + 1 + LOOK_AHEAD], most_layers)
        if layer is None:
            layer = min(sounding, key=lambda one: _loss(sounding[one], chord))
            if sounding[layer].start == chord.start:
                ends[index] = ends[held[layer][0]]
                held[layer].append(index)
                layers.append(layer)
                continue
            for earlier in held[layer]:
                ends[earlier] = chord.start
        held[layer] = [index]
        layers.append(layer)
    return layers, ends


def _free_layer(
    chord: Stack, sounding: dict[int, Stack], coming: list[Stack], most_layers: int
) -> int | None:
    """Layer 0 for a chord that has nothing above it while it lasts, and another for one that has."""
    others = [*sounding.values(), *(other for other in coming if other.start < chord.end)]
    is_under = 2 * sum(other.top > chord.top for other in others) > len(others) or any(
        other.top > chord.top for other in sounding.values()
    )
    wanted = (1, 2, 0) if is_under else (0, 1, 2)
    return next((layer for layer in wanted if layer < most_layers and layer not in sounding), None)


def _loss(held: Stack, chord: Stack) -> int:
    """How ill a new chord suits a layer that is taken: it should be near, and cut no note short."""
    return abs(held.top + held.bottom - chord.top - chord.bottom) + 8 * (held.start != chord.start)


def _follow_main_notes(notes: Notes, main: Ints) -> None:
    """A grace note takes the layer of the nearest note that starts with it. `main` is in order of time."""
    starts = notes.start[main]
    for grace in np.flatnonzero(notes.is_grace).tolist():
        together = main[
            starts.searchsorted(notes.start[grace]) : starts.searchsorted(notes.start[grace], "right")
        ]
        if len(together):
            notes.layer[grace] = notes.layer[
                together[np.abs(notes.pitch[together] - notes.pitch[grace]).argmin()]
            ]
