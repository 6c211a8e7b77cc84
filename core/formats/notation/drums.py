"""A drum's General MIDI key, for scores that give only its name or its place on the staff."""

import re

SNARE = 38
KEYS_BY_NAME = {
    r"snare|side drum|tamburo|kleine trommel|caisse claire": SNARE,
    r"bass drum|cassa|gro(ss|ß)e trommel|grosse caisse|kick": 36,
    r"tambourin|tamburin": 54, r"triang": 81, r"hi.?hat": 42, r"ride": 51, r"tam.?tam|gong": 52,
    r"cymbal|piatti|becken|crash": 49, r"cowbell": 56, r"wood ?block": 76, r"clave": 75, r"castan": 85,
    r"bongo": 60, r"conga": 63, r"maraca": 70, r"clap": 39, r"\btom": 47,
}  # fmt: skip
# A drum kit's usual places, in steps above middle C: F4 is the bass drum, and C5 the snare.
KEYS_BY_STEP = {1: 44, 2: 35, 3: 36, 4: 41, 5: 43, 6: 45, 7: SNARE, 8: 47, 9: 48, 10: 50, 11: 42, 12: 49}
CROSSED_KEYS_BY_STEP = {7: 37, 9: 46, 10: 51}


def drum_key(name: str, step: int, is_crossed: bool = False) -> int:
    """The General MIDI key of an unpitched note.

    The instrument's name decides; failing that, the note's place and head, as on a drum kit's staff.

    >>> drum_key("Triangle", 7), drum_key("Drums", 3)
    (81, 36)
    """
    for pattern, key in KEYS_BY_NAME.items():
        if re.search(pattern, name, re.IGNORECASE):
            return key
    if is_crossed and step in CROSSED_KEYS_BY_STEP:
        return CROSSED_KEYS_BY_STEP[step]
    return KEYS_BY_STEP.get(step, SNARE)
