from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from particella.core.analysis.motifs.query import Query, parse_query
from particella.core.batch.folder import as_method
from particella.core.formats.reading import read
from particella.core.reduction.reduce import reduce
from particella.core.search import matches, scan
from particella.core.search.contents import piece_of
from particella.core.search.experiment import Experiment, badly_sung, outcome_of, reciprocal_rank
from particella.core.search.grams import likely_notes
from particella.core.search.index import Index
from particella.core.search.lines import CONTEXT_NOTES, passages_of
from particella.core.search.transport import earth_movers_distances
from particella.core.support.parallel import Pool
from tests.support.builders import QUARTER, make_score, tune
from tests.support.songs import melody, typed, write_songs

SONGS = 40


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    folder = write_songs(tmp_path_factory.mktemp("songs"), SONGS)
    rows = (f"{seed}.mid,1,0,99999\n" for seed in range(SONGS))
    (folder / "labels.csv").write_text("file,track,start_tick,end_tick\n" + "".join(rows))
    return Experiment(folder, Pool(1))


@pytest.fixture(scope="module")
def index(experiment):
    return experiment.index(as_method("skyline"))


def index_of(**pieces):
    found = (piece_of(name, reduce(make_score(notes), "skyline")) for name, notes in pieces.items())
    return Index.of(Path(), as_method("skyline"), found)


