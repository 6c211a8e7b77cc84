"""Playback while a threshold is dragged in the real window on 100,000 notes. Needs the test servers.

python -m tests.benchmarks.playback [timing] [sound] [render] [agreement]
"""

import io
import itertools
import math
import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread
from unittest import mock

import mido
import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from particella.app.shell.window import MainWindow
from particella.core.formats.reading import read
from particella.core.playback.audio_file import render
from particella.core.playback.synth.soundfont import FLAT_LOOPS, WHISTLE, general_midi, soundfont_path
from particella.core.reduction.recipe import as_recipe
from particella.widgets.common.transport_bar import Hearing
from tests.benchmarks.common import large_piece, print_table
from tests.support import servers
from tests.support.builders import QUARTER, midi_bytes
from tests.support.driver import keep_settings_in
from tests.support.sound_checks import DRUMS, differences_from_fluidsynth

NOTES = 100_000
TIMING_SECONDS, SOUND_SECONDS, RIVAL_SECONDS = 60, 60, 8
DRONE = 127  # a note that lasts the whole piece, so that any change in its fate shows at the port at once
RECIPE = as_recipe("entropy-4").changed(skyline=False)
SERVICE = "particella.core.playback.service"
SEND_LOGGER = """
import sys, time
if "particella.core.playback.service" in sys.orig_argv:
    from particella.core.playback.devices.port_output import PortOutput
    transmit, close, times = PortOutput.transmit, PortOutput.close, []
    def logged(port, when, channel, message):
        transmit(port, when, channel, message)
        if message[0] == 0x90:
            times.append(time.perf_counter())
    def save(port):
        with open({log!r}, "w") as log:
            print(*times, file=log)
        close(port)
    PortOutput.close = save
    PortOutput.transmit = logged
"""


def piece_with_drone():
    file = mido.MidiFile(file=io.BytesIO(large_piece(NOTES - 1)))
    track = next(track for track in file.tracks if track.name == "Harp")
    first = next(place for place, message in enumerate(track) if message.type == "note_on")
    track.insert(first + 1, track[first].copy(note=DRONE, time=0))
    track.insert(-1, mido.Message("note_off", channel=track[first].channel, note=DRONE))
    return file


