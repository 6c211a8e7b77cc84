"""The dynamics and ways of playing that an excerpt takes over from the bars before it."""

from collections.abc import Iterator

from particella.core.engraving.words import what_lasts
from particella.core.engraving.written import WrittenScore
from particella.core.model.directions import Place, Style, Words


def with_reminders(written: WrittenScore, bars: range) -> WrittenScore:
    """With each part's dynamic, and any *pizz.*, stated again at its first note in these bars."""
    return written.changed(directions=(*written.notation.directions, *_reminders(written, bars)))


def _reminders(written: WrittenScore, bars: range) -> Iterator[Words]:
    notation = written.notation
    rows = written.contents.symbols_in(bars)
    heads = notation.symbols[rows[written.is_head[rows]]]
    entries: dict[int, Place] = {}  # by part
    for bar, offset, staff in sorted(heads[["bar", "offset", "staff"]].tolist()):
        entries.setdefault(notation.staves[staff].part, Place(bar, offset))

    in_force: dict[tuple[int, bool], Words] = {}
    for words in sorted(notation.all_of(Words), key=lambda words: words.place):
        part = notation.staves[words.staff].part
        if part in entries and words.place <= entries[part]:
            is_dynamic = words.style is Style.DYNAMIC
            if what_lasts(words) or (is_dynamic and words.place == entries[part]):  # an "sf" leaves no room
                in_force[part, is_dynamic] = words
    for (part, _), words in in_force.items():
        if words.place.bar < bars.start and "arco" not in words.text.lower():
            yield words._replace(place=entries[part], text=what_lasts(words))
