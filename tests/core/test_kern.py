"""Reading Humdrum kern. In these samples a comma ends a line, and a space a field."""

import pytest

from particella.core import read
from particella.core.model.directions import (
    Clef,
    Key,
    Line,
    LineKind,
    Metronome,
    Slur,
    Style,
    Syllable,
    Tempo,
    Transposition,
    Words,
)
from particella.core.model.notation import EIGHTH, QUARTER, QUARTER_GRAINS
from particella.core.model.signs import Drawn, Sign
from particella.core.support.errors import Cancelled, ParticellaError
from tests.support.corpora import CORPORA, needs_corpora
from tests.support.written import directions, headings, marked, opened, timed, tune

Q = QUARTER_GRAINS


def text_of(sample):
    """A ¬ stands for a space within a field."""
    lines = (line.strip().replace(" ", "\t") for line in sample.split(", "))
    return "\n".join(lines).replace("¬", " ") + "\n"


def kern(sample, repeats=False):
    return opened(text_of(sample), "kern", repeats)


def solo(sample, repeats=False):
    return kern(f"**kern, *M2/4, {sample}, *-", repeats)


def duet(first_bar):
    return kern(f"**kern **kern, *M2/4 *M2/4, =1 =1, {first_bar}, =2 =2, 2G 2g, =3 =3, 2A 2a, *- *-")


def test_the_rightmost_spine_is_the_top_staff_and_saving_on_windows_changes_nothing():
    text = text_of('**kern **kern, *Icello *Iclars, * *I"Klarinette¬in¬B[flat], =1 =1, 2C 2c, 2D 2d, *- *-')
    score = opened(text.replace("\n=1", "\t\n\n=1").replace("\n", "\r\n").encode("utf-8-sig"), "kern")
    assert [(voice.name, voice.program) for voice in score.voices] == [
        ("Klarinette in B♭", 71),
        ("Cello", 42),
    ]
    assert (timed(score, 1), score.warnings) == ([(0, 2, 60), (2, 2, 62)], ())


@pytest.mark.parametrize(
    ("header", "parts"),
    [
        ("*Ipiano *Ipiano *Ivox", [0, 1, 1]),
        ("*part2 *part2 *part1", [0, 1, 1]),
        ("*Icello *Iviola *Ivioln", [0, 1, 2]),
        ("*staff2 *staff1 *staff1", [0, 0]),
    ],
)
def test_spines_make_staves_and_instruments(header, parts):
    score = kern(f"**kern **kern **kern, {header}, 4C 4c 4e, *- *- *-")
    assert [staff.part for staff in score.source.notation.staves] == parts


def test_spines_split_change_places_are_added_and_end():
    score = kern(
        "**kern **kern, 4C 4c, * *^, 4D 4e 4d, * *v *v, *x *x, 4f 4E, * *+, * * **kern, 4g 4F 4cc, *- * *, "
        "4G 4dd, *- *-"
    )
    pitches = [[pitch for _, _, pitch in timed(score, track)] for track in (1, 2, 3)]
    assert pitches == [[60, 62, 64, 65, 67], [48, 50, 52, 53, 55], [72, 74]]
    assert (score.layer[score.pitch == 62].tolist(), score.warnings) == ([1], ())


def test_tuplets_are_exact_and_grouped_by_what_adds_up():
    score = solo("12cL, 12d, 12eJ, 6f, 12g, =2, 20c, 20c, 20c, 20c, 20c, 4d")
    assert score.onset_ticks.tolist()[:7] == [0, 160, 320, 480, 800, 960, 1056]
    assert marked(score, "drawn", Drawn.TUPLET_START) == [0, 3, 5]
    assert marked(score, "drawn", Drawn.TUPLET_STOP) == [2, 4, 9]
    first = score.source.notation.symbols[0]
    assert (first["value"], first["tuplet_actual"], first["tuplet_normal"]) == (EIGHTH, 3, 2)


@pytest.mark.parametrize(
    ("token", "signs", "drawn"),
    [
        ("2c'/", Sign.STACCATO, Drawn.STEM_UP),
        ("2c^^;", Sign.MARCATO | Sign.FERMATA, 0),
        ("2cnT", Sign.TRILL, Drawn.ACCIDENTAL),
        ("2c#XW", Sign.UPPER_MORDENT, Drawn.ACCIDENTAL),
        ("2c#y:", Sign.ARPEGGIO, 0),
        ("8cq", Sign.GRACE | Sign.SLASH, 0),
        ("16cQ", Sign.GRACE, 0),
        ("2cyy", 0, Drawn.HIDDEN),
        ("2rg", 0, Drawn.REST),
    ],
)
def test_signs_of_a_token(token, signs, drawn):
    first = kern(f"**kern, {token}, 2d, *-").source.notation.symbols[0]
    assert (first["signs"], first["drawn"]) == (signs, drawn)


