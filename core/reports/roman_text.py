"""An analysis as RomanText (Tymoczko, Gotham, Cuthbert and Ariza, 2019), which music21 reads."""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from particella.core.analysis.harmony.frames import MAX_FRAMES
from particella.core.analysis.harmony.spans import ChordSpan, Harmony
from particella.core.model.notation import Metre
from particella.core.model.score import Score
from particella.core.support.arrays import run_starts
from particella.core.support.errors import ParticellaError
from particella.core.support.version import VERSION

SHORTEST_UNIT = 64


class _Bar(NamedTuple):
    origin: float  # in quarters. An upbeat counts from where its whole bar would start
    metre: Metre

    @property
    def beat_quarters(self) -> float:
        return 4 / self.metre.unit * (3 if self.metre.has_dotted_beats else 1)


def roman_text(found: Harmony) -> str:
    """The analysis as a document. Bars are numbered straight on from the first, as the format needs."""
    if not found.chords:
        raise ParticellaError("the piece has no pitched notes, and so no chords to write.")
    score = found.score
    start_ticks, bars = _bars(score, found.chords[-1].start_tick)
    starting: dict[int, list[ChordSpan]] = defaultdict(list)
    for index, span in zip(
        np.searchsorted(start_ticks, found.edge_ticks, "right") - 1, found.chords, strict=False
    ):
        starting[index].append(span)

    lines, key, metre, sounding = _header(found), None, None, None
    first_number = int(score.bars.number_of(0))
    for index in range(min(starting), len(bars)):
        bar, spans = bars[index], starting[index]
        if bar.metre != metre:
            metre = bar.metre
            lines += ["", f"Time Signature: {metre.beats}/{metre.unit}"]
            if sounding and not spans:  # a new metre needs a bar to start in
                spans = [sounding._replace(start_tick=start_ticks[index])]
        words = [f"m{first_number + index}"]
        for sounding in spans:
            beat = 1 + (float(score.timeline.quarters(sounding.start_tick)) - bar.origin) / bar.beat_quarters
            if round(beat, 3) > 1:
                words.append(f"b{round(beat, 3):g}")
            if sounding.key != key:
                words.append(f"{sounding.key.letter}:")
            words.append(sounding.figure)
            key = sounding.key
        if spans:
            lines.append(" ".join(words))
    return "\n".join(lines) + "\n"


def _header(found: Harmony) -> list[str]:
    score, doubtful = found.score, sum(span.is_doubtful for span in found.chords)
    corrected = ", with corrections by the user" if found.corrections else ""
    fields = {
        "Composer": score.composer,
        "Title": score.title or score.name,
        "Analyst": f"Estimated by Particella {VERSION} (model {found.model_sha256[:12]}){corrected}",
        "Note": f"Doubtful: {doubtful} of {len(found.chords)} chords, and "
        f"{sum(span.is_doubtful for span in found.keys)} of {len(found.keys)} keys",
    }
    return [f"{name}: {' '.join(text.split())}" for name, text in fields.items() if text.strip()]


def _bars(score: Score, last_tick: int) -> tuple[list[int], list[_Bar]]:
    """Where each bar starts, and its metre. The two parts of a bar that a repeat sign divides are one."""
    bars, timeline = score.bars, score.timeline
    count = max(int(bars.index_at(last_tick)) + 1, bars.count)
    if count > MAX_FRAMES:
        raise ParticellaError(f"RomanText is written for pieces of up to {MAX_FRAMES:,} bars.")
    firsts = np.flatnonzero(run_starts(bars.number_of(np.arange(count))))
    edges = bars.start_of(np.append(firsts, count))
    stretch = bars.stretch_of(firsts)
    quarters = timeline.quarters(edges)
    units = bars.beat_ticks[stretch] / timeline.ticks_per_quarter
    if bars.number_of(0) == 0:
        quarters[0] -= bars.lead_ticks[0] / timeline.ticks_per_quarter
    written = []
    for origin, length, unit_quarters in zip(quarters[:-1], np.diff(quarters), units, strict=True):
        whole_notes = Fraction(max(round(length / 4 * SHORTEST_UNIT), 1), SHORTEST_UNIT)
        unit = max(2 ** round(np.log2(4 / unit_quarters)), whole_notes.denominator)
        written.append(_Bar(float(origin), Metre(int(whole_notes * unit), unit)))
    return np.ceil(edges[:-1]).astype(int).tolist(), written
