"""The Help menu: the keys, what to cite, and the version."""

from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMessageBox, QWidget

from particella.app.common.actions import Action
from particella.app.session.session import Session
from particella.core.reports.citations import citations
from particella.core.support.version import VERSION
from particella.widgets.common.cite_dialog import CiteDialog

GUIDE = """<p>Open a piece, press <b>Space</b> to play it, and drag a slider while it plays.
<b>A</b> flips between the original and the reduction.</p><table cellspacing="5">
<tr><td><b>N</b></td><td>switch between the rolls and the score</td></tr>
<tr><td><b>Click a note</b></td><td>hear it, and see why it is kept or removed</td></tr>
<tr><td><b>Drag over notes</b></td><td>select them; K keeps, X removes, U unpins</td></tr>
<tr><td><b>T, O, Ctrl+L</b></td><td>mark the selection as the tune, find its occurrences, label it</td></tr>
<tr><td><b>H</b></td><td>show the keys and chords; double-click one to correct it</td></tr>
<tr><td><b>Ctrl+K</b></td><td>keep the result as a version; D flips to it by ear</td></tr>
<tr><td><b>Arrow keys</b></td><td>go from note to note; Shift adds to the selection</td></tr>
<tr><td><b>Click the ruler</b></td><td>move the playhead</td></tr>
<tr><td><b>Drag on the ruler</b></td><td>loop a passage</td></tr>
<tr><td><b>Drag a dashed line</b></td><td>move that threshold</td></tr>
<tr><td><b>Wheel or pinch</b></td><td>zoom in time; with Ctrl, in pitch or in the score</td></tr>
<tr><td><b>Shift and wheel</b></td><td>scroll, as do a right drag, Page Up and Page Down</td></tr></table>"""
ABOUT = f"""<b>Particella {VERSION}</b><p>Reduces a piece to the voices that matter, and shows why.</p>
<p>Free software under the MIT licence. The built-in sound is the TimGM6mb SoundFont (GPL-2).</p>"""


def help_actions(
    session: Session, window: QWidget, methods_in_use: Callable[[], dict[str, Any]]
) -> list[Action]:
    def cite() -> None:
        dialog = CiteDialog(citations(session.recipe, **methods_in_use()), window)
        dialog.exec()
        dialog.deleteLater()

    return [
        Action(
            "Help",
            "&Mouse and Keys",
            lambda: QMessageBox.about(window, "Mouse and Keys", GUIDE),
            QKeySequence.StandardKey.HelpContents,
        ),
        Action("Help", "&Cite…", cite, tip="The papers and data behind the methods in use"),
        Action("Help", "&About Particella", lambda: QMessageBox.about(window, "About Particella", ABOUT)),
    ]
