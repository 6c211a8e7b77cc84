"""Reading MEI."""

import re

import pytest

from particella.core.model.directions import Clef, Key, Line, LineKind, Metronome, Slur, Syllable, Words
from particella.core.model.notation import HALF, QUARTER_GRAINS
from particella.core.model.signs import Drawn, Sign
from particella.core.support.errors import ParticellaError
from tests.support.written import directions, headings, marked, opened, timed, tune

Q = QUARTER_GRAINS
TWO_FOUR = 'meter.count="2" meter.unit="4"'


def spelt_out(music):
    """[c4:8 more] is a note: its letter and octave, its @dur, and any other attributes."""
    music = re.sub(r"\[([a-g])([0-9]):(\w+)([^\]]*)\]", r'<note pname="\1" oct="\2" dur="\3"\4/>', music)
    return music.replace(" id=", " xml:id=")


def measure(*staves, more="", attributes=""):
    layers = (f'<staff n="{n}"><layer>{layer}</layer></staff>' for n, layer in enumerate(staves, 1))
    return f"<measure {attributes}>{''.join(layers)}{more}</measure>"


def score_of(section, definition="", group='<staffGrp><staffDef n="1"/></staffGrp>'):
    return f"<score><scoreDef {TWO_FOUR} {definition}>{group}</scoreDef><section>{section}</section></score>"


def document(body, header="", repeats=False):
    music = f"<meiHead>{header}</meiHead><music><body>{spelt_out(body)}</body></music>"
    return opened(f'<mei xmlns="http://www.music-encoding.org/ns/mei">{music}</mei>', "xml", repeats)


def mei(*parts, repeats=False, **named):
    return document(f"<mdiv>{score_of(*parts, **named)}</mdiv>", repeats=repeats)


def solo(*layers, **named):
    return mei("".join(map(measure, layers)), **named)


@pytest.mark.parametrize("key", ['keysig="1s"', 'key.sig="1s"', 'key.sig="mixed" key.sig.mixed="f5s"'])
def test_a_key_holds_in_every_octave_and_an_accidental_on_its_line_for_the_bar(key):
    score = solo('[f3:8][b4:8 accid="f"][b4:8][b5:8]', "[b4:2]", definition=key)
    assert tune(score) == [54, 70, 70, 83, 71]


def test_an_accidental_reaches_later_notes_of_other_layers_and_over_a_tie():
    layers = '[c5:4][c5:4 tie="i"]</layer><layer><rest dur="8"/>[c5:8 accid="s"]<rest dur="4"/>'
    score = solo(layers, '[c5:4 tie="t"][c5:4]')
    assert timed(score) == [(0, 1, 72), (0.5, 0.5, 73), (1, 2, 73), (3, 1, 72)]


def test_keys_clefs_and_metres_change_anywhere():
    change = '<scoreDef><keySig sig="1f"/><meterSig count="1+2" unit="4"/></scoreDef>'
    score = mei(
        measure("[b4:2]") + change + measure('[b4:4]<clef shape="F" line="4"/><keySig sig="0"/>[b4:2]')
    )
    assert (timed(score), score.warnings) == ([(0, 2, 71), (2, 1, 70), (3, 2, 71)], ())
    assert directions(score, Clef, "place", "sign") == [((1, Q), "F")]


def test_a_transposing_staff_keeps_its_own_key_under_the_scores():
    clarinet = '<staffGrp><staffDef n="1" key.sig="0" trans.semi="-3" trans.diat="-2"/></staffGrp>'
    section = '<scoreDef key.sig="3s"/>' + measure("[c5:2]") + '<scoreDef key.sig="2s"/>' + measure("[b4:2]")
    score = mei(section, 'key.sig="3s"', clarinet)
    assert (tune(score), directions(score, Key, "fifths")) == ([69, 67], [(0,), (-1,)])


