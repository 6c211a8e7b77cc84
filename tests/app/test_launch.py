"""The window as a process of its own, started as users start it."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from particella.core import open_project
from particella.resources import EXAMPLES
from tests.support.launching import launch_script


@pytest.fixture
def launch(tmp_path, pytestconfig):
    """Starts the program, which runs these lines whenever a piece has opened."""
    started = []

    def launch(*lines):
        command = [sys.executable, "-u", "-c", launch_script(*lines), str(tmp_path)]
        started.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=pytestconfig.rootpath)
        )
        return started[-1]

    yield launch
    for process in started:
        process.kill()
        process.communicate()


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_to_end_keeps_the_latest_work_for_the_next_launch(launch, tmp_path, ending):
    if signal.getsignal(signal.Signals[ending]) == signal.SIG_IGN:
        pytest.skip("this signal is ignored here, and so by the window")
    window = launch("window.session.pin(window.session.score.is_drum, Pin.REMOVED)", "print('pinned')")
    assert window.stdout.readline() == "pinned\n"
    window.send_signal(signal.Signals[ending])
    assert window.wait(60) == 0
    (copy,) = tmp_path.glob("recovery/*.particella")
    kept = open_project(copy).reduction
    assert ((kept.pins != 0) == kept.score.is_drum).all()


def test_a_file_that_the_system_sends_as_an_event_is_opened(launch):
    event = f"QFileOpenEvent(QUrl.fromLocalFile({str(EXAMPLES / 'k545.mid')!r}))"
    window = launch(
        "print(name)",
        f"QApplication.sendEvent(QApplication.instance(), {event}) if name == 'band.mid' else window.close()",
    )
    assert window.communicate(timeout=60)[0].split() == ["band.mid", "k545.mid"]


def test_playing_and_listing_midi_inputs_never_load_rtmidi_in_the_windows_process(launch):
    window = launch(
        "window.transport.play_or_pause()",
        "window.workspaces.collection.search.panel.inputs.aboutToShow.emit()",
        "while window.jobs.running: pause(0.01)",
        "print([module for module in sys.modules if module.startswith('rtmidi')])",
        "window.close()",
    )
    assert window.communicate(timeout=60)[0].strip() == "[]"


def test_the_score_view_is_loaded_only_when_shown_and_its_engraver_ends_with_the_window(launch):
    window = launch(
        "later = '.drawing', '.staff', '.motifs'",
        "print([name for name in sys.modules if any(part in name for part in later)])",
        "window.reduce.views.action().trigger()",
        "import os, particella.core.engraving.verovio_process as verovio",
        "while not (engraver := verovio._child_of(os.getpid())._process): pause(0.01)",
        "print(engraver.pid)",
        "window.close()",
    )
    modules, engraver = window.communicate(timeout=60)[0].split()
    assert modules == "[]" and not psutil.pid_exists(int(engraver))
