"""The music as an arranger hears it: pitched strokes on a grid of moments, at which anything is struck."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from particella.core.analysis.lag import lag_ticks_at
from particella.core.analysis.melody.bass import lowest_attacks
from particella.core.analysis.melody.importance import Roles, prominence
from particella.core.analysis.melody.lines import LEGATO_SECONDS
from particella.core.analysis.melody.notes import TOGETHER_SECONDS, moments
from particella.core.analysis.metre import EARLY_QUARTERS, pulses_and_groups
from particella.core.arranging.arrangement import Material
from particella.core.model.as_written import has_written_values
from particella.core.model.score import Score
from particella.core.model.strokes import strokes_of
from particella.core.support.arrays import Floats, Ints, Mask, combined_over_spans, run_starts

OFF_BEAT, ON_PULSE, ON_GROUP = range(3)
BRIEFEST_QUARTERS = 0.25  # a shorter stab is written so long, if its pitch class sounds on in another part
TUNE_LEEWAY_QUARTERS = 1 / 48
TRIPLET_LEEWAY = 0.03  # in twelfths of a quarter
LEGATO_GAP = 0.12  # of its length: a note that ends so near the next moment is written up to it


@dataclass(frozen=True, eq=False)
class Grid:
    """The moments. `ticks` and `seconds` have one entry more, for the end of the last note."""

    ticks: Ints
    seconds: Floats
    pulse_ticks: Floats  # the length of the pulse that holds each
    pulse: Ints  # a number that the moments of one pulse share
    group: Ints  # and of one bar, or half of a long one
    accent: Ints
    is_triplet: Mask  # it lies where only a triplet has a note

    def __len__(self) -> int:
        return len(self.accent)


@dataclass(frozen=True, eq=False)
class Texture:
    """A stroke is a note, or one repetition in a tremolo. It sounds through the moments [first, stop)."""

    material: Material
    grid: Grid
    note: Ints  # of the original
    first: Ints
    stop: Ints
    end_ticks: Ints
    pitch: Ints
    voice: Ints
    prominence: Floats
    is_tune: Mask  # at most one in a moment, like the next two
    is_lowest: Mask  # nothing sounds beneath it
    is_bass: Mask  # it carries the harmony

    @cached_property
    def melody(self) -> Floats:
        return self.material.roles.melody[self.note]

    @cached_property
    def is_pinned(self) -> Mask:
        return self.material.pinned[self.note]

    def highest(self, strokes: Mask | bool = True) -> Ints:
        """The highest pitch of these strokes that sounds at each moment, or 0."""
        return combined_over_spans(np.maximum, self.first, self.stop, self.pitch * strokes)

    def lowest(self) -> Ints:
        """The lowest pitch that sounds at each moment."""
        return 127 - combined_over_spans(np.maximum, self.first, self.stop, 127 - self.pitch)

    @cached_property
    def _struck_keys(self) -> tuple[Ints, Ints]:
        keys, strokes = np.unique(self.first * 128 + self.pitch, return_index=True)
        return keys, strokes

    def stroke_at(self, moment: Ints, pitch: Ints) -> Ints:
        """A stroke of each pitch at each moment, or -1 if the original has none."""
        (keys, strokes), wanted = self._struck_keys, moment * 128 + pitch
        places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[places] == wanted, strokes[places], -1)

    def is_struck(self, moment: Ints, pitch: Ints) -> Mask:
        return self.stroke_at(moment, pitch) >= 0


def texture_of(material: Material) -> Texture:
    score = material.score
    notes = np.flatnonzero(material.allowed & ~score.is_drum & ~score.is_grace)
    written = score.select(notes)
    strokes = strokes_of(replace(written, spread=np.zeros_like(written.spread)))
    played = replace(
        written.select(strokes.note), onset_ticks=strokes.onset_ticks, end_ticks=strokes.end_ticks
    )
    note = notes[strokes.note]
    roles = Roles._make(column[note] for column in material.roles)
    first = _moments(played, roles.line)
    is_lowest = np.zeros(len(note), dtype=bool)
    is_lowest[lowest_attacks(played)] = True
    is_tune = _one_a_moment(roles.line, first, roles.melody)
    is_bass = _one_a_moment(roles.bass, first, -played.pitch)
    is_lowest = _one_a_moment(is_lowest, first, played.end_ticks + 0.5 * roles.bass)

    is_played = not has_written_values(score)
    ticks = _moment_ticks(played, first, is_tune, is_lowest, TUNE_LEEWAY_QUARTERS * is_played)
    shortest = np.maximum(_whole_ticks(score, EARLY_QUARTERS, ticks[first]), 1)
    end_ticks = np.where(played.end_ticks > ticks[first], played.end_ticks, ticks[first] + shortest)
    grid = _grid(score, ticks, int(end_ticks.max(initial=0)))

    # A played note that only trails into the next moment does not sound in it.
    trailing = np.minimum((played.end_seconds - played.onset_seconds) / 4, LEGATO_SECONDS / 2)
    trailing *= is_played
    stop = np.maximum(np.searchsorted(grid.seconds[:-1], played.end_seconds - trailing), first + 1)
    if is_played and len(note):
        briefest = ticks[first] + _whole_ticks(score, BRIEFEST_QUARTERS, ticks[first])
        limits = briefest, grid.ticks[stop], _end_of_pitch_class(played, first, stop)
        end_ticks = np.maximum(end_ticks, np.minimum.reduce(limits))
    is_legato = grid.ticks[stop] - end_ticks < LEGATO_GAP * (end_ticks - ticks[first])
    return Texture(
        material=material,
        grid=grid,
        note=note,
        first=first,
        stop=stop,
        end_ticks=np.where(is_legato, grid.ticks[stop], end_ticks),
        pitch=played.pitch.astype(np.int64),
        voice=played.voice,
        prominence=prominence(played, roles),
        is_tune=is_tune,
        is_lowest=is_lowest,
        is_bass=is_bass,
    )


def _moments(played: Score, is_line: Mask) -> Ints:
    """Each stroke's moment. Other parts that fall between two quick notes of the tune do not join them."""
    moment = moments(played.onset_seconds)
    line = np.flatnonzero(is_line)
    is_apart = np.diff(played.onset_seconds[line]) > TOGETHER_SECONDS
    hidden = line[1:][is_apart & (np.diff(moment[line]) == 0)]
    opens = run_starts(moment)
    opens[played.onset_ticks.searchsorted(played.onset_ticks[hidden])] = True
    return np.cumsum(opens) - 1


