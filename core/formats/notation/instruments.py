"""A voice for each staff: its name, its sound and its MIDI channel."""

import re
from collections.abc import Sequence

from particella.core.model.midi.codes import CHANNELS, DRUM_CHANNEL
from particella.core.model.notation import Staff
from particella.core.model.voice import Voice

PITCHED_CHANNELS = [channel for channel in range(CHANNELS) if channel != DRUM_CHANNEL]
# General MIDI programs from 0, for scores that only name their instruments. The first match wins.
PROGRAMS = {
    r"piccolo|ottavino": 72, r"flut|flöt|flaut|flût": 73, r"recorder": 74,
    r"englisc?h ?h|cor angl|corno ingl": 69, r"obo|hautb": 68, r"[ck]larin.t|bassett? ?h|d[ie] basset": 71,
    r"bass?oon|basson|fagot": 70, r"sax": 65, r"horn|hörn|\bcor(n[oi]|s)?\b": 60, r"trombon|posaun": 57,
    r"tr[uo]mp|tromb|clarino|[ck]ornet": 56, r"tuba": 58, r"timp|pauk|timbal": 47,
    r"c[eé]lesta": 8, r"glockensp": 9, r"x[yi]lo": 13,
    r"cell[oi]|violoncel": 42, r"[ck]ontr.b?bass|double ?bass|violone": 43,
    r"violin|violon|geige": 40, r"viol[ae]|bratsch": 41, r"harpsi|cembal|clavecin|clavichord": 6,
    r"harp|arpa|harfe": 46, r"org[aeu]": 19, r"gu?itar|lute": 24,
    r"sopran|\balt|tenor|bariton|\bbass|cantus|voice|choir|\bchor": 52,
    r"singst|gesang|\b(canto|voce|coro|chant|voix|ch(oe|œ)ur)\b": 52,
}  # fmt: skip
NAMES = {re.compile(pattern): program for pattern, program in PROGRAMS.items()}


def voices_of_staves(staves: Sequence[Staff], sounding: Sequence[int]) -> tuple[Voice, ...]:
    """A voice for each staff with notes. A further port follows every 15 pitched ones."""
    pitched = [index for index in sounding if not staves[index].is_drum]
    voices = []
    for index in sounding:
        staff, name = staves[index], _name(staves, index)
        if staff.is_drum:
            voices.append(Voice(index + 1, DRUM_CHANNEL, is_drum=True, name=name))
        else:
            port, slot = divmod(pitched.index(index), len(PITCHED_CHANNELS))
            program = program_named(staff.name) if staff.program is None else staff.program % 128
            voices.append(Voice(index + 1, PITCHED_CHANNELS[slot], port, program, name=name))
    return tuple(voices)


def program_named(name: str) -> int:
    """The General MIDI program for a name in English, German, Italian or French; or else the piano."""
    words = name.lower().replace("_", " ")
    return next((program for name, program in NAMES.items() if name.search(words)), 0)


def _name(staves: Sequence[Staff], index: int) -> str:
    staff = staves[index]
    fellows = [other for other, one in enumerate(staves) if one.part == staff.part]
    if not staff.name:
        return f"Staff {index + 1}"
    if len(fellows) == 1:
        return staff.name
    place = fellows.index(index)
    return f"{staff.name}, {('upper', 'lower')[place] if len(fellows) == 2 else f'staff {place + 1}'}"
