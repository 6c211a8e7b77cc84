"""Sung words along the time axis. Crowded syllables close up, and an ellipsis marks what is left out."""

from collections.abc import Callable, Iterator, Sequence

LATEST_PIXELS = 70  # how far after its note a word may start; it may end twice as late
GAP_PIXELS = 4
ELLIPSIS = " …"


def lines_of_words(
    xs: Sequence[float], syllables: Sequence[str], width_of: Callable[[str], float]
) -> Iterator[tuple[float, str]]:
    """Where to write what, for syllables whose notes are at these rising pixels. A hyphen ends no word.

    >>> list(lines_of_words([0, 10, 200], ["Gu-", "te", "Nacht"], lambda text: 8 * len(text)))
    [(0, 'Gute'), (200, 'Nacht')]
    """
    start, line, is_skipping = 0.0, "", False
    end = -float("inf")
    for before, x, syllable in zip(["", *syllables], xs, syllables, strict=False):
        starts_word = not before.endswith("-")
        if x >= end and (starts_word or not is_skipping):
            if line:
                yield start, line
            start, line, is_skipping = x, syllable, False
        elif is_skipping:
            continue
        elif end - x > (LATEST_PIXELS if starts_word else 2 * LATEST_PIXELS):
            line, is_skipping = line + ELLIPSIS, True
        elif starts_word:
            line += " " + syllable
        else:
            line = line.removesuffix("-") + syllable
        end = start + width_of(line) + GAP_PIXELS
    if line:
        yield start, line
