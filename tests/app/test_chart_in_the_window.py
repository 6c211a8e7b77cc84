import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from particella.core import chart, open_project, read
from tests.app.test_compare_workspace import IN_G, THEME, Compare
from tests.support.driver import choosing, drag, in_dialog
from tests.tools.make_variations import write_sections


@pytest.fixture
def own(open_window, qtbot, tmp_path):
    """Compare, with a file of the user's own open in Reduce."""
    write_sections(tmp_path / "set.mid", ("Tema", "Var. I", "Var. II"))
    return Compare(open_window(tmp_path / "set.mid", "skyline"), qtbot)


def listed(compare):
    compare.settle()
    model = compare.page.pieces.table.model()
    return [model.index(row, 0).data() for row in range(model.rowCount())]


def charted(compare):
    compare.settle()
    return [row.title for row in compare.page.many.chart.view.chart.variations]


def answer(monkeypatch, text):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (text, True))


def test_the_examples_give_way_to_the_users_own_piece(own):
    assert listed(own) == ["set.mid"]
    own.user.open(IN_G)
    own.user.command("Compare")
    assert "Ah, vous dirai-je, maman" in listed(own) and own.page.pieces.note.text().startswith("An example")


def test_a_click_on_a_piece_sets_b_and_leaves_a(open_window, qtbot):
    compare = Compare(open_window(IN_G, "skyline"), qtbot)
    first = compare.workspace.pair.names[0]
    compare.select_row(1)
    assert compare.workspace.pair.names == [first, THEME.name]
    assert [choice.currentText() for choice in compare.page.pair.choices] == [
        "Original in Reduce: Variation 2, in G",
        "Ah, vous dirai-je, maman",
    ]


def test_sections_are_named_by_the_score_and_by_the_user_ordered_and_saved(own, monkeypatch, tmp_path):
    answer(monkeypatch, "markers")
    own.click(own.page.pieces.split)
    assert listed(own) == ["Tema", "Var. I", "Var. II"] and charted(own) == ["Var. I", "Var. II"]
    own.select_row(2)
    answer(monkeypatch, " <b>Finale ")
    own.user.command("Name")
    own.user.command("Move Up")
    assert charted(own) == ["<b>Finale", "Var. I"]
    assert own.workspace.pair.titles == ["Tema", "<b>Finale"]
    with choosing(tmp_path / "study.particella"):
        own.user.command("Save Project")
    saved = open_project(tmp_path / "study.particella").pieces
    assert [(one.name, one.bars) for one in saved] == [
        ("Tema", (1, 12)),
        ("<b>Finale", (25, 36)),
        ("Var. I", (13, 24)),
    ]
    with choosing(tmp_path / "chart.svg"), in_dialog(lambda dialog: dialog.accept()):
        own.user.command("Export Chart Figure")
    assert "&lt;b&gt;Finale" in (tmp_path / "chart.svg").read_text("utf-8")


def test_splitting_again_replaces_all_the_files_sections(own, monkeypatch):
    for text in ("markers", "Air=1-24, Double=25-36"):
        answer(monkeypatch, text)
        own.select_row(len(listed(own)) - 1)
        own.click(own.page.pieces.split)
    assert listed(own) == own.workspace.pair.titles == ["Air", "Double"]


def test_cells_are_heard_by_mouse_and_keys_and_hold_what_python_gives(open_window, qtbot, monkeypatch):
    compare, heard = Compare(open_window(IN_G, "skyline"), qtbot), []
    monkeypatch.setattr(
        compare.window.transport, "audition", lambda score: heard.append(score.pitch.tolist())
    )
    panel = compare.page.many
    panel.tabs.setCurrentWidget(panel.chart)
    assert charted(compare)[1] == "Variation 2, in G"
    view = panel.chart.view
    assert view.chart.variations[1].kept.tolist() == chart(IN_G, THEME).variations[0].kept.tolist()

    def notes(first, last):
        scores = [read(THEME), read(IN_G)]
        bars = [score.bars.locate(score.onset_ticks)[0] for score in scores]
        return [
            p
            for one, bar in zip(scores, bars, strict=True)
            for p in one.pitch[(bar >= first) & (bar <= last)]
        ]

    drag(view.viewport(), view.cell_rect(1, 2).center().toPoint(), view.cell_rect(1, 3).center().toPoint())
    assert compare.workspace.pair.names == [THEME.name, IN_G.name]
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Return):
        qtbot.keyClick(view, key)
    assert heard == [notes(3, 4), notes(5, 5)]
    assert panel.pointed.text().startswith("Variation 2, in G, bar 5: melody 0.")


def test_the_open_piece_gives_way_to_a_set_that_is_added(own, tmp_path):
    own.add(shutil.copyfile(THEME, tmp_path / "theme.mid"), shutil.copyfile(IN_G, tmp_path / "var1.mid"))
    assert [ref.path.name for ref in own.workspace.list.refs] == ["theme.mid", "var1.mid"]
    assert charted(own) == ["Variation 2, in G"]
    assert own.workspace.pair.names == ["theme.mid", "var1.mid"]
