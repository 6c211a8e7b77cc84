"""The endless varied excerpts that training draws from the labelled corpora."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from particella.core.analysis.melody.features.table import features
from particella.core.analysis.melody.graph import Graph, graph_of
from particella.core.analysis.melody.network import Network
from particella.core.analysis.melody.profiles import voice_profiles
from particella.core.support.arrays import Floats, Mask, logistic
from tests.tools.melody_training import textures
from tests.tools.melody_training.band import arranged, with_left_hand, with_tune_below
from tests.tools.melody_training.corpus import EVERYWHERE, Labelled, is_within
from tests.tools.melody_training.hymns import hymn, on_two_staves
from tests.tools.melody_training.orchestra import estranged, orchestrated
from tests.tools.melody_training.textures import END, LABEL, ONSET, PITCH, VOICE, NoteTable

STYLES = ("orchestra", "pop", "songs")
EXCERPT_NOTES = 2000
BLUR = 4.5  # the widest noise on an orchestra's features, in their standard deviations
BLURRED_CELLS = 3  # share their noise, or the network would average it away along the voice
SHARED_LABEL = 0.15  # how much of an orchestral label is spread over the note's doublings
TEACHERS_ASKED = 2  # about each excerpt
UNLABELLED_SHARE = 0.15  # of the excerpts, if there are such pieces and an elder to judge them
# How often each kind of excerpt is drawn.
KINDS = {
    "orchestra": 0.22,
    "orchestrated": 0.06,
    "pop": 0.01,
    "merged pop": 0.09,
    "band": 0.11,
    "lead": 0.02,
    "keyboard": 0.07,
    "piano": 0.2,
    "hymn": 0.03,
    "song": 0.03,
    "merged song": 0.16,
}
ORCHESTRAL_KINDS = {"orchestra": 0.65, "orchestrated": 0.35}


class Excerpt(NamedTuple):
    """A row for each row of the graph."""

    table: Floats
    graph: Graph
    targets: Floats  # whether the note is melody, and whether it is melody or doubles it
    is_trusted: Mask  # elsewhere the network learns nothing


class Excerpts:
    def __init__(
        self,
        corpora: Mapping[str, list[Labelled]],
        rng: Generator,
        kinds: Mapping[str, float] = KINDS,
        teachers: Sequence[Network] = (),
        elder: Network | None = None,
    ) -> None:
        """The opinion of `teachers` replaces the orchestra's labels, since their mean is better than any one.

        That of `elder`, an earlier model, replaces all other labels, so that what it knows is kept.
        """
        self.orchestra, self.pop, self.songs = (corpora[style] for style in STYLES)
        self.pianos = corpora.get("pianos", [])
        self.unlabelled = corpora.get("unlabelled", []) if elder else []
        self.rng, self.kinds, self.teachers, self.elder = rng, kinds, teachers, elder
        sizes = np.array([len(movement.piece) for movement in self.orchestra]) ** 0.8
        self.movement_odds = sizes / sizes.sum()

    def draw(self) -> Excerpt:
        rng = self.rng
        kind = rng.choice(list(self.kinds), p=list(self.kinds.values()))
        if self.unlabelled and rng.random() < UNLABELLED_SHARE:
            kind = "unlabelled"
        piece, stretches = self.texture(kind)
        slowness = np.exp(rng.normal(0, 0.2))
        piece[:, [ONSET, END]] *= slowness
        if rng.random() < 0.05:  # a few bars alone
            piece = textures.in_time(piece)[rng.integers(len(piece)) :][: rng.integers(8, 400)]
        notes, is_melody = textures.as_notes(piece)
        start = np.clip(rng.integers(len(notes)) - EXCERPT_NOTES // 2, 0, max(len(notes) - EXCERPT_NOTES, 0))
        graph = graph_of(notes[start : start + EXCERPT_NOTES])
        profiles = voice_profiles(notes)
        profiles += rng.normal(0, 0.08, profiles.shape)  # or the network would learn to recognise the piece
        is_melody = is_melody[start + graph.source]
        doubles = np.bincount(graph.doubling, is_melody)[graph.doubling] > 0
        table = features(graph, profiles)[0]
        targets = np.column_stack([is_melody, doubles]).astype(np.float32)
        is_trusted = is_within(notes.onset[start + graph.source] / slowness + 1e-6, stretches)
        excerpt = Excerpt(table, graph, targets, is_trusted)
        if kind not in ORCHESTRAL_KINDS:
            return _as_judged(excerpt, [self.elder]) if self.elder else excerpt
        if self.teachers:
            asked = rng.permutation(len(self.teachers))[:TEACHERS_ASKED]
            return _as_judged(excerpt, [self.teachers[each] for each in asked])
        return _blurred(excerpt, rng)

    def texture(self, kind: str) -> tuple[NoteTable, Floats]:
        """A piece of this kind, and the stretches in which its labels can be trusted."""
        rng, stretches = self.rng, EVERYWHERE
        if kind == "orchestra":
            piece = self.sometimes(0.12, textures.harmonised, self.thinned(self.movement(12_000).piece))
            piece = estranged(piece, rng) if self.teachers else piece
        elif kind == "orchestrated":
            source = self.any_of(self.pianos if self.pianos and rng.random() < 0.3 else self.songs)
            piece, stretches = orchestrated(source.piece, source.grid, rng), source.stretches
        elif kind == "unlabelled":
            piece = self.sometimes(0.5, textures.humanised, self.any_of(self.unlabelled).piece.copy())
        elif kind == "hymn":
            piece = self.part_song()
        elif kind == "piano" and self.pianos:
            source = self.any_of(self.pianos)
            piece, stretches = self.piano(source.piece.copy()), source.stretches
        elif kind in ("keyboard", "piano"):
            source = self.movement(5000) if rng.random() < 0.7 else self.any_of(self.songs)
            piece, stretches = self.keyboard(source), source.stretches
        elif kind == "lead":
            source = self.movement(3000)
            piece = self.sometimes(0.2, textures.harmonised, arranged(source.piece, source.grid, [], rng))
        elif kind in ("song", "merged song"):
            source = self.any_of(self.songs)
            piece, stretches = self.song(source.piece.copy(), kind == "merged song"), source.stretches
        else:
            source = self.any_of(self.pop)
            piece = self.pop_song(source, kind)
            if kind != "band":  # whose interludes are invented, and have no tune
                stretches = source.stretches
        piece[:, PITCH] += np.round(rng.normal(0, 1.5 if kind == "orchestra" else 3))
        chance = 0.25 if kind in ("band", "lead", "keyboard", "piano") else 0.08
        return self.sometimes(chance, textures.humanised, piece), stretches

    def song(self, piece: NoteTable, is_merged: bool) -> NoteTable:
        rng = self.rng
        if rng.random() < 0.3:
            piece[:, PITCH] = textures.in_another_mode(piece[:, PITCH], rng)
        if rng.random() < (0.06 if is_merged else 0.2):  # a man's voice
            piece[:, PITCH] -= 12 * piece[:, LABEL]
        if is_merged:
            return textures.merged(piece, rng.random() < 0.7)
        return self.sometimes(0.6, textures.with_interludes, piece)

    def pop_song(self, source: Labelled, kind: str) -> NoteTable:
        rng = self.rng
        piece, is_merged = source.piece.copy(), kind == "merged pop"
        if rng.random() < (0.1 if is_merged else 0.6):
            piece = textures.rearticulated(piece, rng)
        if rng.random() < (0.08 if is_merged else 0.25):
            piece = textures.quantised(piece, source.grid)
        if rng.random() < (0.6 if kind == "band" else 0.06):
            piece[:, PITCH] += piece[:, LABEL] * (rng.choice([-12, -12, 12]) if is_merged else -12)
        if kind == "band":
            piece = arranged(piece, source.grid, [self.fill() for _ in range(rng.integers(1, 4))], rng)
        piece = self.sometimes(0.15 if is_merged else 0.3, textures.harmonised, piece)
        if not is_merged:
            return piece
        return (
            textures.two_hands(piece, rng)
            if rng.random() < 0.08
            else textures.merged(piece, rng.random() < 0.7)
        )

    def keyboard(self, source: Labelled) -> NoteTable:
        rng = self.rng
        if rng.random() < 0.04:
            return textures.melody_of(source.piece) * [1, 1, 1, 0, 1]  # a tune with no accompaniment
        if rng.random() < 0.35:
            piece = with_left_hand(source.piece, source.grid, rng)
        else:
            piece = textures.for_keyboard(source.piece, rng)
        if rng.random() < 0.3:
            piece = with_tune_below(piece, source.grid, rng)
        piece = self.sometimes(0.2, textures.harmonised, self.sometimes(0.4, textures.ornamented, piece))
        hands = rng.random()
        if hands < 0.25:
            return piece
        return textures.two_hands(piece, rng) if hands < 0.55 else textures.merged(piece)

    def piano(self, piece: NoteTable) -> NoteTable:
        if self.rng.random() < 0.4:
            piece[:, PITCH] = textures.in_another_mode(piece[:, PITCH], self.rng)
        return textures.merged(piece) if self.rng.random() < 0.8 else piece

    def part_song(self) -> NoteTable:
        piece, layout = hymn(self.any_of(self.songs).piece, self.rng), self.rng.random()
        if layout < 0.4:
            return piece
        return on_two_staves(piece) if layout < 0.55 else textures.merged(piece, self.rng.random() < 0.7)

    def movement(self, most_notes: int) -> Labelled:
        """A stretch of an orchestral movement that holds some melody."""
        source = self.orchestra[self.rng.choice(len(self.orchestra), p=self.movement_odds)]
        reach = self.rng.integers(most_notes // 4, most_notes // 2)
        middle = self.rng.choice(np.flatnonzero(source.piece[:, LABEL]))
        piece = source.piece[max(middle - reach, 0) : middle + reach].copy()
        piece[:, [ONSET, END]] -= piece[0, ONSET]
        if self.rng.random() < 0.6:  # the same music in another mode
            piece[:, PITCH] = textures.in_another_mode(piece[:, PITCH], self.rng)
        return Labelled(piece, source.grid, EVERYWHERE)

    def thinned(self, piece: NoteTable) -> NoteTable:
        """A smaller or differently laid out orchestra: some voices rest, and some share a staff."""
        rng, voice = self.rng, piece[:, VOICE].astype(int)
        plays = rng.random(voice.max() + 1) > rng.choice([0, 0.1, 0.3, 0.6], p=[0.4, 0.3, 0.2, 0.1])
        plays |= np.bincount(voice, piece[:, LABEL]) > 0
        if rng.random() < 0.25:
            order = np.argsort(np.bincount(voice, piece[:, PITCH]) / np.maximum(np.bincount(voice), 1))
            staff = np.cumsum(rng.random(len(order)) > 0.2)[np.argsort(order)]
            piece[:, VOICE] = staff[voice]
        stays = plays[voice]
        if rng.random() < 0.4:
            stays &= textures.passages(piece[:, ONSET] + 1000 * voice, 0.85, rng, 6)
        piece = piece[stays | (piece[:, LABEL] > 0)]
        return textures.rearticulated(piece, rng, everyone=True) if rng.random() < 0.15 else piece

    def fill(self) -> NoteTable:
        """A lesser voice of another piece, timed in semiquavers."""
        source = self.any_of(self.pop) if self.rng.random() < 0.7 else self.movement(8000)
        others = source.piece[source.piece[:, LABEL] == 0]
        if self.rng.random() < 0.15:  # as tuneful as the melody, but heard less
            others = textures.melody_of(source.piece)
            others = np.vstack([others[:1], others[textures.passages(others[:, ONSET], 0.3, self.rng, 6)]])
        voices, counts = np.unique(others[:, VOICE], return_counts=True)
        voice = self.rng.choice(voices) if len(voices) > 2 else voices[np.argmin(counts)]
        line = textures.quantised(others[others[:, VOICE] == voice], source.grid)
        line[:, [ONSET, END]] /= source.grid
        return line

    def any_of(self, corpus: list[Labelled]) -> Labelled:
        return corpus[self.rng.integers(len(corpus))]

    def sometimes(
        self, chance: float, change: Callable[[NoteTable, Generator], NoteTable], piece: NoteTable
    ) -> NoteTable:
        return change(piece, self.rng) if self.rng.random() < chance else piece


def _blurred(excerpt: Excerpt, rng: Generator) -> Excerpt:
    """There are few orchestral works, and without noise they would be learnt by heart."""
    table, graph, targets, _ = excerpt
    shared = targets[:, 1] / np.bincount(graph.doubling)[graph.doubling]
    targets[:, 0] += SHARED_LABEL * (shared - targets[:, 0])
    stretch = graph.cell // BLURRED_CELLS
    noise = rng.random((stretch.max() + 1, table.shape[1]), np.float32) - 0.5
    table += noise[stretch] * table.std(axis=0) * rng.uniform(0, BLUR)
    return excerpt


def _as_judged(excerpt: Excerpt, judges: Sequence[Network]) -> Excerpt:
    """Their mean opinion in place of the labels, also where there are none."""
    table, graph, _, is_trusted = excerpt
    of_note = np.mean([logistic(judge.logits(table, graph)[:, 0]) for judge in judges], axis=0)
    of_no_doubling = np.exp(np.bincount(graph.doubling, np.log1p(-of_note.clip(max=0.9999))))
    targets = np.column_stack([of_note, 1 - of_no_doubling[graph.doubling]]).astype(np.float32)
    return Excerpt(table, graph, targets, np.ones_like(is_trusted))
