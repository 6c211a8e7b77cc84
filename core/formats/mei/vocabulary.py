"""MEI's names for values, accidentals and signs."""

from particella.core.model.notation import BREVE
from particella.core.model.signs import Drawn, Sign

VALUES = {"maxima": BREVE - 2, "long": BREVE - 1, "breve": BREVE} | {str(2**n): n for n in range(12)}
MOST_DOTS = 8
MENSURAL_VALUES = frozenset(("longa", "brevis", "semibrevis", "minima", "semiminima", "fusa", "semifusa"))
# A quarter tone counts as the nearest semitone towards the natural.
ALTERS = {
    "n": 0, "s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "xs": 3, "sx": 3, "ts": 3, "tf": -3, "ns": 1,
    "nf": -1, "su": 1, "sd": 0, "fu": 0, "fd": -1, "nu": 0, "nd": 0, "1qs": 0, "1qf": 0, "3qs": 1,
    "3qf": -1,
}  # fmt: skip
ARTICULATIONS = {
    "stacc": Sign.STACCATO, "dot": Sign.STACCATO, "stacciss": Sign.STACCATISSIMO, "spicc": Sign.STACCATISSIMO,
    "stroke": Sign.STACCATISSIMO, "ten": Sign.TENUTO, "acc": Sign.ACCENT, "marc": Sign.MARCATO,
    "ten-stacc": Sign.TENUTO | Sign.STACCATO, "marc-stacc": Sign.MARCATO | Sign.STACCATO,
}  # fmt: skip
# The letters of @ornam, and the elements with their @form. Version 3 says "norm" and "inv".
ORNAMENT_LETTERS = {
    "t": Sign.TRILL, "T": Sign.TRILL, "m": Sign.LOWER_MORDENT, "M": Sign.UPPER_MORDENT, "s": Sign.TURN,
    "S": Sign.TURN,
}  # fmt: skip
USUAL_FORMS = {"fermata": Sign.FERMATA, "trill": Sign.TRILL, "mordent": Sign.LOWER_MORDENT, "turn": Sign.TURN}
OTHER_FORMS = {
    ("mordent", "upper"): Sign.UPPER_MORDENT, ("mordent", "inv"): Sign.UPPER_MORDENT,
    ("turn", "lower"): Sign.INVERTED_TURN, ("turn", "inv"): Sign.INVERTED_TURN,
}  # fmt: skip
TIES = {"i": Drawn.TIE_START, "m": Drawn.TIE_START | Drawn.TIE_STOP, "t": Drawn.TIE_STOP}
STEMS = {"up": Drawn.STEM_UP, "down": Drawn.STEM_DOWN}
BARLINES = {"dbl": "double", "end": "final", "dashed": "dashed", "dotted": "dashed", "invis": "none"}
OTTAVAS = {"8": 1, "15": 2, "22": 3}
