"""Compressed MusicXML, as it is written."""

import io
import zipfile

MEDIA_TYPE = "application/vnd.recordare.musicxml"
CONTAINER = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<container><rootfiles>'
    f'<rootfile full-path="score.musicxml" media-type="{MEDIA_TYPE}+xml"/></rootfiles></container>\n'
)


def packed(document: str) -> bytes:
    """The document as an .mxl archive, whose files carry no date."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text, method in (
            ("mimetype", MEDIA_TYPE, zipfile.ZIP_STORED),
            ("META-INF/container.xml", CONTAINER, zipfile.ZIP_DEFLATED),
            ("score.musicxml", document, zipfile.ZIP_DEFLATED),
        ):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0
            archive.writestr(entry, text, method)
    return buffer.getvalue()
