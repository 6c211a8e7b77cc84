"""Fine, da capo, dal segno and the coda, as a score's words and signs give them."""

import re
from collections.abc import Sequence

from particella.core.model.notation import Jump, WrittenBar

LONGEST_SIGNPOST = 80  # characters; longer words are a remark
SEGNO_SIGN, CODA_SIGN = "𝄋", "𝄌"
# Capitals count in the short forms, since "d.c." and "ds" have other meanings.
DA_CAPO = re.compile(r"\bD\. ?C\b|^DC\b|(?i:\bda ?capo\b|\bd\. ?c\.? al )")
DAL_SEGNO = re.compile(r"\bD\. ?S\b|^DS\b|(?i:\bdal ?(segno\b|𝄋)|\bd\. ?s\.? al )")
FINE = re.compile(r"\W*(il )?fine\W*", re.IGNORECASE)
TO_CODA = re.compile(r"\W*(to|al|alla) (coda|𝄌)\W*", re.IGNORECASE)
ENDING_NUMBERS = re.compile(r"([0-9]{1,2})(?:\.? ?[-–] ?([0-9]{1,2}))?")
CODA = re.compile(r"\W*coda\W*", re.IGNORECASE)


def with_signpost(bar: WrittenBar, words: str) -> WrittenBar:
    """The bar with whatever these words in it say of the order of playing.

    >>> with_signpost(WrittenBar(), "Menuetto D.C. al Fine").jump
    <Jump.DA_CAPO: 1>
    """
    if len(words) > LONGEST_SIGNPOST:
        return bar
    if DAL_SEGNO.search(words):
        return bar._replace(jump=Jump.DAL_SEGNO)
    if DA_CAPO.search(words):
        return bar._replace(jump=Jump.DA_CAPO)
    if FINE.fullmatch(words):
        return bar._replace(is_fine=True)
    if TO_CODA.fullmatch(words):
        return bar._replace(to_coda=True)
    if CODA.fullmatch(words):
        return bar._replace(starts_coda=True)
    return bar


def with_coda_signs(bars: Sequence[WrittenBar], signs: set[int]) -> list[WrittenBar]:
    """Give bare coda signs their meaning: one after a jump opens the coda, and one before it leads there.

    `signs` are bar lines, each as the index of the bar that follows it.
    """
    marked = list(bars)
    jump = next((index for index, bar in enumerate(bars) if bar.jump), len(bars))
    if any(bar.to_coda for bar in bars):
        signs = {sign for sign in signs if sign > jump}
    for sign in signs:
        if jump < sign < len(bars):
            marked[sign] = marked[sign]._replace(starts_coda=True)
        elif 0 < sign <= jump < len(bars):
            marked[sign - 1] = marked[sign - 1]._replace(to_coda=True)
    return marked


def passes_named(label: str) -> tuple[int, ...]:
    """The passes that play an ending with this label.

    >>> passes_named("1.-3., 5.")
    (1, 2, 3, 5)
    """
    spans = ENDING_NUMBERS.findall(label[:LONGEST_SIGNPOST])
    return tuple(sorted({one for low, high in spans for one in range(int(low), int(high or low) + 1)} - {0}))
