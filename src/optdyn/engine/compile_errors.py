"""Cutting Numba's pages of error down to the user's line and the reason."""

import linecache
import re
from pathlib import Path
from types import FunctionType

# The lines that only say that a deeper error follows.
_WRAPPERS = ("Failed in", "During:", "File ", "Internal error", "Enable logging")
_PLACE = re.compile(r'File "(.+)", line (\d+)| (?:at|from) (.+) \((\d+)(?::\d+)?\)')


class CompileError(TypeError):
    """Numba could not compile a user's function."""


def explain(message: str, functions: list[FunctionType]) -> str:
    """A few lines on Numba's `message`, where `functions` are those that the user wrote."""
    message = re.sub(r"\x1b\[\d+m", "", message)
    reason = _reason(message)
    files = {Path(f.__code__.co_filename).name: f.__code__.co_filename for f in functions}
    for place in _PLACE.findall(message):
        file, line = filter(None, place)
        if filename := files.get(Path(file).name):
            source = linecache.getline(filename, int(line)).strip()
            return f"Numba cannot compile {filename}, line {line}:\n    {source}\n{reason}"
    # No line is at fault when a method returns the wrong thing.
    codes = (function.__code__ for function in functions)
    code = next((c for c in codes if c.co_name == "update"), functions[0].__code__)
    where = f"{code.co_qualname} ({code.co_filename}, line {code.co_firstlineno})"
    return f"Numba cannot compile {where}:\n{reason}"


def _reason(message: str) -> str:
    lines = message.rpartition("specific error:")[2].splitlines()
    lines = [line.strip().removeprefix("TypingError: ") for line in lines]
    lines = [line for line in lines if line and not line.startswith(_WRAPPERS)]
    reason = lines[0].partition(" Raised from ")[0]
    if reason.endswith("found for signature:"):
        reason = f"no compiled version of {lines[1].removeprefix('>>> ')}"
    hint = ": compiled, `self` holds only the annotated fields, so make helpers plain functions"
    return re.sub(r" of type Self.*", hint, reason)[:200]
