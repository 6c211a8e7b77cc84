"""2,000 seeded random actions in the window: faults, memory, and what is left after closing."""

import gc
import os
import sys
import tempfile
import threading
import traceback
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import psutil
from PySide6.QtWidgets import QApplication

from particella.app.shell.launch import prepare_threads
from tests.benchmarks.common import print_table
from tests.support.driver import Driver, keep_settings_in
from tests.support.monkey import Monkey

ROUNDS, ACTIONS = 4, 500


def main(seed):
    prepare_threads()  # as the launch does; or else each thread keeps a heap of its own
    application, process, rows = QApplication([]), psutil.Process(), []
    with tempfile.TemporaryDirectory() as folder:
        keep_settings_in(Path(folder))
        user = Driver()
        monkey = Monkey(user, Path(folder), seed)
        for done in range(1, ROUNDS + 1):
            faults = monkey.run(ACTIONS)
            gc.collect()
            memory = f"{process.memory_info().rss / 2**20:.0f}"
            rows.append(
                (done * ACTIONS, len(faults), memory, len(application.allWidgets()), threading.active_count())
            )
        user.close()
    print_table(("Actions", "Faults", "Memory, MB", "Widgets", "Threads"), rows)
    # Python's own resource tracker lives as long as the interpreter.
    children = [child for child in process.children() if "resource_tracker" not in " ".join(child.cmdline())]
    print(f"\nAfter closing: {threading.active_count() - 1} threads and {len(children)} processes left.")
    for fault in {repr(fault): fault for fault in faults}.values():
        traceback.print_exception(fault)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 0))