def run_for(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def run_until(condition):
    servers.wait_for(lambda: run_for(0.02) or condition(), 60)


@contextmanager
def window_on(path):
    keep_settings_in(Path(tempfile.mkdtemp(dir=path.parent)))  # or it would offer the last window's work
    window = MainWindow(path)
    window.showNormal()
    window.resize(1600, 900)
    run_until(lambda: window.session.reduction)
    window.session.set_recipe(RECIPE)
    run_until(lambda: not window.jobs.running)
    try:
        yield window
    finally:
        window.close_without_asking()


@contextmanager
def dragging(window):
    """A step of the slider 120 times a second, as a mouse gives them, each of which repaints the rolls."""
    steps = itertools.count()
    timer = QTimer(interval=8)
    timer.timeout.connect(
        lambda: window.session.preview(RECIPE.changed(0.5 + 0.4 * math.sin(next(steps) / 20)))
    )
    timer.start()
    yield
    timer.stop()


@contextmanager
def logging_sends(folder):
    """Players started inside note when each note-on has gone to RtMidi, before JACK adds its own jitter."""
    (folder / "sitecustomize.py").write_text(SEND_LOGGER.format(log=str(folder / "sent")))
    with mock.patch.dict(os.environ, PYTHONPATH=str(folder)):
        yield lambda: np.loadtxt(folder / "sent")


def arrivals(listener, since):
    return [when for when, message in listener.timed() if when > since and message[0] >> 4 == 9]


def lateness_ms(times, onsets):
    """The promptest note counts as on time."""
    late = np.array(times) - onsets[: len(times)]
    return (late - late.min()) * 1000


def play_with_mido(messages, stop, sent):
    with mido.Backend("mido.backends.rtmidi/UNIX_JACK").open_output("listener:in") as port:
        for message in messages:
            if stop.is_set():
                return
            port.send(message)
            if message.type == "note_on":
                sent.append(time.perf_counter())


def response_ms(listener, change):
    """From each change until the drone starts or stops at the port."""
    asked = []
    for turn in range(40):
        asked.append(time.perf_counter())
        change(turn % 2 == 0)
        run_for(0.1)
    heard = np.array(
        [when for when, message in listener.timed() if message[0] < 0xA0 and message[1] == DRONE]
    )
    return (heard[heard > asked[0]] - asked) * 1000


def timing(folder, file):
    with (
        logging_sends(folder) as sends,
        servers.jack_server(32),
        servers.midi_listener() as listener,
        window_on(folder / "large.mid") as window,
    ):
        transport, session = window.transport, window.session
        score = session.reduction.score
        transport.choose_output("listener:in")
        transport.mix.hear(Hearing.ORIGINAL)  # the notes that mido plays; each step still goes to the player
        run_for(2)
        with dragging(window):
            start = time.perf_counter()
            transport.play_or_pause()
            run_for(TIMING_SECONDS)
            transport.stop()
        run_for(0.2)
        times = {"Particella, when sent": [], "Particella, through JACK": arrivals(listener, start)}

        file.merged_track  # noqa: B018 (mido's preparation is not counted against it)
        stop, start, sent = Event(), time.perf_counter(), []
        thread = Thread(target=play_with_mido, args=(file.play(), stop, sent))
        with dragging(window):
            thread.start()
            run_for(TIMING_SECONDS)
            stop.set()
            thread.join()
        times |= {"mido, when sent": sent, "mido, through JACK": arrivals(listener, start)}

        session.preview(RECIPE.changed(1.0))
        transport.mix.hear(Hearing.REDUCED)
        transport.seek(score.onset_seconds[score.pitch == DRONE][0] + 1)
        transport.play_or_pause()
        run_for(0.5)
        flips = response_ms(listener, lambda _: transport.mix.flip())
        slides = response_ms(listener, lambda keep: session.preview(RECIPE.changed(0.0 if keep else 1.0)))
    times["Particella, when sent"] = sends()[: len(times["Particella, through JACK"])]
    results = {f"Lateness: {name}": lateness_ms(when, score.onset_seconds) for name, when in times.items()}
    results |= {"A/B to the port": flips, "Slider to the port": slides}
    rows = [
        (name, len(ms), *(f"{x:.1f}" for x in np.percentile(ms, (50, 99)))) for name, ms in results.items()
    ]
    print_table(("MIDI", "Events", "Median ms", "99th percentile ms"), rows)


def cpu_share(pid, seconds):
    def used():
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    before = used()
    run_for(seconds)
    return f"{(used() - before) / seconds:.1%}"


def sound(folder, _):
    strings = [(0, mido.Message("program_change", program=48))]
    chord = folder / "chord.mid"
    chord.write_bytes(midi_bytes([(0, 200 * QUARTER, pitch) for pitch in range(32, 96)], strings))
    with servers.pulse_server() as (_, recorded):
        with window_on(folder / "large.mid") as window, dragging(window):
            window.transport.audition(read(chord))
            run_until(lambda: recorded().any())
            run_for(1)
            start = len(recorded())
            (player,) = (child for child in psutil.Process().children() if SERVICE in child.cmdline())
            share = cpu_share(player.pid, SOUND_SECONDS)
            heard = recorded()[start:]
            is_gap = ~heard[: len(heard) // 32 * 32].reshape(-1, 32).any(axis=1)
            gaps = np.count_nonzero(is_gap[1:] & ~is_gap[:-1])
            rows = [("Particella", share, f"{gaps} in {len(heard) / servers.RATE:.1f} s")]
        for name, effects in (("FluidSynth", 1), ("FluidSynth, no reverb or chorus", 0)):
            options = ("-q", "-n", "-a", "pulseaudio", "-z", 768, "-R", effects, "-C", effects)
            with servers.running("fluidsynth", *options, soundfont_path(), chord) as rival:
                run_for(1)
                rows.append((name, cpu_share(rival.pid, RIVAL_SECONDS), ""))
    print_table(("64 string notes, PulseAudio", "Share of a core", "Gaps recorded"), rows)


def rendering(folder, _):
    rows = []
    for notes in (500, 5_000):
        source = folder / f"{notes}.mid"
        source.write_bytes(large_piece(notes))
        times = [sum(os.times()[:4])]
        seconds = render(read(source), folder / "ours.wav")
        times.append(sum(os.times()[:4]))
        for effects in (True, False):
            servers.fluidsynth_render(source, folder / "theirs.wav", effects)
            times.append(sum(os.times()[:4]))
        rows.append((f"{notes:,} notes, {seconds:.0f} s", *(f"{cpu:.2f}" for cpu in np.diff(times))))
    print_table(("Rendering, CPU seconds", "Particella", "FluidSynth", "No reverb or chorus"), rows)


def is_retuned(program, pitch):
    zones = general_midi().zones(False, program, pitch)
    return program == WHISTLE or any(zone["sample"] in FLAT_LOOPS for zone in zones)


def agreement(folder, _):
    groups = {
        "Programs 1-112 at C2, C4, C6, unless retuned": [
            case for case in itertools.product(range(112), (36, 60, 84)) if not is_retuned(*case)
        ],
        "Percussion and effects, 113-128": list(itertools.product(range(112, 128), (36, 60, 84))),
        "Drum kit": [(DRUMS, pitch) for pitch in range(35, 82)],
    }
    rows = []
    for name, cases in groups.items():
        cents, levels = map(np.abs, differences_from_fluidsynth(cases, folder))
        figures = (np.nanmax(cents), np.nanmedian(levels), np.nanmax(levels))
        rows.append((name, np.count_nonzero(~np.isnan(cents)), *(f"{figure:.1f}" for figure in figures)))
    print_table(("Against FluidSynth", "Notes", "Worst cents", "Median dB", "Worst dB"), rows)


def main():
    parts = {"timing": timing, "sound": sound, "render": rendering, "agreement": agreement}
    with tempfile.TemporaryDirectory() as name, servers.no_servers():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        _application = QApplication([])
        file = piece_with_drone()
        file.save(Path(name, "large.mid"))
        for part in sys.argv[1:] or parts:
            parts[part](Path(name), file)
            print()


if __name__ == "__main__":
    main()
