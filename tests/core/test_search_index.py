import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from particella.core.batch.folder import as_method
from particella.core.formats.reading import read
from particella.core.reduction import provenance
from particella.core.search import store
from particella.core.search.index import Index
from particella.core.search.update import IndexUpdate, index_folder
from particella.core.support.errors import Cancelled, ParticellaError
from particella.core.support.parallel import Pool
from tests.support.builders import midi_bytes
from tests.support.songs import melody, typed, write_songs

VERSION_1 = Path(__file__).parents[1] / "stored" / "index-1.index"  # of write_songs(folder, 2), by skyline


@pytest.fixture
def songs(tmp_path):
    return write_songs(tmp_path / "work" / "songs", 4)


@pytest.fixture
def path(songs):
    index_folder(songs, songs.parent / "songs.index", "skyline", jobs=1)
    return songs.parent / "songs.index"


def update(songs, path, recipe=None):
    return [report.status for report in index_folder(songs, path, recipe, jobs=1)]


def test_an_update_reads_only_what_changed_and_equals_a_fresh_index(songs, path):
    (songs / "1.mid").write_bytes(midi_bytes(melody(50)))
    (songs / "2.mid").unlink()
    (songs / "3.mid").write_text("spoilt")
    (songs / "new.kar").write_bytes(midi_bytes(melody(51)))
    assert update(songs, path) == ["up to date", "indexed", "failed", "indexed"]
    update(songs, path.with_name("fresh"), "skyline")
    assert path.read_bytes() == path.with_name("fresh").read_bytes()
    found = [match.file for match in Index.load(path).search(typed(melody(50)[:10]))]
    assert found[0] == "1.mid" and set(found) <= {"0.mid", "1.mid", "new.kar"}


def test_a_removal_alone_is_saved(songs, path):
    (songs / "2.mid").unlink()
    assert update(songs, path) == ["up to date"] * 3
    assert len(Index.load(path)) == 3


def test_another_recipe_or_release_redoes_every_file(songs, path, monkeypatch):
    assert update(songs, path, "entropy-1") == ["indexed"] * 4
    assert not Index.load(path).is_outdated
    monkeypatch.setattr(provenance, "VERSION", "99")
    assert Index.load(path).is_outdated
    assert update(songs, path) == ["indexed"] * 4
    assert Index.load(path).method.recipe.preset_name == "entropy-1"


def stop_after_two(done, total):
    if done == 2:
        raise Cancelled


def test_a_cancelled_build_is_carried_on(songs, tmp_path):
    with pytest.raises(Cancelled):
        list(IndexUpdate(songs, tmp_path / "i").run(as_method("skyline"), Pool(1), stop_after_two))
    assert update(songs, tmp_path / "i") == ["up to date"] * 2 + ["indexed"] * 2


def test_a_cancelled_change_of_recipe_or_a_failed_save_leaves_the_old_index(songs, path, monkeypatch):
    def half(version, header, arrays):
        yield store.MARK
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    with pytest.raises(Cancelled):
        list(IndexUpdate(songs, path).run(as_method("original"), Pool(1), stop_after_two))
    monkeypatch.setattr(store, "_parts", half)
    with pytest.raises(ParticellaError, match="no space left"):
        update(songs, path, "original")
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:10],
        lambda data: data[: len(data) // 2],
        lambda data: bytes(64) + data[64:],
        lambda data: data[:16] + b"\xff" * 8 + data[24:],
        lambda data: data[:1000] + bytes([data[1000] ^ 1]) + data[1001:],
    ],
)
def test_a_damaged_index_is_reported_and_can_be_rebuilt(songs, path, spoil):
    whole = path.read_bytes()
    path.write_bytes(spoil(whole))
    with pytest.raises(ParticellaError, match=r"songs\.index: the index is damaged"):
        Index.load(path)
    update(songs, path, "skyline")
    assert path.read_bytes() == whole


def test_what_is_not_an_index_is_never_overwritten(songs, tmp_path):
    (tmp_path / "thesis").write_text("Chapter 1")
    with pytest.raises(ParticellaError, match="not a Particella index"):
        update(songs, tmp_path / "thesis")
    with pytest.raises(ParticellaError, match="not an index"):
        update(songs, tmp_path)
    assert (tmp_path / "thesis").read_text() == "Chapter 1"


