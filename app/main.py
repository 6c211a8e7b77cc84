"""The entry point: a command if one is named, otherwise the window."""

import atexit
import builtins
import errno
import gc
import glob
import io
import os
import signal
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from particella.app import commands
from particella.app.commands.catalogue import COMMANDS
from particella.core.support.errors import ParticellaError
from particella.core.support.threads import ask_for_one_thread
from particella.core.support.version import VERSION


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds and saves all that Ctrl+C does."""


def run() -> NoReturn:
    """The installed program. A command ends without freeing every object, which costs a short one 4%."""
    statuses: list[int] = []
    if not COMMANDS.keys().isdisjoint(sys.argv[1:2]):
        atexit.register(_leave_at_once, statuses)  # the first to be registered is the last to run
    statuses.append(main())
    sys.exit(statuses[0])


def _leave_at_once(statuses: list[int]) -> None:
    if statuses:  # none after a fault or Ctrl+C, which end in Python's own way
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(statuses[0])


def main(argv: list[str] | None = None) -> int:
    """Run the program on these arguments, or on the process's own. Returns the exit status."""
    if "numpy" not in sys.modules:
        ask_for_one_thread()  # work is spread over processes; a pool of threads in each only slows the start
    _prepare_streams()
    if argv is None:
        signal.signal(signal.SIGTERM, _terminate)
        argv = with_wildcards_expanded(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]
        if argv and argv[0] in COMMANDS:
            _collect_garbage_rarely()
    try:
        status = _run_command(*argv) if argv and argv[0] in COMMANDS else _open_window(argv)
        sys.stdout.flush()
    except ParticellaError as error:
        print(f"particella: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("particella: there is not enough memory for this.", file=sys.stderr)
        return 1
    except OSError as error:  # standard output is full, or its reader has gone
        is_closed_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
        if not isinstance(error, BrokenPipeError) and not is_closed_on_windows:
            print(f"particella: {error.filename or 'the output'}: {error.strerror}.", file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except _Terminated:
        return 128 + signal.SIGTERM
    except KeyboardInterrupt:
        # Python then ends by the signal. With a mere exit status, a shell's loop would go on.
        sys.excepthook = lambda *_: None
        raise
    return status


def with_wildcards_expanded(arguments: list[str]) -> list[str]:
    """Expand * and ?, which the shells of Windows leave to the program. A pattern that fits nothing stays."""
    expanded = []
    for argument in arguments:
        pattern = argument.replace("[", "[[]")  # brackets are plain letters there
        is_pattern = "*" in argument or "?" in argument
        names = sorted(glob.glob(pattern)) if is_pattern else []  # noqa: PTH207 (it may be absolute)
        expanded += names or [argument]
    return expanded


def _prepare_streams() -> None:
    """Make output and errors UTF-8 on every system, and harmless to write where there are none."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller, or there is no console
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115 (stays open)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


def _collect_garbage_rarely() -> None:
    """Searching the imported modules for garbage, as they load and on leaving, costs a short command 10%."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _run_command(name: str, *arguments: str) -> int:
    about, load = COMMANDS[name]
    add_options, run = load()
    parser = ArgumentParser(prog=f"particella {name}", description=f"{about[0].upper()}{about[1:]}.")
    add_options(parser)
    args = parser.parse_args(arguments)
    commands.inputs.protect_inputs(args)
    try:
        return run(args)
    except commands.messages.UsageError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")


def _import_qt_without_its_hook() -> None:
    """PySide6 would search the source of each later import for `__feature__`, which costs a launch 8%."""
    plain_import = builtins.__import__
    import_module("PySide6.QtCore")
    builtins.__import__ = plain_import


def _open_window(arguments: list[str]) -> int:
    listing = "\n".join(f"  {name:12}{command.about}" for name, command in COMMANDS.items())
    parser = ArgumentParser(
        prog="particella",
        usage="particella [FILE]\n       particella COMMAND ...",
        description="Reduce, analyse and compare scores and MIDI files. With no command, the window opens.",
        epilog=f"commands (each has its own --help):\n{listing}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a piece or a project to open")
    parser.add_argument("--version", action="version", version=f"Particella {VERSION}")
    args, unknown = parser.parse_known_args(arguments)
    if unknown or (args.file and not args.file.suffix and not args.file.exists()):
        parser.error(f"{arguments[0]!r} is not a command; the commands are {', '.join(COMMANDS)}")
    if sys.platform == "linux" and not any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise ParticellaError("there is no display for the window; the commands in --help need none.")
    gc.disable()  # until the window is shown; a launch makes many lasting objects and no garbage
    _import_qt_without_its_hook()
    from particella.app.shell.launch import run_window  # a command needs no Qt

    return run_window(args.file)
