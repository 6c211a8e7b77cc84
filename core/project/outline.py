"""Just enough of some voices to know their notes again, in a corrected file or with its repeats played out.

A note is known by its pitch and its written time. Where bars were put in or taken out, the runs of notes
that occur once in both versions show how far each passage has moved.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import itemgetter

import numpy as np

from particella.core.model.notation import QUARTER_GRAINS
from particella.core.model.score import Score
from particella.core.model.sources import NotationSource
from particella.core.support.arrays import Ints

STEPS_PER_QUARTER = 960
RUN_NOTES = 6
WITNESSES = 3  # notes on either side of one that is sought

VoiceKey = tuple[int, int]
"""Track and channel."""

NoteKey = tuple[int, int]
"""Written time in steps, and pitch."""


@dataclass(frozen=True, eq=False)
class Outline:
    """One voice's notes, in the score's order."""

    step: Ints
    pitch: Ints

    @cached_property
    def places(self) -> dict[NoteKey, list[int]]:
        """The notes that share a key: unisons, and the passes of a repeat."""
        found = defaultdict(list)
        for place, key in enumerate(zip(self.step.tolist(), self.pitch.tolist(), strict=True)):
            found[key].append(place)
        return dict(found)

    @cached_property
    def runs(self) -> dict[int, list[int]]:
        """For the hash of each run of pitches and gaps, the steps at which it starts."""
        keys = sorted(self.places)
        moves = [(pitch, later - step) for (step, pitch), (later, _) in pairwise([*keys, *keys[-1:]])]
        found = defaultdict(list)
        for first, (step, _) in enumerate(keys):
            found[hash(tuple(moves[first : first + RUN_NOTES]))].append(step)
        return dict(found)


@dataclass(frozen=True, eq=False)
class Trail:
    """Where the notes of a voice's old outline are in its new one."""

    old: Outline
    new: Outline

    def places_of(self, step: int, pitch: int) -> list[int]:
        """The new notes that were once at this step and pitch."""
        keys = ((step + shift, pitch) for shift in self._shifts_around(step))
        return next((self.new.places[key] for key in keys if key in self.new.places), [])

    def successors(self, place: int) -> list[int]:
        """What has become of one note, if its neighbours bear that out.

        If its pitch was corrected, the note at its moment stands for it.
        """
        step, pitch = int(self.old.step[place]), int(self.old.pitch[place])
        passes = self.old.places[step, pitch]
        sides = slice(max(place - WITNESSES, 0), place), slice(place + 1, place + 1 + WITNESSES)
        for shift in self._shifts_around(step):
            agreeing = [self._has_moved(side, shift) for side in sides if len(self.old.step[side])]
            places = self.new.places.get((step + shift, pitch), []) if any(agreeing or [True]) else []
            if not places and all(agreeing):
                places = np.flatnonzero(self.new.step == step + shift).tolist()
            if places:
                return [places[passes.index(place)]] if len(places) == len(passes) else places
        return []

    def _has_moved(self, notes: slice, shift: int) -> bool:
        """Whether most of these old notes are found again, so many steps later."""
        keys = list(zip((self.old.step[notes] + shift).tolist(), self.old.pitch[notes].tolist(), strict=True))
        return 2 * sum(key in self.new.places for key in keys) > len(keys)

    def _shifts_around(self, step: int) -> list[int]:
        """How far the landmarks on either side have moved, the nearer one first."""
        after = bisect(self._landmarks, step, key=itemgetter(0))
        nearest = sorted(self._landmarks[max(after - 1, 0) : after + 1], key=lambda mark: abs(mark[0] - step))
        return [shift for _, shift in nearest] or [0]

    @cached_property
    def _landmarks(self) -> list[tuple[int, int]]:
        """The old step of each run that occurs once in both outlines, and how far it has moved."""
        landmarks = sorted(
            (starts[0], self.new.runs[run][0] - starts[0])
            for run, starts in self.old.runs.items()
            if len(starts) == 1 and len(self.new.runs.get(run, ())) == 1
        )
        # A shift that only one run shows is more likely chance than an edit.
        support = Counter(shift for _, shift in landmarks)
        return [(step, shift) for step, shift in landmarks if support[shift] > 1]


