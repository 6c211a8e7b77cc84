"""What a MusicXML file prints, as the notation keeps it for engraving."""

import pytest

from particella.core.model.directions import (
    Clef,
    Fingering,
    Key,
    Line,
    LineKind,
    Metronome,
    Place,
    Slur,
    Style,
    Syllable,
    Tempo,
    Words,
)
from particella.core.model.notation import EIGHTH, QUARTER, QUARTER_GRAINS, Metre, as_rows
from particella.core.model.signs import Drawn, Sign
from tests.support.musicxml import (
    BACK,
    direction,
    measure,
    measures,
    musicxml,
    note,
    quarters,
    score_in,
    solo,
)


def notation_in(text):
    return score_in(text).source.notation


def beat(bar, count):
    return Place(bar - 1, (count - 1) * QUARTER_GRAINS)


def notations(marks):
    return f"<notations>{marks}</notations>"


@pytest.mark.parametrize(
    ("more", "signs", "drawn"),
    [
        ("<stem>down</stem><accidental>natural</accidental>", 0, Drawn.STEM_DOWN | Drawn.ACCIDENTAL),
        ('<beam number="1">begin</beam><beam number="2">forward hook</beam>', 0, Drawn.BEAM_START),
        ('<grace slash="yes"/>', Sign.GRACE | Sign.SLASH, 0),
        ("<cue/><notehead>x</notehead>", Sign.SMALL, Drawn.CUE | Drawn.CROSS_HEAD),
        (notations("<fermata/>") + notations("<arpeggiate/>"), Sign.FERMATA | Sign.ARPEGGIO, 0),
        (notations("<articulations><detached-legato/></articulations>"), Sign.STACCATO | Sign.TENUTO, 0),
        (notations("<ornaments><inverted-mordent/></ornaments>"), Sign.UPPER_MORDENT, 0),
        (notations('<tied type="start"/>'), 0, Drawn.TIE_START),
        (
            notations('<tuplet type="start" show-number="none"/>'),
            0,
            Drawn.TUPLET_START | Drawn.TUPLET_UNMARKED,
        ),
    ],
)
def test_a_note_keeps_its_signs(more, signs, drawn):
    (symbol,) = as_rows(notation_in(solo(note("C", more))).symbols)
    assert (symbol.signs, symbol.drawn) == (signs, drawn)


def test_a_dotted_triplet_keeps_its_value():
    ratio = (
        "<time-modification><actual-notes>3</actual-notes><normal-notes>2</normal-notes></time-modification>"
    )
    (symbol,) = as_rows(notation_in(solo(note("C", "<dot/>" + ratio, 3, "eighth"))).symbols)
    assert (symbol.value, symbol.dots, symbol.tuplet_actual, symbol.tuplet_normal) == (EIGHTH, 1, 3, 2)


def test_the_tremolo_and_the_accent_of_a_chord_belong_to_all_its_notes():
    marks = notations("<ornaments><tremolo>2</tremolo></ornaments><articulations><accent/></articulations>")
    score = score_in(solo(note("C", marks) + note("E", "<chord/>")))
    assert (score.strikes.tolist(), score.signs.tolist()) == ([4, 4], [Sign.ACCENT] * 2)


def test_slurs_are_paired_when_they_meet_on_a_note_or_stop_in_a_voice_that_is_written_first():
    start, stop = '<slur type="start"/>', '<slur type="stop"/>'
    first = note("C", notations(start)) + note("D", notations(start + stop))
    second = note("E", notations(stop)) + note("F", notations(stop))
    notation = notation_in(solo(first, second + BACK + note("C", "<voice>2</voice>" + notations(start))))
    assert notation.all_of(Slur) == [Slur(0, 1), Slur(1, 2), Slur(4, 3)]


def test_lyrics_keep_their_verses_and_hyphens_and_fingering_its_note():
    lyrics = (
        '<lyric number="1"><syllabic>begin</syllabic><text>Gu</text></lyric>'
        '<lyric number="part1verse3"><text>ma</text><elision/><text>il</text></lyric>'
    )
    finger = notations("<technical><fingering>4</fingering></technical>")
    notation = notation_in(solo(note("C", lyrics) + note("D", finger)))
    assert notation.all_of(Syllable) == [Syllable(0, 1, "Gu", True), Syllable(0, 3, "ma‿il")]
    assert notation.all_of(Fingering) == [Fingering(1, "4")]


def test_lines_last_from_their_start_to_their_stop():
    def line(tag, kind):
        return direction(f'<{tag} type="{kind}"/>')

    first = line("wedge", "diminuendo") + line("pedal", "start") + note("C") + line("octave-shift", "down")
    second = line("wedge", "stop") + line("pedal", "change") + note("E") + line("octave-shift", "stop")
    notation = notation_in(solo(first + note("D"), second + note("F") + line("pedal", "stop")))
    assert notation.all_of(Line) == [
        Line(beat(1, 1), beat(2, 1), 0, LineKind.DIMINUENDO),
        Line(beat(1, 2), beat(2, 2), 0, LineKind.OTTAVA, 1, False),
        Line(beat(1, 1), beat(2, 1), 0, LineKind.PEDAL),
        Line(beat(2, 1), beat(2, 3), 0, LineKind.PEDAL),
    ]


@pytest.mark.parametrize(("before", "after"), [("Allegro [", "]"), ("Allegro (about ", ")")])
def test_the_brackets_around_a_metronome_mark_are_not_left_empty(before, after):
    metronome = "<metronome><beat-unit>half</beat-unit><per-minute>80</per-minute></metronome>"
    marks = "</direction-type><direction-type>".join(
        (f"<words>{before}</words>", metronome, f"<words>{after}</words>")
    )
    notation = notation_in(solo(direction(marks) + quarters("CD")))
    assert [words.text for words in notation.all_of(Words)] == ["Allegro"]


