"""The commands. A new one is a row here, and a line in `__init__.pyi` if its module is new."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import NamedTuple

from particella.app import commands

AddOptions = Callable[[ArgumentParser], None]
Run = Callable[[Namespace], int]  # which gives the exit status


class Command(NamedTuple):
    about: str
    load: Callable[[], tuple[AddOptions, Run]]  # a command starts sooner without the others' modules


COMMANDS = {
    "reduce": Command(
        "reduce a file or a folder and export it as MIDI or as a score",
        lambda: (commands.reduce.reduce_options, commands.reduce.reduce_command),
    ),
    "notes": Command(
        "print every note with its fate, as CSV",
        lambda: (commands.tables.notes_options, commands.tables.notes_command),
    ),
    "windows": Command(
        "print the entropies of every window, as CSV",
        lambda: (commands.tables.notes_options, commands.tables.windows_command),
    ),
    "harmony": Command(
        "print the keys and chords, as CSV or RomanText",
        lambda: (commands.harmony.harmony_options, commands.harmony.harmony_command),
    ),
    "beats": Command(
        "print the beats and bars, tracked if the file is a performance, as CSV",
        lambda: (commands.beats.beats_options, commands.beats.beats_command),
    ),
    "figure": Command(
        "draw a figure for print", lambda: (commands.figure.figure_options, commands.figure.figure_command)
    ),
    "ports": Command(
        "list the outputs", lambda: (commands.playback.ports_options, commands.playback.ports_command)
    ),
    "play": Command(
        "play a reduction", lambda: (commands.playback.play_options, commands.playback.play_command)
    ),
    "render": Command(
        "write a reduction as audio",
        lambda: (commands.playback.render_options, commands.playback.render_command),
    ),
    "symbols": Command(
        "print a piece's sequence indices",
        lambda: (commands.similarity.symbols_options, commands.similarity.symbols_command),
    ),
    "compare": Command(
        "print the distances between pieces, as CSV",
        lambda: (commands.similarity.compare_options, commands.similarity.compare_command),
    ),
    "classify": Command(
        "give each variation its nearest theme",
        lambda: (commands.similarity.classify_options, commands.similarity.classify_command),
    ),
    "cluster": Command(
        "sort pieces into groups",
        lambda: (commands.similarity.cluster_options, commands.similarity.cluster_command),
    ),
    "chart": Command(
        "print how far each variation keeps the theme's melody, bass and harmony, as CSV",
        lambda: (commands.similarity.chart_options, commands.similarity.chart_command),
    ),
    "index": Command(
        "build or update a melody index",
        lambda: (commands.search.index_options, commands.search.index_command),
    ),
    "search": Command(
        "find a tune in an index", lambda: (commands.search.search_options, commands.search.search_command)
    ),
    "motif": Command(
        "list every statement of a motif in a piece, as CSV",
        lambda: (commands.motif.motif_options, commands.motif.motif_command),
    ),
    "experiment": Command(
        "test how well sung queries find their songs after each reduction",
        lambda: (commands.search.experiment_options, commands.search.experiment_command),
    ),
    "evaluate": Command(
        "score a recipe against labelled melodies",
        lambda: (commands.evaluate.evaluate_options, commands.evaluate.evaluate_command),
    ),
}
