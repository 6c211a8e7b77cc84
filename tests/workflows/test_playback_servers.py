"""The commands and the player against real JACK, FluidSynth and PulseAudio."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import mido
import numpy as np
import pytest

from particella.app.main import main
from particella.core.playback import BUILT_IN, VIRTUAL
from particella.core.playback.player import Player
from tests.support import servers
from tests.support.builders import QUARTER, make_score, midi_bytes, tune
from tests.support.model_synth import ModelSynth
from tests.support.servers import RATE, cents_between, decibels, strongest_hertz, wait_for

PARTICELLA = (sys.executable, "-c", "import sys; from particella.app.main import main; sys.exit(main())")
FLUTE = [(0, mido.Message("program_change", program=73))]
PEDAL = [(0, mido.Message("control_change", control=64, value=127))]
HELD_CHORD = [(0, 200 * QUARTER, pitch) for pitch in (60, 64, 67)]


@pytest.fixture(autouse=True)
def only_our_servers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    with servers.no_servers():
        yield


@pytest.fixture
def listener():
    with servers.jack_server(), servers.midi_listener() as listener:
        yield listener


def particella(*arguments):
    return subprocess.run([*PARTICELLA, *arguments], capture_output=True, text=True, timeout=60)


def piece(notes, extra=()):
    Path("piece.mid").write_bytes(midi_bytes(notes, extra))
    return "piece.mid", "--preset", "original"


@contextmanager
def player_on(output, score):
    reports = []
    with Player(reports.append) as player:
        player.choose_output(output)
        player.load(score)
        wait_for(lambda: player.status.commands_done == 2)
        yield player, lambda: [report for report in reports if isinstance(report, str)]


def processes_below(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


def test_a_jack_port_is_listed_and_receives_the_reduction_in_order(listener):
    listed = particella("ports")
    assert (listed.stdout.splitlines(), listed.stderr) == ([BUILT_IN, "listener:in", VIRTUAL], "")
    melody = [72, 74, 76, 77, 79, 77, 76, 74]
    name, *_ = piece([*tune(melody, 120), *tune([48] * 8, 120)])
    played = particella("play", name, "--preset", "skyline", "--port", "LISTEN")
    assert (played.returncode, played.stderr) == (0, "")
    assert listener.pitches() == melody
    assert not ModelSynth(listener.messages()).sounding


def test_a_burst_of_six_thousand_messages_arrives_whole(listener):
    notes = [
        (0, 1, pitch, track, channel) for track in (0, 1) for channel in range(16) for pitch in range(94)
    ]
    assert particella("play", *piece(notes), "--port", "listener").returncode == 0
    wait_for(lambda: len(listener.pitches()) == len(notes))  # the listener may be behind with its log
    wait_for(lambda: not ModelSynth(listener.messages()).sounding)


@pytest.mark.parametrize("ending", [signal.SIGINT, getattr(signal, "SIGKILL", None)], ids=["ctrl-c", "kill"])
def test_ending_the_command_leaves_no_note_and_no_process(listener, ending):
    command = (*PARTICELLA, "play", *piece(HELD_CHORD, PEDAL), "--port", "listener")
    with servers.running(*command, start_new_session=True) as process:
        wait_for(lambda: len(listener.pitches()) == 3)
        (child,) = processes_below(process.pid)
        os.killpg(process.pid, ending)
        assert process.wait(20) == -ending
    wait_for(lambda: has_ended(child))
    assert not ModelSynth(listener.messages()).sounding


def test_a_player_that_is_killed_leaves_no_note_held():
    command = (*PARTICELLA, "play", *piece(HELD_CHORD, PEDAL), "--port", "listener")
    with (
        servers.jack_server(patience_ms=100),  # it stands still for ten times this when a client is killed
        servers.midi_listener() as listener,
        servers.running(*command, stderr=subprocess.PIPE) as process,
    ):
        wait_for(lambda: len(listener.pitches()) == 3)
        (child,) = processes_below(process.pid)
        os.kill(child, signal.SIGKILL)
        assert process.wait(30) == 1
        assert b"stopped unexpectedly" in process.stderr.read()
        wait_for(lambda: not ModelSynth(listener.messages()).sounding)


def test_enter_flips_the_command_between_the_reduction_and_the_original(listener):
    name, *_ = piece(HELD_CHORD)
    command = (*PARTICELLA, "play", name, "--preset", "skyline", "--port", "listener", "--ab")
    with servers.running(*command) as process:
        for pitches in ({67}, {60, 64, 67}, {67}):
            keys = {(0, pitch) for pitch in pitches}
            wait_for(lambda keys=keys: ModelSynth(listener.messages()).sounding == keys)
            process.stdin.write(b"\n")
            process.stdin.flush()
    assert listener.pitches().count(67) == 1


def test_a_slider_replaces_the_arrangement_while_it_plays_and_the_last_step_wins(listener):
    original = make_score(HELD_CHORD)
    with player_on("listener:in", original) as (player, told):
        player.play()
        wait_for(lambda: len(listener.pitches()) == 3)
        for bass in range(20, 50):
            player.switch_to(make_score([HELD_CHORD[2], (0, 200 * QUARTER, bass)]))
        wait_for(lambda: ModelSynth(listener.messages()).sounding == {(0, 67), (0, 49)})
        player.switch_to(original, np.array([True, False, True]))
        wait_for(lambda: ModelSynth(listener.messages()).sounding == {(0, 60), (0, 67)})
        wait_for(lambda: player.status.commands_done == player.commands_sent)
        assert (listener.pitches().count(67), told()) == (1, [])


WINDOW = """
import sys
from pathlib import Path
from PySide6.QtCore import QSocketNotifier
from PySide6.QtWidgets import QApplication
from particella.app.shell.window import MainWindow
application = QApplication([])
window = MainWindow(Path("piece.mid"))
def play():
    window.transport.choose_output("listener:in")
    window.transport.mix.flip()
    window.transport.play_or_pause()
