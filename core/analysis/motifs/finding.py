"""From a motif, typed or selected, to its occurrences in a piece."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from particella.core.analysis.motifs.first_statement import pattern_of_points, pattern_of_query
from particella.core.analysis.motifs.occurrence import Form, Occurrence, occurrences_of
from particella.core.analysis.motifs.pattern import Pattern
from particella.core.analysis.motifs.query import Query, check_motif_length
from particella.core.analysis.motifs.sequences import trace_with_sequences
from particella.core.analysis.motifs.texture import Texture, can_state_a_motif, texture_of
from particella.core.analysis.motifs.tracing import trace
from particella.core.analysis.skyline import top_line
from particella.core.model.score import Score
from particella.core.support.arrays import Ints, run_starts
from particella.core.support.errors import ParticellaError, Progress, no_progress

MAX_PIECE_NOTES = 500_000
STRETCHES = {"augmented": 2.0, "diminished": 0.5}
SHARE_FOR_OTHER_FORMS = 0.85  # of the budget: each further form is a further chance of an accident


class Variants(NamedTuple):
    """What to find besides the motif in any key and varied."""

    inverted: bool = False
    augmented: bool = False  # and diminished
    rhythm: bool = False  # with any pitches


AS_GIVEN = Variants()


def find_occurrences(
    score: Score, motif: Query | Ints, variants: Variants = AS_GIVEN, progress: Progress = no_progress
) -> list[Occurrence]:
    """Every statement of a query, or of the top line of some notes of the score, in order of time.

    >>> from particella.core.analysis.motifs.query import parse_query, score_of_query
    >>> tune = score_of_query(parse_query("G4:1 G G Eb:5 F F F D"))
    >>> [(each.start_quarter, each.kind) for each in find_occurrences(tune, np.arange(4))]
    [(0.0, 'exact'), (8.0, 'tonal')]
    """
    if len(score) > MAX_PIECE_NOTES:
        raise ParticellaError(
            f"motifs are found in up to {MAX_PIECE_NOTES:,} notes, and this has {len(score):,}."
        )
    if isinstance(motif, Query):
        check_motif_length(len(motif))
        check_variants(motif, variants)
        if not can_state_a_motif(score).any():
            return []
        pattern = pattern_of_query(texture_of(score), motif, progress, has_pitches=not variants.rhythm)
    else:
        line = line_of(score, motif)
        check_motif_length(len(line))
        texture = texture_of(score)
        pattern = pattern_of_points(texture, _one_point_a_moment(texture, line))
    pattern = replace(pattern, has_pitches=True)
    forms = [Form("", pattern, trace_with_sequences(pattern, progress))]
    for name, form, share in _other_forms(pattern, variants):
        forms.append(Form(name, form, trace(form, form.budget * share, progress)))
    return occurrences_of(score, forms)


def check_variants(query: Query, variants: Variants) -> None:
    if (variants.rhythm or variants.augmented) and not query.has_rhythm:
        raise ParticellaError(
            "to find a motif augmented or by rhythm, give it lengths, as in G4 G4 G4 Eb4:4."
        )


def line_of(score: Score, notes: Ints) -> Ints:
    """The top line of some notes, without drums and grace notes."""
    notes = np.sort(notes[can_state_a_motif(score)[notes]])
    return np.asarray(notes[top_line(score.select(notes))])


def _one_point_a_moment(texture: Texture, line: Ints) -> Ints:
    highest_first = texture.points_of(line)[::-1]
    points = highest_first[run_starts(texture.moment[highest_first])][::-1]
    check_motif_length(len(points))
    return points


def _other_forms(pattern: Pattern, variants: Variants) -> Iterator[tuple[str, Pattern, float]]:
    """Each further form to look for, with its name and the share of its budget that it may spend."""
    shapes = {"": pattern}
    if variants.inverted:
        shapes["inverted"] = replace(pattern, pitch=2 * pattern.pitch[0] - pattern.pitch)
        yield "inverted", shapes["inverted"], SHARE_FOR_OTHER_FORMS
    for name, shape in shapes.items():
        if variants.augmented and shape.onsets is not None:
            for word, stretch in STRETCHES.items():
                stretched = replace(shape, onsets=shape.onsets * stretch, keeps_metre=False, is_wary=True)
                yield f"{name} {word}".strip(), stretched, SHARE_FOR_OTHER_FORMS
    if variants.rhythm:
        yield "rhythm", replace(pattern, has_pitches=False, may_lack_notes=False), 1.0