def _whole_ticks(score: Score, quarters: float, from_ticks: Ints) -> Ints:
    return score.timeline.ticks_lasting(quarters, from_ticks).astype(np.int64)


def _moment_ticks(played: Score, first: Ints, is_tune: Mask, is_lowest: Mask, leeway_quarters: float) -> Ints:
    """A chord that was played a little apart stands at its lowest note, or as near as its tune allows."""
    ticks: Ints = played.onset_ticks[run_starts(first)]
    ticks[first[is_lowest]] = played.onset_ticks[is_lowest]
    tune = played.onset_ticks[is_tune]
    leeway = _whole_ticks(played, leeway_quarters, tune)
    ticks[first[is_tune]] = ticks[first[is_tune]].clip(tune - leeway, tune + leeway)
    return ticks


def _end_of_pitch_class(played: Score, first: Ints, stop: Ints) -> Ints:
    """For each stroke, the last end among the strokes of its pitch class that sound as it starts."""
    row = (played.pitch % 12).astype(np.int64) * stop.max()
    ends: Ints = combined_over_spans(np.maximum, row + first, row + stop, played.end_ticks)[row + first]
    return ends


def _one_a_moment(candidates: Mask, moment: Ints, preference: Floats | Ints) -> Mask:
    strokes = np.flatnonzero(candidates)
    strokes = strokes[np.lexsort((-preference[strokes], moment[strokes]))]
    chosen = np.zeros(len(candidates), dtype=bool)
    chosen[strokes[run_starts(moment[strokes])]] = True
    return chosen


def _grid(score: Score, ticks: Ints, last_tick: int) -> Grid:
    is_on_its_beats = has_written_values(score) or score.timeline.rubato
    on_beats = ticks if is_on_its_beats else ticks - lag_ticks_at(score, ticks)
    pulses, groups = pulses_and_groups(score, on_beats)
    into_pulse, into_group = (
        score.timeline.quarters_between(units.start_ticks, on_beats) for units in (pulses, groups)
    )
    starts_pulse, starts_group = run_starts(pulses.start_ticks), run_starts(groups.start_ticks)
    accent = np.select(
        [
            starts_group & (into_group <= EARLY_QUARTERS),
            starts_pulse & (into_pulse <= EARLY_QUARTERS),
        ],
        [ON_GROUP, ON_PULSE],
        OFF_BEAT,
    )
    edges = np.append(ticks, last_tick)
    seconds = score.timeline.seconds(edges)
    twelfths = 12 * into_pulse
    is_triplet = (np.round(twelfths) % 3 != 0) & (np.abs(twelfths - np.round(twelfths)) < TRIPLET_LEEWAY)
    pulse, group = np.cumsum([starts_pulse, starts_group], axis=1, dtype=np.int64)
    return Grid(edges, seconds, pulses.length_ticks, pulse, group, accent, is_triplet)
