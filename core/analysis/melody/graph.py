"""Which notes of an excerpt bear on which: neighbours along a voice, and groups across voices."""

from dataclasses import dataclass

import numpy as np

from particella.core.analysis.melody.notes import Notes, moments
from particella.core.support.arrays import Floats, Ints, Mask, run_starts

SPAN_SECONDS = 2.0
REGISTER_SPANS = 24
NEAR_ROWS = 14  # how many notes of the voice are tried as a note's continuation
SEMITONES_A_SECOND = 5  # what waiting costs, in choosing a continuation
MAX_ECHO_SECONDS = 90.0

Link = tuple[Ints, Ints]
"""Each note's neighbour before and after. A note with none is its own."""


@dataclass(frozen=True, eq=False)
class Graph:
    """Rows run voice by voice, chord by chord, and upward within a chord."""

    source: Ints  # each row's place in the excerpt
    onset: Floats  # seconds from the excerpt's start
    length: Floats
    pitch: Floats
    voice: Ints
    is_unison: Mask

    row: Link  # the next row, which is in the same chord or the next
    top: Link  # the top of the voice's next chord
    near: Link  # the voice's note that would continue this one most smoothly
    again: Link  # the voice's next note of the same pitch
    echo: Link  # where the voice plays the same figure again

    chord: Ints  # one voice at one moment
    moment: Ints  # all voices at one moment
    doubling: Ints  # one pitch class at one moment
    rhythm: Ints  # the voices that strike this moment, the one before and the one after together
    line: Ints  # those of them that play the same pitch classes too
    figure: Ints  # wherever any voice has the same five-note contour and rhythm, in any key
    register: Ints  # one pitch of one voice, over many spans
    cell: Ints  # one voice in one span of time
    cell_span: Ints
    cell_voice: Ints
    cell_row: Link


def graph_of(notes: Notes) -> Graph:
    """Link and group the notes of an excerpt, which must not be empty."""
    moment = moments(notes.onset)
    seconds = notes.onset - notes.onset[0]
    span_of_moment = np.cumsum(run_starts(np.floor(seconds / SPAN_SECONDS)))[run_starts(moment)] - 1

    source = np.argsort((notes.voice * len(notes) + moment) * 128 + notes.pitch, kind="stable")
    moment, key, voice = moment[source], notes.pitch[source], notes.voice[source]
    onset, pitch = seconds[source].astype(np.float32), key.astype(np.float32)
    length = (notes.end - notes.onset)[source].astype(np.float32)
    span = span_of_moment[moment]

    opens_chord, opens_cell = run_starts(voice, moment), run_starts(voice, span)
    chord = np.cumsum(opens_chord) - 1
    near = _smoothest(onset, length, pitch, voice, chord)
    again, by_pitch = _alike(voice * 128 + key, onset)
    echo, _ = _alike(_openings(onset, key, voice, following=near[1]), onset)
    top = _neighbouring_tops(voice, chord, opens_chord)
    rhythm, line = _moving_together(moment, key, top)
    return Graph(
        source=source,
        onset=onset,
        length=length,
        pitch=pitch,
        voice=voice,
        is_unison=notes.is_unison[source],
        row=_within_voices(voice),
        top=top,
        near=near,
        again=again,
        echo=echo,
        chord=chord,
        moment=moment,
        doubling=_renumbered(moment * 12 + key % 12),
        rhythm=rhythm,
        line=line,
        figure=_figures(onset, key, top),
        register=_registers(voice, key, span, by_pitch),
        cell=np.cumsum(opens_cell) - 1,
        cell_span=span[opens_cell],
        cell_voice=_renumbered(voice[opens_cell]),
        cell_row=_within_voices(voice[opens_cell]),
    )


def twice(link: Link) -> Link:
    """The neighbours' neighbours."""
    return link[0][link[0]], link[1][link[1]]


def _within_voices(voice: Ints) -> Link:
    return _adjacent(voice[1:] == voice[:-1])


def _neighbouring_tops(voice: Ints, chord: Ints, opens_chord: Mask) -> Link:
    top_of_chord = np.flatnonzero(np.roll(opens_chord, -1))
    chord_before, chord_after = _within_voices(voice[top_of_chord])
    return top_of_chord[chord_before][chord], top_of_chord[chord_after][chord]


