"""The kinds of arrangement. A new one is a function from material to a draft, and a row of the table."""

from collections.abc import Callable
from typing import NamedTuple

from particella.core import arranging
from particella.core.arranging.arrangement import Arrangement, Draft, Material
from particella.core.model.as_written import as_written, follows_a_score
from particella.core.support.collector import collector_paused
from particella.core.support.errors import ParticellaError, Progress, no_progress

MAX_STROKES = 500_000


class Kind(NamedTuple):
    title: str  # on its pages
    load: Callable[[], Callable[[Material, Progress], Draft]]  # gives the arranger
    lack_of_room: str  # why a note is left out
    crowding: str = ""  # what it means that pinned notes had to be forced in
    uses_harmony: bool = False


ARRANGEMENTS = {
    "short-score": Kind(
        "Short score", lambda: arranging.short_score_draft, "the staves have no room for it here"
    ),
    "piano": Kind(
        "Piano reduction",
        lambda: arranging.piano_draft,
        "neither hand can play it here with ease",
        "beyond what two hands can play",
    ),
    "chords": Kind(
        "Harmonic reduction",
        lambda: arranging.chords_draft,
        "the block chord does not need it",
        uses_harmony=True,
    ),
}


@collector_paused()
def arrange(name: str, material: Material, progress: Progress = no_progress) -> Arrangement:
    """The fullest arrangement of the material. A thinner one is a choice among its notes.

    A performance whose score was named is arranged from its notes as they are written.
    """
    kind, strokes = ARRANGEMENTS[name], int(material.score.strikes.sum())
    if strokes > MAX_STROKES:
        raise ParticellaError(
            f"an arrangement is limited to {MAX_STROKES:,} notes, with each repetition in a tremolo counted, "
            f"and this piece has {strokes:,}."
        )
    if not follows_a_score(material.score):
        return arranging.finished(kind.load()(material, progress), material, kind.crowding)
    written, played_note = as_written(material.score)
    material_as_written = material.of_notes(played_note)._replace(score=written)
    draft = kind.load()(material_as_written, progress)
    arrangement = arranging.finished(draft, material_as_written, kind.crowding)
    return arrangement.of_performance(material.score, played_note)
