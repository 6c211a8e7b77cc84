"""What the user does in the window's benchmark. Each action starts from where the last one ended."""

from pathlib import Path
from unittest import mock

import numpy as np
from PySide6.QtGui import QColor, QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QInputDialog

from particella.core.reduction.pins import Pin
from particella.core.reduction.recipe import as_recipe
from tests.support.driver import choosing, exporting

MOTIF = "C4 D4 E4 F4 G4"  # a scale, which occurs often


def actions_of(user, path, folder):
    session, view, settings = user.session, user.view, user.panel.settings.controls

    def trigger(text, answer=None):
        def run():
            with choosing(Path(folder, answer or "")), mock.patch.object(QDialog, "exec", return_value=1):
                user.entry(text).trigger()

        return run

    def retype():
        for text in ("Next Chord", "Retype the Chord"):
            user.entry(text).trigger()
        QTest.keyClicks(user.window.reduce.corrector.editor, "V7\r")

    def keep_version():
        with mock.patch.object(QInputDialog, "getText", return_value=("A", True)):
            user.entry("Keep This Version").trigger()

    def add_label():
        user.entry("Add a Label").trigger()
        QTest.keyClicks(user.window.reduce.labels.editor.box, "second subject\r")

    def export(target, name):
        def run():
            with choosing(Path(folder, name)), exporting(target):
                user.entry("Export").trigger()

        return run

    def select_a_tune():
        """The first flute's opening notes."""
        selection = np.zeros(len(session.score), dtype=bool)
        selection[np.flatnonzero(session.score.voice == 0)[:24]] = True
        session.select(selection)

    def mark_the_tune():
        select_a_tune()
        user.entry("This Is the Tune").trigger()

    def find_motif():
        user.entry("Find a Motif").trigger()
        QTest.keyClicks(user.window.reduce.motifs.controller.bar.notes, f"{MOTIF}\r")

    def renumber():
        with mock.patch.object(QInputDialog, "getInt", return_value=(5, True)):
            user.entry("Number of the First Bar").trigger()

    return {
        "Open": lambda: user.window.opener.open(path),
        "Zoom to fit": trigger("Zoom to Fit"),
        "Move the slider": lambda: user.panel.measures["mixed"].slider.setValue(600),
        "Click a note": lambda: user.click(user.note_point(len(session.selection) // 2), settle=False),
        "Select a voice": lambda: user.page.voices.setCurrentItem(user.page.voices.topLevelItem(6)),
        "Pin it as removed": lambda: session.pin(session.selection, Pin.REMOVED),
        "Undo": trigger("Undo"),
        "Add a label": add_label,
        "Keep a version": keep_version,
        "Move the slider against it": lambda: user.panel.measures["mixed"].slider.setValue(300),
        "Flip to the version": trigger("Hear the Version"),
        "Delete the version": trigger("Delete the Version"),
        "Zoom in": trigger("Zoom In"),
        "Pan": lambda: view.time.pan(view.time.length / 10),
        "Change the window length": lambda: settings["window"].setValue(6),
        "Limit the polyphony": lambda: settings["polyphony"].setValue(4),
        "Switch to main-line": lambda: session.set_recipe(as_recipe("main-line")),
        "Switch to piano": lambda: session.set_recipe(as_recipe("piano")),
        "Move its slider": lambda: user.panel.measures["importance"].slider.setValue(600),
        "Click an arranged note": lambda: user.window.reduce.selection.click_reduced(0, False),
        "Show the chords": trigger("Show Keys and Chords"),
        "Retype a chord": retype,
        "Switch to entropy-3": lambda: session.set_recipe(as_recipe("entropy-3")),
        "Keep about 30%": user.panel.share_button.click,
        "Export MIDI": export("mid", "out.mid"),
        "Export the table of notes": export("notes", "out.csv"),
        "Export a figure as PNG": export("rolls", "out.png"),
        "Save the project": trigger("Save Project", "out.particella"),
        "Open Compare, on the piece and its reduction": lambda: user.workspaces.show(user.workspaces.compare),
        "Open Collection": lambda: user.workspaces.show(user.workspaces.collection),
        "Back to Reduce": lambda: user.workspaces.show(user.workspaces.reduce),
        "Open the project": lambda: user.window.opener.open(Path(folder, "out.particella")),
        "Switch to balanced": lambda: session.set_recipe(as_recipe("balanced")),
        "Select all": trigger("Select All"),
        "This Is the Tune": mark_the_tune,
        "Find a motif": find_motif,
        "Go to its next occurrence": trigger("Next Occurrence"),
        "Zoom to fit, with its marks": trigger("Zoom to Fit"),
        "Renumber the bars": renumber,
        "Switch to a dark theme": lambda: QApplication.setPalette(QPalette(QColor("#303030"))),
        "Show the score": trigger("Show the Score"),
        "Back to the roll": trigger("Show the Score"),
    }
