"""Writes the pieces in resources/variations: `python -m tests.tools.make_variations`.

The variations on "Ah, vous dirai-je, maman" were made for this program; they are not Mozart's. The
unrelated piece is the tune of Beethoven's "Ode to Joy". Both tunes are in the public domain.
"""

from mido import MetaMessage, bpm2tempo

from particella.resources import FOLDER
from tests.support.builders import QUARTER, midi_bytes, tune
from tests.tools.make_examples import instrument, played

VARIATIONS = FOLDER / "variations"
MAJOR, MINOR = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11)

# For each half bar: the tune's degree above middle C, the bass's, and the root of the chord.
OPENING = [
    (7, -7, 0),
    (11, -5, 0),
    (12, -4, 3),
    (11, -5, 0),
    (10, -6, 4),
    (9, -7, 0),
    (8, -10, 4),
    (7, -7, 0),
]
MIDDLE = [(11, -5, 0), (10, -6, 4), (9, -7, 0), (8, -10, 4)]
SKELETON = OPENING + MIDDLE * 2 + OPENING

ODE_CALL = "F#5:1 F#5 G5 A5 | A5 G5 F#5 E5 | D5 D5 E5 F#5 |"
ODE_CLOSE = "E5:1.5 D5:1/2 D5:2 |"
ODE_TUNE = f"""{ODE_CALL} F#5:1.5 E5:1/2 E5:2 | {ODE_CALL} {ODE_CLOSE}
    E5:1 E5 F#5 D5 | E5 F#5:1/2 G5 F#5:1 D5 | E5 F#5:1/2 G5 F#5:1 E5 | D5 E5 A4:2 | {ODE_CALL} {ODE_CLOSE}"""
ODE_STEPS = "D3+A3:4 | C#3+A3 | B2+F#3:2 D3+A3 |"
ODE_CHORDS = f"""{ODE_STEPS} A2+A3:4 | {ODE_STEPS} A2+G3:2 D3+F#3 |
    A2+A3 D3+A3 | A2+A3 D3+A3 | A2+A3 F#3+A#3 | B2+B3:1 E3+G#3 A2+A3:2 | {ODE_STEPS} A2+G3:2 D3+F#3 |"""


def chord_tones_below(degree, root):
    return [tone for tone in range(degree - 1, degree - 8, -1) if (tone - root) % 7 in (0, 2, 4)]


def plain(top, bass, root):
    """Each figure gives the right hand's degrees and the left's, to be spread evenly over their time."""
    return [top, top], [bass, bass + 7]


def running(top, bass, root):
    near, far, _ = chord_tones_below(top, root)
    return [top + 1, top, top - 1, top, near, far, near, top], [bass, bass + 7]


def triplets(top, bass, root):
    near, far, _ = chord_tones_below(top, root)
    return [top, near, far, near, top, top + 1], [bass]


def sighing(top, bass, root):
    near, far, _ = chord_tones_below(bass + 7, root)
    return [top + 1, top], [bass, far, near, bass + 7]


def waltz(top, bass, root):
    near, far, _ = chord_tones_below(bass + 9, root)
    return [top, top - 1, top], [bass, far, near]


def variation(title, figure, bpm, up=0, scale=MAJOR, beats=2):
    notes, span = [], beats * QUARTER
    for place, (top, bass, root) in enumerate(SKELETON):
        is_cadence = place in (len(OPENING) - 1, len(SKELETON) - 1)
        for hand, degrees in enumerate(([top], [bass]) if is_cadence else figure(top, bass, root)):
            length = span // len(degrees)
            for step, degree in enumerate(degrees):
                pitch = 60 + up + 12 * (degree // 7) + scale[degree % 7]
                notes.append((place * span + step * length, length, pitch, hand + 1, hand, 80 - 20 * hand))
    return piano_piece(notes, title, bpm, 3 if beats == 3 else 4)


def piano_piece(notes, title, bpm, beats_in_bar=4):
    opening = [
        (0, MetaMessage("track_name", name=title)),
        (0, MetaMessage("time_signature", numerator=beats_in_bar, denominator=4)),
        (0, MetaMessage("set_tempo", tempo=bpm2tempo(bpm))),
    ]
    return midi_bytes(notes, opening + instrument("Right hand", 1, 0, 0) + instrument("Left hand", 2, 1, 0))


def pieces():
    ode = played(ODE_TUNE, 1, 0, 80, hold=1) + played(ODE_CHORDS, 2, 1, 56, hold=1)
    return {
        "theme.mid": variation("Ah, vous dirai-je, maman", plain, 120),
        "var1-running.mid": variation("Variation 1", running, 100),
        "var2-in-G.mid": variation("Variation 2, in G", triplets, 112, up=-5),
        "var3-minor.mid": variation("Variation 3, in C minor", sighing, 84, scale=MINOR),
        "var4-waltz-in-F.mid": variation("Variation 4, in F", waltz, 168, up=5, beats=3),
        "ode-to-joy.mid": piano_piece(ode, "Beethoven, Ode to Joy", 126),
    }


def write_works(folder):
    """For tests: the examples as two works, a folder each. The ode's variation is its own first half."""
    for work in ("ah", "ode"):
        (folder / work).mkdir()
    for name, data in pieces().items():
        (folder / ("ode/theme.mid" if name.startswith("ode") else f"ah/{name}")).write_bytes(data)
    (folder / "ode" / "var1.mid").write_bytes(midi_bytes(played(ODE_TUNE, 0, 0, 80)[:30]))


def write_sections(path, names=("Section",) * 3):
    """For tests: three sections of twelve bars in one file, with a marker at the start of each."""
    starts = [48 * QUARTER * place for place in range(3)]
    line = [60 + MAJOR[degree % 7] for degree, _, _ in SKELETON]
    notes = [note for start in starts for note in tune(line, 2 * QUARTER, start)]
    markers = [(start, MetaMessage("marker", text=name)) for start, name in zip(starts, names, strict=True)]
    path.write_bytes(midi_bytes(notes, markers))


if __name__ == "__main__":
    VARIATIONS.mkdir(exist_ok=True)
    for name, data in pieces().items():
        (VARIATIONS / name).write_bytes(data)