def test_an_octave_is_applied_once_however_it_is_given():
    line = '<octave staff="1" dis="8" dis.place="above" tstamp="1" tstamp2="0m+1.5"/>'
    assert tune(mei(measure('[c5:8 oct.ges="6"][d5:8][e5:4]', more=line))) == [84, 86, 76]
    bass = '<staffGrp><staffDef n="1" trans.semi="-12" trans.diat="0"/></staffGrp>'
    assert tune(solo('[c3:4 oct.ges="2"][c3:4]', group=bass)) == [36, 36]


@pytest.mark.parametrize(
    ("layers", "pitches"),
    [
        (["[c4:8][d4:8]<beatRpt/>"], [60, 62, 60, 62]),
        (["[c4:8][d4:8]<halfmRpt/>"], [60, 62, 60, 62]),
        (['[c4:2 accid="s"]', "<mRpt/>", "<mRpt/>"], [61, 61, 61]),
        (["[c4:2]", "[d4:2]", "<mRpt2/>"], [60, 62, 60, 62]),
        (["[c4:2]", "[d4:2]", "<mRpt2/>", "<mSpace/>"], [60, 62, 60, 62]),
        (["[c4:2]", "[d4:2]", "[e4:2]", '<multiRpt num="3"/>'], [60, 62, 64, 60, 62, 64]),
        (['[c4:4 id="a"]<note sameas="#a"/>', '<note copyof="#a" dur="2" pname="d"/>'], [60, 60, 62]),
    ],
)
def test_signs_of_repetition_and_copies_are_written_out(layers, pitches):
    score = solo(*layers, "[g4:2]")
    assert (tune(score), score.warnings) == ([*pitches, 67], ())
    assert timed(score)[-1][0] == sum(length for _, length, _ in timed(score)[:-1])


def test_a_long_rest_is_as_many_bars():
    score = solo("[c4:2]", '<multiRest num="3"/>', "[d4:2]")
    assert (timed(score)[-1], score.bars.number_of(range(5)).tolist()) == ((8, 2, 62), [1, 2, 3, 4, 5])


TRIPLET = '[c4:8 id="a"][d4:8 id="b"][e4:8 id="c"]'
SPAN = '<tupletSpan num="3" numbase="2" {}/>'


@pytest.mark.parametrize(
    ("notes", "span"),
    [
        (f'<tuplet num="3">{TRIPLET}</tuplet>', ""),
        (f'<tuplet num="3" numbase="2">{TRIPLET}</tuplet>', SPAN.format('startid="#a" endid="#c"')),
        (TRIPLET, SPAN.format('plist="#a #b #c"')),
        (TRIPLET, SPAN.format('staff="1" tstamp="1" tstamp2="0m+1.667"')),
        ('[c4:8 tuplet="i1"][d4:8 tuplet="m1"][e4:8 tuplet="t1"]', ""),
    ],
)
def test_a_triplet_in_each_of_its_encodings(notes, span):
    score = mei(measure(notes + "[f4:4]", more=span))
    assert (score.onset_ticks.tolist(), score.warnings) == ([0, 160, 320, 480], ())
    assert (marked(score, "drawn", Drawn.TUPLET_START), marked(score, "drawn", Drawn.TUPLET_STOP)) == (
        [0],
        [2],
    )


def test_tremolos_and_graces_keep_the_written_time():
    score = solo(
        '<fTrem beams="2">[c4:2][e4:2]</fTrem>',
        '<bTrem unitdur="16">[c4:4]</bTrem><graceGrp>[d4:16]</graceGrp>[e4:4 stem.mod="1slash"]',
    )
    assert timed(score) == [(0, 1, 60), (1, 1, 64), (2, 1, 60), (3, 0, 62), (3, 1, 64)]
    assert score.strikes[score.end_ticks > score.onset_ticks].tolist() == [4, 4, 4, 2]


def test_a_space_without_a_value_fills_the_bar_and_one_at_the_end_never_overfills_it():
    score = solo("<space/>[c4:8]", '[d4:2]<space dur="4"/>', "[e4:2]")
    assert (timed(score), score.warnings) == ([(1.5, 0.5, 60), (2, 2, 62), (4, 2, 64)], ())


