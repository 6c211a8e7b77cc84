"""All features in one table. The weights know them by their order, so a new one goes last."""

from collections.abc import Iterator

import numpy as np

from particella.core.analysis.melody.features import of_texture, of_voice
from particella.core.analysis.melody.features.feature import Feature
from particella.core.analysis.melody.graph import Graph
from particella.core.analysis.melody.profiles import VoiceProfile
from particella.core.support.arrays import Floats


def features(graph: Graph, profiles: Floats) -> tuple[Floats, list[str]]:
    """A row for each row of the graph, and the aspect of each column."""
    columns = list(feature_columns(graph, profiles))
    table = np.array([column.values for column in columns], dtype=np.float32)
    return table.T, [column.aspect for column in columns]


def feature_columns(graph: Graph, profiles: Floats) -> Iterator[Feature]:
    """Every feature in turn. `profiles` has a row for each voice."""
    yield from of_voice.own(graph)
    yield from of_voice.along_the_voice(graph)
    yield from of_voice.repeated_nearby(graph)
    yield from of_voice.in_the_chord(graph)
    yield from of_texture.among_the_voices(graph)
    voice_sizes = np.bincount(graph.voice, minlength=len(profiles))
    for name, values in zip(VoiceProfile._fields, profiles.T, strict=True):
        yield Feature("voice", name, np.repeat(values, voice_sizes))
    yield from of_texture.across_the_piece(graph)
    yield from of_texture.in_the_harmony(graph)
    yield from of_texture.in_the_scoring(graph)
    yield from of_texture.as_a_theme(graph)
    yield from of_voice.in_the_phrase(graph)
    yield from of_texture.against_the_other_cells(graph)
