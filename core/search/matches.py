"""From a query to ranked files: filter, scan, align, and compare by the Earth Mover's Distance."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from particella.core.analysis.motifs.query import Query
from particella.core.model.score import Reading, Score
from particella.core.search.align import UNKNOWN_RHYTHM_WEIGHT, align
from particella.core.search.contents import Contents
from particella.core.search.grams import likely_notes
from particella.core.search.scan import scan
from particella.core.search.transport import earth_movers_distances
from particella.core.support.arrays import Floats, Ints, Mask, distinct, run_starts
from particella.core.support.errors import ParticellaError

MAX_MATCHES = 1000
FILTER_ABOVE_NOTES = 1_000_000  # below this a scan of everything is as quick
PASSAGES_TO_ALIGN = {8: 1500, 12: 600, 16: 300}  # by the query's notes: the scan is surer of a long one
PASSAGES_FOR_A_FINALIST = 5  # which is aligned a second time
MORE_FOR_EACH_MATCH = 5  # of both
NOTES_FOR_ONE_MORE, MOST_MORE = 22_000, 1800  # a larger index holds more chance likenesses
PASSAGES_FROM_ONE_FILE = 24
ENDS_FOR_A_PASSAGE = 4  # are looked at, since a few files may have most of the best
SPARE_FILES = 4  # beyond those asked for, since the last step may change their order
SEMITONES_A_STEP = 2.0  # being early or late by an average note counts as much as this many semitones
EMD_WEIGHT = 0.05
MATCH_HEADER = (
    "file",
    "onset",
    "distance",
    "voice",
    "track",
    "channel",
    "bar",
    "emd",
    "transposition",
    "notes",
    "title",
    "composer",
)


@dataclass(frozen=True)
class Match:
    file: str  # its name below the indexed folder
    path: Path
    distance: float
    emd: float  # in semitones
    voice: str
    track: int
    channel: int
    bar: int
    transposition: int  # semitones from the query up to the piece
    pitches: tuple[int, ...]  # of the notes matched
    onsets: tuple[float, ...]  # in seconds
    voices: tuple[int, ...]
    reading: Reading  # how the index read the file
    warning: str = ""  # why its place may be wrong
    title: str = ""  # as the file gives them
    composer: str = ""

    @property
    def onset(self) -> float:
        return self.onsets[0]

    def notes_in(self, score: Score) -> Mask:
        """The matched notes of the piece, as far as it still has them."""
        marked = np.zeros(len(score), dtype=bool)
        stored_onsets = score.onset_seconds.astype(np.float32)
        for pitch, onset, voice in zip(self.pitches, self.onsets, self.voices, strict=True):
            marked |= (stored_onsets == onset) & (score.pitch == pitch) & (score.voice == voice)
        return marked

    def row(self) -> tuple[object, ...]:
        """Its cells under `MATCH_HEADER`."""
        place = self.voice, self.track, self.channel, self.bar
        fit = f"{self.emd:.4f}", self.transposition, len(self.pitches)
        return self.file, f"{self.onset:.3f}", f"{self.distance:.4f}", *place, *fit, self.title, self.composer


class _Candidate(NamedTuple):
    """A file's best passage, before its Earth Mover's Distance is known."""

    piece: int
    notes: slice  # of the index
    key: int
    cost: float  # of the alignment, for each note of the query
    ground: Floats


def find_matches(index: Contents, query: Query, count: int, filtered: bool = True) -> list[Match]:
    """The best match in each of the `count` nearest files, best first."""
    query.check_length()
    if not 1 <= count <= MAX_MATCHES:
        raise ParticellaError(f"a search gives 1 to {MAX_MATCHES:,} files, not {count}.")
    more = MORE_FOR_EACH_MATCH * count + min(index.note_count // NOTES_FOR_ONE_MORE, MOST_MORE)
    passages = int(np.interp(len(query), list(PASSAGES_TO_ALIGN), list(PASSAGES_TO_ALIGN.values())))
    files = count + SPARE_FILES
    ends = _best_ends(index, query, passages + more, files, filtered)
    if not len(ends):
        return []
    finalists = passages // PASSAGES_FOR_A_FINALIST + more
    choose = partial(_cheapest, piece=index.piece_holding(ends), wanted=finalists, files=files)
    fits = align(query, index.arrays["pitch"], index.arrays["gap"], ends, choose)
    firsts = np.where(fits.partner < 0, index.note_count - 1, fits.partner).min(axis=0)
    cost, piece = fits.cost, index.piece_holding(firsts)
    in_time = np.argsort(firsts, kind="stable")  # of equal passages in a file, the first is given
    best = in_time[_cheapest_of_each_file(cost[in_time], piece[in_time], files)]
    candidates = [
        _candidate(index, query, int(piece[at]), fits.partner[:, at], int(fits.key[at]), float(cost[at]))
        for at in best.tolist()
        if np.count_nonzero(fits.partner[:, at] >= 0) > 1
    ]
    if not candidates:
        return []
    emds = earth_movers_distances([candidate.ground for candidate in candidates]).tolist()
    return in_order(_match(index, *pair) for pair in zip(candidates, emds, strict=True))[:count]


def in_order(matches: Iterable[Match]) -> list[Match]:
    """Nearest first, and by name where equal."""
    return sorted(matches, key=lambda match: (match.distance, match.file))


def ground_distances(query: Query, paired: Ints, pitch: Ints, seconds: Floats, partners: Ints) -> Floats:
    """Semitones from each note of the query to each of a passage in its key, as points in time and pitch.

    The passage is stretched so that its notes `partners` span the same time as the query's `paired`.
    """
    onsets = query.onsets
    steps = (onsets - onsets[0]) * ((len(onsets) - 1) / (onsets[-1] - onsets[0]))  # in average notes
    passage_span = seconds[partners[0]], seconds[partners[-1]]
    query_span = steps[paired[0]], steps[paired[-1]]
    steps_late = steps[:, None] - np.interp(seconds, passage_span, query_span)
    semitones_a_step = SEMITONES_A_STEP * (1 if query.has_rhythm else UNKNOWN_RHYTHM_WEIGHT)
    ground: Floats = np.hypot(steps_late * semitones_a_step, query.pitch[:, None] - pitch)
    return ground


def _best_ends(index: Contents, query: Query, wanted: int, files: int, filtered: bool) -> Ints:
    """The notes on which the scan's best alignments end, a few from each file."""
    pitch, gap = index.arrays["pitch"], index.arrays["gap"]
    notes = None
    if filtered and query.has_octaves and index.note_count > FILTER_ABOVE_NOTES:
        notes = likely_notes(query, index.arrays)
        notes = notes[(notes >= 0) & (notes < index.note_count)]
        pitch, gap = pitch[notes], gap[notes]
    costs = scan(query, pitch, gap)
    # Neighbours of a good end are the same alignment, slightly spoilt.
    padded = np.pad(costs, 1, constant_values=np.iinfo(costs.dtype).max)
    ends: Ints = np.flatnonzero((costs < padded[:-2]) & (costs <= padded[2:]))
    costs = costs[ends]
    ends_up_to_cost = np.cumsum(np.bincount(costs))
    is_good = costs <= np.searchsorted(ends_up_to_cost, wanted * ENDS_FOR_A_PASSAGE)
    ends, costs = ends[is_good], costs[is_good]
    ends = ends if notes is None else notes[ends]
    piece = index.piece_holding(ends)
    by_piece_and_cost = np.lexsort((costs, piece))
    rank_in_piece = np.arange(len(piece)) - np.searchsorted(piece, piece)
    order = by_piece_and_cost[rank_in_piece < PASSAGES_FROM_ONE_FILE]
    best: Ints = ends[order[_cheapest(costs[order], piece[order], wanted, files)]]
    return best