def test_words_keep_their_kind_and_place():
    metronome = (
        "<metronome><beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>c. 60</per-minute></metronome>"
    )
    chord = (
        "<harmony><root><root-step>B</root-step><root-alter>-1</root-alter></root>"
        "<kind>minor-seventh</kind><bass><bass-step>F</bass-step></bass></harmony>"
    )
    opening = direction("<words>Sehr </words><words>ruhig</words>", '<sound tempo="90"/>') + direction(
        metronome
    )
    opening += direction("<dynamics><sfz/></dynamics>", "<offset>6</offset>")
    notation = notation_in(
        solo(opening + quarters("CD"), direction("<rehearsal>A</rehearsal>") + note("E") + chord)
    )
    assert notation.all_of(Words) == [
        Words(beat(1, 1), 0, "Sehr ruhig", Style.TEMPO),
        Words(beat(1, 2), 0, "sfz", Style.DYNAMIC, True),
        Words(beat(2, 1), 0, "A", Style.REHEARSAL),
        Words(beat(2, 2), 0, "B♭m7/F"),
    ]
    assert notation.all_of(Tempo) == [Tempo(beat(1, 1), 90)]
    assert notation.all_of(Metronome) == [Metronome(beat(1, 1), QUARTER, 1, 60)]


def test_a_key_is_for_all_staves_and_a_clef_for_one():
    key = "<key><fifths>-3</fifths><mode>minor</mode></key><staves>2</staves>"
    clef = '<attributes><clef number="2"><sign>C</sign><line>4</line></clef></attributes>'
    notation = notation_in(solo(note("C") + clef + note("D"), attributes=key))
    assert notation.all_of(Key) == [Key(beat(1, 1), staff, -3, True) for staff in (0, 1)]
    assert notation.all_of(Clef) == [Clef(beat(1, 2), 1, "C", 4)]


@pytest.mark.parametrize(
    ("time", "metre"),
    [
        ('<time symbol="cut"><beats>2</beats><beat-type>2</beat-type></time>', Metre(2, 2, "cut")),
        (
            "<time><beats>3+2</beats><beat-type>8</beat-type><beats>1</beats><beat-type>4</beat-type></time>",
            Metre(7, 8),
        ),
        ("<time><senza-misura/></time>", None),
    ],
)
def test_metres_are_read(time, metre):
    assert notation_in(musicxml(("A", measure(1, note("C"), time)))).bars[0].metre == metre


def test_a_bracket_joins_the_parts_inside_it():
    text = musicxml(*((name, measures(quarters("CD"))) for name in "ABC"))
    start = '<part-group type="start"><group-symbol>bracket</group-symbol></part-group>'
    for part, group in (("P0", start), ("P2", '<part-group type="stop"/>')):
        text = text.replace(f'<score-part id="{part}"', f'{group}<score-part id="{part}"')
    assert [staff.bracket for staff in notation_in(text).staves] == [0, 0, None]


@pytest.mark.parametrize(
    "header",
    [
        "<work><work-title>Winterreise</work-title></work><movement-title>Gute Nacht</movement-title>"
        '<identification><creator type="composer">Schubert</creator></identification>',
        "<work><work-title>Untitled score</work-title></work>"
        '<credit><credit-words justify="center" font-size="9">Op. 89</credit-words></credit>'
        '<credit><credit-words justify="center" font-size="22">Winterreise:\n Gute Nacht</credit-words>'
        "</credit><credit><credit-type>composer</credit-type><credit-words>Schubert</credit-words></credit>",
    ],
    ids=["fields", "credits"],
)
def test_title_and_composer_are_found(header):
    score = score_in(musicxml(("A", measures(quarters("CD"))), header=header))
    assert (score.title, score.composer) == ("Winterreise: Gute Nacht", "Schubert")


@pytest.mark.parametrize(
    "symbol",
    [
        "<root><root-step>F</root-step></root><kind>major</kind>",
        "<root><root-step>C</root-step><root-alter>1</root-alter></root><kind>diminished</kind>",
    ],
)
def test_a_chord_symbol_is_neither_forte_nor_diminuendo(symbol):
    score = score_in(solo(note("C") + f"<harmony>{symbol}</harmony>" + note("D"), quarters("EF")))
    assert score.velocity.tolist() == [80] * 4


@pytest.mark.parametrize(("words", "velocity"), [("sempre pp", 40), ("f espress.", 96), ("cresc. al ff", 80)])
def test_a_dynamic_among_words_counts_unless_it_is_a_goal(words, velocity):
    assert score_in(solo(direction(f"<words>{words}</words>") + quarters("CD"))).velocity[0] == velocity


@pytest.mark.parametrize(("heading", "steps"), [("Presto", "CDEE"), ("Trio", "CDECD")])
def test_a_da_capo_stays_in_its_movement_of_which_a_trio_is_a_part(heading, steps):
    end = "<barline><bar-style>light-heavy</bar-style></barline>"
    words = direction(f"<words>{heading}</words>") + direction("<words>D.C.</words>")
    bars = measures(note("C", duration=12), note("D", duration=12) + end)
    score = score_in(musicxml(("Flute", bars + measure(1, words + note("E", duration=12)))), repeats=True)
    assert score.pitch.tolist() == [{"C": 60, "D": 62, "E": 64}[step] for step in steps]
