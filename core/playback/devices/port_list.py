"""MIDI ports through RtMidi: ALSA and JACK on Linux, CoreMIDI on macOS, WinMM on Windows."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from particella.core.playback import BUILT_IN, VIRTUAL
from particella.core.playback.devices.jack_watch import JackWatch
from particella.core.support.errors import ParticellaError
from particella.core.support.namesakes import told_apart

try:
    import rtmidi
except ImportError:  # it is not installed, or Linux lacks libasound
    rtmidi = None

__all__ = ["PortList", "rtmidi"]

CLIENT = "Particella"


class PortList:
    """The ports of every MIDI system that is running. It stays connected, so that asking again is quick."""

    def __init__(self, inputs: bool = False, is_usable: bool = True) -> None:
        self._inputs = inputs
        self._systems: list[int] = rtmidi.get_compiled_api() if rtmidi and is_usable else []
        self._clients: dict[int, Any] = {}
        self._jack: JackWatch | None = None
        self.reconnect()

    def reconnect(self) -> None:
        """Look for systems that have started since."""
        for system in set(self._systems) - set(self._clients):
            with suppress(rtmidi.RtMidiError):
                self._clients[system] = self._new_client(system)
                if system == rtmidi.API_UNIX_JACK:
                    self._jack = JackWatch(rtmidi._rtmidi.__file__)

    def names(self) -> list[str]:
        return [name for _, names in self._by_system() for name in names]

    def outputs(self) -> list[str]:
        """Everything that can be played to."""
        outputs = [BUILT_IN, *self.names()]
        if self._clients and sys.platform != "win32":
            outputs.append(VIRTUAL)
        return outputs

    def open(self, name: str) -> Any:
        """A new RtMidi client, connected to this port."""
        for system, names in self._by_system():
            if name in (VIRTUAL, *names):
                try:
                    client = self._new_client(system)
                    if name == VIRTUAL:
                        return client.open_virtual_port("out")
                    number = _port_names(client, system).index(name)
                    return client.open_port(number, "in" if self._inputs else "out")
                except (rtmidi.RtMidiError, ValueError):
                    raise ParticellaError(f"{name} cannot be opened; another program may hold it.") from None
        raise ParticellaError(f"{name} is not connected.")

    def close(self) -> None:
        for system in list(self._clients):
            self._disconnect(system)

    def _new_client(self, system: int) -> Any:
        return (rtmidi.MidiIn if self._inputs else rtmidi.MidiOut)(system, CLIENT)

    def _by_system(self) -> Iterator[tuple[int, list[str]]]:
        if self._jack and self._jack.has_ended.is_set():
            self._disconnect(rtmidi.API_UNIX_JACK)
        for system, client in sorted(self._clients.items()):
            with suppress(rtmidi.RtMidiError):  # a port can go between being counted and being named
                yield system, [name for name in _port_names(client, system) if name]

    def _disconnect(self, system: int) -> None:
        self._clients.pop(system).delete()
        if self._jack and system == rtmidi.API_UNIX_JACK:
            self._jack.close()
            self._jack = None


def _port_names(client: Any, system: int) -> list[str]:
    """A name for each port number, which stays the same while other devices come and go."""
    names = client.get_ports(encoding="utf-8")
    if system == rtmidi.API_WINDOWS_MM:  # which adds each port's place in the list
        names = [name.removesuffix(f" {place}") for place, name in enumerate(names)]
    return told_apart(names, "{} #{}")
