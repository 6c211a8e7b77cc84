"""Results that are kept under a name, and the notes in which two results differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from particella.core.analysis.harmony.corrections import Corrections
from particella.core.analysis.melody.tune_marks import Tune
from particella.core.model.midi.codes import KEYS
from particella.core.model.score import Score
from particella.core.reduction.pins import Pins
from particella.core.reduction.recipe import Recipe
from particella.core.reduction.reduce import Reduction, reduction_of
from particella.core.support.arrays import Ints, Mask
from particella.core.support.documents import BadSetting
from particella.core.support.errors import ParticellaError, Progress, no_progress, wrong_kind
from particella.core.support.text import typed_line

LONGEST_NAME = 40  # characters
MOST_VERSIONS = 26


@dataclass(frozen=True, eq=False)
class Tuning:
    """All that the user sets to get one result from a piece."""

    recipe: Recipe
    pins: Pins
    corrections: Corrections
    tune: Tune

    @classmethod
    def of(cls, reduction: Reduction) -> "Tuning":
        return cls(reduction.recipe, reduction.pins, reduction.corrections, reduction.tune)

    @property
    def chosen_notes(self) -> Mask:
        """Those that are pinned, or marked as the tune."""
        is_pinned: Mask = self.pins != 0
        return is_pinned if self.tune is None else is_pinned | self.tune

    def applied_to(
        self, score: Score, earlier: Reduction | None = None, progress: Progress = no_progress
    ) -> Reduction:
        """Its result. An `earlier` reduction of the score lends whatever still holds of its analysis."""
        return reduction_of(score, self.recipe, self.pins, earlier, progress, self.corrections, self.tune)


class Version(NamedTuple):
    name: str
    tuning: Tuning

    @classmethod
    def of(cls, name: str, reduction: Reduction) -> "Version":
        """A result to keep in a project, as in `Version.of("sparse", reduction)`."""
        check_is_reduction(reduction)
        return cls(name, Tuning.of(reduction))


Versions = tuple[Version, ...]


def check_is_reduction(given: object) -> None:
    if not isinstance(given, Reduction):
        raise wrong_kind("the result of reduce(...)", given)


def checked_versions(versions: Sequence[Version]) -> Versions:
    """The versions with tidy names. They must be few, and no two may share a name."""
    if len(versions) > MOST_VERSIONS:
        raise BadSetting(f"a piece can have {MOST_VERSIONS} versions at most; delete one first.")
    by_name: dict[str, Version] = {}
    for version in versions:
        name = typed_line(version.name, "name", LONGEST_NAME)
        if name in by_name:
            raise BadSetting(f"there is a version named {name!r} already.", "name")
        by_name[name] = version._replace(name=name)
    return tuple(by_name.values())


@dataclass(frozen=True, eq=False)
class Difference:
    """What only one of two reductions of a piece has, as in `Difference(fuller, sparser).only_first`."""

    first: Reduction
    second: Reduction

    def __post_init__(self) -> None:
        check_is_reduction(self.first)
        check_is_reduction(self.second)
        pitches = self.first.score.pitch, self.second.score.pitch
        if pitches[0] is not pitches[1] and not np.array_equal(*pitches):
            raise ParticellaError("only two reductions of the same piece can be set against each other.")

    @cached_property
    def only_first(self) -> Mask:
        """Over the notes of the original."""
        return self.first.kept & ~self.second.kept

    @cached_property
    def only_second(self) -> Mask:
        return self.second.kept & ~self.first.kept

    @property
    def has_arrangement(self) -> bool:
        """Whether a note that both keep may yet be written at another time or in another octave."""
        return self.first.arranged is not None or self.second.arranged is not None

    @cached_property
    def written_only_first(self) -> Mask:
        """Over the notes of `first.reduced`. An arranged note is known by its onset and its pitch."""
        if self.has_arrangement:
            return _is_missing(self.first.reduced, self.second.reduced)
        return self.only_first[self.first.kept]

    @cached_property
    def written_only_second(self) -> Mask:
        return Difference(self.second, self.first).written_only_first


def _is_missing(score: Score, other: Score) -> Mask:
    """For each note, whether the other score starts no note of that pitch with it."""
    wanted = _note_keys(score)
    present = np.append(np.sort(_note_keys(other), kind="stable"), np.iinfo(np.int64).max)
    is_missing: Mask = present[np.searchsorted(present, wanted)] != wanted
    return is_missing


def _note_keys(score: Score) -> Ints:
    return score.onset_ticks * KEYS + score.pitch
