"""Undo and redo over frozen values."""

from collections.abc import Callable
from typing import Generic, TypeVar

State = TypeVar("State")
MAX_STEPS = 200


class History(Generic[State]):
    def __init__(self, first: State) -> None:
        self._states = [first]
        self._place = 0

    @property
    def present(self) -> State:
        return self._states[self._place]

    def record(self, state: State) -> None:
        self._states = [*self._states[: self._place + 1][-MAX_STEPS:], state]
        self._place = len(self._states) - 1

    def return_to(self, is_it: Callable[[State], bool]) -> None:
        """Go to the nearest such state, if there is one, and forget none."""
        places = sorted(range(len(self._states)), key=lambda place: abs(place - self._place))
        self._place = next((place for place in places if is_it(self._states[place])), self._place)

    def rewrite(self, change: Callable[[State], State]) -> None:
        """Make a change that is no step of undo, and so holds in every state."""
        self._states = [change(state) for state in self._states]

    def can_step(self, steps: int) -> bool:
        return 0 <= self._place + steps < len(self._states)

    def step(self, steps: int) -> State:
        """Go back (-1) or forward (1), if there is anywhere to go."""
        if self.can_step(steps):
            self._place += steps
        return self.present
