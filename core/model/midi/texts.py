"""The words and keys in a MIDI file's meta events."""

from collections import Counter
from dataclasses import replace
from itertools import groupby

from particella.core.model.marks import MAX_TEXT_CHARACTERS, KeyChange, Marks, Text
from particella.core.model.midi.codes import INSTRUMENT_NAME, KEY_SIGNATURE, LYRIC, MARKER, TEXT, TRACK_NAME
from particella.core.model.midi.events import Events
from particella.core.model.voice import Voice
from particella.core.support.files import decode_text

KARAOKE_HEADERS = ("@K", "@L", "@T")
CONTROL_BYTES_TO_SPACES = bytes.maketrans(bytes(range(32)), b" " * 32)
# Timpani, trumpets, horns, saxophones, the English horn and the clarinet are not written at concert pitch.
TRANSPOSING_PROGRAMS = {47, 56, 59, 60, 61, 64, 65, 66, 67, 69, 71}


def marks_of(metas: Events, voices: tuple[Voice, ...]) -> Marks:
    markers = sorted(Text(tick, text) for _, tick, text in _texts(metas, MARKER))
    return Marks(_concert_keys(metas, voices), tuple(markers), _lyrics(metas))


def with_names(metas: Events, voices: tuple[Voice, ...]) -> tuple[tuple[Voice, ...], str]:
    """The voices, named where a track holds just one; and the title, which is the first track's name."""
    names: dict[int, str] = {}
    for meta_type in (TRACK_NAME, INSTRUMENT_NAME):
        for track, _, text in _texts(metas, meta_type):
            if any(map(str.isalpha, text)):  # some programs name tracks by number
                names.setdefault(track, text)
    voices_in = Counter(voice.track for voice in voices)
    named = tuple(
        replace(voice, name=names.get(voice.track, "")) if voices_in[voice.track] == 1 else voice
        for voice in voices
    )
    return named, names.get(0, "") if voices_in[0] != 1 else ""


def _lyrics(metas: Events) -> tuple[Text, ...]:
    """The syllables in time order. Karaoke files hold theirs as text events, after an @ header."""
    syllables = _texts(metas, LYRIC)
    if not syllables:
        texts = _texts(metas, TEXT)
        if any(text.startswith(KARAOKE_HEADERS) for _, _, text in texts):
            ((words_track, _),) = Counter(track for track, _, _ in texts).most_common(1)
            syllables = [entry for entry in texts if entry[0] == words_track and not entry[2].startswith("@")]
    found = (Text(tick, text.lstrip("/\\")) for _, tick, text in syllables)
    return tuple(sorted(found, key=lambda syllable: syllable.tick))


def _concert_keys(metas: Events, voices: tuple[Voice, ...]) -> tuple[KeyChange, ...]:
    """The changes of key. Where tracks disagree, most of those at concert pitch decide."""
    stated = [
        (track, KeyChange(tick, fifths, bool(data[1])))
        for track, tick, data in metas.contents(metas.is_meta(KEY_SIGNATURE))
        if len(data) >= 2 and data[1] <= 1 and abs(fifths := int.from_bytes(data[:1], signed=True)) <= 7
    ]
    in_concert = {
        voice.track for voice in voices if not voice.is_drum and voice.program not in TRANSPOSING_PROGRAMS
    }
    transposing = {voice.track for voice in voices} - in_concert
    trusted = [key for track, key in stated if track not in transposing] or [key for _, key in stated]
    keys: list[KeyChange] = []
    for _, together in groupby(sorted(trusted, key=lambda key: key.tick), lambda key: key.tick):
        ((key, _),) = Counter(together).most_common(1)
        if not keys or (key.fifths, key.is_minor) != (keys[-1].fifths, keys[-1].is_minor):
            keys.append(key)
    return tuple(keys)


def _texts(metas: Events, meta_type: int) -> list[tuple[int, int, str]]:
    """Track, tick and text. They are decoded together, since one short text seldom shows its encoding."""
    found = list(metas.contents(metas.is_meta(meta_type)))
    lines = b" \n".join(data.translate(CONTROL_BYTES_TO_SPACES) for _, _, data in found)
    texts = map(str.strip, decode_text(lines).split("\n")) if found else ()
    return [
        (track, tick, text[:MAX_TEXT_CHARACTERS])
        for (track, tick, _), text in zip(found, texts, strict=False)
        if text
    ]
