"""Finding a column by the name that a user typed, and showing names safely."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice


def plain(name: str) -> str:
    """A name without what spreadsheets change: case, spacing and the form of accents."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def shown(text: str, limit: int = 60) -> str:
    """A user's text, cut short and with its control characters spelled out."""
    cut = text if len(text) <= limit else text[:limit] + "..."
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in cut)


def listed(names: Iterable[str], limit: int = 40) -> str:
    remaining = iter(names)
    first = ", ".join(shown(name) for name in islice(remaining, limit)) or "none"
    more = sum(1 for _ in remaining)
    return f"{first} and {more} more" if more else first


def find_column(names: Sequence[str], wanted: str, role: str) -> int:
    """The position of the one column called `wanted`; an exact match wins over a loose one."""
    places = [place for place, name in enumerate(names) if name == wanted.strip()] or [
        place for place, name in enumerate(names) if plain(name) == plain(wanted)
    ]
    if not places:
        choices = listed(filter(None, names))
        raise ValueError(f"{role} '{shown(wanted)}' is not a column; choose from: {choices}")
    if len(places) > 1:
        positions = " and ".join(str(place + 1) for place in places)
        raise ValueError(
            f"{role} '{shown(wanted)}' is ambiguous: columns {positions} have that name; rename one"
        )
    return places[0]