window.session.opened.connect(play)
order_to_close = QSocketNotifier(0, QSocketNotifier.Type.Read)
order_to_close.activated.connect(window.close)
window.show()
application.exec()
"""


@pytest.mark.parametrize("ending", ["close", "kill"])
def test_ending_the_window_leaves_no_note_and_no_process(listener, ending):
    piece(HELD_CHORD, PEDAL)
    with servers.running(sys.executable, "-c", WINDOW) as window:
        wait_for(lambda: len(listener.pitches()) == 3)
        children = processes_below(window.pid)
        window.kill() if ending == "kill" else window.stdin.close()
        assert window.wait(20) == (-signal.SIGKILL if ending == "kill" else 0)
    wait_for(lambda: children and all(map(has_ended, children)))
    assert not ModelSynth(listener.messages()).sounding


def test_a_port_is_taken_up_when_plugged_in_and_stops_playback_when_pulled_out():
    with servers.jack_server(), player_on("late:in", make_score(HELD_CHORD)) as (player, told):
        assert player.status.output == BUILT_IN
        with servers.midi_listener("late") as listener:
            wait_for(lambda: player.status.output == "late:in")
            player.play()
            wait_for(lambda: listener.pitches() and player.status.playing)
        wait_for(lambda: not player.status.playing)
        assert "late:in is no longer connected, so playback stopped." in told()
        assert "late:in" not in player.status.outputs


def test_playback_stops_with_a_message_when_jack_itself_ends():
    with (
        servers.jack_server() as jack,
        servers.midi_listener(),
        player_on("listener:in", make_score(HELD_CHORD)) as (player, told),
    ):
        player.play()
        wait_for(lambda: player.status.playing)
        jack.terminate()
        jack.wait(20)
        wait_for(lambda: not player.status.playing)
        assert told() == ["listener:in is no longer connected, so playback stopped."]


KEYBOARD_READER = """
import sys
from particella.core.playback.ports import input_names, open_input
with open_input(input_names()[0], lambda pitch, seconds: print(pitch, seconds, flush=True)):
    print("ready", flush=True)
    sys.stdin.read()
