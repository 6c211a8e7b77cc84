"""Block chords on two staves."""

from typing import NamedTuple

from particella.core.analysis.harmony.broken_chords import with_broken_chords
from particella.core.analysis.harmony.restating import arrival_ticks, restated
from particella.core.analysis.harmony.spans import ChordSpan
from particella.core.arranging.arrangement import ArrangedNote, Draft, Material, Move, Role
from particella.core.arranging.chords.outer import MOST_VOICES, Heard, bass_of, heard_in_chords, top_of
from particella.core.arranging.chords.ranking import chord_importance
from particella.core.arranging.chords.voicing import Outline, smooth_voicings
from particella.core.model.spelling import UNSPELT
from particella.core.support.errors import Progress

STAFF_NAMES = ("Chords", "Chords")  # namesakes are braced
LOWEST_BASS, LOWEST_TOP, HIGHEST_TOP = 36, 57, 84  # C2, A3 and C6; beyond them a note moves by octaves
LOWEST_IN_TREBLE = 57


class Block(NamedTuple):
    span: ChordSpan
    importance: float
    bass: Heard
    top: Heard
    tones: list[Heard]
    outline: Outline


def chords_draft(material: Material, progress: Progress) -> Draft:
    assert material.harmony is not None
    found, broken_at = with_broken_chords(material.harmony)
    found, blocks = restated(found), []
    arrivals = set(arrival_ticks(material.score))  # no chord may be held across these
    if found.chords:
        rows = zip(found.chords, heard_in_chords(material, found), chord_importance(found), strict=True)
        for span, heard, importance in rows:
            must_stay = span.start_tick in arrivals or any(material.pinned[one.note] for one in heard)
            if heard:
                broken = broken_at.get(span.start_tick, frozenset())
                blocks.append(_block(span, heard, broken, 1.0 if must_stay else importance))
    if not blocks:
        return Draft(STAFF_NAMES, [], is_in_blocks=True)

    # Four voices are the rule, but music that is itself in five keeps them.
    in_five_parts = sum(len(block.outline.pitches) == MOST_VOICES for block in blocks)
    inner_count = 3 if in_five_parts > len(blocks) / 2 else 2
    voicings = smooth_voicings([block.outline for block in blocks], inner_count, progress)
    notes = [
        note for block, voicing in zip(blocks, voicings, strict=True) for note in _written(block, voicing)
    ]
    return Draft(STAFF_NAMES, notes, is_in_blocks=True)


def _block(span: ChordSpan, heard: list[Heard], broken: frozenset[int], importance: float) -> Block:
    """`broken` has the pitches of a broken chord, if the span is one. They stay, whatever its name."""
    pitch_classes = span.chord.pitch_classes
    tones = [one for one in heard if one.pitch % 12 in pitch_classes or one.pitch in broken]
    lowest = min(heard, key=lambda one: one.pitch)
    bass = lowest if lowest.opens and lowest.pitch in broken else bass_of(span, heard)
    top = top_of(tones, bass) or bass
    low, high = bass.pitch, top.pitch
    while low < LOWEST_BASS:
        low += 12
    while high > HIGHEST_TOP and high - 12 > low:
        high -= 12

    pitches = frozenset(one.pitch for one in tones)
    sounding = {pitch % 12 for pitch in pitches}

    def is_cramped(top_pitch: int) -> bool:
        classes_within = {pitch % 12 for pitch in range(low, top_pitch + 1)}
        return top_pitch < LOWEST_TOP or not sounding <= classes_within

    while high < low or (top != bass and high + 12 <= HIGHEST_TOP and is_cramped(high)):
        high += 12
    return Block(span, importance, bass, top, tones, Outline(low, high, pitch_classes, pitches))


def _written(block: Block, voicing: list[int]) -> list[ArrangedNote]:
    low, *inner, high = voicing
    spellings = dict(zip(block.span.chord.pitch_classes, block.span.chord.tones, strict=True))

    def written(source: Heard, pitch: int, staff: int, role: Role, move: Move) -> ArrangedNote:
        times = block.span.start_tick, block.span.end_tick
        move = Move.NONE if pitch == source.pitch else move
        spelling = spellings.get(pitch % 12, UNSPELT)
        return ArrangedNote(
            source.note, *times, pitch, staff, 0, role, block.importance, move, spelling=spelling
        )

    notes = [written(block.bass, low, 1, Role.BASS, Move.IN_LINE)]
    if high > low:
        role = Role.TUNE if block.top.is_tune else Role.HARMONY
        notes.append(
            written(block.top, high, 0, role, Move.ON_TOP if high > block.top.pitch else Move.IN_LINE)
        )
    for pitch in sorted(set(inner) - {low, high}):
        namesakes = (one for one in block.tones if (one.pitch - pitch) % 12 == 0)
        source = min(namesakes, key=lambda one: abs(one.pitch - pitch))
        is_in_treble = pitch >= LOWEST_IN_TREBLE and (high - pitch < 12 or pitch - low > 12)
        notes.append(written(source, pitch, 0 if is_in_treble else 1, Role.HARMONY, Move.BETWEEN))
    return notes
