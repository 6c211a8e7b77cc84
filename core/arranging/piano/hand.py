"""One hand at the keyboard, moment by moment: what it holds, and what more it could play.

A hand has at most two layers. One is its outer line, with the notes that share its stems. The other is
one inner chord at a time.
"""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from particella.core.arranging.octaves import LEAP_SPEED
from particella.core.arranging.piano.repetitions import is_too_soon
from particella.core.arranging.texture import OFF_BEAT, ON_GROUP, ON_PULSE, Grid

FINGERS = 4  # keys down at once; the fifth finger is left for what comes next
KEYS_A_SECOND = 20
LOOK_AHEAD = 6  # chords of the outer line
CHORD_SIZES = (  # for attacks closer than so many seconds, the most keys at each accent
    (0.105, {OFF_BEAT: 1, ON_PULSE: 2, ON_GROUP: 3}),
    (0.19, {OFF_BEAT: 2, ON_PULSE: 3, ON_GROUP: 3}),
    (0.3, {OFF_BEAT: 3, ON_PULSE: 3, ON_GROUP: 4}),
    (inf, {OFF_BEAT: 4, ON_PULSE: 4, ON_GROUP: 4}),
)


class KeyPress(NamedTuple):
    pitch: int
    note: int  # of the original
    role: int
    importance: float
    move: int


class Neighbour(NamedTuple):
    """The hand's last attack, or the next of its outer line."""

    seconds_away: float
    low: int
    high: int
    moment: int


@dataclass(slots=True, eq=False)
class Grip:
    """Keys that go down and come up together. In an outer chord the first is the line's."""

    first: int
    stop: int
    end_ticks: int
    low: int
    high: int
    keys: list[KeyPress] = field(default_factory=list)

    def add(self, key: KeyPress) -> None:
        self.keys.append(key)
        self.low, self.high = min(self.low, key.pitch), max(self.high, key.pitch)


