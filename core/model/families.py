"""The families of instruments, by General MIDI program."""

from collections.abc import Sequence

from particella.core.model.voice import Voice

PERCUSSION, KEYBOARDS, OTHERS = "Percussion", "Keyboards and harp", "Others"
SINGERS = range(52, 55)
FAMILIES = {  # in the order of a full score
    "Woodwind": range(64, 80),
    "Brass": range(56, 64),
    PERCUSSION: (*range(9, 15), 47, *range(112, 120)),
    KEYBOARDS: (*range(9), *range(16, 22), 46),
    "Guitars and basses": range(24, 40),
    "Singers": SINGERS,
    "Strings": (*range(40, 46), *range(48, 52)),
    OTHERS: (),
}


def family_of(program: int | None, is_drum: bool) -> str:
    if is_drum:
        return PERCUSSION
    return next((name for name, programs in FAMILIES.items() if program in programs), OTHERS)


def voices_by_family(voices: Sequence[Voice]) -> dict[str, list[int]]:
    """The voices of each family that has any."""
    members: dict[str, list[int]] = {name: [] for name in FAMILIES}
    for number, voice in enumerate(voices):
        members[family_of(voice.program, voice.is_drum)].append(number)
    return {name: numbers for name, numbers in members.items() if numbers}
