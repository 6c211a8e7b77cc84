"""What stands before the music: title, composer and the list of parts."""

from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from particella.core.formats.musicxml.reading.values import decimal, one_line, text_of, whole
from particella.core.formats.notation.draft import MAX_STAVES
from particella.core.model.midi.codes import DRUM_CHANNEL
from particella.core.support.errors import ParticellaError

# What notation programs write where the user wrote nothing.
PLACEHOLDERS = {"title", "untitled", "untitled score", "composer", "composer / arranger", "musicxml part"}
MOST_CREDITS = 100  # those of the first page come first


class Sound(NamedTuple):
    """One of a player's instruments."""

    name: str = ""
    program: int | None = None
    drum_key: int | None = None
    is_on_drum_channel: bool = False


@dataclass
class ScorePart:
    """A <score-part>: the player of one part."""

    rank: int
    name: str = ""
    short_name: str = ""
    bracket: int | None = None
    sounds: dict[str, Sound] = field(default_factory=dict)  # by id

    @property
    def called(self) -> str:
        return self.name[:40] or f"part {self.rank + 1}"

    @property
    def first_sound(self) -> Sound:
        return next(iter(self.sounds.values()), Sound())


def title_and_composer(root: Element) -> tuple[str, str]:
    """From the file's own fields, or else from what is printed on its first page."""
    work, movement = _given(root, "work/work-title"), _given(root, "movement-title")
    if movement.lower().endswith((".xml", ".mxl", ".musicxml")):
        movement = ""
    says_it_twice = work in movement or movement in work
    title = max(work, movement, key=len) if says_it_twice else f"{work}: {movement}"
    composer = _given(root, "identification/creator[@type='composer']")
    return title or _credit(root, "title", "center"), composer or _credit(root, "composer", "right")


def _given(element: Element, path: str) -> str:
    text = text_of(element, path)
    return "" if text.lower() in PLACEHOLDERS else text


def _credit(root: Element, kind: str, side: str) -> str:
    """The credit of this kind or, where credits have no kinds, the largest at the top on its usual side."""
    candidates = []
    for credit in root.findall("credit")[:MOST_CREDITS]:
        words = credit.find("credit-words")
        if words is None or credit.get("page", "1") != "1" or not _given(credit, "credit-words"):
            continue
        text = one_line(" ".join(line.text or "" for line in credit.findall("credit-words")))
        stated_kind = text_of(credit, "credit-type")
        if stated_kind == kind:
            return text
        is_at_foot = (decimal(words.get("default-y")) or 1000) < 400  # in tenths of a staff space
        if not stated_kind and side in (words.get("justify"), words.get("halign")) and not is_at_foot:
            candidates.append((decimal(words.get("font-size")) or 0, text))
    return max(candidates, key=lambda candidate: candidate[0], default=(0, ""))[1]


def players_of(root: Element) -> dict[str, ScorePart]:
    """By id, from the top down. Of brackets within brackets, the outermost is kept."""
    players: dict[str, ScorePart] = {}
    open_brackets: set[str] = set()
    bracket = 0
    for entry in root.iterfind("part-list/*"):
        if len(players) > MAX_STAVES:
            raise ParticellaError(f"the score has more than the limit of {MAX_STAVES} staves.")
        if entry.tag == "score-part":
            sounds = _sounds(entry)
            name = _given(entry, "part-name") or _given(entry, "score-instrument/instrument-name")
            short_name = text_of(entry, "part-abbreviation")
            player = ScorePart(len(players), name, short_name, bracket - 1 if open_brackets else None, sounds)
            players.setdefault(entry.get("id", ""), player)
        elif entry.get("type") == "stop":
            open_brackets.discard(entry.get("number", "1"))
        elif text_of(entry, "group-symbol") not in ("", "none"):
            bracket += not open_brackets
            open_brackets.add(entry.get("number", "1"))
    return players


def _sounds(entry: Element) -> dict[str, Sound]:
    sounds = {
        instrument.get("id", ""): Sound(text_of(instrument, "instrument-name"))
        for instrument in entry.findall("score-instrument")
    }
    for midi in entry.findall("midi-instrument"):
        sounds[midi.get("id", "")] = Sound(
            sounds.get(midi.get("id", ""), Sound()).name,
            midi_number(midi, "midi-program"),
            midi_number(midi, "midi-unpitched"),
            midi_number(midi, "midi-channel") == DRUM_CHANNEL,
        )
    return sounds


def midi_number(midi_instrument: Element, tag: str) -> int | None:
    """Counted from 0, where MusicXML counts from 1."""
    number = whole(midi_instrument.findtext(tag), 0, 1, 128)
    return number - 1 if number else None
