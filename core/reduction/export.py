"""From kept notes to the bytes of an export."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from particella.core.formats.midi_writer import exported_events
from particella.core.formats.stamp import encode_stamped
from particella.core.score import Score


@dataclass(frozen=True)
class ExportOptions:
    bars: tuple[int, int] | None = None  # first and last, as printed
    one_track: bool = False
    sp_midi: bool = False

    def to_dict(self) -> dict[str, Any]:
        """Only what is chosen."""
        chosen = asdict(self) | {"bars": list(map(int, self.bars or ()))}
        return {key: value for key, value in chosen.items() if value}


WHOLE_PIECE = ExportOptions()


def encode_export(
    kept: Score, provenance: Mapping[str, object], options: ExportOptions
) -> tuple[bytes, tuple[str, ...]]:
    """The file, and a sentence for each kind of illegal event that was mended."""
    if options != WHOLE_PIECE:
        from particella.core.formats.one_track import as_one_track
        from particella.core.formats.sp_midi import with_polyphony_table
        from particella.core.sections import excerpt

        provenance = {**provenance, "export": options.to_dict()}
        kept = excerpt(kept, options.bars) if options.bars else kept
        kept = as_one_track(kept) if options.one_track else kept
        kept = with_polyphony_table(kept) if options.sp_midi else kept
    events, warnings = exported_events(kept)
    return encode_stamped(events, kept.layout, provenance), warnings
