"""A reduction as a document of staff notation."""

from collections.abc import Callable
from pathlib import PurePath

from particella.core import engraving
from particella.core.analysis import harmony
from particella.core.arranging.kinds import ARRANGEMENTS
from particella.core.engraving.documents import Document, Encoded
from particella.core.engraving.writing_down import written_between
from particella.core.engraving.written import label_comments
from particella.core.formats.midi.stamp import stamp_text
from particella.core.formats.paper import paper_of
from particella.core.model.sections import bar_range_name, bar_span_ticks
from particella.core.reduction.export_options import ExportOptions
from particella.core.reduction.outcome import Outcome
from particella.core.reduction.provenance import harmony_provenance
from particella.core.support.collector import collector_paused
from particella.core.support.errors import Progress
from particella.core.support.version import VERSION

SHORT_HASH = 12


def encode_notation(name: str, outcome: Outcome, options: ExportOptions, progress: Progress) -> Encoded:
    """The reduction as a file in the format of notation that has this `name`."""
    with collector_paused():
        document = document_of(outcome, options, progress)
    encode: Callable[[Document, Progress], Encoded] = getattr(engraving, f"encode_{name}")
    return encode(document, progress)


def document_of(outcome: Outcome, options: ExportOptions, progress: Progress) -> Document:
    original = outcome.original
    span = bar_span_ticks(original, options.bars) if options.bars else None
    if options.grey:
        written = written_between(original, None, span, progress)
    else:
        written = written_between(outcome.reduced, original, span, progress)
    written = written.with_comments(label_comments(original, outcome.labels))
    provenance = {**outcome.provenance, **({"export": options.to_dict()} if options.to_dict() else {})}
    style = options.harmony_for(outcome.recipe.arrangement)
    if style != "none":
        from particella.core.reduction.harmony_labels import comments_of  # most exports print no harmony

        found = harmony.harmony(original, outcome.corrections, progress=progress)
        music = original if options.grey else outcome.reduced
        written = written.with_comments(comments_of(found, style, int(written.bar_edge_ticks[0]), music))
        provenance |= harmony_provenance(outcome.corrections)
    return Document(
        written=written,
        is_grey=~outcome.kept if options.grey else None,
        paper=paper_of(options.page, options.staff_size),
        title=original.title or PurePath(original.name).stem,
        subtitle=_subtitle(outcome, options),
        source=_source(outcome),
        stamp=stamp_text(provenance),
    )


def _subtitle(outcome: Outcome, options: ExportOptions) -> str:
    """What the page shows. One with all of the original's notes is no reduction."""
    if outcome.recipe.arrangement and not options.grey:
        shown = ARRANGEMENTS[outcome.recipe.arrangement].title
    elif outcome.kept.all():
        return bar_range_name(options.bars).capitalize() if options.bars else ""
    else:
        shown = "Removed notes in grey" if options.grey else "Reduction"
    return f"{shown}, {bar_range_name(options.bars)}" if options.bars else shown


def _source(outcome: Outcome) -> str:
    original = outcome.original
    file = f"{original.name} (SHA-256 {original.sha256[:SHORT_HASH]})" if original.sha256 else original.name
    recipe = f"preset {outcome.recipe.preset_name}" if outcome.recipe.preset_name else "own recipe"
    kept = f"{int(outcome.kept.sum()):,} of {len(original):,} notes kept"
    return f"From {file}. Particella {VERSION}, {recipe}: {kept}."