def test_control_events_find_their_notes_by_name_or_by_beat():
    more = """<slur startid="#a" tstamp2="0m+2" staff="1"/><fermata staff="1" tstamp="2"/>
        <mordent form="upper" startid="#a"/><arpeg plist="#b"/><dynam tstamp="1" staff="1">p dolce</dynam>
        <hairpin form="dim" tstamp="1" tstamp2="0m+2" staff="1"/><pedal dir="down" tstamp="1" staff="1"/>
        <pedal dir="up" tstamp="3" staff="1"/><tempo mm="60" mm.unit="2" tstamp="1">Largo</tempo>"""
    sung = '<note pname="c" oct="4" dur="8" id="a"><verse n="2"><syl wordpos="i">Ky</syl></verse></note>'
    chord = '<chord dur="4" id="b"><artic artic="stacc"/>[e4:4][g4:4]</chord>'
    score = mei(measure(f"<beam>{sung}[d4:8]</beam>{chord}", more=more))
    on_chord = Sign.FERMATA | Sign.ARPEGGIO | Sign.STACCATO
    assert score.source.notation.symbols["signs"].tolist() == [Sign.UPPER_MORDENT, 0, on_chord, on_chord]
    assert marked(score, "drawn", Drawn.BEAM_START | Drawn.BEAM_STOP) == [0, 1]
    assert score.source.notation.all_of(Slur) == [Slur(0, 2)]
    assert score.source.notation.all_of(Syllable) == [Syllable(0, 2, "Ky", has_hyphen=True)]
    assert directions(score, Words, "text") == [("p",), ("dolce",), ("Largo",)]
    assert directions(score, Metronome, "value", "per_minute") == [(HALF, 60)]
    assert directions(score, Line, "kind", "end") == [
        (LineKind.DIMINUENDO, (0, Q)),
        (LineKind.PEDAL, (0, 2 * Q)),
    ]


def test_the_ties_of_a_copied_measure_join_its_own_notes():
    tied = measure('[c4:4 id="a"][c4:4 id="b"]', more='<tie startid="#a" endid="#b"/>', attributes='id="m"')
    assert timed(mei(tied + '<measure copyof="#m"/>')) == [(0, 2, 60), (2, 2, 60)]


def test_groups_make_instruments_and_brackets():
    group = """<staffGrp><staffGrp symbol="bracket"><staffDef n="1" label="Oboe"/>
        <staffDef n="2" clef.shape="perc"><label>Triangle</label></staffDef></staffGrp>
        <staffGrp symbol="brace"><label>Organ</label><instrDef midi.instrnum="16"/><staffDef n="3"/>
        <staffDef n="4"/></staffGrp></staffGrp>"""
    score = mei(measure("[c5:2]", '<note loc="4" dur="2"/>', '[e4:2 staff="4"]', "[c3:2]"), group=group)
    assert [voice.name for voice in score.voices] == ["Oboe", "Triangle", "Organ, upper", "Organ, lower"]
    assert [voice.program for voice in score.voices if not voice.is_drum] == [68, 16, 16]
    assert [staff.bracket for staff in score.source.notation.staves] == [0, 0, None, None]
    assert (tune(score), score.crossing.tolist()) == ([72, 81, 64, 48], [0, 0, 1, 0])


C, D, E = (measure(f"[{letter}4:2]") for letter in "cde")
REPEATED_D = measure("[d4:2]", attributes='right="rptend"')
FINE, DA_CAPO = '<dir tstamp="3">Fine</dir>', '<repeatMark func="daCapo" tstamp="3"/>'


@pytest.mark.parametrize(
    ("section", "played"),
    [
        (f'{C}<ending n="1">{REPEATED_D}</ending><ending n="2">{E}</ending>', [60, 62, 60, 64]),
        (measure("[c4:2]", attributes='right="rptstart"') + REPEATED_D, [60, 62, 62]),
        (measure("[c4:2]", more=FINE) + measure("[d4:2]", more=DA_CAPO), [60, 62, 60]),
        (
            f'<expansion plist="#a #b #a"/><section id="a">{C}</section><section id="b">{D}</section>',
            [60, 62, 60],
        ),
    ],
    ids=["endings", "repeat", "da capo", "expansion"],
)
def test_repeats(section, played):
    assert tune(mei(section, repeats=True)) == played
    assert tune(mei(section)) == sorted(set(played))


