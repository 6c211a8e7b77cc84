"""Finding a MIDI port by its name."""

import re
from collections.abc import Sequence

from particella.core.support.errors import ParticellaError

ALSA_ADDRESS = re.compile(r" \d+(:\d+)$")  # client:port
PROCESS_NUMBER = re.compile(r" \(\d+(:\d+)?\)")  # as FluidSynth puts in its name


def find_port(part_of_name: str, names: Sequence[str]) -> str:
    """The one name that is, or else contains, this text in any letter case."""
    text = part_of_name.casefold()
    found = [name for name in names if text == name.casefold()][:1]
    found = found or [name for name in names if text in name.casefold()]
    if len(found) > 1:
        raise ParticellaError(f"{part_of_name!r} fits several ports: {', '.join(found)}.")
    if not found:
        raise ParticellaError(f"no port is named {part_of_name!r}; there is {', '.join(names) or 'none'}.")
    return found[0]


def find_again(remembered: str, names: Sequence[str]) -> str | None:
    """The present name of a port from an earlier day, if it is connected and no other could be meant."""
    if remembered in names:
        return remembered
    alike = [name for name in names if _lasting_part(name) == _lasting_part(remembered)]
    return alike[0] if len(alike) == 1 else None


def _lasting_part(name: str) -> str:
    """A name without the numbers that ALSA changes from run to run. On other systems, all of it lasts."""
    if not ALSA_ADDRESS.search(name):
        return name
    return PROCESS_NUMBER.sub("", ALSA_ADDRESS.sub(r"\1", name))
