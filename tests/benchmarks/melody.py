"""The melody measure's accuracy, what marking the tune gains, and the speed of both.

python -m tests.benchmarks.melody [--tuning]

It scores the works kept for testing; with --tuning, those on which settings may be chosen.
"""

import io
import sys
import time
import tracemalloc
from dataclasses import replace

import mido
import numpy as np

from particella.core.analysis.melody.model import melody_probability
from particella.core.analysis.skyline import top_line
from particella.core.formats.midi.reader import parse_midi
from particella.core.reduction.export import WHOLE_PIECE
from particella.core.reduction.midi_export import encode_export
from particella.core.reduction.recipe import as_recipe
from particella.core.reduction.reduce import decide, reduce, reduction_of
from particella.core.reports.evaluation import kept_as_labelled
from tests.benchmarks.common import large_piece, print_table
from tests.benchmarks.melody_sets import f1, removed_keeping, sets_for, tally, unseen_symphony
from tests.tools.melody_training import textures
from tests.tools.melody_training.corpus import Use


def harmonised(score, is_melody, octaves):
    """A third or an octave under every melody note, in its voice."""
    rows = np.repeat(np.arange(len(score)), 1 + is_melody)
    is_added, pitch = np.diff(rows, prepend=-1) == 0, score.pitch[rows]
    lower = pitch - 12 if octaves else textures.scale_steps(pitch, -2, score.pitch).astype(pitch.dtype)
    return replace(score.select(rows), pitch=np.where(is_added, lower, pitch)), is_melody[rows] & ~is_added


def lowest_on_downbeats(score):
    """The lowest note sounding at each bar line."""
    starts = score.bars.start_of(np.arange(score.bars.index_at(score.onset_ticks[-1]) + 1))
    for tick in starts:
        if (sounding := np.flatnonzero((score.onset_ticks <= tick) & (score.end_ticks > tick))).size:
            yield sounding[np.argmin(score.pitch[sounding])]


def fewer_errors_after_marking(chosen, lines):
    """The percentage by which errors fall in the last two thirds, once the first is marked."""
    before = after = 0
    for example, line in zip(chosen, lines, strict=True):
        is_early = example.score.onset_ticks < example.score.end_ticks.max() / 3
        rest = example._replace(is_scored=example.is_scored & ~is_early)
        marked = reduction_of(line.score, line.recipe, line.pins, line, tune=example.is_melody & is_early)
        before += tally(rest, line.kept)[1:].sum()
        after += tally(rest, marked.kept)[1:].sum()
    return 100 * (before - after) / max(before, 1)


def accuracy(chosen):
    def reductions(preset, **settings):
        recipe = as_recipe(preset).changed(**settings)
        return [reduction_of(line.score, recipe, line.pins, line) for line in lines]

    def shares(preset, **settings):
        pairs = zip(reductions(preset, **settings), chosen, strict=True)
        kept = np.concatenate([kept_as_labelled(reduction, one.is_melody) for reduction, one in pairs])
        return f"{100 * kept[is_melody].mean():.1f} / {100 - 100 * kept[is_other].mean():.1f}"

    def harmonised_recall(octaves):
        changed = [harmonised(one.score, one.is_melody, octaves) for one in chosen]
        kept = [kept_as_labelled(reduce(score), mask)[mask] for score, mask in changed]
        return f"{100 * np.concatenate(kept).mean():.1f}"

    lines = [reduce(one.score, "main-line") for one in chosen]
    probabilities = [line.analysis.melody for line in lines]
    is_melody = np.concatenate([one.is_scored & one.is_melody for one in chosen])
    is_other = np.concatenate([one.is_scored & ~one.is_melody for one in chosen])
    tallies = [tally(one, line.kept) for one, line in zip(chosen, lines, strict=True)]
    fewer_errors, removed = (
        fewer_errors_after_marking(chosen, lines),
        removed_keeping(0.95, chosen, probabilities),
    )
    return {
        "Files": len(chosen),
        "F1 of `main-line`": f"{f1(tallies):.3f}",
        "The same, as a mean over files": f"{np.mean([f1([one]) for one in tallies]):.3f}",
        "The same, in the worst file": f"{min(f1([one]) for one in tallies):.3f}",
        "F1 of the skyline of all voices": f"{f1([tally(one, top_line(one.score)) for one in chosen]):.3f}",
        "Fewer errors in the rest once the first third is marked, %": f"{fewer_errors:.0f}",
        "Other notes removed, keeping 95% of the melody, %": f"{removed:.1f}",
        **{
            f"`{preset}`: melody kept / others removed, %": shares(preset)
            for preset in ("melody", "balanced", "entropy-3")
        },
        "`--polyphony 4`: melody kept / others removed, %": shares("balanced", polyphony=4),
        "`balanced`: melody kept, with thirds / octaves, %": " / ".join(
            map(harmonised_recall, (False, True))
        ),
    }


def milliseconds_to_mark(example):
    """For the first third of a piece, under the default preset."""
    score, plain = example.score, reduce(example.score)
    tune = example.is_melody & (score.onset_ticks < score.end_ticks.max() / 3)
    return 1000 * cpu_seconds(lambda: reduction_of(score, plain.recipe, plain.pins, plain, tune=tune))


def cpu_seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def speed(note_count):
    data = large_piece(note_count)
    score, repeats = parse_midi(data), 3 if note_count < 10**6 else 1

    def whole():
        reduction = reduce(parse_midi(data))
        encode_export(reduction.reduced, reduction.provenance, WHOLE_PIECE)

    def with_mido():
        mido.MidiFile(file=io.BytesIO(data)).save(file=io.BytesIO())

    tracemalloc.start()
    melody_probability(score)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    limited = reduce(score, polyphony=4)
    unlimited = replace(limited.recipe, polyphony=None)
    steps = [
        lambda: melody_probability(score),
        whole,
        with_mido,
        lambda: decide(limited.analysis, unlimited, limited.pins),
        lambda: decide(limited.analysis, limited.recipe, limited.pins),
    ]
    return f"{note_count:,}", *(f"{1000 * cpu_seconds(step, repeats):,.1f}" for step in steps), peak >> 20


if __name__ == "__main__":
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    sets = sets_for(Use.TUNING if "--tuning" in sys.argv else Use.TEST)
    columns = [accuracy(pieces) for pieces in sets.values()]
    print_table(["", *sets], [[name, *(column[name] for column in columns)] for name in columns[0]])
    symphony = unseen_symphony()
    print(
        f"\nMarking the tune among {len(symphony.score):,} notes: {milliseconds_to_mark(symphony):.0f} ms\n"
    )
    header = (
        "Notes",
        "Model, ms",
        "Read, reduce, export",
        "mido: load, save",
        "Slider step",
        "With a limit of 4",
    )
    print_table([*header, "Model's memory, MB"], map(speed, (10_000, 100_000, 1_000_000)))