def notes_by_voice(score: Score) -> dict[VoiceKey, Ints]:
    groups = np.split(score.by_voice, np.cumsum(score.voice_sizes))
    return {(voice.track, voice.channel): notes for voice, notes in zip(score.voices, groups, strict=False)}


def has_same_order(old: Score, new: Score) -> bool:
    """Whether each row is the same note in both, whatever has become of times and bars."""
    return np.array_equal(old.pitch, new.pitch) and np.array_equal(old.voice, new.voice)


def outlines_of(score: Score, voices: Iterable[VoiceKey] | None = None) -> dict[VoiceKey, Outline]:
    """The outlines of these voices, or of all."""
    notes, steps = notes_by_voice(score), _written_steps(score)
    return {
        voice: Outline(steps[notes[voice]], score.pitch[notes[voice]])
        for voice in (notes if voices is None else voices)
    }


def follow(outlines: dict[VoiceKey, Outline], values: dict[VoiceKey, Ints], score: Score) -> tuple[Ints, int]:
    """Carry a value for each note of some outlined voices over to `score`, where 0 stands for none.

    Returns a value for each note of `score`, and how many of the old values found no note.
    """
    carried, lost = np.zeros(len(score), dtype=np.int8), 0
    new_notes, new_outlines = notes_by_voice(score), outlines_of(score)
    for voice, old_values in values.items():
        partner = partner_of(voice, outlines[voice], new_outlines)
        if partner is None:
            lost += int(np.count_nonzero(old_values))
        elif (old_values == old_values[0]).all():  # said of the voice, rather than of its notes
            carried[new_notes[partner]] = old_values[0]
        else:
            carried[new_notes[partner]], missing = _follow_voice(
                Trail(outlines[voice], new_outlines[partner]), old_values
            )
            lost += missing
        if partner is not None:
            del new_outlines[partner]
    return carried, lost


def _written_steps(score: Score) -> Ints:
    """Each note's onset if every bar is taken once."""
    source = score.source
    if isinstance(source, NotationSource):
        notation = source.notation
        bar_starts = np.cumsum([0.0, *(bar.length for bar in notation.bars)])
        _, first_head = np.unique(source.head_origin, return_index=True)
        symbols = notation.symbols[source.head_symbol[first_head[score.origin]]]
        quarters = (bar_starts[symbols["bar"]] + symbols["offset"]) / QUARTER_GRAINS
    else:
        quarters = score.onset_ticks / score.timeline.ticks_per_quarter  # whatever beats a performance has
    steps: Ints = np.round(quarters * STEPS_PER_QUARTER).astype(np.int64)
    return steps


def partner_of(voice: VoiceKey, old: Outline, candidates: dict[VoiceKey, Outline]) -> VoiceKey | None:
    """The voice that has most of the old one's music; among equals, that in the nearest track."""

    def likeness(other: VoiceKey) -> tuple[int, int, bool]:
        new = candidates[other]
        shared = len(old.runs.keys() & new.runs.keys()) + len(old.places.keys() & new.places.keys())
        return shared, -abs(other[0] - voice[0]), other == voice

    best = max(candidates, key=likeness, default=None)
    is_alike = best is not None and (best == voice or 2 * likeness(best)[0] >= len(old.runs))
    return best if is_alike else voice if voice in candidates else None


def _follow_voice(trail: Trail, values: Ints) -> tuple[Ints, int]:
    old, carried, lost = trail.old, np.zeros(len(trail.new.pitch), dtype=np.int8), 0
    marked = values != 0
    for step, pitch in set(zip(old.step[marked].tolist(), old.pitch[marked].tolist(), strict=True)):
        places = trail.places_of(step, pitch)
        own = values[old.places[step, pitch]]
        carried[places] = _dealt(own, len(places))
        lost += int(np.count_nonzero((own != 0) & ~np.isin(own, carried[places])))
    return carried, lost


def _dealt(values: Ints, count: int) -> list[int]:
    """The values of some passes of a repeat, for another number of passes."""
    if count >= len(values):
        return [int(values[place % len(values)]) for place in range(count)]
    return [next((int(value) for value in values[place::count] if value), 0) for place in range(count)]
