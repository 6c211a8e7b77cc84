"""The one event that an export adds: what made it, from what, and a hash that shows later edits."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from particella.core.events import META, SEQUENCER_SPECIFIC, Events
from particella.core.formats.midi_writer import encode_midi
from particella.core.score import Layout

STAMP_VERSION = 1
NON_COMMERCIAL_ID = b"\x7d"
BLANK_HASH = b"0" * 64
STAMP = re.compile(rb'\x7d(\{"program":"Particella",[ -~]{1,8000}?"content_sha256":"([0-9a-f]{64})"\})')


def encode_stamped(events: Events, layout: Layout, provenance: Mapping[str, object]) -> bytes:
    fields = {"program": "Particella", "stamp": STAMP_VERSION, **provenance}
    text = json.dumps(fields | {"content_sha256": BLANK_HASH.decode()}, separators=(",", ":")).encode()
    stamp = (0, 0, META, SEQUENCER_SPECIFIC, 0, NON_COMMERCIAL_ID + text)
    data = encode_midi(events.insert([0], [stamp]), layout)
    digest = hashlib.sha256(data).hexdigest().encode()
    return data.replace(text, text.removesuffix(BLANK_HASH + b'"}') + digest + b'"}', 1)


def read_stamp(data: bytes) -> dict[str, Any] | None:
    """The provenance of an export of ours. None for any other file, or an export edited since."""
    stamp = STAMP.search(data)
    if not stamp:
        return None
    blanked = data[: stamp.start(2)] + BLANK_HASH + data[stamp.end(2) :]
    return dict(json.loads(stamp[1])) if hashlib.sha256(blanked).hexdigest() == stamp[2].decode() else None
