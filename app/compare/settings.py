"""Joins Compare's controls to the session, which holds their values."""

from dataclasses import replace

from PySide6.QtCore import QObject, QSignalBlocker

from particella.app.session.session import Session
from particella.app.session.state import CompareSettings
from particella.core.similarity.cluster import K_MEDIANS
from particella.core.similarity.comparison import ALIGNMENT
from particella.widgets.common.theme import tame_number_box
from particella.widgets.compare.panels import ComparePage


class SettingsController(QObject):
    def __init__(self, page: ComparePage, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._page, self._session = page, session
        many = page.many
        for box in (many.group_count, many.seed):
            tame_number_box(box)  # one typed number is one step of undo
        page.pair.order.valueChanged.connect(self._choose_order)
        many.method.currentIndexChanged.connect(
            lambda: self._choose(replace(self.values, method=many.method.currentData()))
        )
        many.algorithm.currentIndexChanged.connect(
            lambda: self._choose(replace(self.values, algorithm=many.algorithm.currentData()))
        )
        many.median.toggled.connect(lambda on: self._choose(replace(self.values, is_filtered=on)))
        many.oti.toggled.connect(lambda on: self._choose(replace(self.values, oti=on)))
        many.group_count.valueChanged.connect(lambda n: self._choose(replace(self.values, group_count=n)))
        many.seed.valueChanged.connect(lambda seed: self._choose(replace(self.values, seed=seed)))

    @property
    def values(self) -> CompareSettings:
        return self._session.choices.compare_settings

    def set_trimming(self, trim: bool) -> None:
        self._choose(replace(self.values, trim=trim))

    def show(self, piece_count: int) -> None:
        """Set the controls to the session's values."""
        values, many = self.values, self._page.many
        with QSignalBlocker(many.group_count):
            many.group_count.setMaximum(piece_count)
        for box, number in (
            (self._page.pair.order, values.median_order),
            (many.group_count, values.group_count),
            (many.seed, values.seed),
        ):
            with QSignalBlocker(box):
                box.setValue(number)
        for choice, key in ((many.method, values.method), (many.algorithm, values.algorithm)):
            with QSignalBlocker(choice):
                choice.setCurrentIndex(choice.findData(key))
        for option, is_on in ((many.median, values.is_filtered), (many.oti, values.oti)):
            option.setVisible(values.method != ALIGNMENT)
            with QSignalBlocker(option):
                option.setChecked(is_on)
        many.seed.setVisible(values.algorithm == K_MEDIANS)

    def _choose_order(self, order: int) -> None:
        if order % 2 == 0:  # a median needs a middle
            self._page.pair.order.setValue(order + 1)
        else:
            self._choose(replace(self.values, median_order=order))

    def _choose(self, values: CompareSettings) -> None:
        self._session.edit(replace(self._session.choices, compare_settings=values))
