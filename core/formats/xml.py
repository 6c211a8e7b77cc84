"""XML as a tree, read in steps so that it can be cancelled, and refused before it fills the memory."""

import codecs
import re
from collections.abc import Iterator
from html.entities import entitydefs
from itertools import count
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from particella.core.support.errors import ParticellaError, Progress

STEP_BYTES = 2**18  # no tag or text may be longer
MAX_PIECES = 4_000_000  # tags and attributes; 64 MB of a real score have about 2,500,000
# Each of these is copied wherever it applies, so that a small file can swell to gigabytes.
DEFINITION = re.compile(rb"!(?<=<!)(ENTITY|ATTLIST)")  # sought by its rarer character
LONG_NAMESPACE = re.compile(rb"""xmlns(:[^\s=:]*+)?\s*+=\s*+("[^"]{100}|'[^']{100})""")
# The parser would keep each indentation as a text, which costs a tenth of the time of reading a score.
INDENTED_TAG = re.compile(rb"\n(?: ++|\t++)<")
BAD_ENCODING = "the file's text encoding cannot be read; save it as UTF-8."


def parse_xml(data: bytes, progress: Progress) -> Element:
    """The root. A tag in a namespace keeps it, as in "{http://www.music-encoding.org/ns/mei}note"."""
    return GrowingTree(data, progress).whole(progress)


class GrowingTree:
    """A tree that can be read while it is parsed. It takes ten times the memory of its file when whole."""

    def __init__(self, data: bytes, progress: Progress) -> None:
        self.data = data
        builder = TreeBuilder()
        holder = builder.start("", {})  # of the root, which the parser would not give up before the end
        self._steps = _parsed_in_steps(data, builder, progress)
        for done, total in self._steps:
            if len(holder):
                break
            progress(done, total)
        self.root = holder[0]

    def whole(self, progress: Progress) -> Element:
        """The root, once the rest is parsed."""
        for done, total in self._steps:
            progress(done, total)
        return self.root

    def children(self, progress: Progress) -> Iterator[Element]:
        """Each child of the root, as soon as it is complete."""
        for given in count():
            while len(self.root) <= given + 1 and (step := next(self._steps, None)):
                progress(*step)
            if given == len(self.root):
                return
            yield self.root[given]


def _parsed_in_steps(data: bytes, builder: TreeBuilder, progress: Progress) -> Iterator[tuple[int, int]]:
    """Before each step, how many of how many bytes are done."""
    try:
        data, encoding = _text_and_encoding(data)
        progress(0, len(data) + 1)
        _refuse_what_swells(data)
        parser = XMLParser(target=builder, encoding=encoding)
        parser.entity.update(entitydefs)  # MusicXML's DTD defines &eacute; and its like
        for start in range(0, len(data), STEP_BYTES):
            yield start, len(data)
            parser.feed(_without_indentation(data[start : start + STEP_BYTES]))
        parser.close()
    except ParseError as error:
        fault = str(error).partition(", column")[0]  # the parser counts columns without the indentation
        raise ParticellaError(f"this is not a score, or its XML is damaged ({fault}).") from None
    except (ValueError, LookupError):
        raise ParticellaError(BAD_ENCODING) from None


def _text_and_encoding(data: bytes) -> tuple[bytes, str | None]:
    """An editor that saves with a byte order mark leaves the declared encoding as it was."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16").encode().lstrip(), "utf-8"
    if data.startswith(codecs.BOM_UTF8):
        return data.removeprefix(codecs.BOM_UTF8).lstrip(), "utf-8"
    return data.lstrip(), None


def _without_indentation(step: bytes) -> bytes:
    if len(step) == STEP_BYTES and b"<" not in step:
        raise ParticellaError(f"the XML has a tag or a text past the limit of {STEP_BYTES // 1024} kB.")
    return b"\n<".join(INDENTED_TAG.split(step))


def _refuse_what_swells(data: bytes) -> None:
    if b"\0" in data[:4] or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ParticellaError(BAD_ENCODING)
    could_have_too_many = len(data) > 3 * MAX_PIECES
    if could_have_too_many and data.count(b"<") - data.count(b"</") + data.count(b"=") > MAX_PIECES:
        raise ParticellaError(f"the XML has more than the limit of {MAX_PIECES:,} tags and attributes.")
    if DEFINITION.search(data) or LONG_NAMESPACE.search(data):
        raise ParticellaError(
            "the XML has entities or other definitions of its own; save it again from a notation program."
        )
