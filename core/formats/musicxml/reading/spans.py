"""Pairing the starts and stops of slurs, hairpins and other lines."""

from collections.abc import Hashable
from typing import Generic, TypeVar

from particella.core.model.directions import Place

Start = TypeVar("Start")
Stop = TypeVar("Stop")


class Spans(Generic[Start, Stop]):
    """Starts and stops, paired by a key.

    A file writes one voice after another, so within a bar a stop may come before its start.
    """

    def __init__(self) -> None:
        self.pairs: list[tuple[Start, Stop]] = []
        self._open: dict[Hashable, tuple[Place, Start]] = {}
        self._early_stops: dict[Hashable, tuple[Place, Stop]] = {}
        self._abandoned: list[Start] = []

    @property
    def unstopped(self) -> list[Start]:
        return self._abandoned + [start for _, start in self._open.values()]

    def start(self, key: Hashable, place: Place, start: Start) -> None:
        early = self._early_stops.pop(key, None)
        if early and early[0].bar == place.bar and early[0] > place:
            self.pairs.append((start, early[1]))
            return
        if key in self._open:
            self._abandoned.append(self._open[key][1])
        self._open[key] = place, start

    def stop(self, key: Hashable, place: Place, stop: Stop) -> None:
        if key in self._open and self._open[key][0] <= place:
            self.pairs.append((self._open.pop(key)[1], stop))
        else:
            self._early_stops[key] = place, stop
