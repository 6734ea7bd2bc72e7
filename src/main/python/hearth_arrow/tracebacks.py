"""Keeps this package's frames out of the traceback that a user sees."""

import os
from collections.abc import Callable
from types import TracebackType

import pyspark

_MACHINERY = tuple(os.path.dirname(file) + os.sep for file in (pyspark.__file__, __file__))

Simplify = Callable[[TracebackType], TracebackType | None]


def without_hearth_frames(stock: Simplify) -> Simplify:
    """PySpark starts a traceback at the first frame that is not its own, which would be ours."""

    def simplify(traceback: TracebackType | None) -> TracebackType | None:
        while traceback and traceback.tb_frame.f_code.co_filename.startswith(_MACHINERY):
            traceback = traceback.tb_next
        return stock(traceback) if traceback else None

    return simplify
