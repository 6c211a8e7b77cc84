"""The window: a slider against BarGraphItem, the launch, stalls of the GUI thread, and memory.

With no display it runs offscreen, which draws the same pixels.
"""

import gc
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

if not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the program sets it

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from particella.app.shell.launch import prepare_threads
from particella.core.reduction.recipe import as_recipe
from particella.core.reduction.reduce import decide
from particella.core.reports.colours import voice_colour
from tests.benchmarks.common import large_piece, print_table
from tests.benchmarks.window_actions import actions_of
from tests.support.driver import Driver, keep_settings_in, pause

SIZE = 1600, 900
PEAKS_AFTER = {"Open Collection": "Peak memory so far", "Back to the roll": "Peak memory"}
# Each prints the time at which it has drawn, and ends without tidying up.
EMPTY_WINDOW = """
import os, time, pyqtgraph as pg
class Plot(pg.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        print(time.time(), flush=True)
        os._exit(0)
pg.mkQApp()
plot = Plot()
plot.show()
pg.exec()
"""
OUR_WINDOW = """
import os, sys, time
from particella.app.main import main
class Hook:
    def find_spec(self, name, path, target=None):
        if name == "particella.widgets.reduce.page":
            sys.meta_path.remove(self)
            from particella.widgets.timeline.roll_view import RollView
            paint = RollView.paintEvent
            def paint_and_end(view, event):
                paint(view, event)
                if view.lanes:
                    print(time.time(), flush=True)
                    os._exit(0)
            RollView.paintEvent = paint_and_end
sys.meta_path.insert(0, Hook())
main([])
"""


def frame_ms(change, values):
    times = []
    for value in values:
        start = time.perf_counter()
        change(value)
        QApplication.processEvents()
        QApplication.processEvents()  # the scene passes its changes to the view, which then paints
        times.append(1000 * (time.perf_counter() - start))
        pause(0.01)
    return median(times)


def bar_graph_ms(reduction):
    """Both rolls, each one BarGraphItem with a brush per note."""
    score, canvas = reduction.score, pg.GraphicsLayoutWidget(size=SIZE, show=True)
    brushes = np.array(
        [
            [pg.mkBrush(voice_colour(voice) + alpha) for voice in range(len(score.voices))]
            for alpha in ("50", "ff")
        ]
    )
    columns = {"x0": score.onset_seconds, "x1": score.end_seconds, "y": score.pitch}
    original, reduced = (pg.BarGraphItem(**columns, height=1, pen=pg.mkPen(None)) for _ in range(2))
    for row, item in enumerate((original, reduced)):
        canvas.addPlot(row, 0).addItem(item)

    def change(threshold):
        kept = decide(reduction.analysis, reduction.recipe.changed(threshold), reduction.pins).kept
        original.setOpts(brushes=brushes[kept * 1, score.voice].tolist())
        reduced.setOpts(
            **{key: column[kept] for key, column in columns.items()},
            brushes=brushes[1, score.voice[kept]].tolist(),
        )

    pause(0.3)
    milliseconds = frame_ms(change, np.linspace(0.3, 0.7, 5))
    canvas.close()
    return milliseconds


def slider_rows(path):
    user = Driver(path, size=SIZE)
    ours = {}
    for preset in ("balanced", "entropy-4"):
        user.session.set_recipe(as_recipe(preset))
        slider = user.panel.measures["mixed"].slider
        for view, seconds in (("80 s in view", 80), ("whole piece", np.inf)):
            user.view.time.show(0, seconds)
            user.settle()
            slider.setSliderDown(True)
            ours[f"{preset}, {view}"] = frame_ms(slider.setValue, range(300, 700, 10))
            slider.setSliderDown(False)
    reduction = user.shown
    user.close()
    theirs = bar_graph_ms(reduction)
    rows = [
        (name, f"{ms:.1f}", f"{theirs / ms:.0f}x" if "whole" in name else "") for name, ms in ours.items()
    ]
    return [*rows, ("BarGraphItem, whole piece", f"{theirs:.0f}", "1x")]


def launch_rows(folder):
    def launch_ms(program):
        start = time.time()
        environment = os.environ | {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder}
        done = subprocess.run(
            [sys.executable, "-c", program], env=environment, capture_output=True, check=True
        )
        return 1000 * (float(done.stdout) - start)

    ours, empty = map(
        median, zip(*[(launch_ms(OUR_WINDOW), launch_ms(EMPTY_WINDOW)) for _ in range(9)], strict=True)
    )
    return [
        ("Particella, example drawn", f"{ours:.0f}", f"{ours / empty:.2f}x"),
        ("Empty pyqtgraph window", f"{empty:.0f}", "1x"),
    ]


def peak_megabytes():
    """Of this process alone; `getrusage` counts its parent's too."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def time_actions(path, folder):
    """Prints each action's seconds and its longest stall, and twice the peak memory."""
    user = Driver(size=SIZE)
    gc.freeze()  # as the launch does
    beats = []
    heart = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    settling = {"Wait after the launch": lambda: pause(2)}  # the player starts, and Compare is built
    for name, action in (settling | actions_of(user, Path(path), folder)).items():
        beats[:] = [time.perf_counter()]
        action()
        user.settle(linger_seconds=0)
        seconds = time.perf_counter() - beats[0]
        pause(0.15)
        print(f"{name}\t{seconds:.2f} s, {1000 * np.diff(beats).max():.0f} ms")
        if name in PEAKS_AFTER:
            print(f"{PEAKS_AFTER[name]}\t{peak_megabytes():.0f} MB")
    user.close()


def median_actions(path):
    """Of three runs, each in a process of its own, every action's middle one by its stall."""
    outputs = [
        subprocess.check_output([sys.executable, "-m", __spec__.name, path], text=True) for _ in range(3)
    ]
    runs = [dict(line.split("\t") for line in output.splitlines()) for output in outputs]
    return {
        name: sorted((run[name] for run in runs), key=lambda cell: int(cell.split()[-2]))[1]
        for name in runs[0]
    }


def main():
    prepare_threads()
    application = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        keep_settings_in(Path(folder))
        if len(sys.argv) > 1:
            return time_actions(sys.argv[1], folder)
        paths = {
            count: Path(folder, f"{count}.mid") for count in (2_000, 20_000, 100_000, 150_000, 1_000_000)
        }
        for count, path in paths.items():
            path.write_bytes(large_piece(count, seed=count))
        print_table(
            ("Slider move to repainted rolls, 100,000 notes", "ms", "Speed"), slider_rows(paths[100_000])
        )
        print()
        print_table(("Launch", "ms", "Time"), launch_rows(folder))
        print()
        del paths[100_000]
        columns = [median_actions(path) for path in paths.values()]
        rows = [(name, *(column[name] for column in columns)) for name in columns[0]]
        print_table(("Time taken, longest stall", *(f"{count:,} notes" for count in paths)), rows)
    return application.shutdown()


if __name__ == "__main__":
    main()
