"""Written music as the bytes of a file: MusicXML, plain or compressed."""

from typing import NamedTuple

from particella.core.engraving.passages import only_staves, sounding_staves
from particella.core.engraving.tidying import tidied
from particella.core.engraving.written import REMOVED, WrittenScore
from particella.core.formats.musicxml.writing.writer import write_musicxml
from particella.core.formats.paper import Paper
from particella.core.model.notation import Notation
from particella.core.support.arrays import Mask
from particella.core.support.collector import collector_paused
from particella.core.support.errors import Progress

Encoded = tuple[bytes, tuple[str, ...]]
"""A file, and a sentence for each thing that it could not hold."""


class Document(NamedTuple):
    written: WrittenScore
    is_grey: Mask | None  # for each note of the score
    paper: Paper
    title: str  # for a page, so the file's name if the piece has none
    subtitle: str
    source: str  # a sentence on where the music came from
    stamp: str  # the same for programs, in full


def encode_musicxml(document: Document, progress: Progress) -> Encoded:
    return _musicxml(document, progress).encode(), ()


def encode_mxl(document: Document, progress: Progress) -> Encoded:
    from particella.core.formats.musicxml.writing.packing import packed  # spares other formats zipfile

    return packed(_musicxml(document, progress)), ()


def _musicxml(document: Document, progress: Progress) -> str:
    with collector_paused():
        notation = tidy_notation(document, progress)
        return write_musicxml(notation, document.source, document.stamp, progress=progress)


def tidy_notation(document: Document, progress: Progress) -> Notation:
    """The document's music, fit to write. A reduced score loses the staves that are silent throughout."""
    written = document.written
    if document.is_grey is not None:
        written = written.greyed(document.is_grey)
    if (written.note_of_symbol == REMOVED).any():
        written = only_staves(written, sounding_staves(written, range(len(written.notation.bars))) or [0])
    return tidied(written, progress).notation
