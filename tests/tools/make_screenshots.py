"""Takes the manual's screenshots from the real window. It needs a display and PulseAudio."""

import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from particella.core.reduction.recipe import as_recipe
from particella.resources import EXAMPLES
from tests.support import servers
from tests.support.driver import Driver, in_dialog, keep_settings_in, pause, typing
from tests.support.score_driver import ScoreDriver, head_points

DOCS = Path(__file__).parents[2] / "docs"


def main():
    application = QApplication([])
    with tempfile.TemporaryDirectory() as folder, servers.pulse_server():
        keep_settings_in(Path(folder))
        user = Driver(size=(1360, 800))
        pause(2)  # the sound output opens

        def shoot(name):
            for _ in range(2):
                user.settle(0.5)
            user.window.grab().save(str(DOCS / f"{name}.png"))

        user.window.transport.seek(21)
        shoot("reduce")

        user.command("Compare")
        user.settle(0.5)
        compare = user.workspaces.compare
        compare.pair.choose("theme.mid", "var1-running.mid")
        compare.widget.many.tabs.setCurrentWidget(compare.widget.many.chart)
        shoot("compare")

        user.command("Collection")
        user.settle(0.5)
        (find,) = [one for one in user.window.findChildren(QPushButton) if one.text() == "Find"]
        find.click()
        shoot("collection")

        user.open(EXAMPLES / "beethoven-5.krn")
        user.session.set_recipe(as_recipe("piano"))
        score = ScoreDriver(user)
        user.command("Zoom to Fit")
        user.window.reduce.bars.go_to(7)
        score.click(score.reduced, dict(head_points(score.reduced))[0])
        shoot("score")

        with in_dialog(typing("full"), lambda dialog: dialog.accept()):
            user.command("Keep This Version")
        user.window.activateWindow()
        user.session.set_recipe(as_recipe("piano").changed(0.65))
        user.settle()
        bars, _ = user.session.score.bars.locate(user.session.score.onset_ticks)
        user.window.reduce.selection.select(np.flatnonzero(bars <= 5).tolist(), adding=False)
        user.press("Ctrl+L")
        QTest.keyClicks(QApplication.focusWidget(), "the motto\r")
        user.press("Ctrl+Shift+A")
        shoot("versions")
        user.close()
    application.shutdown()


if __name__ == "__main__":
    main()
