"""One colour per voice, on screen and in print.

From Okabe and Ito's and Paul Tol's palettes for colour-blind readers, those that show on both
white and near black. Past the last, the colours repeat.
"""

VOICE_COLOURS = (
    "#0077bb", "#ee7733", "#009988", "#cc79a7", "#ddaa33", "#56b4e9",
    "#cc3311", "#999933", "#aa4499", "#44aa99", "#8877dd", "#888888",
)  # fmt: skip


def voice_colour(voice: int) -> str:
    return VOICE_COLOURS[voice % len(VOICE_COLOURS)]