def _cheapest(costs: Floats | Ints, piece: Ints, wanted: int, files: int) -> Ints:
    """So many passages. A few files may hold them all, so the best of so many files are added."""
    return distinct(np.argsort(costs, kind="stable")[:wanted], _cheapest_of_each_file(costs, piece, files))


def _cheapest_of_each_file(costs: Floats | Ints, piece: Ints, files: int) -> Ints:
    """One passage from each of so many files, best first."""
    order = np.lexsort((costs, piece))
    best = order[run_starts(piece[order])]
    return np.asarray(best[np.argsort(costs[best], kind="stable")[:files]])


def _candidate(index: Contents, query: Query, piece: int, partner: Ints, key: int, cost: float) -> _Candidate:
    paired = np.flatnonzero(partner >= 0)
    notes = slice(partner[paired[0]], partner[paired[-1]] + 1)
    partners, line = partner[paired] - notes.start, query.comparable(index.arrays["pitch"][notes])
    if not query.has_octaves:
        key += 12 * round(np.median(query.pitch[paired] - line[partners] - key) / 12)
    ground = ground_distances(query, paired, line + key, index.arrays["seconds"][notes], partners)
    return _Candidate(piece, notes, key, cost / len(query), ground)


def _match(index: Contents, candidate: _Candidate, emd: float) -> Match:
    pitch, seconds, voice, bar = (
        index.arrays[name][candidate.notes].tolist() for name in ("pitch", "seconds", "voice", "bar")
    )
    entry = index.entry(candidate.piece)
    voice_name, track, channel = entry.voices[voice[0]]
    return Match(
        entry.name,
        index.folder / entry.name,
        candidate.cost + EMD_WEIGHT * emd,
        emd,
        voice_name,
        track,
        channel,
        bar=bar[0],
        transposition=-candidate.key,
        pitches=tuple(pitch),
        onsets=tuple(seconds),
        voices=tuple(voice),
        reading=index.method.reading,
        title=entry.title,
        composer=entry.composer,
    )
