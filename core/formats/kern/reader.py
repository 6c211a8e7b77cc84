"""From kern to notation, one bar at a time."""

import re
from itertools import chain, count, pairwise

from particella.core.formats.kern.form import Form
from particella.core.formats.kern.interpretations import Interpretations
from particella.core.formats.kern.notes import Notes
from particella.core.formats.kern.records import Record, RecordKind, records_of
from particella.core.formats.kern.segments import Segment, segments_of
from particella.core.formats.kern.spines import Spine, Spines
from particella.core.formats.kern.staves import assign_staves
from particella.core.formats.kern.timing import Lengths, Timing, timing_of
from particella.core.formats.kern.words import Wording
from particella.core.formats.notation.draft import MENSURAL, Draft
from particella.core.model.directions import Place
from particella.core.model.notation import Notation
from particella.core.support.errors import ParticellaError, Progress
from particella.core.support.files import decode_text

DISAGREE = "the spines do not add up to the same length, so each note was kept on its line."


def read_kern(data: bytes, progress: Progress) -> Notation:
    text = decode_text(data)
    if "**kern" not in text:
        is_mensural = re.search(r"\*\*mens\b", text)
        raise ParticellaError(
            MENSURAL if is_mensural else "this is not Humdrum kern: it has no **kern spine."
        )
    draft = Draft(progress)
    if "**mens" in text:
        draft.warn("Spines in mensural notation were left out.")
    reader = _Reader(draft)
    for segment, following in pairwise(chain(segments_of(records_of(text, draft)), [Segment()])):
        reader.read(segment, following)
    reader.finish()
    return draft.finish()


class _Reader:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._form = Form(draft)
        self._notes = Notes(draft)
        self._interpretations = Interpretations(draft, self._notes)
        self._wording = Wording(draft, self._notes)
        self._spines: Spines = ()
        self._held: Lengths = {}
        self._end = Place(0, 0)

    def read(self, segment: Segment, following: Segment) -> None:
        draft = self._draft
        if not segment.timed and not any(record.notes for record in segment.records):
            for record in segment.records:
                self._read_record(record, self._end, Timing())
            return
        bar = self._form.add_bar(segment)
        metre, holding = draft.bars[bar].metre, _holding(following)
        full = metre.grains if metre else 0
        timing = timing_of(segment.timed, full, self._held, holding) if segment.timed else Timing()
        draft.bars[bar] = draft.bars[bar]._replace(length=timing.length)
        if timing.disagrees:
            draft.warn_of_bar(bar, DISAGREE)
        if timing.disagrees or not segment.closing:
            draft.irregular_bars.add(bar)

        self._notes.start_bar(bar)
        onsets, done = [*timing.onsets, timing.length], 0
        for record in segment.records:
            offset = onsets[done]
            if done < len(segment.timed) and record is segment.timed[done]:
                done += 1
            elif record.kind is RecordKind.DATA and not record.notes and done:  # a dynamic within a note
                offset = (onsets[done - 1] + offset) // 2
            self._read_record(record, Place(bar, offset), timing)
        self._held = self._notes.end_bar(timing, holding)
        self._end = Place(bar, timing.length)

    def finish(self) -> None:
        self._interpretations.finish(self._end)
        self._wording.finish()
        self._form.finish()

    def _read_record(self, record: Record, place: Place, timing: Timing) -> None:
        if record.spines is not self._spines and record.spines:
            self._follow(record)
        if record.kind is RecordKind.DATA:
            self._notes.add(record, place, timing)
            self._wording.read_data(record, place)
        elif record.kind is RecordKind.INTERPRETATION:
            self._interpretations.read(record, place)
        elif record.kind is RecordKind.LAYOUT:
            self._wording.read_layout(record, place)
        elif record.kind is RecordKind.REFERENCE:
            is_after_music = not record.spines and place.offset > 0
            self._wording.read_reference(record.fields[0], place, is_after_music)
        elif record.kind is RecordKind.FAULT and self._draft.bars:
            self._draft.warn_of_bar(place.bar, record.fields[0])

    def _follow(self, record: Record) -> None:
        """Give new spines their staves, and each the first layer that is free there."""
        self._spines, staves = record.spines, self._draft.staves
        if new := list(dict.fromkeys(spine.column for spine in record.spines if spine.column.staff < 0)):
            assign_staves(new, staves, reusable=range(len(staves) if record.kind is RecordKind.BLOCK else 0))
        taken = {(spine.column.staff, spine.layer) for spine in record.spines}
        for spine in reversed(record.spines):
            if spine.is_kern and spine.layer < 0:
                spine.layer = next(layer for layer in count() if (spine.column.staff, layer) not in taken)
                taken.add((spine.column.staff, spine.layer))


def _holding(following: Segment) -> set[Spine]:
    """The spines that have nothing new when the next bar starts."""
    if not following.timed:
        return set()
    first = following.timed[0]
    return {spine for spine in first.spines if spine.is_kern and spine not in first.notes}
