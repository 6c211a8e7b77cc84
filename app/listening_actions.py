"""The Play menu, and the export of audio."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from particella.app.actions import Action
from particella.app.dialogs import ask_save
from particella.app.jobs import Worker
from particella.app.session import Session
from particella.core.errors import Progress
from particella.core.names import clock_time
from particella.widgets.transport_bar import Hearing

if TYPE_CHECKING:
    from particella.app.listening import Listening


def play_menu(listening: "Listening") -> list[Action]:
    entry, tempo = partial(Action, "Play"), listening.widget.tempo_box

    def hearing(which: Hearing) -> Action:
        text = f"Hear {which.name.title()}"
        return entry(text, lambda _: listening.hear(which), checked=lambda: listening.hearing == which)

    return [
        entry("&Play or Pause", listening.play_or_pause, "Space"),
        entry("&Stop", listening.stop, "Esc", "Stop, and go back to where you started"),
        entry("&Go to Start", listening.rewind, "Home"),
        entry("&Loop", listening.switch_loop, "L", checked=lambda: listening.loop is not None),
        entry("&Follow the Playhead", listening.set_follow, "F", checked=lambda: listening.follow),
        entry("Flip Origin&al and Reduced", listening.flip, "A", starts_group=True),
        *map(hearing, Hearing),
        entry("Slo&wer", partial(tempo.stepBy, -2), starts_group=True),
        entry("Fast&er", partial(tempo.stepBy, 2)),
        entry("Written &Tempo", partial(tempo.setValue, 100)),
        entry("Choose &Output…", listening.widget.output_box.showPopup, starts_group=True),
        entry("Pa&nic", listening.panic, "Ctrl+.", "Silence every channel of the synth at once"),
    ]


class AudioExport(QObject):
    def __init__(self, session: Session, widget: QWidget, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._widget, self._worker = session, widget, Worker(self)

    def action(self) -> Action:
        tip = "Save the reduction as a WAV file, in the built-in sound"
        return Action(
            "File", "Export A&udio…", self._ask, tip=tip, enabled=lambda: bool(self._session.reduction)
        )

    def close(self) -> None:
        self._worker.close()

    def _ask(self) -> None:
        from particella.core.playback.audio_file import render
        from particella.core.sections import excerpt

        assert self._session.reduction
        name = f"{Path(self._session.reduction.score.name).stem}-reduced.wav"
        if path := ask_save(self._widget, "Export audio", name, "WAV audio (*.wav)"):
            latest, bars = self._session.latest(), self._session.export.bars

            def write(progress: Progress) -> float:
                kept = latest(progress).reduced
                return render(excerpt(kept, bars) if bars else kept, path, progress)

            self._worker.run(
                f"Rendering {path.name}",
                write,
                lambda seconds: self._session.tell(f"Saved {path.name}, {clock_time(seconds)} of audio."),
            )
