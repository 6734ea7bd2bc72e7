"""Keeps this package's frames out of the traceback that a user sees."""

import os
from types import TracebackType
from typing import Any


def install(util: Any) -> None:
    """PySpark starts a traceback at the first frame that is not its own, which would be ours."""
    simplify = util.try_simplify_traceback
    machinery = tuple(os.path.dirname(file) + os.sep for file in (util.__file__, __file__))

    def from_the_users_frame(traceback: TracebackType | None) -> TracebackType | None:
        while traceback and traceback.tb_frame.f_code.co_filename.startswith(machinery):
            traceback = traceback.tb_next
        return simplify(traceback) if traceback else None

    util.try_simplify_traceback = from_the_users_frame
