"""The three columns of Compare: the pieces, one pair of them, and all of them together."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QSpinBox,
    QSplitter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from particella.core.similarity.cluster import ALGORITHMS
from particella.core.similarity.comparison import METHODS
from particella.core.similarity.symbols import MAX_MEDIAN, PAPER_MEDIAN
from particella.widgets.common.theme import (
    describe,
    heading,
    plain_label,
    push_button,
    row_of,
    tame_number_box,
)
from particella.widgets.compare.distance_matrix import HeatMap
from particella.widgets.compare.match_plot import MatchPlot
from particella.widgets.compare.sequence_plot import LETTERS, SequencePlot
from particella.widgets.compare.tables import PieceTable, ResultTable
from particella.widgets.compare.variation_chart import VariationChart

SEQUENCE_LINE = (
    "Each step is the chord of one sixteenth note. Like shapes mean like harmony in the same key; "
    "height is only a label, not pitch."
)


class ComparePage(QSplitter):
    def __init__(self) -> None:
        super().__init__()
        self.pieces, self.pair, self.many = PiecesPanel(), PairPanel(), ManyPanel()
        for place, panel in enumerate((self.pieces, self.pair, self.many)):
            self.addWidget(panel)
            self.setStretchFactor(place, 1 if place else 0)
        self.setChildrenCollapsible(False)
        self.setSizes([320, 470, 490])


class PiecesPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.table, self.note = PieceTable(), plain_label(wrap=True)
        self.add_files = push_button("Add Files…", "Add MIDI or notation files to the list")
        self.add_folder = push_button("Add Folder…", "Add every piece in a folder and the folders inside it")
        self.remove = push_button("Remove", "Take the selected pieces off the list; their files stay")
        self.split = push_button("Split…", "Cut the selected file into a theme and its variations")
        _column(
            self,
            heading("Pieces"),
            self.table,
            self.note,
            row_of(self.add_files, self.add_folder),
            row_of(self.split, self.remove),
        )


class PairPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        choosers = QGridLayout()
        self.choices = [QComboBox() for _ in LETTERS]
        self.hear = [
            push_button(f"Hear {letter}", f"Play piece {letter} from its start") for letter in LETTERS
        ]
        for row, (letter, choice) in enumerate(zip(LETTERS, self.choices, strict=True)):
            describe(choice, f"Piece {letter}", f"The piece that is shown as {letter}")
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            for column, part in enumerate((heading(letter), choice, self.hear[row])):
                choosers.addWidget(part, row, column)
        choosers.setColumnStretch(1, 1)

        self.sequence_plot, self.ncd, self.order = SequencePlot(), _result_label(), QSpinBox()
        self.order.setRange(1, MAX_MEDIAN)
        self.order.setSingleStep(2)
        self.order.setValue(PAPER_MEDIAN)
        tame_number_box(self.order)
        describe(
            self.order, "Median filter order", "Each index becomes the median of this many, an odd number"
        )
        order_row = row_of(plain_label("Median filter"), self.order, stretch=True)
        order_row.addWidget(plain_label("Grey: every chord. Colour: smoothed."))

        self.match_plot, self.verdict = MatchPlot(), _result_label()
        self.hear_passages = [
            push_button(f"Hear {letter}'s Passage", f"Play the matching bars of {letter}")
            for letter in LETTERS
        ]
        self.same_key = QCheckBox("B in A's key")
        describe(self.same_key, "B in A's key", "Transpose B's passage, so that both are heard in one key")

        self.tabs, self.pointed = QTabWidget(), _pointed_label()
        self.tabs.setAccessibleName("Views of the pair")
        sequences = _column(
            QWidget(), plain_label(SEQUENCE_LINE, wrap=True), self.sequence_plot, order_row, self.ncd
        )
        self.tabs.addTab(sequences, "Sequence Indices")
        hearing = row_of(*self.hear_passages, self.same_key, stretch=True)
        self.tabs.addTab(_column(QWidget(), self.verdict, self.match_plot, hearing), "Matching Bars")
        for plot in (self.sequence_plot, self.match_plot):
            plot.pointed.connect(self.pointed.setText)
        _column(self, choosers, self.tabs, self.pointed)

    @property
    def plot(self) -> SequencePlot | MatchPlot:
        return self.match_plot if self.tabs.currentIndex() else self.sequence_plot


class ChartPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.view = plain_label(wrap=True), VariationChart()
        _column(self, self.caption, self.view)


class ManyPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.method = _choice(METHODS, "Distance", "Alignment works in any key; NCD is the published method")
        self.median, self.oti = QCheckBox("Median filter"), QCheckBox("One key (OTI)")
        describe(self.median, "Median filter", "For NCD, compress the filtered indices, not the raw ones")
        describe(self.oti, "Move to one key", "For NCD, first transpose one piece to fit the other")

        self.heat_map, self.pointed = HeatMap(), _pointed_label()
        self.chart = ChartPanel()
        for view in (self.heat_map, self.chart.view):
            view.pointed.connect(self.pointed.setText)

        self.theme_scores = _result_label()
        self.nearest = ResultTable("Nearest themes", "Select a row to show that piece with its theme")
        self.confusion = ResultTable("Confusion table", "Rows are true works; columns are the works given")

        self.group_scores, self.group_count, self.seed = _result_label(), QSpinBox(), QSpinBox()
        self.groups = ResultTable("Groups", "Select a row to show that piece with its group's centre")
        self.algorithm = _choice(
            ALGORITHMS, "Algorithm", "PAM is the more reliable; k-medians is the paper's"
        )
        self.group_count.setSpecialValueText("Auto")
        self.seed.setPrefix("seed ")
        describe(self.group_count, "Number of groups", "Auto makes one for each work, or the clearest number")
        describe(self.seed, "Seed", "Draws the pieces from which k-medians starts")
        grouping = row_of(plain_label("Groups"), self.group_count, self.algorithm, self.seed, stretch=True)

        self.tabs, self.note = QTabWidget(), plain_label(wrap=True)
        self.tabs.setAccessibleName("Views of all the pieces")
        self.tabs.addTab(_column(QWidget(), self.heat_map), "Matrix")
        self.tabs.addTab(self.chart, "Variations")
        self.tabs.addTab(_column(QWidget(), self.theme_scores, self.nearest, self.confusion), "Nearest Theme")
        self.tabs.addTab(_column(QWidget(), grouping, self.group_scores, self.groups), "Groups")
        self.distance = QWidget()
        method_row = row_of(plain_label("Distance"), self.method, self.median, self.oti, wide=1)
        method_row.setContentsMargins(0, 0, 0, 0)
        self.distance.setLayout(method_row)
        self.distance.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.tabs.currentChanged.connect(lambda: self.distance.setHidden(self.shows_chart))
        _column(self, self.tabs, self.distance, self.note, self.pointed)

    @property
    def shows_chart(self) -> bool:
        return self.tabs.currentWidget() is self.chart


def _choice(titles: dict[str, str], name: str, tip: str) -> QComboBox:
    choice = QComboBox()
    for key, title in titles.items():
        choice.addItem(title, key)
    describe(choice, name, tip)
    return choice


def _result_label() -> QLabel:
    label = plain_label(wrap=True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def _pointed_label() -> QLabel:
    """A label whose changing text does not move the columns."""
    label = plain_label()
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return label


def _column(panel: QWidget, *parts: QWidget | QHBoxLayout | QGridLayout) -> QWidget:
    column = QVBoxLayout(panel)
    column.setContentsMargins(6, 6, 6, 4)
    for part in parts:
        if isinstance(part, QWidget):
            column.addWidget(part, 0 if isinstance(part, QLabel) else 1)
        else:
            column.addLayout(part)
    return panel