def test_a_passage_in_another_key_and_tempo_is_found_at_its_place(index):
    passage = melody(7)[10:18]
    best, second, *_ = index.search(typed(passage, transpose=-5))
    onset = passage[0][0]
    assert (best.file, best.track, best.transposition) == ("7.mid", 1, 5)
    assert (best.bar, best.onset) == (onset // (4 * QUARTER) + 1, onset / QUARTER / 2)
    assert best.distance == pytest.approx(0, abs=1e-3) and second.distance > 0.5
    score = read(best.path)
    assert score.onset_ticks[best.notes_in(score)].tolist() == [note[0] for note in passage]


@pytest.mark.parametrize("first", [0, 35])
def test_five_notes_are_found_at_either_end_of_the_index(first):
    (match,) = index_of(only=melody(3)).search(typed(melody(3)[first : first + 5]))
    assert match.pitches == tuple(note[2] for note in melody(3)[first : first + 5])


def test_a_dropped_and_a_doubled_note_still_give_the_whole_passage(index):
    passage = melody(11)[5:19]
    best = index.search(typed(passage[:4] + passage[5:10] + passage[9:]))[0]
    assert (best.file, best.pitches) == ("11.mid", tuple(note[2] for note in passage))


def test_rhythm_counts_only_when_it_is_given():
    pitches = [60, 62, 64, 65, 67, 69]
    dotted = [(place // 2 * 960 + place % 2 * 720, 200, pitch) for place, pitch in enumerate(pitches)]
    index = index_of(dotted=dotted, even=tune([60, 62, 64, 66, 67, 69]))
    assert index.search("C D E F G A")[0].file == "dotted"
    assert index.search("C:1 D E F G A")[0].file == "even"


def test_without_octaves_a_leap_may_go_either_way():
    twinkle = [72, 72, 79, 79, 81, 81, 79, 77]
    index = index_of(
        fifth_up=tune([20, 90, 30, *twinkle]), fourth_down=tune([60, 60, 55, 55, 57, 57, 55, 52])
    )
    best = index.search("C C G G A A G F")[0]
    assert (best.file, best.pitches, best.transposition) == ("fifth_up", tuple(twinkle), 12)
    assert best.distance == pytest.approx(0, abs=1e-3)
    assert index.search("C4 C G G A A G F")[0].file == "fourth_down"


def test_a_long_query_is_found_though_half_of_it_is_a_repeat_that_is_not_stored():
    verse, chorus, bridge = ([note[2] for note in melody(seed, 30)] for seed in (1, 2, 3))
    others = {str(seed): tune([note[2] for note in melody(seed, 200)]) for seed in range(10, 40)}
    index = index_of(song=tune(verse + chorus + bridge + chorus), **others)
    assert index.search(typed(tune(bridge[-3:] + chorus[:22])))[0].file == "song"


def test_a_tune_that_passes_from_voice_to_voice_is_found_whole():
    notes = [(*note[:3], place // 6 % 2) for place, note in enumerate(melody(4, 24))]
    reduction = reduce(make_score(notes), "melody", {"melody": 0})
    certain = replace(reduction, analysis=replace(reduction.analysis, melody=np.ones(len(notes))))
    index = Index.of(Path(), as_method("melody"), [piece_of("duet", certain)])
    assert index.search(typed(notes[2:14]))[0].voices == tuple(note[3] for note in notes[2:14])


def test_no_match_runs_from_one_file_into_the_next():
    notes = melody(2, 16)
    index = index_of(a=notes[:8], b=notes[8:])
    assert {len(match.pitches) for match in index.search(typed(notes))} == {8}


def test_files_that_state_the_query_often_do_not_crowd_out_the_others():
    random, riff = np.random.default_rng(0), [60, 67, 65, 72, 62, 64, 71]

    def song():
        return tune([pitch for _ in range(30) for pitch in (*random.integers(55, 80, 8).tolist(), *riff)])

    index = index_of(**{f"song{number}": song() for number in range(20)})
    assert len(index.search("C4:1 G4 F4 C5 D4 E4 B4", count=20)) == 20


def test_drums_are_not_indexed_and_an_empty_index_finds_nothing():
    index = index_of(drums=tune([36, 38, 42, 46, 49, 51], channel=9), silent=[])
    assert index.search("C D E F G") == []


def test_the_earth_movers_distance_is_that_of_the_best_assignment():
    query = parse_query("C4 D4 E4 F4 G4")
    pitch, seconds = np.array([60, 65, 61, 65, 67]), np.array([10, 10.2, 11.4, 11.5, 12])
    late = (np.arange(5)[:, None] - (seconds - 10) * 2) * matches.SEMITONES_A_STEP
    ground = np.hypot(late, query.pitch[:, None] - pitch)
    expected = ground[linear_sum_assignment(ground)].mean()  # with equal weights, nothing is split
    timed = Query(query.pitch, query.onsets)
    found = matches.ground_distances(timed, np.arange(5), pitch, seconds, np.arange(5))
    assert earth_movers_distances([found]) == pytest.approx([expected])


@pytest.mark.parametrize("height", [1, 5, 12])
@pytest.mark.parametrize("levels", [1, 3, 10**6])  # few levels make many ties
def test_the_earth_movers_distance_splits_masses_between_sets_of_unequal_size(height, levels):
    random = np.random.default_rng(0)
    grounds = [random.integers(levels, size=(height, width)) / levels for width in range(1, 17)]
    # With each point copied until both sets are of one size, the problem is again an assignment.
    copied = [np.repeat(np.repeat(ground, ground.shape[1], 0), height, 1) for ground in grounds]
    expected = [ground[linear_sum_assignment(ground)].mean() for ground in copied]
    assert earth_movers_distances(grounds) == pytest.approx(expected, abs=1e-9)


def test_a_passage_repeated_in_any_key_is_stored_once_and_every_run_survives():
    verse = [note[2] for note in melody(5, 30)]
    pitches = [*verse, 90, *verse, 30, *(pitch + 2 for pitch in verse), 91, 92]
    stored = passages_of(reduce(make_score(tune(pitches)), "skyline"))["pitch"].astype(int)

    def runs(line):
        return {tuple(np.diff(line[at : at + CONTEXT_NOTES])) for at in range(len(line) - CONTEXT_NOTES + 1)}

    assert runs(pitches) <= runs(stored)
    assert (
        len(passages_of(reduce(make_score(tune(verse * 20)), "skyline"))["pitch"]) == 30 + CONTEXT_NOTES - 1
    )


def test_the_same_pitches_in_another_rhythm_are_not_a_repeat():
    notes = melody(5, 20)
    even = tune([note[2] for note in notes], start=100 * QUARTER)
    assert index_of(piece=notes + even).search(typed(even[4:14]))[0].onset == 52


def test_the_scan_does_not_depend_on_its_blocks(index, monkeypatch):
    arguments = parse_query(typed(melody(0)[:12])), index.arrays["pitch"], index.arrays["gap"]
    whole = scan.scan(*arguments)
    monkeypatch.setattr(scan, "BLOCK_NOTES", 100)
    assert scan.scan(*arguments).tolist() == whole.tolist()


def test_the_filter_skips_most_notes_and_keeps_the_songs(index, experiment, monkeypatch):
    monkeypatch.setattr(matches, "FILTER_ABOVE_NOTES", 0)
    trials = experiment.trials(30, [12])[12]
    assert np.mean([len(likely_notes(query, index.arrays)) for _, query in trials]) < index.note_count / 2
    assert np.mean([reciprocal_rank(index, trial) for trial in trials]) > 0.95


def test_the_experiment_tells_a_reduction_that_keeps_the_tunes_from_one_that_loses_them(index, experiment):
    trials = experiment.trials(20, [12])
    drones = experiment.index(replace(as_method("skyline"), remove_voices=("1",)))
    whole, lost = outcome_of(index, trials), outcome_of(drones, trials)
    assert (whole.kept_notes, lost.kept_notes) == (SONGS * 50, SONGS * 10)
    assert whole.mean_reciprocal_ranks[12] > 0.95 and lost.mean_reciprocal_ranks[12] < 0.25


def test_bad_singing_has_the_stated_share_of_wrong_pitches():
    random = np.random.default_rng(0)
    sung = [badly_sung(Query(np.full(20, 60), np.arange(20.0)), random).pitch for _ in range(300)]
    assert np.mean([np.mean(pitch != np.median(pitch)) for pitch in sung]) == pytest.approx(0.15, abs=0.02)
    assert min(map(len, sung)) < 19 and max(map(len, sung)) > 21
