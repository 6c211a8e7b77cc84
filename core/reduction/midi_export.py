"""A reduction as a MIDI file."""

from collections.abc import Mapping

from particella.core.analysis.melody.bass import lowest_line
from particella.core.formats.midi.one_track import as_one_track
from particella.core.formats.midi.stamp import encode_stamped
from particella.core.formats.midi.writer import well_formed
from particella.core.model.messages import Messages, messages_of
from particella.core.model.score import Score
from particella.core.model.sections import excerpt
from particella.core.reduction.export_options import WHOLE_PIECE, ExportOptions


def encode_export(
    kept: Score, provenance: Mapping[str, object], options: ExportOptions
) -> tuple[bytes, tuple[str, ...]]:
    """The MIDI file, and a sentence for each kind of illegal event that was mended."""
    if options != WHOLE_PIECE:
        provenance = {**provenance, "export": options.to_dict()}
    messages = exported_messages(kept, options)
    if kept.grid:
        from particella.core.formats.beats.stored import stamp_fields  # spares start-up time

        provenance = {**provenance, **stamp_fields(excerpt(kept, options.bars) if options.bars else kept)}
    events, warnings = well_formed(messages.events)
    return encode_stamped(events, messages.layout, provenance), warnings


def exported_messages(kept: Score, options: ExportOptions) -> Messages:
    kept = excerpt(kept, options.bars) if options.bars else kept
    messages = messages_of(kept)
    if options.one_track:
        messages = as_one_track(messages, kept)
    if options.sp_midi:
        from particella.core.analysis.melody.model import melody_probability  # spares start-up time
        from particella.core.formats.midi.sp_midi import with_polyphony_table

        messages = with_polyphony_table(messages, melody_probability(kept), lowest_line(kept))
    return messages