def _moving_together(moment: Ints, pitch: Ints, top: Link) -> tuple[Ints, Ints]:
    """Number the groups of voices in one rhythm, and within them those on one line."""
    key = moment
    for other in top:
        key = key * 64 + np.minimum(np.abs(moment[other] - moment), 63)
    rhythm, pitch_class = _numbered(key), pitch % 12
    line = ((rhythm * 12 + pitch_class) * 12 + pitch_class[top[0]]) * 12 + pitch_class[top[1]]
    return rhythm, _numbered(line)


def _figures(onset: Floats, pitch: Ints, top: Link) -> Ints:
    """Number the figures of five notes, by whether each repeats, steps, skips or leaps, and how soon."""
    before, after = top
    interval = pitch[after] - pitch
    motion = np.sign(interval) * np.minimum((np.abs(interval) + 1) // 2, 3) + 3
    pace = np.round(3 * np.log2((onset[after] - onset).clip(0.03, 8) / 0.03)).astype(np.int64)
    move = motion * 25 + pace  # below 175
    return _numbered(((move[before[before]] * 175 + move[before]) * 175 + move) * 175 + move[after])


def _registers(voice: Ints, pitch: Ints, span: Ints, by_pitch: Ints) -> Ints:
    """Number the groups of one voice and pitch in a long stretch. `by_pitch` lists the rows in that order."""
    opens_group = run_starts(voice[by_pitch], pitch[by_pitch], span[by_pitch] // REGISTER_SPANS)
    register = np.empty_like(by_pitch)
    register[by_pitch] = np.cumsum(opens_group) - 1
    return register


def _adjacent(joined: Mask) -> Link:
    """Link each row to the next, where `joined` says so."""
    before = np.arange(len(joined) + 1)
    after = before.copy()
    before[1:] -= joined
    after[:-1] += joined
    return before, after


def _smoothest(onset: Floats, length: Floats, pitch: Floats, voice: Ints, chord: Ints) -> Link:
    """Link each note to the one in another chord of its voice that it is cheapest to move to.

    A move costs its semitones, its wait and any gap or overlap. The distance in rows is packed into the
    cost's last four bits, so that the least cost also says where it leads.
    """
    none = 1 << 20
    before, after = np.full((2, len(onset)), none, dtype=np.int32)
    voice, chord = voice.astype(np.int32), chord.astype(np.int32)
    for rows in range(1, min(NEAR_ROWS + 1, len(onset))):
        earlier, later = slice(None, -rows), slice(rows, None)
        leap = np.abs(pitch[later] - pitch[earlier])
        wait = np.minimum(onset[later] - onset[earlier], 30)
        gap_or_overlap = np.minimum(np.abs(wait - length[earlier]), 1)
        cost = leap + SEMITONES_A_SECOND * wait + SEMITONES_A_SECOND * gap_or_overlap
        is_barred = (voice[later] != voice[earlier]) | (chord[later] == chord[earlier])
        packed = (cost * 4).astype(np.int32) * 16 + rows
        packed += is_barred * np.int32(2 * none)
        np.minimum(before[later], packed, out=before[later])
        np.minimum(after[earlier], packed, out=after[earlier])
    place = np.arange(len(onset))
    return place - (before & 15), place + (after & 15)


def _openings(onset: Floats, pitch: Ints, voice: Ints, following: Ints) -> Ints:
    """A number for the voice, three pitches and the time that the first two take."""
    third = following[following]
    pace = np.round(3 * np.log2(np.abs(onset[third] - onset) + 0.1)).astype(np.int64) & 31
    opening: Ints = (((voice * 128 + pitch) * 128 + pitch[following]) * 128 + pitch[third]) * 32 + pace
    return opening


def _alike(kind: Ints, onset: Floats) -> tuple[Link, Ints]:
    """The links between successive rows of one kind, and the rows in order of kind."""
    kind, order = np.divmod(np.sort(kind * len(onset) + np.arange(len(onset))), len(onset))
    earlier, later = _adjacent((kind[1:] == kind[:-1]) & (np.diff(onset[order]) < MAX_ECHO_SECONDS))
    before, after = np.empty((2, len(onset)), dtype=np.int64)
    before[order], after[order] = order[earlier], order[later]
    return (before, after), order


def _numbered(key: Ints) -> Ints:
    """Groups of equal keys, numbered from 0."""
    order = np.argsort(key)
    group = np.empty_like(order)
    group[order] = np.cumsum(run_starts(key[order])) - 1
    return group


def _renumbered(group: Ints) -> Ints:
    """The same for small keys, without the time that a sort takes."""
    return (np.cumsum(np.bincount(group) > 0) - 1)[group]
