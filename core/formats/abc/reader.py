"""From ABC to notation. Each tune of a file is a section."""

import re

from particella.core.formats.abc.chords import ChordReader
from particella.core.formats.abc.fields import VoiceSettings, fraction_in, plain_text, with_field
from particella.core.formats.abc.music import Music, tokens_of
from particella.core.formats.abc.voice import WRITTEN, StaffKey, TuneVoice
from particella.core.formats.notation.draft import MAX_STAVES, MAX_SYMBOLS, Draft
from particella.core.formats.notation.signposts import with_coda_signs
from particella.core.model.directions import Metronome, Place, Style, Tempo, Words
from particella.core.model.notation import QUARTER_GRAINS, Notation
from particella.core.support.errors import ParticellaError, Progress
from particella.core.support.files import decode_text

LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")
FIELD = re.compile(r"([A-Za-z+]):(?![|:])(.*)")
COMMENT = re.compile(r"(?<!\\)%.*")
SPEED = re.compile(r"(?:^|=) *([0-9]{1,3}(?:\.[0-9]{1,6})?) *$")
QUOTED = re.compile(r'"([^"]*)"')
LONGEST_FIELD = 2000
CHECK_STEPS = 256


def read_abc(data: bytes, progress: Progress) -> Notation:
    text = decode_text(data)
    if not re.search(r"(?:^|[\r\n])[ \t]{0,80}K:", text):
        raise ParticellaError("this is not ABC: it has no K: line to give the key.")
    draft = Draft(progress)
    book = _Book(draft, len(text))
    for line in LINE.finditer(text):
        book.read(line[1].strip(), line.start())
    book.end_tune()
    if len(book.titles) > 1:
        draft.title = ""
        for first, title in book.titles.items():
            draft.bars[first] = draft.bars[first]._replace(heading=title, starts_movement=first > 0)
    return draft.finish()


class _Book:
    """The file, read line by line. What stands before its first X: holds for all tunes."""

    def __init__(self, draft: Draft, size: int) -> None:
        self._draft, self._size = draft, size
        self.titles: dict[int, str] = {}  # by each tune's first bar
        self._staves: dict[StaffKey, int] = {}
        self._defaults: VoiceSettings | None = None
        self._position = self._steps = 0
        self._start_tune(VoiceSettings())

    def read(self, line: str, position: int) -> None:
        self._position = position
        self._step()
        if not line:
            self._is_music_next = False
        line = COMMENT.sub("", "I:" + line[2:] if line.startswith("%%") else line)
        if field := FIELD.match(line):
            self._read_field(field[1], field[2][:LONGEST_FIELD].strip())
        elif self._is_music_next or (self._voices and "|" in line):  # an empty line ends a tune, or is a slip
            music = self._music()
            for kind, text in tokens_of(line):
                self._step()
                if kind == "field":
                    self._read_field(text[1], text[3:-1].strip())
                    music = self._music()
                else:
                    music.read(kind, text)
            music.chords.end_beam()

    def end_tune(self) -> None:
        draft, first = self._draft, self._first_bar
        for music in self._voices.values():
            music.finish()
        if len(draft.bars) > first:
            self.titles[first] = self._title or f"Tune {len(self.titles) + 1}"
            draft.title = self._title
            draft.directions += [mark for mark in self._tempos if mark.place.bar < len(draft.bars)]
            if self._coda_signs:
                draft.bars[first:] = with_coda_signs(
                    draft.bars[first:], {bar - first for bar in self._coda_signs}
                )

    def _start_tune(self, settings: VoiceSettings) -> None:
        self._settings, self._first_bar, self._title = settings, len(self._draft.bars), ""
        self._declared: dict[str, list[tuple[str, str]]] = {}  # the header's fields for each voice
        self._voices: dict[str, Music] = {}
        self._current = ""
        self._tempos: list[Tempo | Metronome | Words] = []
        self._coda_signs: set[int] = set()
        self._is_in_header, self._is_music_next = True, False

    def _read_field(self, letter: str, text: str) -> None:
        if letter == "X":
            self.end_tune()
            self._defaults = self._defaults or self._settings
            self._start_tune(self._defaults)
        elif letter == "T":
            self._title = self._title or plain_text(text)
        elif letter == "C" and not self.titles:
            self._draft.composer = self._draft.composer or plain_text(text)
        elif letter == "Q":
            self._read_tempo(text)
        elif self._is_in_header:
            self._read_header(letter, text)
        elif letter == "w":
            self._music().read_lyrics(text)
        elif letter in "VKMLI":
            self._current = text.partition(" ")[0] if letter == "V" else self._current
            voice = self._music().voice
            voice.settings = with_field(voice.settings, letter, text)
        self._is_music_next |= letter in "KV" and not self._is_in_header

    def _read_header(self, letter: str, text: str) -> None:
        """The key ends it, and fixes the unit length: a later metre does not change that."""
        if letter == "V":
            self._current = text.partition(" ")[0]
        if letter == "V" or (letter == "I" and self._declared):
            self._declared.setdefault(self._current, []).append((letter, text))
        else:
            self._settings = with_field(self._settings, letter, text)
        if letter == "K":
            self._settings = self._settings._replace(unit=self._settings.unit_length)
            self._is_in_header = False
            for name in self._declared:
                self._current = name
                self._music()
            self._current = next(iter(self._declared), "")

    def _music(self) -> Music:
        """That of the current voice, which is made if it is new."""
        if self._current not in self._voices:
            if len(self._voices) > MAX_STAVES:
                raise ParticellaError(f"a tune has more than the limit of {MAX_STAVES} voices.")
            settings = self._settings
            for letter, text in self._declared.get(self._current, ()):
                self._step()
                settings = with_field(settings, letter, text)
            voice = TuneVoice(self._draft, settings, self._first_bar, len(self._voices), self._staves)
            self._voices[self._current] = Music(ChordReader(voice), self._coda_signs)
        return self._voices[self._current]

    def _read_tempo(self, text: str) -> None:
        """As in Q:"Allegro" 3/8=60. A bare number counts the unit length."""
        place = Place(self._first_bar, 0) if self._is_in_header else self._music().voice.place
        self._tempos += [
            Words(place, 0, plain_text(words), Style.TEMPO) for words in QUOTED.findall(text)[:1]
        ]
        text = QUOTED.sub("", text).strip()
        if speed := SPEED.search(text):
            beat = fraction_in(text) or self._settings.unit_length
            written = WRITTEN.get(int(beat * 4 * QUARTER_GRAINS))
            per_minute = float(speed[1])
            self._tempos.append(
                Metronome(place, *written, per_minute) if written else Tempo(place, per_minute * 4 * beat)
            )

    def _step(self) -> None:
        self._steps += 1
        if not self._steps % CHECK_STEPS:
            self._draft.check(self._position, self._size)
            if len(self._tempos) + sum(len(one.voice.waiting) for one in self._voices.values()) > MAX_SYMBOLS:
                raise ParticellaError(f"a tune has more than the limit of {MAX_SYMBOLS:,} directions.")
