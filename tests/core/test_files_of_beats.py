"""Beats are read from text as Sonic Visualiser, Audacity and our own command write it."""

from pathlib import Path

import numpy as np
import pytest

from particella.core import Beats, ParticellaError, beats, read, reduce, save_beats, save_notes, save_windows
from tests.support.played_waltz import BEAT_SECONDS, instants

PLAYED = Path(__file__).parents[1] / "stored" / "performance.mid"
SECONDS = BEAT_SECONDS[:-1].tolist()


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **corrections):
        (tmp_path / "beats.txt").write_bytes(text.encode(encoding))
        return read(PLAYED, beats=Beats(file=tmp_path / "beats.txt", **corrections))

    return load


LABELLED = {
    "tabs": instants(),
    "commas": instants().replace("\t", ","),
    "header and quotes": "TIME,LABEL\n" + instants(lambda beat: f',"{beat // 3 + 1}.{beat % 3 + 1}"'),
    "decimal commas": instants().replace("\t", ";").replace(".", ",").replace("\n", "\r\n"),
    "a count in each bar": instants(lambda beat: f" {beat % 3 + 1}"),
    "audacity": instants(lambda beat: f"\t{SECONDS[beat]:.9f}\t{'b' if beat % 3 else 'db'}"),
}


@pytest.mark.parametrize("form", LABELLED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_labels_give_the_bars(load, form, encoding):
    found = beats(load(LABELLED[form], encoding))
    assert (found.seconds.tolist(), found.beat.tolist()) == (SECONDS, [1, 2, 3] * 24)


@pytest.mark.parametrize(
    "text",
    [instants(lambda _: ""), instants(lambda _: "").replace(".", ","), instants(lambda _: ",New Point")],
    ids=["bare", "decimal commas", "default labels"],
)
def test_bars_are_found_for_beats_without_labels(load, text):
    found = beats(load(text, metre="3/4", downbeats=[SECONDS[0]]))
    assert found.seconds == pytest.approx(SECONDS, abs=0.02)
    assert found.beat.tolist() == [1, 2, 3] * 24


def test_a_metre_says_that_labelled_beats_are_dotted(load):
    assert set(beats(load(instants(), metre="9/8")).quarters) == {1.5}


def test_loaded_beats_can_be_doubled_and_halved(load):
    assert beats(load(instants(), rate=2)).seconds[::2].tolist() == SECONDS
    assert beats(load(instants(), rate=0.5)).seconds.tolist() == SECONDS[::2]


def test_our_own_table_gives_the_same_beats_again(load, tmp_path):
    first = load(instants(lambda beat: f"\t{(beat + 2) // 3 + 6}.{(beat + 2) % 3 + 1}"), metre="9/8")
    save_beats(first, tmp_path / "table.csv")
    again = beats(read(PLAYED, beats=Beats(file=tmp_path / "table.csv")))
    assert (again.bar[:2].tolist(), again.beat[:2].tolist()) == ([6, 7], [3, 1])
    assert all(map(np.array_equal, again, beats(first)))


def test_a_table_of_several_pieces_gives_each_its_own_rows(load):
    rows = "file,seconds,downbeat\na.mid,1,1\na.mid,2,0\nx/performance.mid,3,1\nx/performance.mid,4,0\n"
    assert beats(load(rows)).seconds.tolist() == [3, 4]
    with pytest.raises(ParticellaError, match=r"no beats of performance\.mid"):
        load(rows.replace("performance", "b"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "from 2 to"),
        ("1.0\n2.0\n1.5\n", "line 3"),
        ("1.0\n1.001\n", "line 2"),
        ("1.0\ntwo\n3.0\n", "line 2"),
        ("NaN\t1.1\n2.0\t1.2\n3.0\t1.3\n", "line 1"),
        ("44100\n88200\n", "in seconds"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(load, text, cause):
    with pytest.raises(ParticellaError, match=f"beats.txt: .*{cause}"):
        load(text)


def test_only_a_line_end_parts_two_beats(load):
    score = load("".join(f"{seconds}\tpoco\u2028rit.\r" for seconds in SECONDS))
    assert score.grid.seconds == pytest.approx(SECONDS, abs=1e-6)


@pytest.mark.parametrize("save", [save_notes, save_windows])
def test_no_table_replaces_the_file_of_beats(load, tmp_path, save):
    path = tmp_path / "beats.csv"
    save_beats(load(instants()), path)
    before = path.read_bytes()
    with pytest.raises(ParticellaError, match="overwrite the input"):
        save(reduce(read(PLAYED, beats=Beats(file=path))), path)
    assert path.read_bytes() == before
