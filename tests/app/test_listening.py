import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut

from particella.app.common.jobs import Jobs
from particella.app.common.notices import Notices
from particella.app.session.loading import another_piece
from particella.app.session.session import Session
from particella.app.session.transport import Transport
from particella.core.formats.reading import read
from particella.core.playback import BUILT_IN
from particella.core.reduction.recipe import as_recipe
from particella.core.support.errors import no_progress
from particella.widgets.common.transport_bar import Hearing
from tests.support import servers
from tests.support.builders import QUARTER, make_score, midi_bytes
from tests.support.model_synth import ModelSynth

LONG = 400 * QUARTER
TOP, UNDER, BASS = (0, 72), (0, 60), (1, 36)  # channel and pitch; the skyline removes UNDER
PATIENCE = 20_000


class Desk:
    def __init__(self, qtbot, path):
        self.qtbot, self.notices, self.told = qtbot, Notices(), []
        self.notices.told.connect(self.told.append)
        self.session = Session(Jobs(self.notices), self.notices)
        self.session.set_recipe(as_recipe("skyline"))
        self.transport = Transport(self.session, self.notices)
        self.bar = self.transport.widget
        qtbot.addWidget(self.bar)
        self.open(path)

    def open(self, path):
        self.session.begin(another_piece(read(path), self.session.choices, None, no_progress))

    def click(self, button):
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)


@pytest.fixture
def desk(qtbot, tmp_path):
    path = tmp_path / "piece.mid"
    path.write_bytes(
        midi_bytes([(0, LONG, pitch, channel, channel) for channel, pitch in (TOP, UNDER, BASS)])
    )
    with servers.no_servers():
        desk = Desk(qtbot, path)
        yield desk
        desk.transport.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("player")]


@pytest.fixture
def hears(desk):
    """Chooses a JACK port in the output box, and gives a wait until exactly these keys sound there."""
    with servers.jack_server(), servers.midi_listener() as listener:
        box = desk.bar.output_box
        desk.bar.show()
        desk.until(lambda: box.findText("listener:in") > 0)
        box.activated.emit(box.findText("listener:in"))
        yield lambda *keys: desk.until(lambda: ModelSynth(listener.messages()).sounding == set(keys))
        desk.transport.close()


def test_what_is_heard_follows_the_buttons_the_recipe_and_the_voices_while_playing(desk, hears):
    transport, kept = desk.transport, desk.session.reduction.kept.copy()
    desk.click(desk.bar.play_button)
    hears(TOP, BASS)
    transport.mix.flip()
    hears(TOP, UNDER, BASS)
    desk.click(desk.bar.hearing_buttons.button(Hearing.REMOVED))
    hears(UNDER)
    transport.mix.flip()
    desk.session.set_view(replace(desk.session.view, muted=frozenset([1])))
    hears(TOP)
    assert np.array_equal(desk.session.reduction.kept, kept)
    desk.session.set_recipe(as_recipe("original"))
    hears(TOP, UNDER)
    desk.until(lambda: transport.seconds > 0)
    desk.click(desk.bar.stop_button)
    hears()
    assert (transport.seconds, transport.playing) == (0, False)


def test_an_arrangement_is_heard_as_written_and_follows_its_slider_while_playing(desk, hears, tmp_path):
    chord = (84, 79, 76, 72, 67, 60, 36)
    notes = [(0, LONG, pitch, voice, voice) for voice, pitch in enumerate(chord)]
    (tmp_path / "chord.mid").write_bytes(midi_bytes(notes))
    desk.session.set_recipe(as_recipe("piano").changed(0))
    desk.until(lambda: not desk.session.is_analysing)
    desk.open(tmp_path / "chord.mid")

    def written():
        reduced = desk.session.reduction.reduced
        return set(zip(reduced.channel.tolist(), reduced.pitch.tolist(), strict=True))

    desk.click(desk.bar.play_button)
    hears(*(fullest := written()))
    desk.session.preview(as_recipe("piano").changed(1))
    assert len(written()) < len(fullest) < len(chord)
    hears(*written())
    desk.transport.mix.flip()
    hears(*enumerate(chord))


def test_an_excerpt_a_clicked_note_and_another_piece_each_replace_what_sounded(desk, hears):
    transport = desk.transport
    transport.seek(30)
    transport.audition(make_score([(0, LONG, 50)]), transpose=2)
    hears((0, 52))
    transport.stop()
    hears()
    assert transport.seconds == 30
    transport.hear_note(2)
    hears(BASS)
    transport.play_or_pause()
    hears(TOP, BASS)
    desk.open(desk.session.reduction.score.path)
    hears()
    assert (transport.seconds, transport.playing) == (0, False)


def test_the_output_is_remembered(desk, hears):
    again = Transport(desk.session, desk.notices)
    again.play_or_pause()
    try:
        hears(TOP, BASS)
    finally:
        again.close()
    hears()


@pytest.mark.skipif(sys.platform != "linux", reason="only on Linux can a test hide the devices")
def test_with_no_device_the_bar_says_so_and_playing_explains(desk):
    desk.bar.show()
    desk.until(lambda: desk.bar.output_box.currentText() == "No audio device")
    assert desk.told == []
    desk.click(desk.bar.play_button)
    desk.until(lambda: desk.told and not desk.transport.playing)
    assert "no audio device" in desk.told[0]
    assert desk.bar.output_box.currentData() == BUILT_IN


def test_a_player_that_died_is_reported_and_replaced(desk):
    transport = desk.transport
    with servers.pulse_server():
        transport.play_or_pause()
        desk.until(lambda: transport.seconds > 0)
        transport._player._process.kill()
        desk.until(lambda: desk.told == ["The player stopped unexpectedly."])
        assert not transport.playing
        before = transport.seconds
        transport.play_or_pause()
        desk.until(lambda: transport.seconds > before)


def test_the_position_and_the_loop_work_before_any_process_has_started(desk):
    transport, bar = desk.transport, desk.bar
    transport.seek(65)  # at 120 in four-four, 130 beats have gone by
    assert (bar.bar_label.text(), bar.time_label.text()) == ("bar 33.3", "1:05 / 3:20")
    transport.set_loop((8, 4))
    assert (transport.loop, transport.seconds, bar.loop_button.isChecked()) == ((4, 8), 4, True)
    desk.click(bar.loop_button)
    assert transport.loop is None
    desk.click(bar.loop_button)
    assert transport.loop == (4, 8)
    assert transport._player is None


def test_space_still_reaches_the_window_while_the_tempo_box_has_the_focus(desk, qtbot):
    shortcut, box = QShortcut(Qt.Key.Key_Space, desk.bar), desk.bar.tempo_box
    with qtbot.waitActive(desk.bar):
        desk.bar.show()
    box.setFocus()
    box.selectAll()
    qtbot.keyClicks(box, "75")
    qtbot.keyClick(box, Qt.Key.Key_Return)
    with qtbot.waitSignal(shortcut.activated):
        qtbot.keyClick(box, Qt.Key.Key_Space)
    assert box.value() == 75


def test_audio_is_exported_from_the_menu_as_the_reduction_whatever_is_being_heard(open_window, tmp_path):
    source = tmp_path / "short.mid"
    source.write_bytes(midi_bytes([(0, QUARTER, 69, 0, 0, 40), (0, QUARTER, 62, 0, 0, 127)]))
    user = open_window(source, "skyline")
    user.window.transport.mix.hear(Hearing.REMOVED)
    user.export(tmp_path / "short.wav", "wav")
    sound = servers.read_wav(tmp_path / "short.wav")[:, 0]
    assert servers.cents_between(servers.strongest_hertz(sound), 440) < 15
