"""Fuzzes reading, reducing and exporting. It needs atheris, which is not among the project's packages.

    python -m tests.fuzz.midi FOLDER -max_total_time=600

FOLDER gathers the inputs, starting from the odd files of the tests. The only failure allowed is a
`ParticellaError`, and every export must open in mido and read back as the kept notes.
"""

import sys
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["particella"]):
    from particella.core.errors import ParticellaError
    from particella.core.formats.midi_reader import parse_midi
    from particella.core.formats.stamp import read_stamp
    from particella.core.reduction.reduce import reduce
    from tests.midi_cases import CASES
    from tests.round_trip import assert_holds_exactly, export


def try_input(data):
    try:
        read_stamp(data)
        kept = reduce(parse_midi(data), "entropy-4").reduced
        exported = export(kept)
    except ParticellaError:
        return
    assert_holds_exactly(exported, kept)
    assert read_stamp(exported)


if __name__ == "__main__":
    warnings.simplefilter("error")  # numpy only warns of an overflow or a division by zero
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, (data, _) in CASES.items():
        (folder / name).write_bytes(data)
    atheris.Setup([*sys.argv, "-timeout=10", "-rss_limit_mb=1000", f"-artifact_prefix={folder}-"], try_input)
    atheris.Fuzz()
