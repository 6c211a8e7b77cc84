"""The Score view: a slider against QtSvg, how soon the reduction follows, and stalls of the GUI thread.

Needs the corpora. With no display it runs offscreen. QT_SCALE_FACTOR=2 measures a dense screen.
"""

import gc
import re
import tempfile
import time
from pathlib import Path
from statistics import mean, median
from unittest import mock
from xml.etree import ElementTree

from tests.benchmarks.window import SIZE  # first, since it chooses Qt's platform

# isort: split
import numpy as np
import psutil
from PySide6.QtCore import Qt, QTimer, qInstallMessageHandler
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from particella.app.shell.launch import prepare_threads
from particella.core.reduction.pins import Pin
from particella.core.reduction.recipe import as_recipe
from tests.benchmarks.common import large_piece, print_table
from tests.support.corpora import CORPORA
from tests.support.driver import Driver, keep_settings_in, pause

SYMPHONY = CORPORA / "notation/orchestra/Brahms_Op.90_1.mxl"
BAND = CORPORA / "melody/band/RWC_P010.mid"
SVG = "{http://www.w3.org/2000/svg}"


def verovio_svg(controller):
    """The page in view as Verovio wrote it, without the nested `svg` that QtSvg would draw blank."""
    from particella.core.engraving.drawing import systems  # not before the view, whose imports are timed

    def here(job, *arguments, while_waiting):
        return job(*arguments)

    with (
        mock.patch.object(systems, "in_verovio_process", here),
        mock.patch.object(systems, "Engraving", wraps=systems.Engraving) as reader,
    ):
        controller._press.edition.layout.engrave(controller._time.page)
    root = ElementTree.fromstring(reader.call_args.args[0])
    inner = root.find(f"{SVG}svg")
    inner.tag = f"{SVG}g"
    root.set("viewBox", inner.attrib.pop("viewBox"))
    inner.set("stroke", "currentColor")
    for use in root.iter(f"{SVG}use"):
        use.set("xlink:href", use.attrib.pop("href"))
        use.set("stroke", "none")
    root.set("xmlns:xlink", "http://www.w3.org/1999/xlink")
    ElementTree.register_namespace("", SVG.strip("{}"))
    return ElementTree.tostring(root, "unicode")


def qt_svg_ms(svg, raster):
    """QtSvg cannot restyle a document, so it reads one with every other note grey and draws that."""
    canvas = QImage(raster.shape[1], raster.shape[0], QImage.Format.Format_ARGB32_Premultiplied)
    times = []
    for step in range(9):
        grey = re.sub(
            rf'(data-id="n\d*[{"02468" if step % 2 else "13579"}]")', r'\1 fill="#aaa" color="#aaa"', svg
        )
        start = time.thread_time()
        renderer = QSvgRenderer(grey.encode())
        canvas.fill(Qt.GlobalColor.white)
        with QPainter(canvas) as painter:
            scale = raster.scale * raster.pixel_ratio / 180  # Verovio's units in a staff space
            renderer.render(
                painter,
                renderer.viewBoxF().adjusted(0, 0, *(renderer.viewBoxF().size() * (scale - 1)).toTuple()),
            )
        times.append(1000 * (time.thread_time() - start))
    inked = np.count_nonzero(np.frombuffer(canvas.constBits(), np.uint32) != 0xFFFFFFFF)
    assert inked > len(raster.ground_pixels) / 2, "QtSvg drew next to nothing"
    return median(times)


def page_ms(pane, reduction):
    """From other fates to the whole system repainted, as for QtSvg."""
    canvas = QImage(pane.picture.image.size(), QImage.Format.Format_ARGB32_Premultiplied)
    canvas.setDevicePixelRatio(pane.picture.raster.pixel_ratio)
    notes, times = np.arange(len(reduction.kept)), []
    for step in range(41):
        is_removed = notes % 2 == step % 2
        start = time.thread_time()
        pane.picture.recolour(is_removed, notes < 0)
        canvas.fill(Qt.GlobalColor.white)
        with QPainter(canvas) as painter:
            painter.drawImage(0, 0, pane.picture.image)
        times.append(1000 * (time.thread_time() - start))
    return median(times)


def step_ms(pane, slider):
    """The GUI thread's time for a step of a drag: until the page is on the screen, and until all else is."""
    times = []
    slider.setSliderDown(True)
    for value in range(300, 700, 10):
        start = time.thread_time()
        slider.setValue(value)
        pane.viewport().repaint()
        page_done = time.thread_time()
        for _ in range(2):
            QApplication.processEvents()
        times.append((page_done - start, time.thread_time() - start))
        pause(0.01)
    slider.setSliderDown(False)
    return 1000 * np.median(times, axis=0)


