"""The commands `ports`, `play` and `render`."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

from particella.app.commands.inputs import reduction_from
from particella.app.commands.messages import UsageError, warn
from particella.app.commands.options import add_piece_options, bar_range
from particella.core.model.score import Score
from particella.core.model.sections import excerpt
from particella.core.playback import BUILT_IN, FASTEST, SLOWEST, VIRTUAL
from particella.core.playback.audio_file import render
from particella.core.playback.player import Player, PlayerStatus
from particella.core.playback.port_names import find_port
from particella.core.playback.ports import installation_hint, output_names
from particella.core.playback.routing import silence_warning
from particella.core.support.clock import clock_time
from particella.core.support.errors import ParticellaError

Reports = SimpleQueue[PlayerStatus | str | None]  # None is a press of Enter


def ports_options(parser: ArgumentParser) -> None:
    parser.epilog = f"{VIRTUAL!r} is a port named Particella that other programs can listen to."


def ports_command(args: Namespace) -> int:
    print(*output_names(), sep="\n")
    if hint := installation_hint():
        warn(hint)
    return 0


def play_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", metavar="NAME", help="any part of an output's name (default: built-in sound)"
    )
    parser.add_argument("--tempo", type=float, default=100, metavar="PERCENT", help="of the written tempo")
    parser.add_argument(
        "--ab", action="store_true", help="Enter flips between the reduction and the original"
    )
    _add_music_options(parser)


def play_command(args: Namespace) -> int:
    if not SLOWEST <= args.tempo / 100 <= FASTEST:
        raise UsageError(f"the tempo must be from {SLOWEST * 100:g} to {FASTEST * 100:g} percent.")
    reports: Reports = SimpleQueue()
    with Player(reports.put) as player:
        original, kept = _original_and_kept(args)
        output = _chosen_output(args.port)
        if output != BUILT_IN and (warning := silence_warning(original if args.ab else kept)):
            warn(warning)
        player.choose_output(output)
        _wait_until_quiet(player, reports)
        if player.status.output != output:
            raise ParticellaError(f"{output} is no longer connected.")
        player.load(original if args.ab else kept)
        player.switch_to(kept)
        player.set_speed(args.tempo / 100)
        player.play()
        if args.ab:
            warn("Playing the reduction. Enter flips between it and the original.")
            Thread(target=_report_enters, args=(reports,), daemon=True).start()
        _wait_until_quiet(player, reports, flips=cycle([("original", original), ("reduction", kept)]))
    return 0


def render_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT.wav", help="the file to write"
    )
    _add_music_options(parser)


def render_command(args: Namespace) -> int:
    if args.output.suffix.lower() != ".wav":
        raise UsageError(f"audio is written as WAV, so {args.output.name!r} should end in .wav.")
    _, kept = _original_and_kept(args)
    seconds = render(kept, args.output)
    print(f"{args.output}: {clock_time(seconds)} of audio, {len(kept):,} notes")
    return 0


def _add_music_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a piece or a project")
    parser.add_argument("--bars", type=bar_range, metavar="FIRST-LAST", help="only these bars")
    add_piece_options(parser)


def _chosen_output(part_of_name: str | None) -> str:
    if not part_of_name:
        return BUILT_IN
    try:
        return find_port(part_of_name, output_names())
    except ParticellaError as error:
        raise ParticellaError(f"{error} {installation_hint()}".strip()) from None


def _original_and_kept(args: Namespace) -> tuple[Score, Score]:
    reduction = reduction_from(args, args.file, counts_bars=False)
    original, kept = reduction.score, reduction.reduced
    if args.bars:
        original, kept = excerpt(original, args.bars), excerpt(kept, args.bars)
    if not len(kept):
        warn(f"{args.file.name}: the reduction keeps no notes, so there is only silence.")
    return original, kept


def _report_enters(reports: Reports) -> None:
    with suppress(OSError):  # there may be no standard input
        while typed := os.read(0, 1):  # a thread left waiting in `sys.stdin` would spoil the exit
            if typed == b"\n":
                reports.put(None)


def _wait_until_quiet(
    player: Player, reports: Reports, flips: Iterator[tuple[str, Score]] | None = None
) -> None:
    """Wait for the player to finish. At each Enter, go on with the next of `flips`."""
    while True:
        try:
            report = reports.get(timeout=0.2)  # without a timeout, Windows would not see Ctrl-C
        except Empty:
            continue
        if isinstance(report, str):
            raise ParticellaError(report)
        if report is None:
            assert flips
            name, score = next(flips)
            player.switch_to(score)
            warn(f"Playing the {name}.")
        elif report.commands_done == player.commands_sent and not (report.playing or report.ringing):
            return
