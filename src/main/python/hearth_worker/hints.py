"""Tells the user what to do about a module that a worker lacks."""

import io
import traceback
from collections.abc import Callable
from typing import IO, Any

_LENGTH_AT = 4
_TEXT_AT = 8


def for_missing_module(error: BaseException | None) -> str:
    """The hint, or "" unless an import failed. Follows causes, since PySpark wraps some errors."""
    seen = set()
    while error is not None and id(error) not in seen:
        if isinstance(error, ModuleNotFoundError):
            return (
                "Upload a module of your own with spark.addArtifacts(path, pyfile=True), or name "
                'the package that has it: spark.conf.set("spark.hearth.python.packages", "...")'
            )
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return ""


def describe(error: BaseException) -> str:
    """The traceback from the first frame that is not Hearth's or the import system's."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").startswith(
        ("hearth_worker", "importlib")
    ):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    return text + for_missing_module(error)


def appending_hint(stock: Callable[..., None]) -> Callable[..., None]:
    """Adds the hint to PySpark's error report, which is a marker, a length and then the text."""

    def report(error: BaseException, outfile: IO[bytes], *arguments: Any, **named: Any) -> None:
        hint = for_missing_module(error)
        if not hint:
            return stock(error, outfile, *arguments, **named)
        written = io.BytesIO()
        stock(error, written, *arguments, **named)
        message = written.getvalue()
        text = message[_TEXT_AT:] + hint.encode()
        outfile.write(message[:_LENGTH_AT] + len(text).to_bytes(4, "big") + text)

    return report
