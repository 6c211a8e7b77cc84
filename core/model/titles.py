"""What to call a piece in a list: by its title if it has a real one, and never as another is called."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from particella.core.model.score import Score
from particella.core.model.sources import NotationSource
from particella.core.support.namesakes import told_apart

# What sequencers call a first track or a new song, which a MIDI file then gives as its title.
JUNK_TITLE = re.compile(
    r"[\W_]*((new|midi|unnamed|untitled|tempo|conductor|control|master|meta|global|system|setup|default"
    r"|track|trk|spur|piste|pista|traccia|seq|sequence|song|score|staff|channel|file|export|map|title"
    r"|no ?name|unbenannt|sans titre|ohne titel|senza titolo|piano|words|lyrics|soft karaoke|winjammer demo)"
    r"[\W\d_]*){0,3}",
    re.IGNORECASE,
)
FILE_PATH = re.compile(r"[a-z]:\\.*|.*\.(midi?|kar|mus|sib|mscz|xml)", re.IGNORECASE)
TELLING_END = re.compile(r"(\.\w{3,8}|\d|\(\d+\)|reduced)$")


class Heading(NamedTuple):
    """What a file says of its piece. Either may be empty."""

    title: str = ""
    composer: str = ""

    @property
    def cycle_and_own_name(self) -> tuple[str, str]:
        """The title, parted at its last colon. Without one, the cycle is empty."""
        cycle, _, own_name = self.title.rpartition(": ")
        return cycle, own_name

    @property
    def own_name_first(self) -> str:
        """The title with the song before its cycle, so that a narrow column still tells songs apart.

        >>> Heading("Winterreise, D.911: Gute Nacht").own_name_first
        'Gute Nacht (Winterreise, D.911)'
        """
        cycle, song = self.cycle_and_own_name
        return f"{song} ({cycle})" if cycle else self.title


class Listed(NamedTuple):
    file: str
    heading: Heading
    part: str = ""  # of the file, such as "Var. 3" or "bars 9–16"


def heading_of(score: Score) -> Heading:
    title, composer = (" ".join(words.split()) for words in (score.title, score.composer))
    is_notation = isinstance(score.source, NotationSource)  # where "Song" is a real title
    is_junk = FILE_PATH.fullmatch(title) or (not is_notation and JUNK_TITLE.fullmatch(title))
    return Heading("" if is_junk else title, composer)


def distinct_titles(pieces: Sequence[Listed]) -> list[str]:
    """A different title for each piece. What all of them share is left out.

    A file's name stands in for a missing title, and joins a title that another file has too.

    >>> lied = Heading("Lied", "Hensel")
    >>> distinct_titles([Listed("a.mxl", lied), Listed("b.mxl", lied), Listed("c.mid", Heading())])
    ['Lied, a.mxl', 'Lied, b.mxl', 'c.mid']
    """
    headings = {(piece.file, piece.heading) for piece in pieces}
    names_composers = len({heading.composer for _, heading in headings if heading.composer}) > 1
    files_with = Counter(heading for _, heading in headings)
    is_one_title = len(files_with) == 1 < len(headings)
    titles = []
    for file, heading, part in pieces:
        if len(headings) == 1 and part:
            words = [part]
        elif not heading.title or is_one_title:
            words = [file, part]
        else:
            composer = heading.composer if names_composers else ""
            words = [heading.own_name_first, composer, file if files_with[heading] > 1 else "", part]
        titles.append(", ".join(filter(None, words)))
    return told_apart(titles)


def has_telling_end(title: str) -> bool:
    """Whether it ends in a file's name, a number or the like, and so must be shortened in its middle."""
    return bool(TELLING_END.search(title))
