"""What the measures and the steps of a recipe draw on. Each part is worked out once, if it is asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from particella.core.analysis import harmony as harmonic
from particella.core.analysis.graces import principal_notes
from particella.core.analysis.harmony.corrections import Corrections
from particella.core.analysis.melody.bass import BASS_RULES
from particella.core.analysis.melody.importance import Roles, importance
from particella.core.analysis.melody.lines import leading_line, tune_line
from particella.core.analysis.melody.tune_marks import MarkedMelody, Tune
from particella.core.analysis.melody.weights import MelodyModel
from particella.core.analysis.skyline import skyline
from particella.core.arranging.arrangement import Arrangement, Material
from particella.core.arranging.kinds import ARRANGEMENTS, arrange
from particella.core.model.as_written import follows_a_score, main_notes_as_written
from particella.core.model.score import Score
from particella.core.reduction.entropy import entropies
from particella.core.reduction.pins import Pin, Pins
from particella.core.reduction.settings import Settings
from particella.core.reduction.windows import Segments, find_segments
from particella.core.support.arrays import Floats, Ints, Mask
from particella.core.support.errors import Progress


@dataclass(eq=False)
class Evidence:
    """Arrays have a value for each note of the score."""

    score: Score
    settings: Settings
    pins: Pins
    corrections: Corrections
    included: Mask
    progress: Progress
    tune: Tune
    model: MelodyModel
    known_melody: Floats | None  # the model's verdict, from an earlier analysis of the same notes

    @cached_property
    def principal(self) -> Ints | None:
        """The note that each follows, if there are grace notes."""
        return principal_notes(self.score) if self.score.is_grace.any() else None

    @cached_property
    def judged(self) -> Mask:
        """The notes that are measured: the included ones, less the graces that follow another."""
        if self.principal is None:
            return self.included
        judged: Mask = self.included & (self.principal == np.arange(len(self.score)))
        return judged

    @cached_property
    def _judged_score(self) -> Score:
        return self.score if self.judged.all() else self.score.select(self.judged)

    def with_graces(self, values: Floats) -> Floats:
        """Give each grace note the value of its principal note."""
        return values if self.principal is None else values[self.principal]

    @cached_property
    def survivors(self) -> Mask:
        if not self.settings.skyline:
            return self.included
        return skyline(self.score, self.settings.skyline_overlap) & self.included

    @cached_property
    def segments(self) -> Segments:
        return find_segments(self.score, self.survivors & self.judged, self.settings)

    @cached_property
    def entropies(self) -> Floats:
        return entropies(self.segments, self.score.pitch, self.settings.ioi_tolerance, self.progress)

    @cached_property
    def unmarked_melody(self) -> Floats:
        """Each note's melody probability, by the model alone."""
        if self.known_melody is not None:
            return self.known_melody
        # Loading the model is a twentieth of the time of a command that does not need it.
        from particella.core.analysis.melody.model import melody_probability

        melody = np.zeros(len(self.score))
        melody[self.judged] = melody_probability(self._judged_score, self.progress, self.model)
        return self.with_graces(melody)

    @cached_property
    def marked_melody(self) -> MarkedMelody | None:
        """What the user's marks make of the model's verdict, if any is on a note that can be melody."""
        if self.tune is None or not (self.tune & (eligible := self.judged & ~self.score.is_drum)).any():
            return None
        from particella.core.analysis.melody.following import follow_marks  # late, like the model

        return follow_marks(self.score, self.unmarked_melody, self.tune, eligible, self.progress)

    @cached_property
    def melody(self) -> Floats:
        marked = self.marked_melody
        return self.unmarked_melody if marked is None else self.with_graces(marked.probability)

    @cached_property
    def line(self) -> Mask:
        line, score, melody = self.judged.copy(), self._judged_score, self.melody[self.judged]
        unmarked = None
        if self.marked_melody is not None:
            unmarked = self.unmarked_melody[self.judged]
            melody = melody + (melody == 1)  # only a marked note is certain, and no cost may outweigh it
        if self.settings.arrangement:
            line[self.judged] = leading_line(score, melody)
        else:
            line[self.judged] = tune_line(score, melody, self.settings.shorten, unmarked)
        return line

    @cached_property
    def bass(self) -> Mask:
        score, notes = self._judged_score, np.flatnonzero(self.judged)
        if follows_a_score(score):
            score, played_note = main_notes_as_written(score)
            notes = notes[played_note]
        bass = np.zeros(len(self.score), dtype=bool)
        bass[notes] = BASS_RULES[self.settings.bass_rule](score)
        return bass

    @property
    def roles(self) -> Roles:
        return Roles(self.melody, self.line, self.bass)

    @cached_property
    def harmony(self) -> "harmonic.Harmony":
        """Of the whole piece, whatever is pinned."""
        return harmonic.harmony(self.score, self.corrections, progress=self.progress)

    @cached_property
    def arrangement(self) -> Arrangement | None:
        """The fullest that the recipe's arrangement can be."""
        if not self.settings.arrangement:
            return None
        allowed, pinned = self.pins != Pin.REMOVED, self.pins == Pin.KEPT
        harmony = self.harmony if ARRANGEMENTS[self.settings.arrangement].uses_harmony else None
        material = Material(self.score, self.roles, allowed, pinned, self.settings.reach, harmony)
        return arrange(self.settings.arrangement, material, self.progress)

    @cached_property
    def importance(self) -> Floats:
        if self.arrangement is not None:
            return self.arrangement.importance_of_originals()
        values = np.zeros(len(self.score))
        roles = Roles._make(column[self.judged] for column in self.roles)
        values[self.judged] = importance(self._judged_score, roles)
        return self.with_graces(values)
