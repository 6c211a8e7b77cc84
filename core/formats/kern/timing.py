"""When each line of a bar of kern begins.

The notes of one line start together, and each lasts until its spine's next. Where the spines disagree,
those that add up decide, so that a wrong length costs that note alone.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from particella.core.formats.kern.records import Record
from particella.core.formats.kern.spines import Spine
from particella.core.formats.notation.bar_lengths import ROUNDING
from particella.core.model.notation import QUARTER_GRAINS
from particella.core.model.signs import Drawn

Lengths = dict[Spine, int]


@dataclass(slots=True)
class Timing:
    onsets: list[int] = field(default_factory=list)  # of the lines that take time
    length: int = 0
    ends: Lengths = field(default_factory=dict)  # of each spine's last note
    disagrees: bool = False
    guessed: Lengths = field(default_factory=dict)  # for the notes of a spine that have no rhythm


def timing_of(lines: list[Record], full: int, held: Lengths, holding: Collection[Spine]) -> Timing:
    """The onsets of a bar's lines, and its length.

    `full` is the metre's length or 0. `held` is what is left of notes that last over the bar line before.

    `holding` are the spines with nothing new on the first line of the next bar.
    """
    timing = _walk(lines, held, (), {})
    if not timing.disagrees:
        ends = {
            end for spine, end in timing.ends.items() if spine in lines[-1].spines and spine not in holding
        }
        if len(ends) == 1 and all(end <= min(ends) or spine in holding for spine, end in timing.ends.items()):
            timing.length = ends.pop()
            return timing
    return _by_vote(lines, full, held, holding)


def _by_vote(lines: list[Record], full: int, held: Lengths, holding: Collection[Spine]) -> Timing:
    totals: Lengths = defaultdict(int, held)
    unknown: Counter[Spine] = Counter()
    sounding = set()
    for line in lines:
        for spine, token in line.notes.items():
            totals[spine] += token.length
            unknown[spine] += not (token.length or token.is_grace)
            if not token.heads[0].drawn & Drawn.REST or line is not lines[0]:
                sounding.add(spine)
    guessed = {
        spine: (full - totals[spine]) // count if full > totals[spine] else QUARTER_GRAINS
        for spine, count in (+unknown).items()
    }

    # A lone rest often stands for a bar of any length, so it has a say only where nothing sounds.
    throughout = set(lines[0].spines).intersection(lines[-1].spines, totals).difference(guessed)
    voters = (throughout & sounding).difference(holding) if sounding else throughout
    votes = Counter(full if abs(totals[one] - full) <= ROUNDING else totals[one] for one in voters)
    length = max(votes, key=lambda total: (votes[total], total == full, total), default=0)
    trusted = {spine for spine in voters if abs(totals[spine] - length) <= ROUNDING}

    timing = _walk(lines, held, trusted, guessed)
    own_ends = [end for spine, end in timing.ends.items() if spine in sounding and spine not in holding]
    timing.length = length or max(own_ends or timing.ends.values())
    if timing.length <= timing.onsets[-1]:  # the others go on after the trusted spines have ended
        timing.length = max(timing.ends.values())
    timing.disagrees |= any(
        abs(end - timing.length) > ROUNDING and not (spine in holding and end > timing.length)
        for spine, end in timing.ends.items()
        if spine in sounding and spine in lines[-1].spines
    )
    return timing


def _walk(lines: list[Record], held: Lengths, trusted: Collection[Spine], guessed: Lengths) -> Timing:
    """Follow the lines, moving each spine on by its notes."""
    timing = Timing(ends=dict(held), guessed=guessed)
    ends = timing.ends
    onset = 0
    for line in lines:
        starting = [(spine, token.length) for spine, token in line.notes.items() if not token.is_grace]
        if timing.onsets:
            due = {ends.get(spine, 0) for spine, _ in starting}
            if len(due) == 1 and not trusted and (agreed := due.pop()) > onset:
                onset = agreed
            else:
                onset = _settled(timing, [spine for spine, _ in starting], trusted)
        timing.onsets.append(onset)
        for spine, length in starting:
            if not length and spine not in guessed:
                timing.disagrees = True
            ends[spine] = onset + (length or guessed.get(spine, 0))
    return timing


def _settled(timing: Timing, starting: list[Spine], trusted: Collection[Spine]) -> int:
    """The onset of a line whose spines may differ on it, or are new."""
    ends, last = timing.ends, timing.onsets[-1]
    still_sounding = {spine: end for spine, end in ends.items() if end > last}
    due = Counter(still_sounding[spine] for spine in starting if spine in still_sounding)
    next_trusted = min((end for spine, end in still_sounding.items() if spine in trusted), default=None)
    onset = min(due, key=lambda end: (-due[end], end)) if due else min(still_sounding.values(), default=last)
    if next_trusted is not None:
        if any(spine in trusted for spine in starting):
            onset = min(ends.get(spine, next_trusted) for spine in starting if spine in trusted)
        elif onset >= next_trusted:
            onset = (last + next_trusted) // 2
    timing.disagrees |= any(abs(ends.get(spine, onset) - onset) > ROUNDING for spine in starting)
    return max(onset, last)
