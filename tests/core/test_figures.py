"""Roman numerals as they are printed."""

import pytest

from particella.core.engraving.drawing.lettering import width_of
from particella.core.engraving.drawing.numerals import figured
from particella.core.engraving.drawing.shapes import Text


def pieces_of(text):
    return list(figured(Text(text, x=10, y=5, size=2)))


def test_two_figures_stand_one_above_the_other_between_the_numeral_and_its_target():
    numeral, six, five, target = pieces = pieces_of("V65/ii")
    assert [piece.text for piece in pieces] == ["V", "6", "5", "/ii"]
    assert numeral.x + width_of(numeral) < six.x == five.x < target.x - width_of(five)
    assert six.y < numeral.y == target.y < five.y and six.size == five.size < numeral.size


def test_the_pieces_know_the_ends_of_their_numeral_and_so_move_together():
    pieces = pieces_of("viiø43/V?")
    assert [piece.x - piece.lead for piece in pieces] == pytest.approx([10] * 5)
    ends = [piece.x + width_of(piece) + piece.tail for piece in pieces]
    assert ends == pytest.approx([ends[-1]] * 5)


@pytest.mark.parametrize("text", ["V 13", "vii ø 7", "♭II 6 ?", "Ger 6 5", "IV M 7", "V 4 2 (♭9)"])
def test_a_numeral_is_divided_at_its_figures(text):
    assert [piece.text for piece in pieces_of(text.replace(" ", ""))] == text.split()


@pytest.mark.parametrize("text", ["vi", "V/V", "F7", "Gdim7", "f♯:"])
def test_symbols_keys_and_plain_numerals_stay_whole(text):
    assert pieces_of(text) == [Text(text, 10, 5, 2)]
