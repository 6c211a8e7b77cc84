"""Where an inner tone could go at one moment: which hand, which octave and which layer, and at what cost."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from particella.core.arranging.arrangement import Role
from particella.core.arranging.piano.hand import Hand
from particella.core.arranging.piano.outer import OuterLines
from particella.core.arranging.texture import Grid
from particella.core.arranging.tones import Tone

LOWEST_RIGHT, HIGHEST_LEFT = 52, 74  # for inner notes, unless the hand's own line is beyond
LONGEST_HOLD = 64  # moments
LENGTHENING_SECONDS = 0.25  # a note that is held longer past its end blurs the next chord
OVERHANG_PULSES = 0.55  # a chord that overlaps the outer line so briefly is not worth a second layer
HURRY_SECONDS, GAP_SECONDS = 0.19, 0.6
# By interval in semitones, the lowest that its lower note may be before the two sound muddy
LOWEST_CLEAR = (0, 50, 49, 46, 44, 43, 44, 33, 40, 39, 39, 40)

SECOND_LAYER_COST = 0.8
CROSS_RHYTHM_COST = 4.4  # both layers of a hand move within one pulse
POLYRHYTHM_COST = 5.0  # besides, if the inner layer does not simply halve the outer
FRAGMENT_COST = 2.5  # a hand joins a triplet that it has not been playing
GAP_COST = 2.0  # a chord in a short rest of the tune is heard as part of it
TANGLE_COST = 3.0  # a held key lies among the notes of a stem
SHORTENED_COST = 0.9  # for losing all of its length
LENGTHENED_COST = 0.4
INTERRUPTION_COST = 0.7  # for each held key that must be let go
LEAVING_BASS_COST = 1.0
MUDDY_COST = 8.0
SECOND_COSTS = (0.0, 1.8, 0.5)  # by semitones from a key that is down
WIDE_COST = 0.15  # a semitone beyond a sixth, in a chord of three
HURRY_COST = 1.0  # a new key in a quick chord; twice this off the pulse
LEAP_COST = 0.07  # a semitone beyond the octave, divided by the seconds that there are for it


class Way(Enum):
    ON_STEM = auto()  # of the hand's outer note
    INNER = auto()
    INSTEAD_OF_BASS = auto()  # as an inner chord, for which the left hand leaves its bass


class Placing(NamedTuple):
    cost: float
    hand: Hand
    pitch: int
    way: Way
    stop: int


class Keyboard:
    """Both hands, between the bass and the tune."""

    def __init__(self, grid: Grid, lines: OuterLines, right: Hand, left: Hand) -> None:
        self.right, self.left = right, left
        self.floor, self.ceiling = lines.floor.tolist(), lines.ceiling.tolist()
        self.ticks, self.seconds = grid.ticks.tolist(), grid.seconds.tolist()
        self.accents, self.pulse_ticks = grid.accent.tolist(), grid.pulse_ticks.tolist()
        self.is_triplet, self.pauses = grid.is_triplet.tolist(), lines.pauses.tolist()
        self.now = 0

    def go_to(self, moment: int) -> None:
        self.now = moment
        self.right.go_to(moment)
        self.left.go_to(moment)

    @property
    def struck(self) -> list[int]:
        return self.right.struck + self.left.struck

    def is_down(self, pitch_class: int) -> bool:
        return any(pitch % 12 == pitch_class for pitch in self.right.down + self.left.down)

    def room(self, hand: Hand, tone: Tone) -> range:
        """The keys between the bass and the tune that are on this hand's side, and that it has time for."""
        low, high, line = self.floor[self.now] + 1, self.ceiling[self.now] - 1, hand.line
        if hand is self.right:
            lowest = min(LOWEST_RIGHT, line.high - 12) if line else LOWEST_RIGHT
            low = max(low, lowest, max(self.left.down, default=0) + 1)
            if line:
                low, high = max(low, line.high - hand.reach), min(high, line.low + hand.reach)
        else:
            highest = max(HIGHEST_LEFT, line.low + hand.reach) if line else HIGHEST_LEFT
            high = min(high, highest, min(self.right.down, default=128) - 1)
        if low > high or self._is_two_against_three(hand, tone):
            return range(0)
        in_time = hand.strikable(self.seconds[tone.stop])
        return range(max(low, in_time.start), min(high + 1, in_time.stop))

    def _is_two_against_three(self, hand: Hand, tone: Tone) -> bool:
        """Whether a new attack would fall between the hand's triplets, or be a triplet between its notes."""
        now = self.now
        if hand.struck or self.accents[now] or tone.is_pinned:
            return False
        length = min(self.ticks[tone.stop] - self.ticks[tone.first], self.pulse_ticks[now] / 3)
        for *_, moment in hand.neighbours:
            if self.is_triplet[moment] != self.is_triplet[now] and not self.accents[moment]:
                steps = abs(self.ticks[moment] - self.ticks[now]) / length
                interrupts = hand.chord is not None and hand.chord.first == moment
                if steps < 0.9 or (interrupts and abs(steps - round(steps)) > 0.1):
                    return True
        return False

    def placings(self, hand: Hand, tone: Tone, pitch: int) -> Iterator[Placing]:
        """Each way in which the hand could play the tone on this key."""
        now, line, chord = self.now, hand.line, hand.chord
        is_held = chord is not None and any(key.pitch == pitch for key in chord.keys)
        if pitch in hand.struck or (pitch in hand.down and not is_held) or hand.is_worn(pitch):
            return
        effort = self.harshness(hand, pitch) + self._haste(hand, pitch)
        effort += FRAGMENT_COST * self._enters_within_triplet(hand)
        if line and not is_held and self.fits_stem(hand, tone, pitch):
            cost = self._loss(tone, line.stop) + LENGTHENED_COST * (tone.stop < line.stop)
            cost += TANGLE_COST * bool(chord and _lies_between(chord.low, line.keys[0].pitch, pitch))
            yield Placing(effort + cost, hand, pitch, Way.ON_STEM, line.stop)

        joins = chord is not None and chord.first == now
        cost = INTERRUPTION_COST * (len(chord.keys) - is_held) if chord and not joins else 0.0
        limit = self.clear_until(pitch, now + 1, min(tone.stop, chord.stop) if chord and joins else tone.stop)
        stop = hand.can_hold_until(pitch, limit)
        if not line:
            stop = self._without_overhang(hand, tone, stop)
        if stop > now:
            extra = 0.0 if joins else self._layer_cost(hand, tone, pitch)
            yield self._as_inner(Placing(effort + cost + extra, hand, pitch, Way.INNER, stop), tone)
        if line and line.first < now and line.keys[0].role == Role.BASS and not joins:
            stop = hand.can_hold_until(pitch, hand.before_next_attack(limit), without_line=True)
            is_cross_rhythm = hand.is_busy and not hand.halves_its_line()
            cost += LEAVING_BASS_COST + CROSS_RHYTHM_COST * is_cross_rhythm + self._loss_of_bass(line.stop)
            if stop > now:
                yield self._as_inner(Placing(effort + cost, hand, pitch, Way.INSTEAD_OF_BASS, stop), tone)

    def _without_overhang(self, hand: Hand, tone: Tone, stop: int) -> int:
        """A chord in a rest of the outer line ends with that rest, unless it lasts well beyond it."""
        rest_stop = hand.before_next_attack(stop)
        overhang = min(self.ticks[stop], tone.end_ticks) - self.ticks[rest_stop]
        return rest_stop if overhang <= OVERHANG_PULSES * self.pulse_ticks[self.now] else stop

    def fits_stem(self, hand: Hand, tone: Tone, pitch: int) -> bool:
        """Whether the tone can take the length of the outer note that is struck now."""
        line = hand.line
        if line is None or line.first < self.now:
            return False
        if self.pauses[self.now] and tone.end_ticks < line.end_ticks:
            return False
        is_short = line.end_ticks - self.ticks[self.now] <= self.pulse_ticks[self.now]
        surplus_seconds = self.seconds[line.stop] - self.seconds[tone.stop]
        is_long_enough = surplus_seconds <= LENGTHENING_SECONDS * is_short
        return (
            is_long_enough
            and hand.can_join_line(pitch)
            and self.clear_until(pitch, self.now + 1, line.stop) == line.stop
        )

    def clear_until(self, pitch: int, start: int, stop: int) -> int:
        """The moment, up to `stop`, at which the bass or the tune crosses this key."""
        stop = min(stop, start + LONGEST_HOLD)
        for moment in range(start, stop):
            if not self.floor[moment] < pitch < self.ceiling[moment]:
                return moment
        return stop

    def on_a_pulse(self, stop: int) -> int:
        """Where a note that is cut short ends: on a pulse, if it reaches one."""
        return next((moment for moment in range(stop, self.now, -1) if self.accents[moment]), stop)

    def harshness(self, hand: Hand, pitch: int) -> float:
        cost = 0.0
        for other in hand.down:
            interval = abs(pitch - other)
            if interval < len(SECOND_COSTS):
                cost += SECOND_COSTS[interval]
            if interval < len(LOWEST_CLEAR) and min(pitch, other) < LOWEST_CLEAR[interval]:
                cost += MUDDY_COST
        if len(hand.down) >= 2:
            cost += WIDE_COST * max(max(*hand.down, pitch) - min(*hand.down, pitch) - 9, 0)
        return cost

    def _enters_within_triplet(self, hand: Hand) -> bool:
        if hand.struck or not self.is_triplet[self.now]:
            return False
        return hand.last_attack < self.now - 1

    def _haste(self, hand: Hand, pitch: int) -> float:
        """What it costs to get there and away in time. A key that the hand has just played is at hand."""
        cost = 0.0
        for gap, low, high, _ in hand.neighbours:
            cost += LEAP_COST * max(max(high, pitch) - min(low, pitch) - 12, 0) / gap
        if hand.struck and pitch not in hand.last_struck and hand.closest_gap < HURRY_SECONDS:
            cost += HURRY_COST * (1 if self.accents[self.now] else 2)
        return cost

    def _layer_cost(self, hand: Hand, tone: Tone, pitch: int) -> float:
        if not hand.line:
            return GAP_COST * (hand is self.right and hand.is_between_notes(GAP_SECONDS))
        is_moving = not self.accents[self.now] or tone.stop < hand.line.stop
        is_tangled = hand.line.low < pitch < hand.line.high
        cost = SECOND_LAYER_COST + TANGLE_COST * is_tangled
        if hand.is_busy and is_moving:
            is_against = hand.line.first < self.now and not hand.halves_its_line()
            cost += CROSS_RHYTHM_COST + POLYRHYTHM_COST * is_against
        return cost

    def _as_inner(self, placing: Placing, tone: Tone) -> Placing:
        """With its end on a pulse if it is cut short, and with the cost of the lengths that are lost."""
        cost, stop, chord = placing.cost, placing.stop, placing.hand.chord
        is_joined = chord is not None and chord.first == self.now
        if stop < tone.stop and not (chord and is_joined and stop == chord.stop):
            stop = self.on_a_pulse(stop)
        if chord and is_joined:
            cost += SHORTENED_COST * (chord.stop - stop) / (chord.stop - self.now)
        return placing._replace(cost=cost + self._loss(tone, stop), stop=stop)

    def _loss(self, tone: Tone, stop: int) -> float:
        """What it costs to let go early. Only the first second of a note is missed."""
        now = self.seconds[self.now]
        wanted = min(self.seconds[tone.stop] - now, 1.0)
        return SHORTENED_COST * max(1 - (self.seconds[stop] - now) / wanted, 0) if wanted > 0 else 0.0

    def _loss_of_bass(self, stop: int) -> float:
        return SHORTENED_COST * min(self.seconds[stop] - self.seconds[self.now], 2.0) / 2


def _lies_between(pitch: int, one: int, other: int) -> bool:
    return min(one, other) < pitch < max(one, other)
