"""The numbers of the MIDI standard. Defaults follow General MIDI and RP-015."""

import re
from collections.abc import Sequence

Message = Sequence[int]
"""A channel message's status has no channel in it: an output is told the channel separately."""

CHANNELS, DRUM_CHANNEL, KEYS = 16, 9, 128
MIDDLE_C = 60
MAX_VALUE, MIDDLE_VALUE = 127, 64  # of a data byte; a pedal is down from the middle on
BEND_CENTRE = 8192
RELEASE_VELOCITY = 64  # of a key whose release was not measured
MAX_DIVISION = 32_767  # ticks a quarter note

# Status bytes
NOTE_OFF, NOTE_ON, KEY_PRESSURE, CONTROL, PROGRAM, PRESSURE, PITCH_BEND = range(0x80, 0xF0, 0x10)
SYSEX, SYSEX_PACKET, META = 0xF0, 0xF7, 0xFF
END_OF_SYSEX = b"\xf7"
KIND_BITS, CHANNEL_BITS = 0xF0, 0x0F

# Types of meta event
SEQUENCE_NUMBER, TEXT, COPYRIGHT, TRACK_NAME, INSTRUMENT_NAME, LYRIC, MARKER, CUE_POINT = range(8)
DEVICE_NAME, CHANNEL_PREFIX, PORT, END_OF_TRACK = 0x09, 0x20, 0x21, 0x2F
TEMPO, SMPTE_OFFSET, METRE, KEY_SIGNATURE, SEQUENCER_SPECIFIC = 0x51, 0x54, 0x58, 0x59, 0x7F

NON_COMMERCIAL_ID = b"\x7d"  # starts the sequencer-specific events that are ours

# Controllers
BANK, MODULATION, DATA_ENTRY, VOLUME, BALANCE, PAN, EXPRESSION = 0, 1, 6, 7, 8, 10, 11
BANK_FINE, DATA_ENTRY_FINE, SUSTAIN, SOSTENUTO, SECOND_HOLD, REVERB = 32, 38, 64, 66, 69, 91
NRPN_FINE, NRPN, RPN_FINE, RPN = 98, 99, 100, 101
ALL_SOUND_OFF, RESET_CONTROLLERS, ALL_NOTES_OFF = 120, 121, 123
PARAMETER_CONTROLS = (DATA_ENTRY, DATA_ENTRY_FINE, *range(96, 102))
SOUND_CONTROLS = range(70, 80)
CLEARED_BY_RESET = (MODULATION, EXPRESSION, *range(SUSTAIN, 68), NRPN_FINE, NRPN, RPN_FINE, RPN)
NO_PARAMETER = 127

DEFAULT_CONTROLS = (
    dict.fromkeys(range(ALL_SOUND_OFF), 0)
    | dict.fromkeys((BALANCE, PAN, *SOUND_CONTROLS), 64)
    | dict.fromkeys((NRPN_FINE, NRPN, RPN_FINE, RPN), NO_PARAMETER)
    | {VOLUME: 100, EXPRESSION: 127, REVERB: 40}
)
BEND_RANGE, FINE_TUNING, COARSE_TUNING = range(3)
DEFAULT_PARAMETERS = {BEND_RANGE: 2, FINE_TUNING: 64, COARSE_TUNING: 64}

_RESET = re.compile(
    rb"""\xf0( \x7e.\x09[\x01-\x03]                      # General MIDI
             | \x41.\x42\x12[\x00\x40]\x00\x7f           # Roland GS
             | \x43[\x10-\x1f]\x4c\x00\x00[\x7e\x7f] )   # Yamaha XG""",
    re.DOTALL | re.VERBOSE,
)


def is_reset(message: Message) -> bool:
    return _RESET.match(bytes(message)) is not None
