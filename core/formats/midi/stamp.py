"""The one event that an export adds: what made it, from what, and a hash that shows later edits."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from particella.core.formats.midi.writer import encode_midi
from particella.core.model.midi.codes import NON_COMMERCIAL_ID, SEQUENCER_SPECIFIC
from particella.core.model.midi.events import Events, Layout, meta_row
from particella.core.support.errors import ParticellaError

STAMP_VERSION = 1
BLANK_HASH = b"0" * 64
STAMP = re.compile(  # the first event of the first track
    rb"MThd.{10}MTrk.{4}\x00\xff\x7f[\x80-\xff]{0,3}[\x00-\x7f]\x7d"
    rb'(\{"program":"Particella",[ -~]+?"content_sha256":"([0-9a-f]{64})"\})',
    re.DOTALL,
)


def stamp_text(provenance: Mapping[str, object]) -> str:
    """One line of JSON. Exports in notation carry it too."""
    return json.dumps({"program": "Particella", "stamp": STAMP_VERSION, **provenance}, separators=(",", ":"))


def encode_stamped(events: Events, layout: Layout, provenance: Mapping[str, object]) -> bytes:
    text = stamp_text({**provenance, "content_sha256": BLANK_HASH.decode()}).encode()
    stamp = meta_row(0, 0, SEQUENCER_SPECIFIC, NON_COMMERCIAL_ID + text)
    data = encode_midi(events.insert([0], [stamp]), layout)
    digest = hashlib.sha256(data).hexdigest().encode()
    return data.replace(text, text.removesuffix(BLANK_HASH + b'"}') + digest + b'"}', 1)


def read_stamp(data: bytes) -> dict[str, Any] | None:
    """The provenance of an export of ours. None for any other file, or an export edited since."""
    stamp = STAMP.match(data)
    if not stamp:
        return None
    blanked = data[: stamp.start(2)] + BLANK_HASH + data[stamp.end(2) :]
    if hashlib.sha256(blanked).hexdigest() != stamp[2].decode():
        return None
    try:
        fields: dict[str, Any] = json.loads(stamp[1])
    except (ValueError, RecursionError):
        return None
    if fields.get("stamp") not in range(1, STAMP_VERSION + 1):
        raise ParticellaError("this export is from a newer Particella; update the program to trace it.")
    return fields
