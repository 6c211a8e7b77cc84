"""Matrix products on one thread."""

import os
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

THREAD_COUNTS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def ask_for_one_thread() -> None:
    """Limit this process and its children, unless the user has said otherwise. Call it before numpy loads."""
    for name in THREAD_COUNTS:
        os.environ.setdefault(name, "1")


def one_thread() -> AbstractContextManager[object]:
    """A block in which matrix products use one thread.

    The networks' products are small, and on a busy machine more threads are several times slower.
    """
    if all(os.environ.get(name) == "1" for name in THREAD_COUNTS):
        return nullcontext()
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController  # finding the libraries is 5% of a short command

    return ThreadpoolController()
