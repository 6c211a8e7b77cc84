"""An analysis of harmony as text to print with the staves."""

from particella.core.analysis.harmony.broken_chords import with_broken_chords
from particella.core.analysis.harmony.chords import with_signs
from particella.core.analysis.harmony.restating import restated
from particella.core.analysis.harmony.spans import ChordSpan, Harmony, KeySpan
from particella.core.engraving.written import Comment
from particella.core.model.score import Score

CHORD_ROW, KEY_ROW = 1, 2


def comments_of(found: Harmony, style: str, first_tick: int = 0, music: Score | None = None) -> list[Comment]:
    """The chords as "numerals", with their keys in a row below, or as "symbols".

    What is in force at `first_tick` is stated there, for an excerpt. If `music` is in block chords, only
    the chords that it has are named.
    """
    spans = restated(found).chords
    if music is not None and any(voice.is_analytic for voice in music.voices):
        held_until = dict(zip(music.onset_ticks.tolist(), music.end_ticks.tolist(), strict=True))
        spans = tuple(
            span._replace(end_tick=held_until[span.start_tick])
            for span in restated(with_broken_chords(found)[0]).chords
            if span.start_tick in held_until
        )
    has_numerals = style == "numerals"
    rows: list[tuple[ChordSpan | KeySpan, str, int]] = [
        (span, span.numeral if has_numerals else span.symbol, CHORD_ROW) for span in spans
    ]
    rows += [(span, f"{with_signs(span.key.letter)}:", KEY_ROW) for span in found.keys if has_numerals]
    return [
        Comment(max(span.start_tick, first_tick), text, row, span.is_doubtful)
        for span, text, row in rows
        if span.end_tick > first_tick
    ]
