"""The Play menu."""

from functools import partial

from particella.app.common.actions import Action
from particella.app.session.transport import Transport
from particella.widgets.common.transport_bar import Hearing


def play_menu(transport: Transport) -> list[Action]:
    entry, tempo = partial(Action, "Play"), transport.widget.tempo_box

    def hearing(which: Hearing) -> Action:
        text = f"Hear {which.name.title()}"
        return entry(
            text, lambda _: transport.mix.hear(which), checked=lambda: transport.mix.hearing == which
        )

    return [
        entry("&Play or Pause", transport.play_or_pause, "Space"),
        entry("&Stop", transport.stop, "Esc", "Stop, and go back to where you started"),
        entry("&Go to Start", transport.rewind, "Home"),
        entry("&Loop", transport.switch_loop, "L", checked=lambda: transport.loop is not None),
        entry("&Follow the Playhead", transport.set_follow, "F", checked=lambda: transport.follow),
        entry("Flip Origin&al and Reduced", transport.mix.flip, "A", starts_group=True),
        *map(hearing, Hearing),
        entry("Slo&wer", partial(tempo.stepBy, -2), starts_group=True),
        entry("Fast&er", partial(tempo.stepBy, 2)),
        entry("Written &Tempo", partial(tempo.setValue, 100)),
        entry("Choose &Output…", transport.widget.output_box.showPopup, starts_group=True),
        entry("Pan&ic", transport.panic, "Ctrl+.", "Silence every channel of the synth at once"),
    ]