class Hand:
    def __init__(self, grid: Grid, outer: list[Grip], reach: int) -> None:
        self.outer, self.inner = outer, list[Grip]()
        self.reach = reach
        self._seconds: list[float] = grid.seconds.tolist()
        self._ticks: list[int] = grid.ticks.tolist()
        self._accents, self._pulses = grid.accent.tolist(), grid.pulse.tolist()
        self.outer_at: list[Grip | None] = [None] * len(grid)
        for chord in outer:
            self.outer_at[chord.first : chord.stop] = [chord] * (chord.stop - chord.first)
        self._busy_pulses = {self._pulses[chord.first] for chord in outer if not self._accents[chord.first]}
        self._upcoming = outer[::-1]
        self.last_attack = 0
        self._strikes: list[float] = []  # the time of each key struck so far
        self._strikes_of_key: dict[int, list[float]] = defaultdict(list)

        # The present moment
        self.now = 0
        self.line: Grip | None = None  # the outer chord that sounds
        self.chord: Grip | None = None  # and the inner one
        self.down: list[int] = []
        self.struck: list[int] = []
        self.last_struck: list[int] = []
        self.neighbours: list[Neighbour] = []
        self.closest_gap = inf

    def go_to(self, moment: int) -> None:
        if self.struck:
            self.last_struck, self.last_attack = self.struck, self.now
            for pitch in self.struck:
                self._strikes.append(self._seconds[self.now])
                self._strikes_of_key[pitch].append(self._seconds[self.now])
        self.now, self.line, seconds = moment, self.outer_at[moment], self._seconds[moment]
        if self.chord and self.chord.stop <= moment:
            self.chord = None
        self.struck = [self._upcoming.pop().low] if self.line and self.line.first == moment else []
        self._list_keys_down()

        self.neighbours = []
        if last := self.last_struck:
            self.neighbours.append(
                Neighbour(seconds - self._strikes[-1], min(last), max(last), self.last_attack)
            )
        if self._upcoming:
            chord = self._upcoming[-1]
            self.neighbours.append(
                Neighbour(self._seconds[chord.first] - seconds, chord.low, chord.high, chord.first)
            )
        self.closest_gap = min((one.seconds_away for one in self.neighbours), default=inf)

    @property
    def is_busy(self) -> bool:
        """Whether its outer line moves within this pulse."""
        return self._pulses[self.now] in self._busy_pulses

    def halves_its_line(self) -> bool:
        """Whether this moment is the middle of the outer note, so that an attack here adds no new rhythm."""
        assert self.line is not None
        start, now, end = (self._ticks[moment] for moment in (self.line.first, self.now, self.line.stop))
        return abs(start + end - 2 * now) * 8 <= end - start

    def is_between_notes(self, seconds: float) -> bool:
        """Whether the outer line's last attack and its next are less than so far apart."""
        played = len(self.outer) - len(self._upcoming)
        if not (played and self._upcoming):
            return False
        return self._seconds[self._upcoming[-1].first] - self._seconds[self.outer[played - 1].first] < seconds

    def before_next_attack(self, stop: int) -> int:
        return min(stop, self._upcoming[-1].first) if self._upcoming else stop

    def strikable(self, next_seconds: float) -> range:
        """The keys that there is time to add to this attack, if its inner part moves on at `next_seconds`."""
        now = self._seconds[self.now]
        closest = min(self.closest_gap, next_seconds - now)
        sizes = next(sizes for gap, sizes in CHORD_SIZES if closest < gap)
        in_last_second = len(self._strikes) - bisect_right(self._strikes, now - 1) + len(self.struck)
        if in_last_second >= KEYS_A_SECOND or len(self.struck) >= sizes[self._accents[self.now]]:
            return range(0)
        low, high = 0, 127
        for gap, their_low, their_high, _ in self.neighbours:
            travel = 12 + int(LEAP_SPEED * gap)
            low, high = max(low, their_high - travel), min(high, their_low + travel)
        return range(low, high + 1)

    def is_worn(self, pitch: int) -> bool:
        """Whether one more strike is too many for this key, with those before it and the line's next."""
        strikes = self._strikes_of_key[pitch][-3:]
        coming = (chord.first for chord in self._upcoming[:-LOOK_AHEAD:-1] if chord.low == pitch)
        for moment in (self.now, *coming):
            if is_too_soon(strikes, self._seconds[moment]):
                return True
            strikes.append(self._seconds[moment])
        return False

    def can_join_line(self, pitch: int) -> bool:
        return max(*self.down, pitch) - min(*self.down, pitch) <= self.reach and len(self.down) < FINGERS

    def can_hold_until(self, pitch: int, stop: int, without_line: bool = False) -> int:
        """The moment, up to `stop`, at which the outer line would pull the hand off this inner key."""
        low = high = pitch
        count = 1
        if self.chord and self.chord.first == self.now:
            low, high, count = min(low, self.chord.low), max(high, self.chord.high), len(self.chord.keys) + 1
        if high - low > self.reach or count > FINGERS:
            return self.now
        checked = self.line if without_line else None
        for moment in range(self.now, stop):
            line = self.outer_at[moment]
            if line is not None and line is not checked:
                checked = line
                is_too_wide = line.high - low > self.reach or high - line.low > self.reach
                if is_too_wide or line.keys[0].pitch == pitch or count + len(line.keys) > FINGERS:
                    return moment
        return stop

    def join_line(self, key: KeyPress) -> None:
        assert self.line is not None
        self.line.add(key)
        self.struck.append(key.pitch)
        self.down.append(key.pitch)

    def hold(self, key: KeyPress, stop: int, end_ticks: int) -> None:
        """Add a key to the inner chord that is struck now. An earlier inner chord ends."""
        if self.chord is None or self.chord.first < self.now:
            if self.chord:
                self._release(self.chord)
            self.chord = Grip(self.now, stop, end_ticks, key.pitch, key.pitch)
            self.inner.append(self.chord)
        self.chord.stop = min(self.chord.stop, stop)
        self.chord.end_ticks = min(self.chord.end_ticks, end_ticks)
        self.chord.add(key)
        self.struck.append(key.pitch)
        self._list_keys_down()

    def leave_line(self) -> None:
        """Let go of the outer chord, which the pedal can keep."""
        assert self.line is not None
        self.outer_at[self.now : self.line.stop] = [None] * (self.line.stop - self.now)
        self._release(self.line)
        self.line = None

    def hold_line(self, stop: int, end_ticks: int) -> None:
        """Make the outer note that is struck now an inner chord, so that it can outlast the next."""
        assert self.line is not None
        line = self.line
        self.leave_line()
        self.struck = []
        self.hold(line.keys.pop(), stop, end_ticks)

    def _release(self, chord: Grip) -> None:
        chord.stop, chord.end_ticks = self.now, min(chord.end_ticks, self._ticks[self.now])

    def _list_keys_down(self) -> None:
        self.down = [key.pitch for chord in (self.line, self.chord) if chord for key in chord.keys]