def test_beams_slurs_and_notes_on_the_other_staff():
    score = kern("**kern **kern, 4C (8cL, . 16d<L, . 16eJJ), *- *-, !!!RDF**kern:¬<¬=¬below")
    assert (marked(score, "drawn", Drawn.BEAM_START), marked(score, "drawn", Drawn.BEAM_STOP)) == ([1], [3])
    assert score.source.notation.all_of(Slur) == [Slur(1, 3)]
    assert score.crossing[score.pitch == 62].tolist() == [1]


def test_a_transposing_staff_prints_its_own_key():
    score = solo("*clefGv2, *k[b-], *d:, *ITrd1c2, 2d")
    assert directions(score, Clef, "sign", "line", "octave") == [("G", 2, -1)]
    assert directions(score, Key, "fifths", "is_minor") == [(1, True)]
    assert directions(score, Transposition, "steps", "semitones") == [(-1, -2)]


def test_words_tempo_and_lines_stand_where_they_are_written():
    score = kern(
        "!!!COM:¬Dvo&#345;&aacute;k,¬Antonín, !!!OTL@@DE:¬Lied, !!!OMD:¬Lento¬[quarter-dot]=50, "
        "**kern **dynam **text, *ped * *, 4c p Hal-, *MM90 * *, *8va * *, !LO:TX:b:t=dolce ! !, 4d < -lo, "
        "*Xped * *, *X8va * *, 4e [¬f ., *- *- *-"
    )
    assert (score.title, score.composer) == ("Lied", "Antonín Dvořák")
    assert directions(score, Metronome, "value", "dots", "per_minute") == [(QUARTER, 1, 50)]
    assert directions(score, Tempo, "place", "quarters_per_minute") == [((0, Q), 90)]
    assert directions(score, Words, "text", "place", "style") == [
        ("Lento", (0, 0), Style.TEMPO),
        ("p", (0, 0), Style.DYNAMIC),
        ("dolce", (0, Q), Style.PLAIN),
        ("f", (0, 2 * Q), Style.DYNAMIC),
    ]
    assert set(directions(score, Line, "kind", "place", "end")) == {
        (LineKind.PEDAL, (0, 0), (0, 2 * Q)),
        (LineKind.OTTAVA, (0, Q), (0, 2 * Q)),
        (LineKind.CRESCENDO, (0, Q), (0, 2 * Q)),
    }
    assert directions(score, Syllable, "symbol", "text", "has_hyphen") == [(0, "Hal", True), (1, "lo", False)]


def test_percussion_takes_its_key_from_the_instrument():
    score = solo("*Itrngl, *clefX, 4Re, 4R")
    assert (score.voices[0].is_drum, tune(score)) == (True, [81, 81])


@pytest.mark.parametrize(
    ("sample", "played"),
    [
        ("2c, =2!|:, 2d, =3:|!, 2e", [60, 62, 62, 64]),
        ("*>A, 2c, =2, *>A1, 2d, =3:|!, *>A2, 2e", [60, 62, 60, 64]),
        ("*>norep[A,B], *>[A,B,B,A], *>A, 2c, =2, *>B, 2d", [60, 62, 62, 60]),
        ("*>[A,A,B], *>A, 4c, *>B, 4d", [60, 60, 62]),
        ("*>norep[A,B], *>A, 2c, =2:|!, *>B, 2d", [60, 60, 62]),
        ("2c, !!LO:TX:t=Fine, =2||, 2d, !!LO:TX:t=D.C., ==", [60, 62, 60]),
    ],
)
def test_repeats_follow_the_list_of_sections_or_else_the_signs(sample, played):
    assert tune(solo(sample, repeats=True)) == played
    assert tune(solo(sample)) == sorted(set(played))


def test_a_list_that_names_an_unknown_section_gives_way_to_the_signs():
    score = solo("*>[A,Z], *>A, 2c, =:|!", repeats=True)
    assert (tune(score), len(score.warnings)) == ([60, 60], 1)


def test_named_sections_and_blocks_are_markers():
    assert headings(solo("=1, *>Thema, 2c, =2, *>B, 2d, *>Var1, =1, 2e")) == [(0, "Thema"), (4, "Var1")]
    blocks = kern("**kern, 2c, *END, **kern, 2d, *-, !!!OTL:¬Gigue, **kern **kern, 2C 2e, *- *-")
    assert headings(blocks) == [(0, "Section 1"), (2, "Section 2"), (4, "Gigue")]
    assert timed(blocks, 1) == [(0, 2, 60), (2, 2, 62), (4, 2, 64)]


def test_a_note_may_last_over_a_bar_line():
    score = duet("4C 4c, 2D 4d, = =, . 4e, 4E 4f")
    assert (timed(score, 2)[:3], score.warnings) == ([(0, 1, 48), (1, 2, 50), (3, 1, 52)], ())


