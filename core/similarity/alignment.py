"""The distance `alignment`: the best-matching passage of two pieces, in any key and at several speeds.

The shorter piece of a pair leads: it sets the frame, and its frames are the rows of a local alignment
(Smith and Waterman). Each key and speed of each partner is a trial. A row needs only earlier rows, so
many trials lie side by side as columns and numpy fills a row of them at once. A pair with a performance
gets one more trial, in `note_order`. Pieces of like length are also compared in their `form`.
"""

from collections.abc import Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from particella.core.similarity.form import form_credits, length_likeness
from particella.core.similarity.note_order import trial_by_note_order
from particella.core.similarity.pitches import CLASSES, RAISED
from particella.core.similarity.streams import FRAME_SIZE, STEPS_PER_QUARTER, PitchStreams
from particella.core.similarity.trial import SKIP_COST, Trial, share_of_perfect
from particella.core.support.arrays import Floats, Ints, Mask, concatenated_ranges, run_starts


class Speed(NamedTuple):
    """The two frame lengths, in units of the leader's own, and when the trial is worth making."""

    leader: float
    partner: float
    rarity: float
    least_length: float  # of the partner, as a multiple of the leader's
    most_length: float = np.inf
    is_other_metre: bool = False  # such as 3/4 for 2/4 or 4/4; to save time, tried in one key only


SCOUTED_LENGTH = 2  # a partner this much longer may hold the leader in a key that is not its own
SPEEDS = (
    Speed(1, 1, 0, 0, SCOUTED_LENGTH),  # beyond that, in the scouted key alone
    Speed(1, 2, 0, 1.05),
    Speed(1, 4, 1, 2),
    Speed(2, 1, 1, 0, 3),
    Speed(1, 3 / 2, 1, 1.15, is_other_metre=True),
    Speed(1, 3, 1, 1.5, is_other_metre=True),
    Speed(1, 4 / 3, 1.5, 1.15, 1.7, is_other_metre=True),
    Speed(4 / 3, 1, 1.5, 1.15, is_other_metre=True),
)
SAME_SPEED, FOUR_TO_ONE = 0, 2  # rows of SPEEDS
LEADER_SCALES, PARTNER_SCALES, RARITIES, LEAST_LENGTHS, MOST_LENGTHS, IS_OTHER_METRE = np.array(SPEEDS).T
RARITY_COST = 0.1  # the share of its gain that a trial loses for each unit of rarity
USUAL_FRAMES, MOST_FRAMES = 80, 256
KEY_MARGIN = 1.2  # for a leader of one quarter note; it narrows with the root of the length
MODULATING_STEPS = 512 * STEPS_PER_QUARTER  # so long a piece may hold a passage in any key
WALL = 2  # columns before each trial that no step can cross
CELLS_AT_ONCE = 2**21


def alignment_distances(rows: Sequence[PitchStreams], columns: Sequence[PitchStreams]) -> Floats:
    """The distance of each row's piece to each column's. Passing one list twice does each pair once."""
    forward = _led_by(rows, columns)
    distances: Floats = np.minimum(forward, (forward if rows is columns else _led_by(columns, rows)).T)
    return distances


def best_trial(leader: PitchStreams, partner: PitchStreams) -> Trial:
    """The trial that gives the pair its distance. The leader must not rank above its partner."""
    by_value = _trial_by_note_values(leader, partner)
    by_order = trial_by_note_order(leader.note_order, partner.note_order)
    return by_order if by_order and by_order.distance < by_value.distance else by_value


def _trial_by_note_values(leader: PitchStreams, partner: PitchStreams) -> Trial:
    frame = _frame_steps(leader)
    partners = _Partners([partner], frame)
    _, speeds, ups, distances = partners.trials(leader, np.array([0]))
    best = int(distances.argmin())
    speed = SPEEDS[speeds[best]]
    leader_steps, partner_steps = round(frame * speed.leader), round(frame * speed.partner)
    likeness = partners.likeness(leader.frames([leader_steps])[0], np.array([0]), speeds[[best]], ups[[best]])
    gains = likeness.copy()
    _accumulate(gains)
    return Trial(
        distance=float(distances[best]),
        up=int(ups[best]),
        leader_ticks=leader.ticks(leader.frame_edges(leader_steps)),
        partner_ticks=partner.ticks(partner.frame_edges(partner_steps)),
        likeness=likeness[:, WALL:],
        gains=gains[:, WALL:],
    )


