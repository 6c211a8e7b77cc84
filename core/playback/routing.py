"""Which channel of an output each part of a piece plays on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from particella.core.model.midi.codes import CHANNELS, DRUM_CHANNEL
from particella.core.model.names import voice_names
from particella.core.model.score import Score
from particella.core.model.voice import Voice
from particella.core.playback.schedule import part_of


@dataclass(frozen=True)
class Routing:
    owners: dict[int, int] = field(default_factory=dict)  # part to channel: these send everything
    guests: dict[int, int] = field(default_factory=dict)  # these send only notes, on an owner's channel

    def channel(self, part: int) -> int | None:
        return self.owners.get(part, self.guests.get(part))


def a_channel_each(voices: Sequence[Voice]) -> Routing:
    return Routing({part: part for part in sorted(map(part_of, voices))})


def onto_sixteen_channels(voices: Sequence[Voice]) -> Routing:
    """Fit the parts to one port. They keep their channels if they can, and share by program if they must."""
    parts = dict(sorted({part_of(voice): voice for voice in reversed(voices)}.items()))
    ports = sorted({voice.port for voice in voices})
    if len(ports) <= 1:
        return Routing({part: voice.channel for part, voice in parts.items()})

    # Only the first port's SysEx is sent, so only its drums can be anywhere but on the drum channel.
    drums = {
        part: voice.channel if voice.port == ports[0] else DRUM_CHANNEL
        for part, voice in parts.items()
        if voice.is_drum
    }
    first_drums_on = {drums[part]: part for part in reversed(drums)}
    owners = {part: channel for channel, part in first_drums_on.items()}
    guests = {part: channel for part, channel in drums.items() if part not in owners}
    free = [channel for channel in range(CHANNELS) if channel not in (DRUM_CHANNEL, *owners.values())]

    seen: Counter[int] = Counter()
    earlier_alike = {}
    for part, voice in parts.items():
        if not voice.is_drum:
            earlier_alike[part] = seen[voice.program]
            seen[voice.program] += 1
    ranked = sorted(earlier_alike, key=earlier_alike.__getitem__)  # one of each program before a second
    seated, standing = sorted(ranked[: len(free)]), ranked[len(free) :]
    for part in seated:
        if parts[part].channel in free:
            owners[part] = parts[part].channel
            free.remove(owners[part])
    owners |= zip([part for part in seated if part not in owners], free, strict=False)
    hosts = {parts[part].program: owners[part] for part in reversed(seated)}
    guests |= {part: hosts[parts[part].program] for part in standing if parts[part].program in hosts}
    return Routing(owners, guests)


def silence_warning(score: Score) -> str:
    """A sentence naming the voices for which a MIDI port has no channel, if there are any."""
    routing = onto_sixteen_channels(score.voices)
    silent = [index for index, voice in enumerate(score.voices) if routing.channel(part_of(voice)) is None]
    if not silent:
        return ""
    names = voice_names(score)
    listed = ", ".join(dict.fromkeys(names[index] for index in silent))
    return f"A MIDI port has only 16 channels, so these are silent: {listed}. The built-in sound plays all."
