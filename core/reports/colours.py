"""One colour per voice, on screen and in print.

Most are from Okabe and Ito's and Paul Tol's palettes for colour-blind readers: those that show on both
white and near black, the most distinct first. None is grey, which stands for the voices in the background.
Past the last, the colours repeat.
"""

VOICE_COLOURS = (
    "#0077bb", "#ee7733", "#009988", "#cc79a7", "#ddaa33", "#56b4e9",
    "#cc3311", "#999933", "#aa4499", "#44aa99", "#8877dd", "#aa6666",
    "#4455cc", "#aa7744", "#228833", "#ee6677", "#bbcc33", "#33ccdd", "#ee3377", "#6699aa",
)  # fmt: skip


def voice_colour(voice: int) -> str:
    return VOICE_COLOURS[voice % len(VOICE_COLOURS)]
