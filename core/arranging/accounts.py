"""A written note's story, in a musician's words."""

from particella.core.analysis.spelling import note_name
from particella.core.arranging.arrangement import Arrangement, Move, Role
from particella.core.model.names import voice_names
from particella.core.model.score import Score

ROLES = {
    Role.TUNE: "carries the tune",
    Role.BASS: "carries the bass",
    Role.HARMONY: "is an inner part",
    Role.DOUBLING: "doubles another note, for a fuller sound",
    Role.GRACE: "is a grace note of the tune",
    Role.PINNED: "is written as it stood, because you pinned it",
    Role.GHOST: "is a ghost note of the bass, which only marks the rhythm",
}
MOVES = {
    Move.ON_TOP: "to lie on top",
    Move.IN_LINE: "to keep its phrase in one register",
    Move.BETWEEN: "to lie between the bass and the tune",
    Move.IN_REACH: "to lie within the hand's reach",
    Move.TREMOLO: "because one key cannot repeat so fast",
}
NOTICEABLE_QUARTERS = 1 / 8


def account_of(arrangement: Arrangement, original: Score, note: int) -> str:
    """What the note does, which notes it comes from, and how it differs from them."""
    score, source = arrangement.score, int(arrangement.source[note])
    others = len(arrangement.sources_of(note)) - 1
    origin = f"{note_name(original, source)} in {voice_names(original)[original.voice[source]]}"
    if others:
        origin += f", and stands for {others} more note" + "s" * (others > 1)
    sentences = [
        f"{note_name(score, note)} {ROLES[Role(arrangement.role[note])]}.",
        f"It comes from {origin}.",
    ]

    octaves = int(score.pitch[note] - original.pitch[source]) // 12
    if octaves:
        distance = "an octave" if abs(octaves) == 1 else f"{abs(octaves)} octaves"
        sentences.append(
            f"It moved {'up' if octaves > 0 else 'down'} {distance} {MOVES[Move(arrangement.move[note])]}."
        )
    noticeable = score.timeline.ticks_lasting(NOTICEABLE_QUARTERS, score.onset_ticks[note])
    later = score.onset_ticks[note] - original.onset_ticks[source]
    longer = score.end_ticks[note] - original.end_ticks[source]
    if arrangement.is_in_blocks and arrangement.role[note] != Role.PINNED:
        sentences.append("It lasts as long as its chord.")
    elif score.strikes[note] > 1:
        sentences.append("Its repeated notes are written as a tremolo.")
    elif longer >= noticeable:
        sentences.append("It is held through its quick repetitions.")
    elif later >= noticeable and original.strikes[source] == 1:
        sentences.append("It is struck again while its source is held.")
    elif longer <= -noticeable and original.strikes[source] == 1:
        sentences.append("It is cut short to make way for the notes that follow.")
    return " ".join(sentences)
