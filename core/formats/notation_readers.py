"""The table of the readers of notation."""

from collections.abc import Callable

from particella.core.formats.abc.reader import read_abc
from particella.core.formats.kern.reader import read_kern
from particella.core.formats.mei.reader import read_mei
from particella.core.formats.musicxml.archive import unpacked
from particella.core.formats.musicxml.reader import read_musicxml
from particella.core.formats.notation.scoring import score_of
from particella.core.formats.xml import GrowingTree
from particella.core.model.notation import Notation
from particella.core.model.score import Score
from particella.core.support.collector import collector_paused
from particella.core.support.errors import ParticellaError, Progress


def _read_whole_mei(tree: GrowingTree, progress: Progress) -> Notation:
    return read_mei(tree.whole(progress), progress)


XML_READERS = {
    "score-partwise": read_musicxml,
    "score-timewise": read_musicxml,
    "mei": _read_whole_mei,
    "meiCorpus": _read_whole_mei,
    "music": _read_whole_mei,
}


def read_xml(data: bytes, progress: Progress) -> Notation:
    """MusicXML or MEI, as its root element says."""
    tree = GrowingTree(unpacked(data, progress) if data.startswith(b"PK") else data, progress)
    tag = tree.root.tag.rpartition("}")[2]
    if tag not in XML_READERS:
        tree.whole(progress)  # damage further on would be the likelier cause
        raise ParticellaError(f"this is XML, but not a MusicXML or MEI score: it starts with <{tag[:40]}>.")
    return XML_READERS[tag](tree, progress)


READERS: dict[str, Callable[[bytes, Progress], Notation]] = {
    "xml": read_xml,
    "kern": read_kern,
    "abc": read_abc,
}


def parse_notation(data: bytes, kind: str, repeats: bool, progress: Progress) -> Score:
    if not data:
        raise ParticellaError("the file is empty.")
    with collector_paused():
        return score_of(READERS[kind](data, progress), repeats, progress)
