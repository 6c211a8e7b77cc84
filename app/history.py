"""Undo and redo over frozen values."""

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

    def can_step(self, steps: int) -> bool:
        return 0 <= self._place + steps < len(self._states)

    def step(self, steps: int) -> State:
        """Go back (-1) or forward (1), if there is anywhere to go."""
        if self.can_step(steps):
            self._place += steps
        return self.present
