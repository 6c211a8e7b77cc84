"""All that the user has set, as frozen values. Views show them, and ask the session for new ones.

A new field of `Choices` is undone, redone and counted as unsaved work with no more code. A new field of
`View` is not. Either can be followed with `Session.watch`, and starts at its default on another piece.
"""

from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING

import numpy as np

from particella.core.analysis.harmony.corrections import NO_CORRECTIONS, Corrections
from particella.core.analysis.melody.tune_marks import Tune
from particella.core.formats.reading import with_beats
from particella.core.model.beats import AUTOMATIC, FoundBeats
from particella.core.model.own_labels import Labels
from particella.core.model.score import Score
from particella.core.reduction.export import WHOLE_PIECE, ExportOptions
from particella.core.reduction.pins import Pins
from particella.core.reduction.recipe import Recipe
from particella.core.reduction.versions import Tuning, Versions
from particella.core.similarity.cluster import PAM
from particella.core.similarity.comparison import ALIGNMENT, Comparison
from particella.core.similarity.piece_ref import PieceRef
from particella.core.similarity.symbols import PAPER_MEDIAN
from particella.core.support.arrays import Mask

if TYPE_CHECKING:  # the launch does without engraving
    from particella.core.engraving.written import Comment


@dataclass(frozen=True)
class CompareSettings:
    """Compare's controls. Those for NCD keep their values while the method is alignment."""

    method: str = ALIGNMENT
    median_order: int = PAPER_MEDIAN
    is_filtered: bool = False  # whether the matrix uses the median filter; the plots always show it
    oti: bool = False
    trim: bool = True
    group_count: int = 0  # 0 leaves it to the clustering
    algorithm: str = PAM
    seed: int = 0

    @property
    def for_matrix(self) -> Comparison:
        if self.method == ALIGNMENT:
            return Comparison()
        return Comparison(self.method, self.median_order if self.is_filtered else 1, self.oti, self.trim)

    @property
    def for_pair(self) -> Comparison:
        """The NCD that is given under the plots of A and B, whatever the matrix measures."""
        if self.method == ALIGNMENT:
            return Comparison("ppm", self.median_order, trim=self.trim)
        return Comparison(self.method, self.median_order, self.oti, self.trim)


@dataclass(frozen=True, eq=False)
class Choices:
    """The user's work. Each value is one step of undo."""

    recipe: Recipe
    pins: Pins
    export: ExportOptions = WHOLE_PIECE
    compare_pieces: tuple[PieceRef, ...] = ()
    compare_settings: CompareSettings = field(default_factory=CompareSettings)
    corrections: Corrections = NO_CORRECTIONS  # of the keys and chords
    tune: Tune = None
    labels: Labels = ()
    versions: Versions = ()
    beats: FoundBeats = field(default_factory=FoundBeats)  # of a performance

    def __post_init__(self) -> None:
        self.pins.flags.writeable = False

    @property
    def tuning(self) -> Tuning:
        return Tuning(self.recipe, self.pins, self.corrections, self.tune)

    def tuned(self, tuning: Tuning) -> "Choices":
        return replace(
            self, recipe=tuning.recipe, pins=tuning.pins, corrections=tuning.corrections, tune=tuning.tune
        )

    def barred(self, score: Score) -> Score:
        """The open piece in these beats, which it lags behind while it is analysed."""
        return score if score.found_beats == self.beats else with_beats(score, *self.beats)

    def same_as(self, other: "Choices") -> bool:
        return all(same(getattr(self, one.name), getattr(other, one.name)) for one in fields(self))

    def reduces_like(self, other: "Choices") -> bool:
        names = "recipe", "pins", "corrections", "tune", "beats"
        return all(same(getattr(self, name), getattr(other, name)) for name in names)

    def compares_like(self, other: "Choices") -> bool:
        return (self.compare_pieces, self.compare_settings) == (other.compare_pieces, other.compare_settings)

    def holds_work_on_the_piece(self) -> bool:
        """Whether opening another piece would lose anything but the export's options."""
        fresh = self.carried_over(np.zeros_like(self.pins), self.beats._replace(chosen=AUTOMATIC))
        return not self.same_as(replace(fresh, export=self.export))

    def carried_over(self, pins: Pins, beats: FoundBeats) -> "Choices":
        """What still holds when another piece is opened, with that piece's pins and beats."""
        return Choices(
            self.recipe,
            pins,
            compare_pieces=self.compare_pieces,
            compare_settings=self.compare_settings,
            beats=beats,
        )


@dataclass(frozen=True, eq=False)
class View:
    """How the piece is being looked at and heard. It changes no result, so undo passes it by."""

    selection: Mask  # over the notes
    solo: frozenset[int] = frozenset()  # voices
    muted: frozenset[int] = frozenset()
    comments: "tuple[Comment, ...]" = ()  # such as Roman numerals; the score prints them by its staves
    harmony: str = ""  # "numerals" or "symbols", if keys and chords are shown
    export_target: str = ""  # the format last chosen in the Export dialog
    against: str = ""  # the name of the version that the result is set against

    def __post_init__(self) -> None:
        self.selection.flags.writeable = False

    def audible_voices(self, voice_count: int) -> Mask:
        """The solo voices if there are any, and otherwise those that are not muted."""
        voices = np.arange(voice_count)
        return np.isin(voices, list(self.solo)) if self.solo else ~np.isin(voices, list(self.muted))


def same(one: object, other: object) -> bool:
    """Whether two values are equal, where either may be an array."""
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return one is other or np.array_equal(one, other)
    return not isinstance(one, np.ndarray) and not isinstance(other, np.ndarray) and one == other