"""


def test_another_program_hears_the_virtual_port_as_a_keyboard():
    with (
        servers.jack_server(),
        player_on(VIRTUAL, make_score(tune([60, 64, 67], 120))) as (player, _),
        servers.running(
            sys.executable, "-c", KEYBOARD_READER, ends_with_input=True, stdout=subprocess.PIPE
        ) as reader,
    ):
        assert reader.stdout.readline() == b"ready\n"
        player.play()
        pitches, seconds = np.array([reader.stdout.readline().split() for _ in range(3)], dtype=float).T
    assert pitches.tolist() == [60, 64, 67]
    assert seconds[0] < seconds[2]


def test_fluidsynth_sounds_the_right_pitch():
    score = make_score([(0, 200 * QUARTER, 81)], FLUTE)
    with servers.jack_server(1024), servers.fluidsynth(), player_on("fluid:midi_00", score) as (player, _):
        player.play()
        wait_for(lambda: player.status.seconds > 0.1)
        subprocess.run(["jack_rec", "-f", "out.wav", "-d", "1", "-b", "16", "fluid:left"], **servers.QUIET)
    sound = servers.read_wav("out.wav")[:, 0]
    assert decibels(sound) > -60
    assert cents_between(strongest_hertz(sound), 880) < 20


def test_the_built_in_sound_is_the_default_and_is_recorded_at_the_right_pitch():
    with servers.pulse_server() as (_, recorded):
        played = particella("play", *piece([(0, 2 * QUARTER, 81)], FLUTE))
        sound = recorded()[-4 * RATE :]
    assert (played.returncode, played.stderr) == (0, "")
    assert cents_between(strongest_hertz(sound), 880) < 20
    assert np.abs(sound).max() > 0.02


def test_losing_the_audio_device_stops_playback_with_a_message():
    with servers.pulse_server() as (pulse, _), player_on(BUILT_IN, make_score(HELD_CHORD)) as (player, told):
        player.play()
        wait_for(lambda: player.status.seconds > 0.1)
        pulse.terminate()
        wait_for(lambda: not player.status.playing)
        assert told() == ["The audio device is no longer connected, so playback stopped."]


def test_play_gives_up_with_a_message_when_the_sound_server_is_frozen():
    with servers.pulse_server() as (pulse, _):
        pulse.send_signal(signal.SIGSTOP)
        try:
            played = particella("play", *piece(HELD_CHORD))
        finally:
            pulse.send_signal(signal.SIGCONT)
    assert played.returncode == 1
    assert "The sound system does not answer" in played.stderr


def test_render_takes_a_range_of_bars():
    assert (
        main(["render", *piece(tune([72, 81, 76], 4 * QUARTER), FLUTE), "--bars", "2-2", "-o", "bar.wav"])
        == 0
    )
    sound = servers.read_wav("bar.wav")[:, 0]
    assert 2 <= len(sound) / RATE < 3
    assert cents_between(strongest_hertz(sound), 880) < 20


def test_with_no_device_play_says_so_in_one_sentence_and_render_still_works():
    servers.require("true")  # only on Linux can a test hide the devices
    played, wrong = particella("play", *piece(tune([60]))), particella("play", "piece.mid", "--port", "Moog")
    assert (played.returncode, played.stderr.count("\n")) == (1, 1)
    assert "no audio device" in played.stderr
    assert (wrong.returncode, wrong.stderr.count("\n")) == (1, 1)
    assert "no port is named 'Moog'" in wrong.stderr
    assert particella("render", *piece(tune([60])), "-o", "out.wav").returncode == 0
    assert np.abs(servers.read_wav("out.wav")).max() > 0.02
    assert particella("render", "piece.mid", "-o", "out.mp3").returncode == 2
