"""XML as a tree, read in steps so that it can be cancelled, and refused before it fills the memory."""

import codecs
import re
from html.entities import entitydefs
from xml.etree.ElementTree import Element, ParseError, XMLParser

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
    try:
        # An editor that saves with a byte order mark leaves the declared encoding as it was.
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return _tree(data.decode("utf-16").encode(), "utf-8", progress)
        if data.startswith(codecs.BOM_UTF8):
            return _tree(data.removeprefix(codecs.BOM_UTF8), "utf-8", progress)
        return _tree(data, None, progress)
    except ParseError as error:
        fault = str(error).partition(", column")[0]  # the parser counts columns without the indentation
        raise ParticellaError(f"this is not a score, or its XML is damaged ({fault}).") from None
    except (ValueError, LookupError):
        raise ParticellaError(BAD_ENCODING) from None


def _tree(data: bytes, encoding: str | None, progress: Progress) -> Element:
    data = data.lstrip()
    progress(0, len(data) + 1)
    _refuse_what_swells(data)
    parser = XMLParser(encoding=encoding)
    parser.entity.update(entitydefs)  # MusicXML's DTD defines &eacute; and its like
    for start in range(0, len(data), STEP_BYTES):
        progress(start, len(data))
        step = data[start : start + STEP_BYTES]
        if len(step) == STEP_BYTES and b"<" not in step:
            raise ParticellaError(f"the XML has a tag or a text past the limit of {STEP_BYTES // 1024} kB.")
        parser.feed(b"\n<".join(INDENTED_TAG.split(step)))
    root: Element = parser.close()
    return root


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
