"""Labels as a project holds them, and how they follow their music into another reading of the piece.

Each end of a label names a note as a pin does: by its voice, and by its number there, counted from 1.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from particella.core.model.own_labels import Labels, OwnLabel, in_order, label_text
from particella.core.model.score import Score
from particella.core.project.outline import (
    Outline,
    Trail,
    VoiceKey,
    has_same_order,
    notes_by_voice,
    outlines_of,
    partner_of,
)
from particella.core.support.documents import Table
from particella.core.support.errors import ParticellaError
from particella.core.support.text import first_few

ENDS = "first", "last"
MOST_LABELS_NAMED = 3
MOST_NOTES_TRIED = 200  # from either end of a label whose own first or last note is gone


class VoiceNote(NamedTuple):
    voice: VoiceKey
    place: int  # in the voice, from 0


class LabelEntry(NamedTuple):
    first: VoiceNote
    last: VoiceNote
    text: str


class CarriedLabels(NamedTuple):
    labels: Labels
    lost: tuple[str, ...]  # the texts of those whose music is gone


def label_tables(score: Score, labels: Labels) -> Iterator[dict[str, Any]]:
    for *ends, text in _entries_of(score, labels):
        notes = [{"track": voice[0], "channel": voice[1], "note": place + 1} for voice, place in ends]
        yield {"text": text, **dict(zip(ENDS, notes, strict=True))}


def read_label_entries(document: Table) -> list[LabelEntry]:
    def voice_note(label: Table, end: str) -> VoiceNote:
        table = label.table(end, "track", "channel", "note")
        return VoiceNote((table.get("track", int), table.get("channel", int)), table.get("note", int) - 1)

    return [
        LabelEntry(voice_note(table, "first"), voice_note(table, "last"), label_text(table.get("text", str)))
        for table in document.tables("labels", "text", *ENDS)
    ]


def labels_as_numbered(entries: Sequence[LabelEntry], score: Score) -> Labels:
    """The labels on a score whose notes are those that were counted."""
    if not entries:
        return ()
    notes = notes_by_voice(score)

    def note_at(end: VoiceNote) -> int:
        (track, channel), place = end
        if not 0 <= place < len(notes.get(end.voice, ())):
            raise ParticellaError(f"track {track}, channel {channel} has no note {place + 1} to label.")
        return int(notes[end.voice][place])

    return in_order(score, [OwnLabel(note_at(first), note_at(last), text) for first, last, text in entries])


def carry_labels(old: Score, labels: Labels, new: Score) -> CarriedLabels:
    """The labels of one reading of a piece, on another: a corrected file, or with repeats played out."""
    if not labels or has_same_order(old, new):
        return CarriedLabels(labels, ())
    entries = _entries_of(old, labels)
    voices = {end.voice for entry in entries for end in (entry.first, entry.last)}
    return followed_labels(outlines_of(old, voices), entries, new)


def followed_labels(
    outlines: dict[VoiceKey, Outline], entries: Sequence[LabelEntry], score: Score
) -> CarriedLabels:
    """The labels on a score that has changed since these outlines were taken."""
    if not entries:
        return CarriedLabels((), ())
    new_notes, new_outlines = notes_by_voice(score), outlines_of(score)

    @cache
    def trail_of(voice: VoiceKey) -> tuple[Trail, VoiceKey] | None:
        partner = partner_of(voice, outlines[voice], new_outlines)
        return partner and (Trail(outlines[voice], new_outlines[partner]), partner)

    def notes_for(end: VoiceNote, inward: int, steps: range) -> list[int]:
        """What has become of the note or, if it is gone, of the next one within the label's `steps`."""
        if (found := trail_of(end.voice)) is None:
            return []
        trail, partner = found
        for place in range(end.place, end.place + inward * MOST_NOTES_TRIED, inward):
            if not 0 <= place < len(trail.old.step) or int(trail.old.step[place]) not in steps:
                break
            if places := trail.successors(place):
                return [int(note) for note in new_notes[partner][places]]
        return []

    labels, lost = [], []
    for first, last, text in entries:
        starts, ends = [], []
        if all(
            voice in outlines and 0 <= place < len(outlines[voice].step) for voice, place in (first, last)
        ):
            earliest, latest = sorted(int(outlines[voice].step[place]) for voice, place in (first, last))
            steps = range(earliest, latest + 1)
            starts, ends = notes_for(first, 1, steps), notes_for(last, -1, steps)
        labels += [OwnLabel(*pair, text) for pair in _paired(score, starts or ends, ends or starts)]
        if not starts and not ends:
            lost.append(text)
    return CarriedLabels(in_order(score, labels), tuple(lost))


def labels_without_music(texts: Sequence[str]) -> str:
    if len(texts) == 1:
        return f"the label “{texts[0]}” no longer has its music"
    named = first_few([f"“{text}”" for text in texts], MOST_LABELS_NAMED)
    return f"the labels {named} no longer have their music"


def _entries_of(score: Score, labels: Labels) -> list[LabelEntry]:
    if not labels:
        return []
    notes = notes_by_voice(score)

    def voice_note(note: int) -> VoiceNote:
        voice = score.voices[score.voice[note]]
        key = voice.track, voice.channel
        return VoiceNote(key, int(np.searchsorted(notes[key], note)))

    return [LabelEntry(voice_note(first), voice_note(last), text) for first, last, text in labels]


def _paired(score: Score, starts: list[int], ends: list[int]) -> list[tuple[int, int]]:
    """A first and a last note for each pass of a repeat that has both."""
    end_onsets = score.onset_ticks[ends].tolist()
    # Of the starts that lead to the same end, the latest is in the same pass.
    start_before = {bisect_left(end_onsets, score.onset_ticks[start]): start for start in starts}
    pairs = [(start, ends[place]) for place, start in start_before.items() if place < len(ends)]
    return pairs or [(start, start) for start in starts]
