"""Work that is done a part at a time, to save memory, gives what it would give at once."""

import tracemalloc

import numpy as np

from particella.core import distances, read, reduce
from particella.core.formats import xml
from particella.core.formats.midi import writer
from particella.core.similarity import streams
from particella.core.support.errors import no_progress
from particella.resources import EXAMPLES

SONATA, SYMPHONY = EXAMPLES / "k545.mid", EXAMPLES / "beethoven-5.krn"


def test_a_midi_file_has_the_same_bytes_in_small_batches(monkeypatch):
    source = read(SONATA).source
    at_once = writer.encode_midi(source.events, source.layout)
    monkeypatch.setattr(writer, "BATCH_EVENTS", 7)
    assert writer.encode_midi(source.events, source.layout) == at_once


def test_a_distance_is_the_same_in_small_batches(monkeypatch):
    pieces = [read(SONATA), read(SYMPHONY)]
    at_once = distances(pieces, jobs=1).values
    monkeypatch.setattr(streams, "BATCH_STRETCHES", 7)
    assert np.array_equal(distances(pieces, jobs=1).values, at_once)


def test_a_child_of_the_root_comes_whole_and_before_the_rest_is_parsed(monkeypatch):
    monkeypatch.setattr(xml, "STEP_BYTES", 16)
    tree = xml.GrowingTree(
        b"<score>" + (b"<part>" + b"<bar/>" * 9 + b"</part>") * 3 + b"</score>", no_progress
    )
    assert [(len(part), len(tree.root)) for part in tree.children(no_progress)] == [(9, 2), (9, 3), (9, 3)]


def test_an_orchestral_score_is_read_in_less_memory_than_its_tree_would_take(tmp_path, monkeypatch):
    def peak_bytes(action):
        tracemalloc.start()
        action()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    path = tmp_path / "symphony.musicxml"
    reduce(read(SYMPHONY), "original").save(path)
    read(path)  # so that the readers are loaded
    monkeypatch.setattr(xml, "STEP_BYTES", 4096)
    assert peak_bytes(lambda: read(path)) < 0.7 * peak_bytes(
        lambda: xml.parse_xml(path.read_bytes(), no_progress)
    )
