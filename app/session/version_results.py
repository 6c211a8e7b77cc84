"""The reductions of the kept versions. Each is worked out in the background when it is first asked for."""

from PySide6.QtCore import QObject, Signal

from particella.app.common.jobs import Jobs
from particella.app.session.loading import cache_reduced_times
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.versions import Tuning, Version, Versions
from particella.core.support.errors import Progress, concerning


class VersionResults(QObject):
    arrived = Signal()
    abandoned = Signal()  # the work has failed, or was cancelled

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._known: dict[Tuning, Reduction] = {}
        self._asked: object = None
        self._worker = jobs.worker()
        self._worker.abandoned.connect(self.abandoned)

    def of(self, versions: Versions, present: Reduction) -> dict[str, Reduction]:
        """By name, those that are ready for the piece of `present`. For any others, `arrived` follows."""
        self._known = {tuning: one for tuning, one in self._known.items() if one.score is present.score}
        missing = [version for version in versions if version.tuning not in self._known]
        if missing and not (self._worker.busy and self._asked == (missing, present.score)):
            self._asked = missing, present.score
            self._work_out(missing, present)
        return {name: self._known[tuning] for name, tuning in versions if tuning in self._known}

    def forget_all_but(self, versions: Versions) -> None:
        self._known = {tuning: self._known[tuning] for _, tuning in versions if tuning in self._known}

    def _work_out(self, versions: list[Version], present: Reduction) -> None:
        def work(progress: Progress) -> dict[Tuning, Reduction]:
            results = {}
            for name, tuning in versions:
                with concerning(f"Version {name}"):
                    results[tuning] = tuning.applied_to(present.score, present, progress)
                cache_reduced_times(results[tuning])
            return results

        def keep(results: dict[Tuning, Reduction]) -> None:
            self._known |= results
            self.arrived.emit()

        self._worker.run("Working out the versions", work, keep)