def _frame_steps(leader: PitchStreams) -> int:
    """The length of a piece's frames, in steps.

    A sixteenth note, doubled until there are few enough frames. Past a whole note, more are allowed.
    """
    steps = STEPS_PER_QUARTER // 4
    while leader.steps > steps * (USUAL_FRAMES if steps < 4 * STEPS_PER_QUARTER else MOST_FRAMES):
        steps *= 2
    return steps


def _led_by(leaders: Sequence[PitchStreams], others: Sequence[PitchStreams]) -> Floats:
    """The distances of the pairs that `leaders` lead. The rest are left at 1."""
    distances = np.ones((len(leaders), len(others)))
    frames = [_frame_steps(leader) for leader in leaders]
    is_played = np.array([other.note_order.is_played for other in others])
    for frame in set(frames):
        rows = [row for row, own in enumerate(frames) if own == frame]
        least = min(leaders[row].rank for row in rows)
        columns = np.flatnonzero([other.rank >= least for other in others])
        if not len(columns):
            continue
        partners = _Partners([others[column] for column in columns.tolist()], frame)
        for row in rows:
            led = np.flatnonzero([rank >= leaders[row].rank for rank in partners.ranks])
            pieces, _, _, of_trials = partners.trials(leaders[row], led)
            np.minimum.at(distances[row], columns[pieces], of_trials)
            for column in columns[led[is_played[columns[led]] | leaders[row].note_order.is_played]].tolist():
                if trial := trial_by_note_order(leaders[row].note_order, others[column].note_order):
                    distances[row, column] = min(distances[row, column], trial.distance)
    return distances