@pytest.mark.parametrize(
    ("first_bar", "lower"),
    [
        ("2C 4c, 4D 4d", [(0, 1, 48), (1, 1, 50)]),
        ("8C 4c, 4D 4d", [(0, 0.5, 48), (1, 1, 50)]),
        ("4C 4c, 1D 4d", [(0, 1, 48), (1, 1, 50)]),
        ("4C 4c, 8D 4d", [(0, 1, 48), (1, 0.5, 50)]),
        ("C 4c, 4D 4d", [(0, 1, 48), (1, 1, 50)]),
        ("??? 4c, 4D 4d", [(1, 1, 50)]),
        ("4h 4c, 4D 4d", [(1, 1, 50)]),
        ("4C 4c, 4d", [(0, 1, 48)]),
        ("4C 4c 4e, 4D 4d", [(0, 1, 48), (1, 1, 50)]),
        ("99999999999999C 4c, 4D 4d", [(0, 1, 48), (1, 1, 50)]),
    ],
)
def test_a_damaged_token_costs_only_itself(first_bar, lower):
    score = duet(first_bar)
    assert timed(score, 1) == [(0, 1, 60), (1, 1, 62), (2, 2, 67), (4, 2, 69)]
    assert timed(score, 2) == [*lower, (2, 2, 55), (4, 2, 57)]
    assert score.warnings and all(warning.startswith("Bar 1: ") for warning in score.warnings)


def test_an_unknown_token_in_the_only_spine_keeps_its_time():
    assert timed(solo("=1, 4c, 4d, =2, oops!, 4e, =3, 2f"))[2:] == [(3, 1, 64), (4, 2, 65)]


def test_a_whole_rest_in_an_upbeat_or_a_short_metre_is_a_bars_rest():
    score = kern("**kern **kern, *M3/4 *M3/4, 2.r 4c, =1 =1, 1r 2.d, =2 =2, 2.C 2.e, *- *-")
    assert (timed(score, 2), score.warnings) == ([(4, 3, 48)], ())


def test_a_file_cut_short_opens_as_far_as_it_goes():
    score = kern("**kern **kern, *M2/4 *M2/4, =1 =1, 2C 2c, =2 =2, 4D")
    assert sorted(tune(score)) == [48, 50, 60]
    assert any(warning.startswith("Bar 2: ") and "cut short" in warning for warning in score.warnings)


def test_long_music_without_bar_lines_is_all_there():
    score = kern("**kern, " + "1c, " * 600 + "*-")
    assert (timed(score)[-1], len(score.pitch), score.warnings) == ((2396, 4, 60), 600, ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Dear colleague", "not Humdrum kern"),
        ("**mens\nSc\n*-\n", "mensural"),
        ("**kern **kern\n4c 4d\n", "tabs"),
        ("**kern\n*M2/4\n*-\n", "no bars"),
        ("**kern\n" + "".join("\t".join(["*^"] * 2**n) + "\n" for n in range(12)), "spines"),
    ],
    ids=range(5),
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(ParticellaError, match=cause):
        opened(text, "kern")


def test_a_read_can_be_cancelled_early():
    def stop_after_a_tenth(done, total):
        if done > total // 10:
            raise Cancelled(done / total)

    with pytest.raises(Cancelled) as stopped:
        opened("**kern\n" + "4c\n=\n" * 40_000, "kern", progress=stop_after_a_tenth)
    assert stopped.value.args[0] < 0.2


@needs_corpora
def test_real_sets_of_variations_open_whole():
    path = CORPORA / "notation/kern/Wo069.krn"
    assert len(read(path).marks.markers) == path.read_text().count("**kern\t**kern")
    assert headings(read(CORPORA / "notation/kern/K265.krn"))[1] == (48, "Variation 1")
    assert any("78 and 90" in warning for warning in read(CORPORA / "scores/K025.krn").warnings)


@pytest.mark.parametrize(
    ("name", "program"),  # General MIDI's, counted from 1
    [
        ("Violoncelle", 43), ("Violoncell", 43), ("Violons", 41), ("Contrabbasso", 44), ("Englischhorn", 70),
        ("Corno di bassetto", 72), ("Bassetthorn", 72), ("Cornet à pistons", 57), ("Célesta", 9),
        ("Glockenspiel", 10), ("Xylophon", 14), ("Singstimme", 53), ("Canto", 53), ("Voix", 53),
    ],
)  # fmt: skip
def test_an_instrument_that_is_only_named_gets_its_sound_in_four_languages(name, program, tmp_path):
    (tmp_path / "a.krn").write_text(f'**kern\n*I"{name}\n4c\n*-\n', "utf-8")
    assert read(tmp_path / "a.krn").voices[0].program + 1 == program