def following_ms(user, pane, slider):
    """From a step of the slider to the reduced page: the time that passes, and that of the processor."""
    clock, processor = [], []
    for value in range(100, 900, 130):
        user.settle(0.5)
        user.settle()
        before, start = pane.picture, (time.perf_counter(), _processor_seconds())
        slider.setValue(value)
        while pane.picture is before:
            pause(0.004)
        clock.append(1000 * (time.perf_counter() - start[0]))
        processor.append(1000 * (_processor_seconds() - start[1]))
    return f"{mean(processor):.0f} ({median(clock):.0f})"


def _processor_seconds():
    """Of the workers and of Verovio's process. The GUI thread only waits."""
    engravers = [child for child in psutil.Process().children() if "verovio" in child.cmdline()[-1]]
    return time.process_time() - time.thread_time() + sum(sum(child.cpu_times()[:2]) for child in engravers)


def slider_rows(user):
    controller = user.window.reduce.views.score
    (original, reduced), sliders = controller.view.panes, {}
    for preset, measure in (("balanced", "mixed"), ("piano", "importance")):
        user.session.set_recipe(as_recipe(preset))
        user.settle(0.3)
        sliders[preset] = user.panel.measures[measure].slider
        yield f"The `{preset}` page follows", following_ms(user, reduced, sliders[preset])
    on_screen, whole = step_ms(original, sliders["piano"])
    user.settle(0.3)
    user.settle()
    ours, raster = page_ms(original, user.session.reduction), original.picture.raster
    theirs = qt_svg_ms(verovio_svg(controller), raster)
    yield "Noteheads on the page", str(len(raster.system.head_notes))
    yield "QtSvg redraws it", f"{theirs:.1f}"
    yield "Particella recolours and draws it", f"{ours:.2f}, {theirs / ours:.0f}x"
    yield "Slider to the page on the screen", f"{on_screen:.1f}, {theirs / on_screen:.0f}x"
    yield "Slider to the whole window repainted", f"{whole:.1f}"


def actions_of(user):
    session, transport = user.session, user.window.transport

    def drag_slider():
        for value in range(100, 900, 20):
            user.panel.measures["importance"].slider.setValue(value)
            pause(0.016)

    def play():
        for step in range(120):
            transport.seek(60 + step / 4)
            pause(0.016)

    return {
        "Show the score": user.entry("Show the Score").trigger,
        "Go to bar 30": lambda: user.window.reduce.bars.go_to(30),
        "Turn the page": lambda: user.view.time.turn(1),
        "Choose `piano`": lambda: session.set_recipe(as_recipe("piano")),
        "Drag the slider": drag_slider,
        "Select all": user.entry("Select All").trigger,
        "Pin a voice": lambda: session.pin(session.score.voice == 2, Pin.REMOVED),
        "Run the playhead through 30 s": play,
        "Zoom in": user.entry("Zoom In").trigger,
        "Zoom to fit": user.entry("Zoom to Fit").trigger,
        "Back to the roll": user.entry("Show the Score").trigger,
    }


def _clocks():
    return time.perf_counter(), time.process_time()


def _longest_ms(gaps):
    """The longest gap by the clock, and the longest less the time that other programs took."""
    return 1000 * gaps[:, 0].max(), 1000 * gaps.min(axis=1).max()


def stall_rows(user):
    beats = []
    heart = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(_clocks()))
    heart.start()
    for name, action in actions_of(user).items():
        beats[:] = [_clocks()]
        action()
        user.settle(0.5)
        user.settle()  # the next page is engraved ahead
        yield name, "{1:.0f} ({0:.0f})".format(*_longest_ms(np.diff(beats, axis=0)))
    heart.stop()


def main():
    prepare_threads()
    application = QApplication([])
    qInstallMessageHandler(
        lambda *_: None
    )  # QtSvg complains of Verovio's words, and saves itself drawing them
    with tempfile.TemporaryDirectory() as folder:
        keep_settings_in(Path(folder))
        (generated := Path(folder, "generated.mid")).write_bytes(large_piece(100_000))
        stalls, sliders = {}, {}
        for path in (SYMPHONY, BAND, generated):
            user = Driver(path, size=SIZE)
            gc.freeze()  # as the launch does
            pause(2)  # the player starts
            stalls[path.stem] = dict(stall_rows(user))
            user.close()
            user = Driver(path, size=SIZE)
            user.command("Show the Score")
            user.window.reduce.bars.go_to(6 if path == SYMPHONY else 30)
            sliders[path.stem] = dict(slider_rows(user))
            user.close()
    for title, columns in (
        ("Processor ms (by the clock)", sliders),
        ("Longest stall, processor ms (by the clock)", stalls),
    ):
        names = next(iter(columns.values()))
        print_table((title, *columns), [(name, *(rows[name] for rows in columns.values())) for name in names])
        print()
    application.shutdown()


if __name__ == "__main__":
    main()