class _Partners:
    """Pieces framed at every speed, for the leaders whose own frame is `frame_steps` long."""

    def __init__(self, pieces: Sequence[PitchStreams], frame_steps: int) -> None:
        self._pieces = pieces
        self.ranks = [piece.rank for piece in pieces]
        self._frame_steps = frame_steps
        self._scratch = np.empty(0, dtype=np.float32)  # fresh memory for each batch would cost page faults
        self._steps = np.array([piece.steps for piece in pieces])
        self._profiles = np.array([piece.profile.ravel() for piece in pieces])
        lengths, length_of_speed = np.unique(np.rint(frame_steps * PARTNER_SCALES), return_inverse=True)
        framed = [piece.frames(lengths.astype(int).tolist()) for piece in pieces]
        widths = np.concatenate([counts for _, counts in framed]) + WALL
        starts = np.cumsum(widths) - widths
        # A last value, which leaders meet with 1, makes walls utterly unlike any frame.
        self._columns = np.zeros((widths.sum(), FRAME_SIZE + 1), dtype=np.float32)
        frame_rows = concatenated_ranges(starts + WALL, widths - WALL)
        self._columns[frame_rows, :-1] = np.concatenate([frames for frames, _ in framed]).reshape(
            -1, FRAME_SIZE
        )
        energies = np.add.reduceat(np.einsum("ij,ij->i", self._columns, self._columns), starts, dtype=float)
        self._columns[starts[:, None] + np.arange(WALL), -1] = -2 * MOST_FRAMES
        self._starts, self._widths, self._energies = (
            values.reshape(len(pieces), -1)[:, length_of_speed] for values in (starts, widths, energies)
        )

    def trials(self, leader: PitchStreams, pieces: Ints) -> tuple[Ints, Ints, Ints, Floats]:
        """The piece, speed, transposition and distance of each trial against the chosen pieces."""
        scales = sorted({speed.leader for speed in SPEEDS})
        frames, counts = leader.frames([round(self._frame_steps * scale) for scale in (*scales, 4)])
        *scaled, coarse = np.split(frames, np.cumsum(counts)[:-1])
        lengths = self._steps[pieces] / leader.steps
        fitting = (lengths[:, None] >= LEAST_LENGTHS) & (lengths[:, None] <= MOST_LENGTHS)
        wanted = self._likely_keys(leader, pieces) & fitting
        longer = np.flatnonzero(lengths >= SCOUTED_LENGTH)
        wanted[self._scouted_keys(coarse, pieces[longer]), longer, SAME_SPEED] = True
        credits = self._form_credits(leader, pieces, lengths)
        ups, which, speeds = np.nonzero(wanted)
        pieces, shares = pieces[which], np.empty(len(which))
        for scale, rows in zip(scales, scaled, strict=True):
            chosen = LEADER_SCALES[speeds] == scale
            trials = pieces[chosen], speeds[chosen]
            energy = float(np.square(rows, dtype=float).sum())
            gains = self._gains(rows, *trials, ups[chosen])
            shares[chosen] = share_of_perfect(gains, energy, self._energies[trials])
        shares *= 1 - RARITY_COST * RARITIES[speeds]
        return pieces, speeds, ups, (1 - shares) * (1 - credits[which])

    def likeness(self, frames: Floats, pieces: Ints, speeds: Ints, ups: Ints) -> Floats:
        """The leader's frames against those of these trials, side by side. The next call overwrites them."""
        widths = self._widths[pieces, speeds]
        columns = self._columns.take(concatenated_ranges(self._starts[pieces, speeds], widths), axis=0)
        if len(self._scratch) < (cells := len(frames) * len(columns)):
            self._scratch = np.empty(max(cells, 2 * CELLS_AT_ONCE), dtype=np.float32)
        likeness = self._scratch[:cells].reshape(len(frames), -1)
        raised = np.ones((len(frames), FRAME_SIZE + 1), dtype=np.float32)
        new_key = run_starts(ups)
        edges = [*(np.cumsum(widths) - widths)[new_key].tolist(), len(columns)]
        for up, first, stop in zip(ups[new_key].tolist(), edges, edges[1:], strict=False):
            raised[:, :-1] = frames[:, :, RAISED[up]].reshape(-1, FRAME_SIZE)
            np.matmul(raised, columns[first:stop].T, out=likeness[:, first:stop])
        return likeness

    def _form_credits(self, leader: PitchStreams, pieces: Ints, lengths: Floats) -> Floats:
        """For each piece, the share of its distance that a like length and form take off."""
        credits = length_likeness(lengths)
        if len(alike := np.flatnonzero(credits)):
            forms = np.array([self._pieces[piece].form for piece in pieces[alike].tolist()])
            credits[alike] *= form_credits(leader.form, forms)
        return credits

    def _likely_keys(self, leader: PitchStreams, pieces: Ints) -> Mask:
        """[up, piece, speed]: the transpositions under which both use the most alike pitch classes."""
        fits = leader.profile[:, RAISED].swapaxes(0, 1).reshape(12, -1) @ self._profiles[pieces].T
        shortfalls = fits.max(axis=0) - fits
        margin = KEY_MARGIN / leader.quarters**0.5  # a short piece gives less evidence of its key
        is_likely = (shortfalls <= margin) | (self._steps[pieces] > MODULATING_STEPS)
        tried: Mask = np.where(IS_OTHER_METRE, shortfalls[:, :, None] == 0, is_likely[:, :, None])
        return tried

    def _scouted_keys(self, coarse_frames: Floats, pieces: Ints) -> Ints:
        """For each piece, the best of all twelve transpositions when both have frames four times as long."""
        speeds = np.full(12 * len(pieces), FOUR_TO_ONE)
        gains = self._gains(coarse_frames, np.tile(pieces, 12), speeds, np.repeat(CLASSES, len(pieces)))
        ups: Ints = gains.reshape(12, len(pieces)).argmax(axis=0)
        return ups

    def _gains(self, frames: Floats, pieces: Ints, speeds: Ints, ups: Ints) -> Floats:
        """What the best passage of each trial earns, in batches that stay in the processor's cache."""
        widths = self._widths[pieces, speeds]
        ends, best = np.cumsum(widths), np.empty(len(widths))
        batch_count = -(-widths.sum() * len(frames) // CELLS_AT_ONCE)
        firsts = np.flatnonzero(run_starts((ends - 1) * batch_count // max(widths.sum(), 1))).tolist()
        for batch in starmap(slice, pairwise([*firsts, len(widths)])):
            cells = self.likeness(frames, pieces[batch], speeds[batch], ups[batch])
            _accumulate(cells)
            best[batch] = np.maximum.reduceat(cells.max(axis=0), np.cumsum(widths[batch]) - widths[batch])
        return best


def _accumulate(cells: Floats) -> None:
    """Turn likeness into gain, in place. A step goes one frame on in both pieces, or skips one in either."""
    zeros, reach = np.zeros((2, cells.shape[1] - WALL), dtype=np.float32)
    np.maximum(cells[0], 0, out=cells[0])
    cells[:, :WALL] = 0
    cost, two_rows_back = np.float32(SKIP_COST), zeros
    for row, diagonal, two_columns_back in zip(cells[1:, 2:], cells[:, 1:-1], cells[:, :-2], strict=False):
        np.maximum(two_rows_back, two_columns_back, out=reach)
        reach -= cost
        np.maximum(reach, diagonal, out=reach)
        reach += row
        np.maximum(reach, zeros, out=row)
        two_rows_back = diagonal