def test_movements_follow_each_other_and_parts_sound_together():
    parts = "".join(score_of(one).replace("score>", "part>") for one in (D, E))
    header = '<title>Suite<titlePart>draft</titlePart></title><persName role="composer">Anon</persName>'
    score = document(f'<mdiv>{score_of(C)}</mdiv><mdiv label="Trio"><parts>{parts}</parts></mdiv>', header)
    assert (timed(score, 1), timed(score, 2)) == ([(0, 2, 60), (2, 2, 62)], [(2, 2, 64)])
    assert (headings(score), score.title, score.composer) == ([(2, "Trio")], "Suite", "Anon")


def test_a_title_goes_on_through_words_in_another_type():
    header = "<title>Sonata in E<rend>♭</rend> major<titlePart>draft</titlePart></title>"
    assert document(f"<mdiv>{score_of(C)}</mdiv>", header).title == "Sonata in E♭ major"


@pytest.mark.parametrize(
    "damaged",
    [
        "[c4:2][d4:4]",
        "[c4:4]",
        '[c4:4]<note dur="4"/>',
        "[c4:4][d4:7]",
        '[c4:4]<beam copyof="#nowhere"/>',
        '[c4:4]<beam id="a" copyof="#b"/><beam id="b" copyof="#a"/>',
        '<beam id="a">[c4:4]<beam copyof="#a"/></beam>',
        "<mRpt/>",
    ],
)
def test_damage_costs_only_its_bar(damaged):
    score = mei(measure(damaged, "[c3:2]") + measure("[g4:2]", "[g3:2]"))
    assert timed(score)[-2:] == [(2, 2, 55), (2, 2, 67)]
    assert score.warnings and all(warning.startswith("Bar 1: ") for warning in score.warnings)


def test_an_endless_rest_is_one_bar_with_a_warning():
    score = solo('<multiRest num="999999999"/>', "[c4:2]")
    assert (timed(score), len(score.warnings)) == ([(2, 2, 60)], 1)


DOUBLING = "".join(
    f'<beam id="b{n + 1}"><beam copyof="#b{n}"/><beam copyof="#b{n}"/></beam>' for n in range(40)
)


@pytest.mark.parametrize(
    ("layer", "cause"),
    [
        ("[c4:semibrevis]", "mensural"),
        ("<syllable><neume/></syllable>", "neume"),
        ('<beam id="b0">[c4:4]</beam>' + DOUBLING, "copies"),
        ("<beam>" * 2000 + "</beam>" * 2000, "nested"),
    ],
    ids=range(4),
)
def test_what_cannot_be_read_is_refused_with_its_cause(layer, cause):
    with pytest.raises(ParticellaError, match=cause):
        solo(layer)


NO_REPEATS = '<expansion plist="#A" type="norep"/>'
TWICE = '<expansion plist="#A #A"/>'


@pytest.mark.parametrize(
    "orders",
    [NO_REPEATS + TWICE, f'<choice><orig>{TWICE}</orig><reg type="norep">{NO_REPEATS}</reg></choice>'],
)
def test_repeats_are_played_in_a_file_that_also_lists_an_order_without_them(orders):
    assert len(mei(f'{orders}<section id="A">{measure("[c4:2]")}</section>', repeats=True)) == 2


def test_a_value_that_straddles_a_split_bar_takes_only_its_share():
    first = measure('[c4:2 type="straddle" dur.ges="4"]', attributes='right="invis"')
    score = mei(measure("[c4:2]") + first + measure('<space dur="4"/>') + measure("[d4:2]"))
    assert (score.onset_ticks.tolist(), score.warnings) == ([0, 960, 1920], ())