def test_a_newer_index_is_refused_and_kept(songs, path):
    replace(Index.load(path), version=store.INDEX_VERSION + 1).save(path)
    newer = path.read_bytes()
    with pytest.raises(ParticellaError, match="newer Particella"):
        update(songs, path)
    assert path.read_bytes() == newer


def test_an_index_that_moved_with_its_folder_finds_its_pieces(songs, path, tmp_path):
    shutil.move(songs.parent, tmp_path / "moved")
    match = Index.load(tmp_path / "moved" / path.name).search(typed(melody(1)[:8]))[0]
    assert match.path.samefile(tmp_path / "moved" / "songs" / "1.mid")


def test_an_index_copied_with_its_folder_points_at_the_copy(songs, path, tmp_path):
    shutil.copytree(songs.parent, tmp_path / "copy")
    assert Index.load(tmp_path / "copy" / path.name).folder.samefile(tmp_path / "copy" / "songs")


def test_an_index_copied_alone_is_not_misled_by_other_pieces_of_the_same_names(songs, path, tmp_path):
    write_songs(tmp_path / "other" / "songs", 4, notes=20)
    assert Index.load(shutil.copy(path, tmp_path / "other")).folder.samefile(songs)


@pytest.mark.parametrize("change", ["update", "copy over", "empty"])
def test_an_open_index_outlives_a_change_of_its_file_and_knows_of_it(songs, path, change):
    index, tune = Index.load(path), typed(melody(1)[:8])
    before = index.search(tune)
    assert not index.is_stale
    if change == "update":
        update(songs, path, "original")
    else:
        path.write_bytes(VERSION_1.read_bytes() if change == "copy over" else b"")
    assert index.is_stale and index.search(tune) == before


def test_an_update_repeats_the_warnings_about_damage(songs, path):
    (songs / "0.mid").write_bytes((songs / "0.mid").read_bytes()[:-30])
    first, again = (index_folder(songs, path, jobs=1)[0] for _ in range(2))
    assert first.message and again == first._replace(status="up to date")


def test_an_update_keeps_the_options_that_are_not_given(run, songs, path):
    def method_after(*options):
        assert run("index", songs, "-o", path, "--jobs=1", *options)[0] == 0
        method = Index.load(path).method
        return method.recipe.preset_name, *method.reading[:2], method.keep_voices, method.remove_voices

    assert method_after("--repeats", "--remove-voice=0") == ("skyline", True, None, (), ("0",))
    assert method_after("--first-bar=0") == ("skyline", True, 0, (), ("0",))
    assert method_after("--preset=original") == ("original", True, 0, (), ("0",))
    assert method_after("--no-repeats", "--keep-voice=0") == ("original", False, 0, ("0",), ())
    update(songs, path, "skyline")
    assert method_after() == ("skyline", False, 0, ("0",), ())


def test_a_version_1_index_gives_the_bars_and_notes_of_a_score_as_it_is_read_now(tmp_path):
    for name in ("index-1-score.index", "index-1-score.musicxml"):
        shutil.copy(VERSION_1.with_name(name), tmp_path)
    piece, tune = tmp_path / "index-1-score.musicxml", "G4 A4 B4 G4 E4 F#4 D4 E4"
    (match,) = Index.load(piece.with_suffix(".index")).search(tune)
    score = read(piece)
    assert (match.bar, match.warning) == (2, "")
    assert score.pitch[match.notes_in(score)].tolist() == [67, 69, 71, 67, 64, 66, 62, 64]
    piece.unlink()
    (match,) = Index.load(piece.with_suffix(".index")).search(tune)
    assert "as release 1 read them" in match.warning


@pytest.mark.parametrize("name", ["index-1.index", "index-2.index", "index-3.index"])
def test_an_index_of_each_version_still_answers(name):
    match = Index.load(VERSION_1.with_name(name)).search(typed(melody(1)[:8]))[0]
    assert (match.file, match.bar, match.track, match.onset) == ("1.mid", 1, 1, 0)


def test_an_index_of_version_3_holds_titles():
    match = Index.load(VERSION_1.with_name("index-3.index")).search("C4 D4 E4 F4 G4 A4 B4 C5")[0]
    assert match.row()[-2:] == ("Air", "Trad.")
