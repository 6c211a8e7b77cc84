"""`alignment` on music that chose none of its constants. The benchmark `similarity` ends with these."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from particella.core.formats.reading import read
from particella.core.similarity.alignment import alignment_distances
from particella.core.similarity.streams import streams_of
from tests.benchmarks.common import print_table
from tests.support.corpora import CORPORA
from tests.support.variation_sets import held_out_sets, perturbed, transposed, tuning_sets

DRAWS = 5
RIVALS = 26  # so that there are 27 themes to choose from


def chorale_sets():
    """Bach's settings in music21's corpus, by title, where a title has several. Some tunes still differ."""
    from music21 import corpus  # the tests import this file, and do without music21

    paths = {path.stem: path for path in corpus.getComposer("bach") if path.suffix == ".mxl"}
    by_title = defaultdict(dict)
    for chorale in corpus.chorales.ChoraleListRKBWV().byRiemenschneider.values():
        if path := paths.get(f"bwv{chorale['bwv']}"):
            by_title[chorale["title"]][path] = None
    return {title: list(map(read, files)) for title, files in by_title.items() if len(files) > 1}


def query_figures(row, query, works, is_theme):
    """How well one variation finds its theme, from its distances to all pieces.

    First whether it does among these themes. Then the accuracy to expect if the rival themes were drawn
    from all the pieces of other works, which is steadier. Last, that for finding a sister variation.
    """
    is_own = works == works[query]
    chances = (row[:, None] < row[~is_own]).mean(axis=1) ** RIVALS
    is_right = row[is_own & is_theme].item() < row[~is_own & is_theme].min()
    is_sister = is_own & ~is_theme & (np.arange(len(row)) != query)
    sisters = chances[is_sister].mean() if is_sister.any() else np.nan
    return is_right, chances[is_own & is_theme].item(), sisters


def theme_figures(asked, sets, change, seed):
    """The mean figures of the variations of the works `asked` among `sets`, once each is changed."""
    random = np.random.default_rng(seed)
    works = np.array([work for work, scores in sets.items() for _ in scores])
    is_theme = np.append(True, works[1:] != works[:-1])
    scores = [score for scores in sets.values() for score in scores]
    queries = np.flatnonzero(np.isin(works, list(asked)) & ~is_theme)
    changed = [streams_of(change(scores[query], random)) for query in queries]
    rows = zip(alignment_distances(changed, list(map(streams_of, scores))), queries, strict=True)
    return np.nanmean([query_figures(row, query, works, is_theme) for row, query in rows], axis=0)


def print_usual_distances(sets):
    """How near a variation lies to its own theme, and to the themes of other works."""
    themes = [streams_of(scores[0]) for scores in sets.values()]
    own, unrelated = [], []
    for work, scores in enumerate(sets.values()):
        rows = alignment_distances(list(map(streams_of, scores[1:])), themes)
        own.extend(rows[:, work])
        unrelated.extend(np.delete(rows, work, axis=1).flat)
    print(f"\nHalf of the variations that were tuned on lie within {np.median(own):.2f} of their theme.")
    print(f"From other themes, 19 in 20 lie beyond {np.quantile(unrelated, 0.05):.2f}.")


def print_themes():
    tuning, held_out, chorales = tuning_sets(), held_out_sets(), chorale_sets()
    rows = []
    for name, asked, sets in (
        ("Tuned on", tuning, tuning | held_out),
        ("Held out", held_out, tuning | held_out),
        ("Chorales, held out", chorales, chorales),
    ):
        whole = theme_figures(asked, sets, transposed, 0)  # no draw changes this
        cut = np.mean([theme_figures(asked, sets, perturbed, seed) for seed in range(DRAWS)], axis=0)
        count = sum(len(scores) - 1 for scores in asked.values())
        cells = (" / ".join(f"{figure:.3f}" for figure in figures) for figures in (whole, cut))
        rows.append([name, count, len(sets), *cells])
    print("\nAccuracy / expected among 27 / the same for a sister variation\n")
    print_table(["Works", "Variations", "Themes", "Transposed", "Also cut and rescaled"], rows)
    print_usual_distances(tuning)


def with_start_repeated(score):
    """The first third twice over, as if only this version took a repeat."""
    middle = score.onset_ticks[len(score) // 3]
    repeated = np.flatnonzero(score.onset_ticks < middle)
    both = score.select(np.append(repeated, np.arange(len(score))))
    delay = np.where(np.arange(len(both)) < len(repeated), 0, middle)
    return replace(both, onset_ticks=both.onset_ticks + delay, end_ticks=both.end_ticks + delay)


def print_performances():
    folder = CORPORA / "piano"
    names = sorted(path.stem for path in folder.glob("played/*.mid"))
    played = [streams_of(read(folder / "played" / f"{name}.mid")) for name in names]
    midi = [read(folder / "scores" / f"{name}.mid") for name in names]
    versions = {
        "Its score, as MIDI": midi,
        "Its score, as MusicXML": [read(folder / f"{name}.mxl") for name in names],
        "Its score, with a repeat added": list(map(with_start_repeated, midi)),
        "Another piece's score": midi[1:] + midi[:1],
    }
    rows = []
    for name, scores in versions.items():
        pairs = zip(played, map(streams_of, scores), strict=True)
        found = [alignment_distances([one], [other]).item() for one, other in pairs]
        rows.append([name, *(f"{value:.2f}" for value in np.percentile(found, (0, 50, 100)))])
    print()
    print_table([f"From each of {len(names)} performances to", "Least", "Median", "Most"], rows)


if __name__ == "__main__":
    print_themes()
    print_performances()
