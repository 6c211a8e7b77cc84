"""The inner parts: at each moment, what the music lacks is played wherever it is worth what it costs."""

from collections import defaultdict
from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

from particella.core.analysis.melody.importance import DOUBLING_SHARE, HARMONY
from particella.core.arranging.arrangement import Move, Role
from particella.core.arranging.piano.hand import Hand, KeyPress
from particella.core.arranging.piano.placing import Keyboard, Placing, Way
from particella.core.arranging.texture import ON_GROUP, Grid
from particella.core.arranging.tones import Tone
from particella.core.model.midi.codes import MIDDLE_C
from particella.core.support.errors import Progress

SECOND_TUNE = 0.05  # a tone so likely to be melody is struck even if its pitch class is held
LOWEST_OCTAVE = 36  # of a bass that is doubled below
MOST_DOUBLED_KEYS = 3
OCTAVES_SECONDS = 0.125  # a passage in unison is played in octaves, if it is no quicker
MASSIVE_PITCHES, THIN_SHARE = 7, 0.7  # where fewer pitches sound, a doubling has this share of its importance
TAIL_PULSES = 0.45  # a held tone with less to go is not struck again
OFF_BEAT_DISCOUNT = 0.3

# What a tone is worth, in the costs of `placing`
CHORD_TONE_WORTH, OFF_BEAT_WORTH, RHYTHM_WORTH, LINE_WORTH = 9.0, 6.7, 6.4, 0.8
TUNE_WORTH = 10.0  # times the square root of its melody probability
PINNED_WORTH = 1000.0

MOVED_COST = 3.5  # the original does not sound that pitch
SHIFT_COST = 0.15  # an octave from the tone's own pitch
SWERVE_COST = 0.8  # its voice was last in the other hand; and again if in another octave
REPETITION_COST = 2.0  # of striking a held tone again, for the rhythm of another
RECENT_SECONDS = 0.5


class Trail(NamedTuple):
    """Where a voice was last played."""

    hand: Hand
    shift: int
    stop: int


