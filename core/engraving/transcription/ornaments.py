"""Notes of one staff that are not written where they are played: spread chords and grace notes."""

import numpy as np

from particella.core.engraving.transcription.barring import Barring
from particella.core.engraving.transcription.notes import Notes
from particella.core.engraving.transcription.touch import EXACT_QUARTERS, Touch, is_on_grid
from particella.core.model.signs import Sign
from particella.core.support.arrays import Floats, Mask, run_starts

TOGETHER_SCATTERS = 2.8  # between the played notes of one chord
FREE_TOGETHER_SCATTERS = 2.2  # without a click, where the scatter is wider
ROLL_QUARTERS, LONGEST_ROLL_QUARTERS = 0.17, 0.7  # between the notes of an arpeggio, and for all of them
ARPEGGIO_QUARTERS = 0.12  # a chord that is spread so far gets the sign
GRACE_QUARTERS = 0.14
PLAYED_GRACE_SCATTERS = 2.0
MOST_GRACES = 3
CLEARLY_LONGER = 1.5


def gather_chords(notes: Notes, barring: Barring, touch: Touch) -> None:
    """Give the notes of each spread chord one onset. They must be in order of time, and stay so."""
    start = notes.played_start
    opens = np.append(True, ~_joins_next(notes, barring, touch))
    firsts, chord = np.flatnonzero(opens), np.cumsum(opens) - 1
    size = np.bincount(chord)
    earliest, latest = start[firsts], np.maximum.reduceat(start, firsts)
    next_eighth = earliest + -barring.in_bar(earliest) % (1 / 2)
    usual = earliest if touch.has_exact_onsets else np.add.reduceat(start, firsts) / size
    onset = np.where(next_eighth <= latest, next_eighth, usual)

    is_chord = latest - earliest < LONGEST_ROLL_QUARTERS
    is_rising = np.logical_and.reduceat(opens | (np.diff(notes.pitch, prepend=0) > 0), firsts)
    is_spread = (latest - earliest > ARPEGGIO_QUARTERS) & (size > 2) & (is_rising | touch.has_exact_onsets)
    notes.signs[(is_chord & is_spread)[chord]] |= Sign.ARPEGGIO
    notes.played_start = np.where(is_chord[chord], onset[chord], start)


def _joins_next(notes: Notes, barring: Barring, touch: Touch) -> Mask:
    """Whether each note but the last is in one chord with the next, which starts soon and sounds with it."""
    start, end = notes.played_start, notes.played_end
    gap = np.diff(start)
    is_held = end[:-1] - start[1:] > np.maximum(gap, EXACT_QUARTERS)
    together = FREE_TOGETHER_SCATTERS if touch.is_free else TOGETHER_SCATTERS
    is_soon = gap < touch.scatter * (1 if touch.has_exact_onsets else together)
    if touch.has_exact_onsets:
        ends_together = np.abs(np.diff(end)) < 2 * EXACT_QUARTERS
        is_rolled = (gap < ROLL_QUARTERS) & ends_together
        is_placed = _is_on_grid(barring.in_bar(start))
        # Some notes of a roll fall on the grid by chance, but only in a written-out figure do they all.
        roll = np.cumsum(np.append(False, ~is_rolled))
        is_rolled &= np.bincount(roll, ~is_placed)[roll[1:]] > 0
        is_soon = is_rolled | (is_soon & ~(is_placed[1:] & is_placed[:-1]))
    return np.asarray((gap <= EXACT_QUARTERS) | (is_held & is_soon))


def find_graces(notes: Notes, barring: Barring, touch: Touch) -> None:
    """Mark very short notes that lead into a longer one, and give them that note's onset."""
    opens = run_starts(notes.played_start)
    firsts, chord = np.flatnonzero(opens), np.cumsum(opens) - 1
    start = notes.played_start[firsts]
    length = np.maximum.reduceat(notes.played_end, firsts) - start
    gap = np.diff(start, append=np.inf)
    longest_gap = GRACE_QUARTERS if touch.has_exact_onsets else PLAYED_GRACE_SCATTERS * touch.scatter
    is_quick = (gap < longest_gap) & (length < 2 * gap + EXACT_QUARTERS)

    # Each run of quick chords goes from its leader to its main chord, the first that is not quick.
    index = np.arange(len(firsts))
    main = np.minimum.accumulate(np.where(is_quick, len(index), index)[::-1])[::-1]
    leader = np.maximum.accumulate(np.where(run_starts(main), index, 0))
    is_grace = is_quick & (main - leader <= MOST_GRACES) & (gap[main] > CLEARLY_LONGER * gap[leader])
    if touch.has_exact_onsets:
        in_bar = barring.in_bar(start)
        is_placed = _is_on_grid(in_bar)
        ends_dotted_figure = is_on_grid(in_bar, 1 / 16) & (gap[index - 1] < 4 * gap)
        is_grace &= ~((is_placed | ends_dotted_figure)[leader] & is_placed[main])
        # A lone onset off every grid was pushed there by a grace note, however short its own note is.
        is_pushed = ~is_on_grid(in_bar, 1 / 48) & np.append(is_placed[1:], False)
        is_crushed = is_quick & is_placed & np.append(is_pushed[1:], False)
        is_grace[1:] &= ~is_crushed[:-1]
        is_grace |= is_crushed
        main, leader = np.where(is_crushed, index + 1, main), np.where(is_crushed, index, leader)
        takes_beat = is_grace & is_placed[leader]
        start[main[takes_beat]] = start[leader[takes_beat]]

    start[is_grace] = start[main[is_grace]]
    notes.played_start = start[chord]
    notes.signs[is_grace[chord]] |= Sign.GRACE
    notes.signs[(is_grace & (main - leader == 1))[chord]] |= Sign.SLASH
    notes.turn = np.where(is_grace[chord], (index - main)[chord], notes.turn)


def _is_on_grid(quarters: Floats) -> Mask:
    """On a thirty-second, or on a sixteenth of a triplet."""
    return is_on_grid(quarters, 1 / 8) | is_on_grid(quarters, 1 / 6)
