"""What a reduction leaves of a tuplet. If no note starts within it, it needs no bracket."""

import numpy as np

from particella.core.engraving.transcription.barring import Barring
from particella.core.engraving.transcription.metre import EIGHTH_GRAINS, FINEST_PLAIN
from particella.core.engraving.transcription.notes import Notes
from particella.core.support.arrays import distinct


def round_off_tuplets(notes: Notes, barring: Barring) -> None:
    """Lengthen each note whose end alone would make a tuplet, to the next eighth or its layer's next note."""
    edges = barring.pulse_edges
    for layer in distinct(notes.layer):
        own = notes.layer == layer
        start, end = notes.start[own], notes.end[own]
        tuplet_pulses = edges.searchsorted(start[start % FINEST_PLAIN != 0])
        pulse = edges.searchsorted(end)
        is_loose = (end % FINEST_PLAIN != 0) & ~np.isin(pulse, tuplet_pulses) & (end < edges[-1])
        stops = distinct(start, edges)
        next_stop = stops[stops.searchsorted(end).clip(max=len(stops) - 1)]
        next_eighth = end + (edges[pulse - 1] - end) % EIGHTH_GRAINS
        notes.end[own] = np.where(is_loose, np.minimum(next_eighth, next_stop), end)