class Filler:
    def __init__(self, grid: Grid, keyboard: Keyboard) -> None:
        self._keyboard, self._hands = keyboard, (keyboard.right, keyboard.left)
        self._pulses = grid.pulse.tolist()
        self._trails: dict[int, Trail] = {}
        self._sounding: list[Tone] = []
        self._heard_in_pulse: set[int] = set()  # pitch classes so far, and all those of its outer lines
        self._last_attacks: dict[tuple[int, int], int] = {}  # of an inner tone, by pulse and pitch class
        self._outer_classes: dict[int, set[int]] = defaultdict(set)  # by pulse
        for chord in (*keyboard.right.outer, *keyboard.left.outer):
            self._outer_classes[self._pulses[chord.first]].add(chord.low % 12)

    def fill(self, tones: list[Tone], progress: Progress) -> None:
        struck_at: list[list[Tone]] = [[] for _ in self._pulses]
        for tone in tones:
            struck_at[tone.first].append(tone)
            self._last_attacks[self._pulses[tone.first], tone.pitch % 12] = tone.first
        for moment, struck in enumerate(struck_at):
            if not moment % 1024:
                progress(moment, len(struck_at))
            self._keyboard.go_to(moment)
            held = _still_sounding(self._sounding, moment)
            self._sounding = struck + held
            opens_pulse = moment == 0 or self._pulses[moment] != self._pulses[moment - 1]
            if opens_pulse:
                self._heard_in_pulse = self._outer_classes[self._pulses[moment]]
            self._fill_moment(struck, held)
            self._heard_in_pulse.update(pitch % 12 for hand in self._hands for pitch in hand.down)

    def _fill_moment(self, struck: list[Tone], held: list[Tone]) -> None:
        """First the new tones that lie under the hands, then the others, then lost ones, then doublings."""
        keyboard = self._keyboard
        struck = [tone for tone in struck if not self._holds_on(tone)]
        soon = keyboard.ticks[keyboard.now] + TAIL_PULSES * keyboard.pulse_ticks[keyboard.now]
        held = [tone for tone in held if tone.end_ticks >= soon]
        awkward = [tone for tone in struck if not self._place(tone, self._first_offer(tone))]
        spare, tried = [], set()
        for tone in awkward:
            if (tone.is_pinned or tone.pitch % 12 not in tried) and (worth := self._worth(tone)) > MOVED_COST:
                tried.add(tone.pitch % 12)
                if self._place(tone, worth):
                    continue
            spare.append(tone)
        for tone in held:
            pitch_class = tone.pitch % 12
            if pitch_class not in tried and self._is_lost(pitch_class):
                tried.add(pitch_class)
                self._place(tone, CHORD_TONE_WORTH if keyboard.accents[keyboard.now] else OFF_BEAT_WORTH)
        if struck and not keyboard.struck:
            self._keep_rhythm(struck, held)
        for tone in spare:
            self._double(tone)

    def _is_lost(self, pitch_class: int) -> bool:
        """Whether this pulse would lack it, unless a held tone is struck again."""
        keyboard = self._keyboard
        is_coming = self._last_attacks.get((self._pulses[keyboard.now], pitch_class), 0) > keyboard.now
        return not (is_coming or pitch_class in self._heard_in_pulse or keyboard.is_down(pitch_class))

    def _first_offer(self, tone: Tone) -> float:
        """Too little to move a tone by an octave, unless it is one that others must make room for."""
        worth = self._worth(tone)
        if _is_urgent(tone):
            return worth
        return min(worth, MOVED_COST) if self._keyboard.struck else MOVED_COST

    def _keep_rhythm(self, struck: list[Tone], held: list[Tone]) -> None:
        """Where the hands would be still, play the easiest of the new tones, or repeat a held one."""
        offers = [(tone, RHYTHM_WORTH) for tone in struck]
        offers += [(tone, RHYTHM_WORTH - REPETITION_COST) for tone in held]
        choices = [
            (worth - placing.cost, tone, placing)
            for tone, worth in offers
            for placing in self._placings(tone, worth)
        ]
        if choices:
            gain, tone, placing = max(choices, key=lambda choice: choice[0])
            if gain >= 0:
                self._play(tone, placing)

    def _holds_on(self, tone: Tone) -> bool:
        """Keep a long note of the tune down in the inner layer, while the tune goes on above it."""
        keyboard, hand = self._keyboard, self._keyboard.right
        line = hand.line
        if not (line and line.first == keyboard.now and line.keys[0].note == tone.note):
            return False
        stop = hand.can_hold_until(tone.pitch, keyboard.clear_until(tone.pitch, line.stop, tone.stop), True)
        stop = keyboard.on_a_pulse(stop) if stop < tone.stop else stop
        is_long = keyboard.ticks[stop] - line.end_ticks >= keyboard.pulse_ticks[keyboard.now]
        if is_long and tone.pitch == line.low == line.high:
            hand.hold_line(stop, min(tone.end_ticks, keyboard.ticks[stop]))
        return True

    def _worth(self, tone: Tone) -> float:
        """A tone is wanted for its pitch class, or as a step in a line."""
        keyboard, pitch_class = self._keyboard, tone.pitch % 12
        struck = keyboard.struck
        if tone.is_pinned:
            return PINNED_WORTH * (tone.pitch not in struck)
        if any(pitch % 12 == pitch_class for pitch in struck):
            return 0.0
        worth = 0.0
        if not keyboard.is_down(pitch_class):
            is_news = pitch_class not in self._heard_in_pulse
            if keyboard.accents[keyboard.now] or tone.is_lowest:
                worth = CHORD_TONE_WORTH
            else:
                worth = OFF_BEAT_WORTH if is_news else LINE_WORTH
        return worth + TUNE_WORTH * sqrt(tone.melody) * (tone.melody > SECOND_TUNE)

    def _place(self, tone: Tone, worth: float) -> bool:
        if not worth:
            return False
        best = min(self._placings(tone, worth), key=lambda placing: placing.cost, default=None)
        if best is None or best.cost > worth:
            return False
        self._play(tone, best)
        return True

    def _play(self, tone: Tone, placing: Placing) -> None:
        keyboard, now = self._keyboard, self._keyboard.now
        _, hand, pitch, way, stop = placing
        # Where the original sounds the chosen pitch too, that is the note's source.
        source = next((other for other in self._sounding if other.pitch == pitch), tone)
        source = tone if tone.is_pinned or source.first < tone.first else source
        is_between = keyboard.floor[now] < tone.pitch < keyboard.ceiling[now]
        move = Move.NONE if pitch == source.pitch else Move.IN_REACH if is_between else Move.BETWEEN
        discount = 0.0 if keyboard.accents[now] else OFF_BEAT_DISCOUNT * (tone.prominence - HARMONY)
        key = KeyPress(pitch, source.note, Role.HARMONY, tone.prominence - discount, move)
        if way is Way.ON_STEM:
            hand.join_line(key)
        else:
            if way is Way.INSTEAD_OF_BASS:
                hand.leave_line()
            hand.hold(key, stop, min(tone.end_ticks, keyboard.ticks[stop]))
        self._trails[tone.voice] = Trail(hand, pitch - tone.pitch, tone.stop)
        if tone.is_lowest:
            keyboard.floor[now] = max(keyboard.floor[now], min(keyboard.struck))

    def _placings(self, tone: Tone, worth: float) -> Iterator[Placing]:
        keyboard, trail = self._keyboard, self._trails.get(tone.voice)
        heard = [other.pitch for other in self._sounding]
        if trail and keyboard.seconds[keyboard.now] - keyboard.seconds[trail.stop] > RECENT_SECONDS:
            trail = None
        may_move = self._may_move(tone)
        for hand in self._hands:
            room = keyboard.room(hand, tone)
            for pitch in room[(tone.pitch - room.start) % 12 :: 12]:
                shift = pitch - tone.pitch
                cost = MOVED_COST * (pitch not in heard) + SHIFT_COST * abs(shift) / 12
                cost += MOVED_COST * (tone.is_pinned and shift != 0)
                if trail:
                    cost += SWERVE_COST * ((hand is not trail.hand) + (shift != trail.shift))
                if cost <= worth and (may_move or pitch in heard):
                    for placing in keyboard.placings(hand, tone, pitch):
                        yield placing._replace(cost=placing.cost + cost)

    def _may_move(self, tone: Tone) -> bool:
        """A pitch class that the pulse has anyway moves only for a strong beat, or for the rhythm."""
        keyboard = self._keyboard
        is_needed = keyboard.accents[keyboard.now] == ON_GROUP or not keyboard.struck
        return is_needed or _is_urgent(tone) or tone.pitch % 12 not in self._heard_in_pulse

    def _double(self, tone: Tone) -> None:
        """Add a tone at its own pitch to a chord that is struck now, if that changes nothing else."""
        keyboard, pitch = self._keyboard, tone.pitch
        for hand in self._hands[::-1] if pitch < MIDDLE_C else self._hands:
            if not 0 < len(hand.struck) < MOST_DOUBLED_KEYS or abs(pitch - hand.struck[0]) > hand.reach:
                continue
            if hand.closest_gap < OCTAVES_SECONDS and not keyboard.accents[keyboard.now]:
                continue
            if pitch in hand.down or hand.is_worn(pitch) or keyboard.harshness(hand, pitch) > 0.5:
                continue
            key = KeyPress(
                pitch, tone.note, Role.DOUBLING, self._importance_of_doubling(hand, tone), Move.NONE
            )
            line, chord = hand.line, hand.chord
            if line and hand is keyboard.left and hand.down == [pitch + 12] and pitch >= LOWEST_OCTAVE:
                if tone.stop >= line.stop and pitch in hand.strikable(keyboard.seconds[tone.stop]):
                    return hand.join_line(key)
            elif pitch not in keyboard.room(hand, tone):
                continue
            elif line and not chord and tone.stop >= line.stop and keyboard.fits_stem(hand, tone, pitch):
                return hand.join_line(key)
            elif chord and not line and chord.first == keyboard.now:
                clear_until = keyboard.clear_until(pitch, keyboard.now + 1, tone.stop)
                if hand.can_hold_until(pitch, clear_until) >= chord.stop:
                    return hand.hold(key, chord.stop, chord.end_ticks)

    def _importance_of_doubling(self, hand: Hand, tone: Tone) -> float:
        """A doubling is worth more the more time the hand has for it, and most in a tutti or in unison."""
        stop = min(tone.stop, hand.line.stop) if hand.line else tone.stop
        seconds = self._keyboard.seconds[stop] - self._keyboard.seconds[tone.first]
        is_unison = all((other.pitch - tone.pitch) % 12 == 0 for other in self._sounding)
        if is_unison and min(seconds, hand.closest_gap) >= OCTAVES_SECONDS:
            return DOUBLING_SHARE * 0.9
        is_massive = len({other.pitch for other in self._sounding}) >= MASSIVE_PITCHES
        ease = min(0.1 + 1.2 * min(seconds, 4 * hand.closest_gap), 0.98)
        return DOUBLING_SHARE * ease * (1 if is_massive else THIN_SHARE)


def _is_urgent(tone: Tone) -> bool:
    """Whether it is wanted for itself, and not only for its pitch class."""
    return tone.is_pinned or tone.is_lowest or tone.melody > SECOND_TUNE


def _still_sounding(tones: list[Tone], moment: int) -> list[Tone]:
    """The longest of each pitch, so that notes which a file never ends do not pile up."""
    longest: dict[int, Tone] = {}
    for tone in tones:
        if tone.stop > (longest[tone.pitch].stop if tone.pitch in longest else moment):
            longest[tone.pitch] = tone
    return list(longest.values())
